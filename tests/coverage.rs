//! Which project a command finds, and which of its skills the command reads.

use std::process::Output;

use crate::support::{TestProject, format_document, get_codes, get_strings};

fn run_in_directory(tree: &TestProject, directory: &str, args: &[&str]) -> Output {
    let mut command = tree.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
    command.current_dir(tree.resolve_path(directory)).args(args).output().unwrap()
}

#[test]
fn command_in_subdirectory_finds_and_names_project() {
    let tree = TestProject::with_skills(&[("rules", "Be brief."), ("user", "```link\ninclude: rules\n```")]);
    let output = run_in_directory(&tree, "skills/user", &["build"]);
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.starts_with("Project: ") && stderr.trim_end().ends_with("project"), "{stderr}");
    assert!(tree.read_file("dist/skills/user/SKILL.md").contains("Be brief."));
    assert_eq!(run_in_directory(&tree, "", &["build"]).stderr, b"");
    assert_eq!(run_in_directory(&tree, "skills/user", &["check", "-C", "."]).status.code(), Some(1));
}

#[test]
fn check_why_and_drift_cover_host_directory_that_build_leaves_out() {
    let rule = "Before a heavy job starts, check that the machine has 8 GB of free memory, and wait for the other jobs to finish.";
    let tree = TestProject::with_skills(&[("rules", rule)]);
    let body = format!("{rule}\n\nRead [the rules](../../../skills/rules/SKILL.md) and [more](more.md).");
    tree.write_file(".claude/skills/render/SKILL.md", format_document("render", &body));
    tree.commit_all("Add skills");
    tree.replace_text("skills/rules/SKILL.md", "8 GB", "3 GB");

    assert!(get_codes(&tree.run_json(&["check"], 0)).contains(&"W104"));
    assert_eq!(get_strings(&tree.run_json(&["why", "rules"], 0)["dependents"]), ["render"]);
    assert!(tree.run_command(&["drift", "--format", "json"]).stdout.contains(".claude/skills/render/SKILL.md"));
    assert!(tree.run_command(&["build"]).stderr.contains("Left out 1 skill outside `sources`: .claude/skills/render"));
    assert!(!tree.has_path("dist/skills/render"));
}

#[test]
fn build_emits_source_and_not_its_mirror() {
    let tree = TestProject::new();
    tree.write_file("team/tea/SKILL.md", format_document("tea", "Source."));
    tree.write_file(".claude/skills/tea/SKILL.md", format_document("tea", "Mirror."));
    for _ in 0..2 {
        let output = tree.run_command(&["build"]);
        assert!(output.code == 0 && output.stderr.contains(".claude/skills/tea"), "{output:?}");
        assert!(tree.read_file("dist/skills/tea/SKILL.md").contains("Source."));
    }
    assert!(tree.run_command(&["load", "tea"]).stdout.contains("Source."));
    tree.remove_path("team");
    tree.run_json(&["build"], 0);
    assert!(tree.read_file("dist/skills/tea/SKILL.md").contains("Mirror."));
}

#[cfg(unix)]
#[test]
fn outputs_and_symlinks_in_host_directories_are_not_counted_again() {
    let tree = TestProject::with_skills(&[("one", "First.")]);
    tree.write_file(".kiro/skills/two/SKILL.md", format_document("two", "Second."));
    tree.create_symlink(".cursor/skills", "../skills");
    tree.create_symlink(".codex/skills/two", "../../.kiro/skills/two");
    tree.write_file(".gemini/skills/three/SKILL.md", format_document("three", "Third."));
    tree.create_symlink("skills/three", "../.gemini/skills/three");
    let stderr = tree.run_command(&["build", "--host", "claude"]).stderr;
    assert_eq!(stderr, "Left out 1 skill outside `sources`: .kiro/skills/two.\n");
    assert!(tree.run_command(&["check"]).stderr.starts_with("Checked 3 skills and 0 catalogs: 0 errors, 0 warnings."));
}

#[test]
fn build_rejects_oversized_entry_without_reading_it() {
    let tree = TestProject::with_skills(&[("huge", "Text.")]);
    // The file is sparse. Hashing it would take minutes.
    let file = std::fs::File::options().write(true).open(tree.resolve_path("skills/huge/SKILL.md")).unwrap();
    file.set_len(if cfg!(unix) { 1 << 40 } else { 32 << 20 }).unwrap();
    tree.write_file(".claude/skills/huge/SKILL.md", format_document("huge", "Text."));
    for command in ["build", "build", "check"] {
        assert_eq!(get_codes(&tree.run_json(&[command], 1)), ["E010"]);
    }
}
