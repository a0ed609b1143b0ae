//! `sklink watch` under file operations by editors, git and users.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use crate::support::{TestProject, format_document, format_link, get_codes, get_strings};

/// Reached only if the watcher misses a change.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct WatchProcess(Child, Receiver<Value>);

impl WatchProcess {
    fn start_after_build(tree: &TestProject, args: &[&str]) -> Self {
        let watcher = Self::spawn_process(tree, args);
        watcher.read_reply();
        watcher
    }

    /// Returns without reading the reply of the initial build.
    pub(crate) fn spawn_process(tree: &TestProject, args: &[&str]) -> Self {
        Self::spawn_command(tree.create_command(&[&["watch", "--format", "json"], args].concat()))
    }

    pub(crate) fn spawn_command(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, replies)) = (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self(child, replies)
    }

    #[track_caller]
    pub(crate) fn read_reply(&self) -> Value {
        self.1.recv_timeout(TIMEOUT).expect("a rebuild")
    }

    /// A change made in several steps may cause several rebuilds.
    #[track_caller]
    pub(crate) fn wait_until(&self, is_done: impl Fn(&Value) -> bool) -> Value {
        loop {
            let reply = self.read_reply();
            if is_done(&reply) {
                return reply;
            }
        }
    }
}

impl Drop for WatchProcess {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn create_linked_project() -> TestProject {
    TestProject::with_skills(&[
        ("rules", "## Memory\n\nKeep 3000 MiB free.\n\n## Upload\n\nShrink images."),
        ("memory", &format_link("include: rules\nsection: Memory")),
        ("upload", &format_link("include: rules\nsection: Upload")),
        ("caller", &format_link("call: rules")),
    ])
}

fn save_by_rename(tree: &TestProject, path: &str, old: &str, new: &str) {
    tree.write_atomically(path, tree.read_file(path).replace(old, new));
}

pub(crate) fn file_contains(tree: &TestProject, path: &str, text: &str) -> bool {
    std::fs::read_to_string(tree.resolve_path(path)).is_ok_and(|content| content.contains(text))
}

#[test]
fn watch_recompiles_only_dependents_of_edit() {
    let tree = create_linked_project();
    let watcher = WatchProcess::start_after_build(&tree, &[]);
    save_by_rename(&tree, "skills/rules/SKILL.md", "3000 MiB free.", "4000 MiB free.\nOr wait.");
    assert_eq!(get_strings(&watcher.read_reply()["compiled"]), ["memory", "rules"]);
    save_by_rename(&tree, "skills/rules/SKILL.md", "Does rules.", "House rules.");
    assert_eq!(get_strings(&watcher.read_reply()["compiled"]), ["caller", "rules"]);
}

#[test]
fn watch_keeps_output_on_error_and_recovers() {
    let tree = create_linked_project();
    let watcher = WatchProcess::start_after_build(&tree, &[]);
    save_by_rename(&tree, "skills/memory/SKILL.md", "section: Memory", "section: [Up");
    assert_eq!(get_codes(&watcher.read_reply()), ["E006"]);
    assert!(file_contains(&tree, "dist/skills/memory/SKILL.md", "3000"));
    save_by_rename(&tree, "skills/memory/SKILL.md", "[Up", "Upload");
    assert!(
        get_codes(&watcher.read_reply()).is_empty() && file_contains(&tree, "dist/skills/memory/SKILL.md", "Shrink")
    );
}

#[test]
fn watch_tracks_moved_deleted_and_recreated_directories() {
    let tree = create_linked_project();
    let watcher = WatchProcess::start_after_build(&tree, &[]);
    std::fs::create_dir(tree.resolve_path("skills/group")).unwrap();
    std::fs::rename(tree.resolve_path("skills/rules"), tree.resolve_path("skills/group/rules")).unwrap();
    tree.replace_text("skills/group/rules/SKILL.md", "3000", "4000");
    watcher.wait_until(|_| file_contains(&tree, "dist/skills/memory/SKILL.md", "4000"));
    tree.remove_path("skills");
    watcher.wait_until(|_| !tree.has_path("dist/skills/memory"));
    for round in ["first", "second", "third"] {
        tree.write_skill("rules", "Back.");
        tree.write_file("skills/rules/deep/er/notes.txt", "Made.");
        watcher.wait_until(|_| file_contains(&tree, "dist/skills/rules/deep/er/notes.txt", "Made."));
        tree.write_file("skills/rules/deep/er/notes.txt", round);
        watcher.wait_until(|_| file_contains(&tree, "dist/skills/rules/deep/er/notes.txt", round));
        tree.remove_path("skills/rules/deep");
    }
}

#[test]
fn watch_rebuilds_after_branch_switch() {
    let tree = create_linked_project();
    tree.write_file(".gitignore", "dist\n");
    tree.commit_all("Start");
    tree.run_git(&["switch", "-q", "-c", "other"]);
    tree.remove_path("skills/caller");
    tree.write_skill("extra", "Extra.");
    tree.replace_text("skills/rules/SKILL.md", "3000", "4000");
    tree.commit_all("Change");
    let watcher = WatchProcess::start_after_build(&tree, &[]);
    for (branch, size, removed, added) in [("main", "3000", "extra", "caller"), ("other", "4000", "caller", "extra")] {
        tree.run_git(&["switch", "-q", branch]);
        let has_output = |name| tree.has_path(&format!("dist/skills/{name}"));
        watcher.wait_until(|_| {
            file_contains(&tree, "dist/skills/memory/SKILL.md", size) && !has_output(removed) && has_output(added)
        });
    }
}

#[test]
fn watch_reloads_config_after_error() {
    let tree = create_linked_project();
    let watcher = WatchProcess::start_after_build(&tree, &[]);
    tree.write_file("sklink.toml", "out = [");
    watcher.wait_until(|reply| get_codes(reply) == ["E018"]);
    tree.replace_text("skills/rules/SKILL.md", "3000", "4000");
    tree.write_file("sklink.toml", "out = \"built\"");
    watcher.wait_until(|_| file_contains(&tree, "built/memory/SKILL.md", "4000"));
}

#[cfg(unix)]
#[test]
fn watch_detects_edit_to_symlink_target() {
    let tree = create_linked_project();
    tree.write_file("shared/tool.sh", "old");
    tree.write_file("../library/far/SKILL.md", format_document("far", "Old."));
    tree.create_symlink("skills/rules/tool.sh", "../../shared/tool.sh");
    tree.create_symlink("skills/far", "../../library/far");
    let watcher = WatchProcess::start_after_build(&tree, &[]);
    save_by_rename(&tree, "shared/tool.sh", "old", "new");
    assert_eq!(get_strings(&watcher.read_reply()["written"]), ["rules/tool.sh"]);
    save_by_rename(&tree, "../library/far/SKILL.md", "Old.", "New.");
    assert_eq!(get_strings(&watcher.read_reply()["written"]), ["far/SKILL.md"]);
}

#[test]
fn watch_ignores_output_writes() {
    let tree = TestProject::new();
    tree.write_file("one/SKILL.md", format_document("one", "Take 0."));
    let watcher = WatchProcess::start_after_build(&tree, &["--host", "claude"]);
    for revision in 0..3 {
        save_by_rename(&tree, "one/SKILL.md", &format!("Take {revision}"), &format!("Take {}", revision + 1));
        assert_eq!(get_strings(&watcher.read_reply()["written"]), ["one/SKILL.md"]);
    }
}

#[test]
fn watch_recreates_deleted_output_directory() {
    let tree = create_linked_project();
    let watcher = WatchProcess::start_after_build(&tree, &["--no-drift"]);
    // The reply to an edit shows that the watches of the initial build are registered.
    save_by_rename(&tree, "skills/rules/SKILL.md", "3000", "4000");
    watcher.read_reply();
    let expected = tree.read_files("dist");
    for (index, path) in ["dist", "dist/skills", "dist"].into_iter().enumerate() {
        std::fs::rename(tree.resolve_path(path), tree.resolve_path(&format!("../removed-{index}"))).unwrap();
        watcher.wait_until(|reply| get_strings(&reply["written"]).len() == 4);
        assert_eq!(tree.read_files("dist"), expected, "{path}");
    }
}

#[test]
fn watch_restores_and_reports_outputs_of_unchanged_skills() {
    let tree = create_linked_project();
    let watcher = WatchProcess::start_after_build(&tree, &["--no-drift"]);
    tree.remove_path("dist/skills/upload/SKILL.md");
    save_by_rename(&tree, "skills/rules/SKILL.md", "3000", "4000");
    watcher.wait_until(|reply| get_strings(&reply["written"]).contains(&"upload/SKILL.md"));

    save_by_rename(&tree, "dist/skills/upload/SKILL.md", "Shrink", "Resize");
    save_by_rename(&tree, "skills/rules/SKILL.md", "4000", "5000");
    watcher.wait_until(|reply| get_codes(reply).contains(&"E015"));
    assert!(file_contains(&tree, "dist/skills/upload/SKILL.md", "Resize"));
}
