//! `check` fails whenever a build would write.

use std::fs::File;

use crate::support::{assert_no_errors, create_built_directory, list_errors, run_build, run_check};

#[test]
fn edit_that_preserves_size_and_mtime_is_detected() {
    let directory = create_built_directory("//- skill tea\nHeat to 80 degrees.");
    let path = "dist/skills/tea/SKILL.md";
    let modified = directory.resolve_path(path).metadata().unwrap().modified().unwrap();
    directory.replace_text(path, "80", "70");
    File::options().write(true).open(directory.resolve_path(path)).unwrap().set_modified(modified).unwrap();
    assert_eq!(list_errors(&run_check(&directory)), [format!("E015 {path}")]);
}

#[test]
fn check_fails_when_only_line_endings_differ() {
    let directory = create_built_directory("//- skill tea\nBrew.");
    let files: [(&str, &[u8], &[u8]); 2] = [
        ("run.sh", b"#!/bin/sh\ntrue\n", b"#!/bin/sh\r\ntrue\r\n"),
        ("logo.png", b"\x89PNG\r\n\x1a\n\0", b"\x89PNG\n\x1a\n\0"),
    ];
    for (name, original, converted) in files {
        let (source, output) = (format!("skills/tea/{name}"), format!("dist/skills/tea/{name}"));
        directory.write_file(&source, original);
        assert_no_errors(&run_build(&directory));
        for (path, expected) in [(&output, original), (&source, converted)] {
            directory.write_file(path, converted);
            assert_eq!(list_errors(&run_check(&directory)), [format!("E017 {output}")], "{path}");
            assert_eq!(run_build(&directory).written, [format!("tea/{name}")]);
            assert_eq!(directory.read_files("dist/skills/tea")[name], expected);
        }
    }
}

#[test]
fn check_accepts_autocrlf_checkout() {
    let directory = create_built_directory(
        "
        //- skill rules
        ## Memory

        Run `scripts/free.sh`, and see [notes](notes.md).
        //- skills/rules/notes.md
        Notes.
        //- skills/rules/scripts/free.sh [executable]
        free
        //- skill user
        ```link
        include: rules
        ```

        ```link
        include: rules
        section: Memory
        as: reference
        ```

        ```link
        call: rules
        ```
        ",
    );
    directory.commit_all("Build");
    directory.remove_path("dist");
    directory.remove_path("skills");
    directory.run_git(&["-c", "core.autocrlf=true", "checkout", "-q", "."]);
    assert!(directory.read_file("dist/skills/user/SKILL.md").contains("\r\n"));
    assert_no_errors(&run_check(&directory));
    assert_eq!(run_build(&directory).written, [""; 0]);
}

#[cfg(unix)]
#[test]
fn check_compares_executable_bit_unless_git_ignores_it() {
    use std::os::unix::fs::PermissionsExt;

    let directory = create_built_directory("//- skill tea\nBrew.\n//- skills/tea/run.sh [executable]\ntrue");
    directory.commit_all("Build");
    let script = "dist/skills/tea/run.sh";
    std::fs::set_permissions(directory.resolve_path(script), PermissionsExt::from_mode(0o644)).unwrap();
    assert_eq!(list_errors(&run_check(&directory)), [format!("E017 {script}")]);
    directory.run_git(&["config", "core.fileMode", "false"]);
    assert_no_errors(&run_check(&directory));
}

#[test]
fn report_lists_executables_from_included_skills() {
    let directory = create_built_directory("//- skill tea\nRun `run.sh`.\n//- skills/tea/run.sh [executable]\ntrue");
    directory.write_skill("user", &sklink_fixture::format_link("include: tea"));
    let expected = Vec::from_iter(cfg!(unix).then_some("dist/skills/user/linked/tea/run.sh"));
    assert_eq!(run_build(&directory).executables, expected);
}
