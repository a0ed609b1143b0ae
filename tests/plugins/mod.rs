//! The output of plugins: which files it has, and their form for each host.

mod components;
mod default_output;
mod manifests;
mod selection;

use serde_json::Value;

use crate::support::TestProject;

/// Lists the files below `directory`, without sklink's manifest.
fn list_files(project: &TestProject, directory: &str) -> Vec<String> {
    project.read_files(directory).into_keys().filter(|path| !path.starts_with(".sklink")).collect()
}

fn read_json(project: &TestProject, path: &str) -> Value {
    serde_json::from_str(&project.read_file(path)).unwrap()
}

/// Returns the messages of the diagnostics with `code`.
fn get_messages<'a>(reply: &'a Value, code: &str) -> Vec<&'a str> {
    let diagnostics = reply["diagnostics"].as_array().unwrap().iter().filter(|diagnostic| diagnostic["code"] == code);
    diagnostics.map(|diagnostic| diagnostic["message"].as_str().unwrap()).collect()
}

/// Creates a project from `fixture`, with a target in `layout` for Claude Code, for Codex and for Agent Plugins.
fn create_target_project(layout: &str, fixture: &str) -> TestProject {
    let project = TestProject::from_fixture(fixture);
    let config = if project.has_path("sklink.toml") { project.read_file("sklink.toml") } else { String::new() };
    let format_target = |host| format!("[targets.{host}]\nhost = '{host}'\nlayout = '{layout}'\nout = 'dist/{host}'\n");
    project.write_file("sklink.toml", config + &["claude", "agents", "codex"].map(format_target).concat());
    project
}

/// Appends `lines` to the table of the target `codex`, which is the last one.
fn configure_codex(project: &TestProject, lines: &str) {
    project.write_file("sklink.toml", project.read_file("sklink.toml") + lines + "\n");
}
