use std::collections::BTreeMap;

use sklink_fixture::{Fixture, TestDirectory, format_document};

const HISTORY: &str = "
    //- skill a
    1. First:

       indented

    //- notes/old file.md
    Old.
    //- commit Add a
    //- delete notes
    //- commit Remove the notes
    //- b.md [bom, crlf, no-final-newline]
    One.
    Two.
    //- empty
";

#[test]
fn fixture_yields_the_same_files_in_memory_and_on_disk() {
    let expected = BTreeMap::from([
        ("skills/a/SKILL.md".to_owned(), format_document("a", "1. First:\n\n   indented")),
        ("b.md".to_owned(), "\u{feff}One.\r\nTwo.".to_owned()),
        ("empty".to_owned(), String::new()),
    ]);
    assert_eq!(Fixture::parse(HISTORY).to_files(), expected);

    let directory = TestDirectory::from_fixture(HISTORY);
    let files = directory.read_files("").into_iter().filter(|(path, _)| !path.starts_with(".git/"));
    assert_eq!(BTreeMap::from_iter(files.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))), expected);
    assert_eq!(directory.run_git(&["log", "--format=%s"]), "Remove the notes\nAdd a\n");
    assert_eq!(directory.run_git(&["show", "HEAD~:notes/old file.md"]), "Old.\n");
    assert_eq!(directory.run_git(&["status", "--short"]), "?? b.md\n?? empty\n");
}

#[cfg(unix)]
#[test]
fn fixture_creates_symlinks_and_executable_files() {
    let directory = TestDirectory::from_fixture("//- run.sh [executable]\ntrue\n//- link -> run.sh\n//- commit Add");
    assert_eq!(directory.run_git(&["ls-files", "--format=%(objectmode) %(path)"]), "120000 link\n100755 run.sh\n");
}

#[test]
#[should_panic(expected = "unknown flag `clrf`")]
fn fixture_rejects_unknown_flag() {
    Fixture::parse("//- a.md [clrf]");
}
