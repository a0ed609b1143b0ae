//! Lints about a skill's files: merge conflicts, colliding names and scripts.

use super::{NONE, run_check, summarize_diagnostics};
use crate::support::TestProject;

const CONFLICT: &str = "<<<<<<< HEAD\nUse 80.\n=======\nUse 70.\n>>>>>>> cooler\n";

#[test]
fn check_reports_each_merge_conflict_once() {
    let project = TestProject::with_skills(&[("a", &CONFLICT.repeat(2)), ("b", "Text.\n>>>>>>> main")]);
    project.write_file("skills/b/references/x.md", format!("```sh\n{CONFLICT}```\n").replace('\n', "\r\n"));
    project.write_file("skills/b/scripts/x.py", CONFLICT);
    let expected = ["W126 a:6", "W126 a:11", "W126 b:7", "W126 b/references/x.md:2", "W126 b/scripts/x.py:1"];
    assert_eq!(run_check(&project), expected);
    assert_eq!(summarize_diagnostics(&project, &["build"]), expected);
}

#[test]
fn check_ignores_conflict_markers_in_examples() {
    let edit_format = "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE";
    let example = format!("A conflict looks like this:\n\n```\n{CONFLICT}```");
    let project = TestProject::with_skills(&[("a", &example), ("b", edit_format), ("c", "Find `<<<<<<< HEAD`.")]);
    project.write_file("skills/a/scripts/test.py", format!("CONFLICT = '''\n{CONFLICT}'''\n"));
    assert_eq!(run_check(&project), NONE);
    project.write_file("skills/a/notes.md", format!("{example}\n\n{CONFLICT}"));
    assert_eq!(run_check(&project), ["W126 a/notes.md:11"]);
}

#[cfg(target_os = "linux")]
#[test]
fn check_reports_paths_that_collide_on_other_file_systems() {
    let project = TestProject::with_skills(&[("a", "Text."), ("b", "Text.")]);
    for path in ["a/skill.md", "b/Docs/x.txt", "b/docs/x.txt", "b/docs/y.txt", "b/other/X.txt"] {
        project.write_file(&format!("skills/{path}"), "Text.\n");
    }
    assert_eq!(run_check(&project), ["W127 a/skill.md:1", "W127 b/docs/x.txt:1"]);

    let project = TestProject::from_fixture(
        "//- skills/Tools/a/SKILL.md\n---\nname: a\ndescription: One.\n---\nText.\n\
         //- skills/tools/b/SKILL.md\n---\nname: b\ndescription: Two.\n---\nText.\n",
    );
    assert_eq!(run_check(&project), ["W127 tools/b:1"]);
}

#[test]
fn check_reports_scripts_that_fail_on_unix() {
    let project = TestProject::with_skills(&[("a", "Text.")]);
    for (name, text) in [
        ("a.sh", "echo a\necho b\r\n"),
        ("b", "#!/usr/bin/env python3\r\nprint(1)\r\n"),
        ("c.bash", "\u{feff}#!/bin/bash\necho a\n"),
        ("clean.sh", "#!/bin/sh\necho a\n"),
        ("interpreted.py", "#!/usr/bin/env python3\r\nprint(1)\r\n"),
        ("windows.ps1", "\u{feff}echo a\r\n"),
    ] {
        project.write_file(&format!("skills/a/scripts/{name}"), text);
    }
    let expected = ["W128 a/scripts/a.sh:2", "W128 a/scripts/b:1", "W128 a/scripts/c.bash:1"];
    assert_eq!(summarize_diagnostics(&project, &["build"]), expected);
    project.write_file("skills/a/scripts/a.sh", "echo a\necho b\n");
    assert_eq!(summarize_diagnostics(&project, &["build"]), expected[1..]);
}

#[test]
fn check_counts_front_matter_repairs_past_the_twentieth_and_fixes_all() {
    let project = TestProject::new();
    let fields: String = (0..30).map(|index| format!("\nkey{index}: a: b")).collect();
    project.write_file(
        "skills/a/SKILL.md",
        super::format_with_front_matter("a", &format!("description: A.{fields}"), "Text."),
    );
    let diagnostics = super::get_diagnostics(&project, &["check"]);
    assert_eq!(diagnostics.len(), 20);
    assert!(diagnostics[19]["message"].as_str().unwrap().ends_with("(and 10 more like it)"));
    assert_eq!(summarize_diagnostics(&project, &["check", "--fix"]), NONE);
}
