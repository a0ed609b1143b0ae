//! How a verified change reaches the disk.

use std::process::Stdio;

use super::{RULE, format_empty_copy, read_sources};
use crate::support::TestProject;

const JOURNAL: &str = ".sklink/change/journal.json";
const FILE_COUNT: usize = 150;

fn create_project() -> TestProject {
    TestProject::with_skills(&[("rules", RULE)])
}

/// Kills a `sync` of many files while it renames them into place. Returns the number of files that it wrote.
fn interrupt_sync(project: &TestProject) -> usize {
    for _ in 0..50 {
        for index in 0..FILE_COUNT {
            project.write_file(&format!("skills/user/{index:03}.md"), format_empty_copy("include: rules"));
        }
        project.write_skill("user", "Text.");
        let mut command = project.create_command(&["sync"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while (!project.has_path(JOURNAL) || project.has_path(".sklink/change/0.new"))
            && child.try_wait().unwrap().is_none()
        {}
        _ = child.kill();
        child.wait().unwrap();
        let written_count = count_synced_files(project);
        if (1..FILE_COUNT - 1).contains(&written_count) {
            return written_count;
        }
        project.remove_path(".sklink");
    }
    panic!("no kill hit the renames");
}

fn count_synced_files(project: &TestProject) -> usize {
    project.read_files("skills/user").values().filter(|bytes| String::from_utf8_lossy(bytes).contains(RULE)).count()
}

#[test]
fn next_run_completes_a_killed_change() {
    let project = create_project();
    interrupt_sync(&project);
    let output = project.run_command(&["check"]);
    assert!(output.stderr.contains("Completed an interrupted change to 150 files"), "{output:?}");
    assert_eq!(count_synced_files(&project), FILE_COUNT);
    assert!(!project.has_path(".sklink/change"));
}

#[test]
fn next_run_undoes_a_killed_change_after_a_manual_edit() {
    let project = create_project();
    interrupt_sync(&project);
    project.write_file("skills/user/149.md", "Edited.");
    let output = project.run_command(&["check"]);
    assert!(output.stderr.contains("Undid an interrupted change") && output.stderr.contains("149.md"), "{output:?}");
    assert_eq!((count_synced_files(&project), project.read_file("skills/user/149.md")), (0, "Edited.".to_owned()));
}

#[test]
fn journal_with_a_path_outside_the_sources_is_ignored() {
    let project = create_project();
    project.write_file(
        JOURNAL,
        r#"{"entries": [{"path": ".git/config", "old_hash": null, "new_hash": 1}], "moved": null}"#,
    );
    project.write_file(".sklink/change/0.new", "text");
    project.run_json(&["check"], 0);
    assert!(!project.has_path(".git/config") && !project.has_path(JOURNAL));
}

#[cfg(unix)]
#[test]
fn unreadable_journal_keeps_the_staged_files() {
    let project = create_project();
    project.write_file(".sklink/change/0.new", "text");
    // Reading a directory fails for every user, including root.
    project.create_symlink(JOURNAL, "..");
    assert!(project.run_command(&["check"]).stderr.contains("cannot finish an interrupted change"));
    assert!(project.has_path(".sklink/change/0.new"));
}

#[test]
fn dry_run_patch_applies_to_every_saved_form() {
    let text = format!("# Rules\n\n{}\n", format_empty_copy("include: rules"));
    for saved in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.trim_end().to_owned(),
        text.replace("Rules", "A\rB"),
    ] {
        let project = create_project();
        project.run_git(&["init", "-q"]);
        project.write_file("AGENTS.md", &saved);
        project.write_file(".git/sync.patch", project.run_command(&["sync", "--dry-run"]).stdout);
        project.run_json(&["sync"], 0);
        let expected = read_sources(&project);
        project.write_file("AGENTS.md", &saved);
        project.run_git(&["apply", ".git/sync.patch"]);
        assert_eq!(read_sources(&project), expected);
    }
}

#[cfg(unix)]
#[test]
fn dry_run_patch_names_the_target_of_a_symlink() {
    let project = TestProject::with_skills(&[("rules", "Wait.")]);
    project.run_git(&["init", "-q"]);
    project.write_file("library/tea/SKILL.md", "---\ndescription: Use to brew tea.\n---\n\nBrew.\n");
    project.create_symlink("skills/tea", "../library/tea");
    project.write_file(".git/fix.patch", project.run_command(&["check", "--fix", "--dry-run"]).stdout);
    project.run_git(&["apply", ".git/fix.patch"]);
    assert!(project.read_file("library/tea/SKILL.md").contains("name: tea"));
}

#[cfg(unix)]
#[test]
fn sync_keeps_hard_links_or_reports_them() {
    use std::os::unix::fs::MetadataExt;
    for (link, is_kept) in [("CLAUDE.md", true), ("rules.txt", false)] {
        let project = create_project();
        project.write_file("AGENTS.md", format_empty_copy("include: rules"));
        std::fs::hard_link(project.resolve_path("AGENTS.md"), project.resolve_path(link)).unwrap();
        let output = project.run_command(&["sync"]);
        let [first, second] = ["AGENTS.md", link].map(|path| project.resolve_path(path).metadata().unwrap().ino());
        assert_eq!((first == second, output.stderr.contains("hard link")), (is_kept, !is_kept), "{output:?}");
        assert!(project.read_file("AGENTS.md").contains(RULE));
    }
}

#[cfg(unix)]
#[test]
fn failed_creation_leaves_no_file() {
    let project = create_project();
    let before = read_sources(&project);
    for args in ["init", "new tea"] {
        let mut command = project.create_isolated_command("sh");
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {args}");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_sklink")]).current_dir(project.get_root());
        assert_eq!(command.output().unwrap().status.code(), Some(1));
    }
    assert_eq!(read_sources(&project), before);
    assert!(!project.has_path("skills/tea"));
}

#[test]
fn build_rejects_an_output_inside_the_git_directory() {
    let project = create_project();
    project.write_file("sklink.toml", "out = \".git/skills\"\n");
    let reply = project.run_json(&["build"], 1);
    assert!(reply["diagnostics"].to_string().contains("overlaps git's directory"), "{reply}");
}
