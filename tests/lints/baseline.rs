//! `check --since`.

use serde_json::json;

use super::{NONE, summarize_diagnostics};
use crate::support::{TestProject, format_document};

const OLD_BODY: &str = "Boil the water first, in a kettle that was rinsed and filled with cold water.\n\nSee [the old page](gone.md) and [b](../b/notes.md).\n\nThen wait for it.";

fn create_repository() -> TestProject {
    let tree = TestProject::with_skills(&[("a", OLD_BODY), ("b", "Pour it.")]);
    tree.write_file("skills/b/notes.md", "Notes.\n");
    tree.write_file("skills/broken/SKILL.md", "---\nname: broken\n---\n\nText.\n");
    tree.commit_all("Add");
    tree.run_git(&["tag", "base"]);
    tree
}

fn list_added(tree: &TestProject) -> Vec<String> {
    summarize_diagnostics(tree, &["check", "--since", "base"])
}

#[test]
fn since_hides_and_counts_old_diagnostics_in_every_format() {
    let tree = create_repository();
    let args = ["check", "--since", "base", "--deny", "warnings"];
    let since = json!({"revision": "base", "hidden_errors": 1, "hidden_warnings": 1});
    assert_eq!(tree.run_json(&args, 0), json!({"diagnostics": [], "since": since}));

    tree.write_skill("b", "See [this](new.md).");
    for format in ["human", "github", "gitlab", "sarif", "markdown"] {
        let output = tree.run_command(&[&args[..], &["--format", format]].concat());
        assert!(
            output.code == 1 && output.stdout.contains("new.md") && !output.stdout.contains("gone.md"),
            "{output:?}"
        );
        let note = if format == "markdown" { &output.stdout } else { &output.stderr };
        assert!(note.contains("base had them too: 1 error"), "{output:?}");
    }
}

#[test]
fn since_follows_moved_lines_renamed_files_and_renamed_skills() {
    let tree = create_repository();
    tree.write_skill("a", &format!("A new paragraph.\n\n{}", OLD_BODY.replace("See", "Now read")));
    assert_eq!(list_added(&tree), NONE);
    tree.commit_all("Edit");
    tree.remove_path("skills/a");
    tree.write_skill("renamed", &OLD_BODY.replace("See", "Read"));
    assert_eq!(list_added(&tree), NONE);
    tree.write_skill("renamed", "See [the old page](gone.md) and [b](../b/notes.md).");
    tree.replace_text("skills/renamed/SKILL.md", "See", &format!("{}\n\nSee", "A new text. ".repeat(20)));
    assert_eq!(list_added(&tree), NONE);
    tree.remove_path("skills/renamed");
    tree.write_skill("a", "Boil the water first.");
    tree.write_file("skills/a/more.md", "See [the old page](gone.md) and [b](../b/notes.md).\n");
    assert_eq!(list_added(&tree), NONE);
}

#[test]
fn since_reports_replaced_repeated_and_indirect_diagnostics() {
    let tree = create_repository();
    tree.write_skill("a", &OLD_BODY.replace("gone.md", "gone2.md"));
    assert_eq!(list_added(&tree), ["W104 a:8"]);
    tree.write_skill("a", &format!("Also [this](gone.md).\n\n{OLD_BODY}"));
    assert_eq!(list_added(&tree), ["W104 a:6"]);
    tree.write_skill("a", OLD_BODY);
    tree.remove_path("skills/b/notes.md");
    tree.commit_all("Delete the notes");
    assert_eq!(list_added(&tree), ["W104 a:8"]);
}

#[test]
fn since_reports_a_new_member_of_a_group() {
    let tree = TestProject::from_fixture("//- .claude-plugin/plugin.json\n{\"name\": \"kit\"}\n//- TOOLS.md\nTools.\n");
    tree.write_skill("a", "See [tools](../../TOOLS.md).");
    tree.commit_all("Add");
    tree.write_skill("b", "Read [them](../../TOOLS.md).");
    assert_eq!(summarize_diagnostics(&tree, &["check", "--since", "HEAD"]), ["W125 b:6"]);
}

#[test]
fn since_compares_with_the_merge_base() {
    let tree = create_repository();
    tree.run_git(&["checkout", "-b", "upstream"]);
    tree.write_skill("a", "Fixed.");
    tree.commit_all("Fix");
    tree.run_git(&["checkout", "-b", "feature", "base"]);
    assert_eq!(summarize_diagnostics(&tree, &["check", "--since", "upstream"]), NONE);
}

#[cfg(unix)]
#[test]
fn since_reads_symlinks_and_ignored_files_in_a_subdirectory_project() {
    let tree = TestProject::new();
    tree.write_file(".gitignore", "*.csv\n");
    tree.write_file("kit/library/a/SKILL.md", format_document("a", "[a](gone.md) [b](local.csv) [c](tracked.csv#x)"));
    tree.write_file("kit/library/a/local.csv", "1\n");
    tree.write_file("kit/library/a/tracked.csv", "1\n");
    tree.create_symlink("kit/skills/a", "../library/a");
    tree.create_symlink("kit/library/a/cycle", "cycle");
    tree.commit_all("Add");
    tree.run_git(&["add", "--force", "kit/library/a/tracked.csv"]);
    tree.commit_all("Track");
    let mut command = tree.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
    command.arg("-C").arg(tree.resolve_path("kit")).args(["check", "--since", "HEAD", "--format", "json"]);
    let reply: serde_json::Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    assert_eq!((&reply["diagnostics"], &reply["since"]["hidden_warnings"]), (&json!([]), &json!(3)), "{reply}");
}

#[test]
fn since_limits_fixes_to_the_change() {
    let tree = create_repository();
    tree.write_skill("a", "[a](../b/NOTES.md)");
    tree.commit_all("Edit");
    tree.write_skill("b", "[a](Notes.md)");
    assert_eq!(tree.run_json(&["check", "--since", "HEAD", "--fix"], 0)["written"], json!(["skills/b/SKILL.md"]));
}

#[test]
fn since_fails_if_the_base_cannot_be_read() {
    let get_error =
        |tree: &TestProject, revision| tree.run_json(&["check", "--since", revision], 1)["error"].to_string();
    assert!(get_error(&TestProject::with_skills(&[("a", "Text.")]), "HEAD").contains("not in a git repository"));
    let tree = create_repository();
    assert!(get_error(&tree, "unknown").contains("cannot compare with `unknown`"));

    let blob = tree.run_git(&["rev-parse", "HEAD:skills/a/SKILL.md"]);
    tree.remove_path(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()));
    assert!(get_error(&tree, "HEAD").contains("skills/a/SKILL.md"));

    tree.write_skill("a", "Text.");
    tree.commit_all("Edit");
    tree.write_file(".git/shallow", tree.run_git(&["rev-parse", "HEAD"]).trim().to_owned() + "\n");
    assert!(get_error(&tree, "HEAD~1").contains("shallow clone"));
}
