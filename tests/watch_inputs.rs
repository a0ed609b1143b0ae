//! `sklink watch` observes every kind of input.

use std::time::Duration;

use crate::input_changes::{self, EXPECTED_TEXT, RunningProcess, Scenario, wait_for_barrier};
use crate::support::{TestProject, get_strings};
use crate::watch::{WatchProcess, file_contains};

struct Watch<'a> {
    project: &'a TestProject,
    process: WatchProcess,
    written_paths: Vec<String>,
}

impl<'a> Watch<'a> {
    fn start_process(project: &'a TestProject) -> Self {
        Self { project, process: WatchProcess::spawn_process(project, &["--no-drift"]), written_paths: Vec::new() }
    }

    fn wait_for_output(&mut self, skill: &str, text: &str) {
        while !file_contains(self.project, &format!("dist/skills/{skill}/SKILL.md"), text) {
            self.written_paths
                .extend(get_strings(&self.process.read_reply()["written"]).into_iter().map(str::to_owned));
        }
    }
}

impl RunningProcess for Watch<'_> {
    fn wait_for_marker(&mut self, marker: &str) {
        self.wait_for_output("barrier", marker);
    }

    fn wait_for_dependent(&mut self) {
        self.wait_for_output("dependent", EXPECTED_TEXT);
    }
}

fn run_scenarios(scenarios: &[Scenario]) {
    for scenario in scenarios {
        let project = input_changes::create_project(scenario);
        input_changes::assert_change_is_observed(&project, scenario, Watch::start_process(&project));
    }
}

#[test]
fn watch_observes_git_index_and_ignore_files() {
    run_scenarios(input_changes::GIT_SCENARIOS);
}

#[test]
fn watch_observes_each_symlink_hop() {
    run_scenarios(input_changes::SYMLINK_SCENARIOS);
}

#[test]
fn watch_observes_missing_replaced_and_renamed_paths() {
    run_scenarios(input_changes::DIRECTORY_SCENARIOS);
}

#[test]
fn watch_ships_no_excluded_skill_while_its_exclusion_is_saved() {
    for path in ["sklink.toml", ".gitignore", "skills/.gitignore"] {
        let project = input_changes::create_project_with_draft(path);
        let mut watch = Watch::start_process(&project);
        wait_for_barrier(&project, &mut watch, "start");
        input_changes::save_in_place(&project, path, || {});
        wait_for_barrier(&project, &mut watch, "truncation");

        // As an editor saves when it keeps a backup.
        let content = project.read_file(path);
        std::fs::rename(project.resolve_path(path), project.resolve_path("../backup")).unwrap();
        std::thread::sleep(Duration::from_millis(50));
        project.write_file(path, content);
        wait_for_barrier(&project, &mut watch, "replacement");
        assert!(watch.written_paths.iter().all(|path| path == "barrier/SKILL.md"), "{path}: {:?}", watch.written_paths);
    }
}

#[test]
fn watch_reports_drift_after_saves_that_cancel_its_searches_and_follows_head() {
    let rule = "Before any heavy job starts, check that at least 2 GB of memory is free, and wait until it is.";
    let project = TestProject::with_skills(&[("jobs", rule), ("host", &format!("First.\n\n{rule}"))]);
    project.commit_all("Add the rule");
    let process = WatchProcess::spawn_process(&project, &[]);
    for size in 3..30 {
        project.write_skill("jobs", &rule.replace("2 GB", &format!("{size} GB")));
        std::thread::sleep(Duration::from_millis(10));
    }
    process.wait_until(|reply| reply["findings"].to_string().contains("29"));
    // Without history, nothing shows that the copy is stale.
    project.run_git(&["symbolic-ref", "HEAD", "refs/heads/unborn"]);
    process.wait_until(|reply| reply["findings"].as_array().is_some_and(Vec::is_empty));
}
