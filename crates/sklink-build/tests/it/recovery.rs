//! A build recovers from the states that a kill, a power failure or a merge leaves in an output.

use std::fs;

use sklink_fixture::TestDirectory;

use crate::support::{MANIFEST, assert_build_matches_clean_build, assert_no_errors, create_built_directory};
use crate::support::{list_errors, run_build, run_check, run_forced_build};

const TEA: &str = "//- skill tea\nHeat the water.\n//- skills/tea/assets/timer\ngreen,2";
const TIMER: &str = "dist/skills/tea/assets/timer";
const ENTRY: &str = "dist/skills/tea/SKILL.md";

#[test]
fn build_replaces_empty_directory_at_file_path() {
    let directory = create_built_directory(TEA);
    directory.remove_path(TIMER);
    fs::create_dir_all(directory.resolve_path(&format!("{TIMER}/green"))).unwrap();
    assert_eq!(list_errors(&run_check(&directory)), [format!("E017 {TIMER}")]);
    assert_build_matches_clean_build(&directory);
}

#[test]
fn foreign_file_in_replaced_directory_requires_force() {
    let directory = create_built_directory(TEA);
    directory.remove_path("skills/tea/assets");
    directory.write_file("skills/tea/assets", "Now a file.");
    directory.write_file("dist/skills/tea/assets/.DS_Store", "Foreign.");
    let report = run_build(&directory);
    assert_eq!(list_errors(&report), ["E015 dist/skills/tea/assets"]);
    assert!(report.diagnostics[0].message.ends_with("dist/skills/tea/assets/.DS_Store"), "{report:?}");
    assert!(directory.has_path(TIMER));
    assert_no_errors(&run_forced_build(&directory));
    assert_build_matches_clean_build(&directory);
}

#[test]
fn build_restores_files_truncated_by_power_failure() {
    let directory = create_built_directory(TEA);
    for path in [ENTRY, TIMER, MANIFEST] {
        directory.write_file(path, "");
        assert!(!list_errors(&run_check(&directory)).is_empty(), "{path}");
        assert_build_matches_clean_build(&directory);
    }
}

#[test]
fn journal_restores_ownership_and_removes_unused_directories() {
    let directory = create_built_directory(TEA);
    // The state after a kill: one logged file is in place, another has only its directory, and a line is truncated.
    directory.write_file("dist/skills/old/notes.txt", "");
    fs::create_dir_all(directory.resolve_path("dist/skills/tea/unused")).unwrap();
    let format_line = |directory: &str, name: &str| {
        format!(r#"["../..","{directory}",{{"source":"skills/{directory}","files":{{"{name}":"2d06800538d394c2"}}}}]"#)
    };
    let lines = [format_line("old", "notes.txt"), format_line("tea", "unused/file"), r#"["../.."#.to_owned()];
    directory.write_file("dist/skills/.sklink-journal", lines.join("\n"));
    directory.write_file("dist/skills/.sklink-staging/0", "Partial");
    assert!(list_errors(&run_check(&directory)).contains(&format!("E017 {MANIFEST}")));
    assert_eq!(run_build(&directory).removed, ["old/notes.txt"]);
    assert!(!directory.has_path("dist/skills/tea/unused"));
    assert_build_matches_clean_build(&directory);
}

/// Builds on two branches that edit one skill and each add one, merges them, and resolves only the source.
fn create_conflicted_merge(conflict_style: &str) -> TestDirectory {
    let directory = create_built_directory(TEA);
    directory.commit_all("Base");
    for (branch, verb) in [("theirs", "Boil"), ("ours", "Warm")] {
        directory.run_git(&["checkout", "-q", "-b", branch, "main"]);
        directory.replace_text("skills/tea/SKILL.md", "Heat", verb);
        directory.write_skill(branch, "Added.");
        assert_no_errors(&run_build(&directory));
        directory.commit_all(branch);
    }
    let mut git = directory.create_isolated_command("git");
    git.current_dir(directory.get_root()).args(["-c", "user.name=test", "-c", "user.email=test@example.org", "-c"]);
    git.arg(format!("merge.conflictStyle={conflict_style}")).args(["merge", "theirs"]).output().unwrap();
    assert!([MANIFEST, ENTRY].iter().all(|path| directory.read_file(path).contains("<<<<<<<")));
    directory.write_skill("tea", "Simmer the water.");
    directory
}

#[test]
fn build_resolves_merge_conflicts_in_output() {
    for conflict_style in ["merge", "diff3"] {
        let directory = create_conflicted_merge(conflict_style);
        directory.remove_path("skills/theirs");
        assert!(list_errors(&run_check(&directory)).contains(&format!("E017 {MANIFEST}")));
        assert_build_matches_clean_build(&directory);
    }
}

#[test]
fn build_replaces_conflicted_file_after_manifest_is_resolved() {
    let directory = create_conflicted_merge("merge");
    directory.run_git(&["checkout", "-q", "--ours", MANIFEST]);
    assert_build_matches_clean_build(&directory);
}

#[test]
fn conflict_markers_from_source_do_not_hide_manual_edit() {
    let directory = create_built_directory("//- skill tea\n```\n<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> topic\n```");
    directory.replace_text(ENTRY, "One.", "Edited.");
    assert_eq!(list_errors(&run_build(&directory)), [format!("E015 {ENTRY}")]);
}

#[test]
fn force_replaces_invalid_manifest_as_hinted() {
    // Without `skills/`, the scan covers the output directory too.
    for source in ["skills/tea/SKILL.md", "tea/SKILL.md"] {
        let directory = TestDirectory::default();
        directory.write_file(source, sklink_fixture::format_document("tea", "Heat."));
        assert_no_errors(&run_build(&directory));
        directory.write_file(MANIFEST, "{\"version\": 1, \"proj");
        directory.replace_text(source, "Heat.", "Boil.");
        let report = run_build(&directory);
        assert_eq!(list_errors(&report), [format!("E015 {MANIFEST}")], "{source}");
        assert!(report.diagnostics[0].hints[0].contains("--force"));
        assert_no_errors(&run_forced_build(&directory));
        assert_build_matches_clean_build(&directory);
    }
}
