use std::fs;
use std::io::Read;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;
use sklink_fixture::TestDirectory;
use sklink_runtime::shell::Shell;
use sklink_runtime::tools::Wording;

use crate::support::{assert_contains, format_document};

#[test]
fn shell_runs_command_in_directory_with_empty_stdin() {
    let directory = TestDirectory::default();
    directory.write_file("tea/SKILL.md", "<b>Boil</b> & wait\n");
    let tool = Shell::new(directory.get_root()).tool();
    assert_eq!(tool.call(&json!({"command": "cat tea/SKILL.md -"})).unwrap(), "[stdout]\n<b>Boil</b> & wait\n");
    assert_contains(tool.call(&json!({"command": "echo no >&2; exit 3"})).unwrap_err(), &["3", "[stderr]\nno"]);
    assert_contains(tool.call(&json!({"command": "true", "timeout_seconds": 0})).unwrap_err(), &["above 0"]);
    assert_contains(Shell::new(directory.resolve_path("gone")).run("true", None).unwrap_err(), &["gone"]);
}

#[test]
fn shell_truncates_output_and_reports_byte_count() {
    let shell = Shell { max_output_bytes: 11, ..Shell::new(".") };
    let outcome = shell.run("head -c 300000 /dev/zero; printf '가나다라'", None).unwrap();
    assert_eq!((&*outcome.stdout.text, outcome.stdout.cut_bytes), ("나다라", 300_003));
    assert_contains(outcome, &["cut", "300003 bytes"]);
}

#[test]
fn timeout_kills_all_descendant_processes() {
    let directory = TestDirectory::default();
    let pipe = directory.resolve_path("alive");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // The pipe closes when the last process that inherited it exits.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(fs::File::open(pipe).unwrap().read_to_end(&mut Vec::new()).unwrap()));
    let own_session = if cfg!(target_os = "linux") { "setsid sleep 100 &" } else { "" };
    let command = format!(
        "exec 3>alive; (sleep 100 &); bash -c 'set -m; sleep 100 &' ; {own_session} trap '' TERM; echo started; sleep 100"
    );

    let tool = Shell { max_timeout: Duration::from_secs(2), ..Shell::new(directory.get_root()) }.tool();
    assert_contains(tool.call(&json!({"command": command, "timeout_seconds": 1000})).unwrap_err(), &["ended after 2s"]);
    receiver.recv_timeout(Duration::from_secs(60)).expect("a process outlived the limit");
}

#[test]
fn shell_tool_accepts_custom_wording() {
    let wording = Wording::default().name(Shell::TOOL, "sh").parameter_name(Shell::TOOL, "command", "line");
    let tool = Shell::new(".").worded_tool(wording).unwrap();
    assert_eq!((&*tool.spec().name, tool.call(&json!({"line": "true"})).unwrap()), ("sh", "[no output]\n".into()));
}

#[test]
fn listing_includes_location_of_each_compiled_skill() {
    let directory = TestDirectory::default();
    let shell = Shell::new(directory.get_root());
    assert_contains(shell.instructions().unwrap_err(), &["sklink build"]);
    directory.write_file("plugin/skills/tea/SKILL.md", format_document("tea", "Boil."));
    directory.write_file("plugin/skills/tea/samples/SKILL.md", format_document("sample", "No skill."));
    directory.write_file("rules/SKILL.md", "---\nname: rules\ndescription: A.\nmetadata: {internal: true}\n---\nGo.");
    let listing = shell.instructions().unwrap();
    assert_eq!(listing.matches("<skill>").count(), 1, "{listing}");
    let location = listing.split_once("<location>").unwrap().1.split_once('<').unwrap().0;
    assert_contains(shell.run(&format!("cat '{location}'"), None).unwrap(), &["Boil."]);
}
