//! Builds under I/O failures and concurrent changes: each gives an error or a correct result, and loses no output.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use crate::support::{TestProject, format_link, get_codes};

const BINARY: &str = env!("CARGO_BIN_EXE_sklink");

fn create_linked_project(count: usize) -> TestProject {
    let tree = TestProject::with_skills(&[("rules", "Take 0.")]);
    (0..count).for_each(|index| tree.write_skill(&format!("user-{index}"), &format_link("include: rules")));
    tree
}

#[track_caller]
fn assert_next_build_matches_clean_build(tree: &TestProject) {
    tree.run_json(&["build"], 0);
    let built = tree.read_files("dist");
    tree.remove_path("dist");
    tree.remove_path(".sklink");
    tree.run_json(&["build"], 0);
    assert!(built == tree.read_files("dist"), "the output differs from a fresh build");
}

fn run_failing_build(command: &mut Command) -> Value {
    let output = command.args(["build", "--format", "json"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A file size limit makes a write fail partway, as a full disk does.
#[test]
fn failed_write_leaves_no_partial_files() {
    for blocks in ["0", "1", "8"] {
        let tree = create_linked_project(20);
        tree.run_json(&["build"], 0);
        let before = tree.read_files("dist");
        tree.write_skill("rules", "Take 1.");
        tree.write_file("skills/user-3/large.bin", vec![7; 100_000]);
        let script = r#"trap "" XFSZ; ulimit -f "$0"; exec "$@""#;
        let reply =
            run_failing_build(Command::new("sh").args(["-c", script, blocks, BINARY]).current_dir(tree.get_root()));
        assert!(get_codes(&reply).iter().all(|code| *code == "E016"), "{reply}");
        assert!(!tree.has_path("dist/skills/user-3/large.bin"));
        assert_eq!(tree.read_files("dist")["skills/user-3/SKILL.md"], before["skills/user-3/SKILL.md"]);
        tree.write_skill("rules", "Take 2.");
        assert_next_build_matches_clean_build(&tree);
    }
}

/// Root bypasses file permissions, so the build drops those capabilities.
fn build_without_privileges(tree: &TestProject) -> Value {
    if tree.get_root().metadata().unwrap().uid() != 0 {
        return run_failing_build(&mut tree.create_command(&[]));
    }
    let capabilities = "-dac_override,-dac_read_search";
    let options = [format!("--bounding-set={capabilities}"), format!("--inh-caps={capabilities}")];
    run_failing_build(Command::new("setpriv").args(options).arg(BINARY).current_dir(tree.get_root()))
}

#[test]
fn permission_errors_preserve_outputs() {
    let tree = create_linked_project(2);
    tree.write_file("skills/user-0/assets/logo.png", "Logo.");
    tree.run_json(&["build"], 0);
    let before = tree.read_files("dist");
    for (path, mode, code) in [
        ("skills/user-1", 0, "E001"),
        ("skills/user-0/assets", 0, "E001"),
        ("skills/user-0/assets/logo.png", 0, "E001"),
        ("dist/skills", 0o555, "E016"),
    ] {
        if code == "E016" {
            tree.write_skill("rules", "Take 1.");
        }
        fs::set_permissions(tree.resolve_path(path), Permissions::from_mode(mode)).unwrap();
        let reply = build_without_privileges(&tree);
        fs::set_permissions(tree.resolve_path(path), Permissions::from_mode(0o755)).unwrap();
        assert!(get_codes(&reply).iter().all(|actual| *actual == code), "{path}: {reply}");
        assert_eq!(tree.read_files("dist"), before, "{path}");
    }
    assert_next_build_matches_clean_build(&tree);
}

#[test]
fn closed_pipe_preserves_output_and_exit_status() {
    let tree = create_linked_project(2);
    for (args, code) in
        [(&["build"][..], 0), (&["build", "--format", "json"], 0), (&["watch"], 0), (&["build", "--only", "absent"], 1)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = tree.create_command(args).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{args:?}");
    }
    tree.run_json(&["build", "--check"], 0);
}

#[test]
fn concurrent_builds_are_serialized() {
    let tree = create_linked_project(40);
    for revision in 1..4 {
        tree.write_skill("rules", &format!("Take {revision}."));
        let builds: Vec<_> =
            (0..4).map(|_| tree.create_command(&["build"]).stdout(Stdio::piped()).spawn().unwrap()).collect();
        for output in builds.into_iter().map(|build| build.wait_with_output().unwrap()) {
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        }
        tree.run_json(&["build", "--check"], 0);
    }
}

#[test]
fn next_build_detects_changes_made_during_build() {
    let tree = create_linked_project(20);
    for _ in 0..3 {
        let is_done = AtomicBool::new(false);
        let runs = std::thread::scope(|scope| {
            scope.spawn(|| {
                for revision in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                    tree.write_skill("rules", &format!("Take {}. Run `tool.sh`.", revision % 10));
                    tree.write_file("skills/rules/tool.sh", format!("echo {}", revision % 10));
                    tree.write_skill("fleeting", "Here.");
                    tree.remove_path("skills/fleeting");
                }
            });
            let runs: Vec<_> = (0..3).map(|_| tree.run_command(&["build"])).collect();
            is_done.store(true, Ordering::Relaxed);
            runs
        });
        assert!(runs.iter().all(|output| matches!(output.code, 0 | 1)), "{runs:?}");
        assert_next_build_matches_clean_build(&tree);
    }
}
