//! `sklink serve`.

mod client;
mod extension;
mod http;
#[cfg(target_os = "linux")]
mod inputs;
mod live;
mod malformed;
mod manual_only;
#[cfg(unix)]
mod processes;
mod shared_files;
mod stress;
mod tools;

use std::process::Command;

use self::client::StdioClient;
use crate::support::TestProject;

const PNG_BYTES: &[u8] = b"\x89PNG\r\n\x1a\n\0\xff";
const TOKEN: &str = "a-token-for-these-tests";

fn format_skill(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n")
}

fn create_project() -> TestProject {
    let light = |name, description: &str, body| format_skill(name, &format!("{description}\naxis: [light]"), body);
    let tree = TestProject::new();
    tree.write_file(
        "skills/draw/SKILL.md",
        format_skill("draw", "Draws a picture.", "```link\npick: catalog\naxis: [light]\n```"),
    );
    tree.write_file("skills/draw/references/poses.png", PNG_BYTES);
    tree.write_file("skills/post/SKILL.md", format_skill("post", "Publishes a post.", "Upload it."));
    tree.write_file("catalogs/neon.md", light("neon", "Lamps in night streets.", "Cross magenta and cyan."));
    tree.write_file("catalogs/daylight.md", light("daylight", "Soft window light.", "Open the shadows."));
    tree
}

fn create_serve_command(tree: &TestProject, flags: &[&str]) -> Command {
    let mut command = tree.create_command(&["serve"]);
    // Temporary files of a killed server are removed with the tree.
    command.env_remove("SKLINK_TOKEN").env("TMPDIR", tree.resolve_path("..")).args(flags);
    command
}

fn start_stdio_server(tree: &TestProject, flags: &[&str]) -> StdioClient {
    StdioClient::start_server(&mut create_serve_command(tree, flags))
}

/// Asserts that the server exits with `exit_code` at startup, and returns its stderr.
#[track_caller]
fn expect_startup_error(command: &mut Command, exit_code: i32) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(exit_code), 0), "{stderr}");
    stderr
}
