//! `sklink serve` observes every kind of input.

use std::time::{Duration, Instant};

use serde_json::json;

use super::client::{Client, StdioClient};
use super::start_stdio_server;
use crate::input_changes::{self, EXPECTED_TEXT, RunningProcess, Scenario, wait_for_barrier};

/// Reached only if the server misses a change.
const TIMEOUT: Duration = Duration::from_secs(60);

fn wait_for_text(client: &mut StdioClient, skill: &str, text: &str) {
    let start = Instant::now();
    loop {
        let result = client.call_tool("activate_skill", json!({ "skill_name": skill }));
        if result["isError"] == false && result["content"].to_string().contains(text) {
            return;
        }
        assert!(start.elapsed() < TIMEOUT, "{result}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl RunningProcess for StdioClient {
    fn wait_for_marker(&mut self, marker: &str) {
        wait_for_text(self, "barrier", marker);
    }

    fn wait_for_dependent(&mut self) {
        wait_for_text(self, "dependent", EXPECTED_TEXT);
    }
}

fn run_scenarios(scenarios: &[Scenario]) {
    for scenario in scenarios {
        let project = input_changes::create_project(scenario);
        input_changes::assert_change_is_observed(&project, scenario, start_stdio_server(&project, &[]));
    }
}

#[test]
fn serve_observes_git_index_and_ignore_files() {
    run_scenarios(input_changes::GIT_SCENARIOS);
}

#[test]
fn serve_observes_each_symlink_hop() {
    run_scenarios(input_changes::SYMLINK_SCENARIOS);
}

#[test]
fn serve_observes_missing_replaced_and_renamed_paths() {
    run_scenarios(input_changes::DIRECTORY_SCENARIOS);
}

#[test]
fn serve_activates_no_excluded_skill_while_its_exclusion_is_saved() {
    for path in ["sklink.toml", ".gitignore"] {
        let project = input_changes::create_project_with_draft(path);
        let mut client = start_stdio_server(&project, &[]);
        wait_for_barrier(&project, &mut client, "start");
        input_changes::save_in_place(&project, path, || {
            client.expect_tool_error("activate_skill", json!({ "skill_name": "draft" }));
        });
    }
}
