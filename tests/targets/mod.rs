//! `[targets]`, conditions and host profiles.

mod builds;
mod conditions;
mod configuration;
mod profiles;

use serde_json::Value;

use crate::support::TestProject;

const CONFIG: &str = "[targets.claude]\nout = \"out/claude\"\n\n[targets.codex]\nout = \"out/codex\"\n";
const BRANCHES: &str =
    "<!-- sklink:if claude -->\nStart a subagent.\n<!-- sklink:else -->\nWork here.\n<!-- /sklink:if -->";

/// Creates a project with the targets `claude` and `codex`. `codex_keys` are added to the second.
fn create_project(codex_keys: &str, skills: &[(&str, &str)]) -> TestProject {
    let project = TestProject::with_skills(skills);
    project.write_file("sklink.toml", format!("{CONFIG}{codex_keys}\n"));
    project
}

/// Returns the built body of `skill` in `target`.
#[track_caller]
fn read_body(project: &TestProject, target: &str, skill: &str) -> String {
    let text = project.read_file(&format!("out/{target}/{skill}/SKILL.md"));
    text.split_once("\n---\n").unwrap().1.trim().to_owned()
}

/// Formats each diagnostic of `reply` as `CODE:LINE MESSAGE`.
fn format_diagnostics(reply: &Value) -> Vec<String> {
    let format_diagnostic = |it: &Value| {
        format!("{}:{} {}", it["code"].as_str().unwrap(), it["start_line"], it["message"].as_str().unwrap())
    };
    reply["diagnostics"].as_array().unwrap().iter().map(format_diagnostic).collect()
}
