//! `sklink lsp` observes every kind of input.

use super::client::Client;
use super::{HOST, JOBS};
use crate::input_changes::{self, DEPENDENT, RunningProcess, Scenario, wait_for_barrier};
use crate::support::TestProject;

const RULE: &str = "Before any heavy job starts, check that at least 2 GB of memory is free, and wait until it is.";

impl RunningProcess for Client<'_> {
    fn wait_for_marker(&mut self, marker: &str) {
        self.wait_for_message("skills/barrier/SKILL.md", marker);
    }

    fn wait_for_dependent(&mut self) {
        self.wait_for_codes(DEPENDENT, &[]);
    }
}

fn run_scenarios(scenarios: &[Scenario]) {
    for scenario in scenarios {
        let project = input_changes::create_project(scenario);
        let mut client = Client::start_server(&project);
        assert!(!client.get_codes(DEPENDENT).is_empty());
        input_changes::assert_change_is_observed(&project, scenario, client);
    }
}

#[test]
fn lsp_observes_git_index_and_ignore_files() {
    run_scenarios(input_changes::GIT_SCENARIOS);
}

#[test]
fn lsp_observes_each_symlink_hop() {
    run_scenarios(input_changes::SYMLINK_SCENARIOS);
}

#[test]
fn lsp_observes_missing_replaced_and_renamed_paths() {
    run_scenarios(input_changes::DIRECTORY_SCENARIOS);
}

#[test]
fn lsp_reports_no_excluded_skill_while_its_exclusion_is_saved() {
    let project = input_changes::create_project_with_draft("sklink.toml");
    let mut client = Client::start_server(&project);
    wait_for_barrier(&project, &mut client, "start");
    input_changes::save_in_place(&project, "sklink.toml", || {});
    wait_for_barrier(&project, &mut client, "end");
    assert!(client.published_paths.iter().all(|path| !path.contains("draft")), "{:?}", client.published_paths);
}

#[test]
fn drift_follows_a_reference_that_moves_without_a_change_to_the_files() {
    let project = TestProject::with_skills(&[("jobs", RULE), ("host", &format!("First.\n\n{RULE}\n\nLast."))]);
    project.commit_all("Add the rule");
    project.replace_text(JOBS, "2 GB", "4 GB");
    project.run_git(&["symbolic-ref", "HEAD", "refs/heads/team/next"]);
    let mut client = Client::start_server(&project);
    wait_for_barrier(&project, &mut client, "start");
    assert_eq!(client.get_codes(HOST), [""; 0]);
    project.run_git(&["update-ref", "refs/heads/team/next", "main"]);
    client.wait_for_codes(HOST, &["stale"]);
    project.run_git(&["symbolic-ref", "HEAD", "refs/heads/unborn"]);
    client.wait_for_codes(HOST, &[]);
}

#[test]
fn drift_reads_an_instruction_file_created_outside_the_skills() {
    let project = TestProject::with_skills(&[("jobs", &format!("## Memory\n\n{RULE}"))]);
    project.write_file("services/api/main.py", "");
    let mut client = Client::start_server(&project);
    wait_for_barrier(&project, &mut client, "start");
    project.write_file("services/api/AGENTS.md", "<!-- sklink:copy {include: missing} -->\n<!-- /sklink:copy -->\n");
    client.wait_for_codes("services/api/AGENTS.md", &["E008"]);
}

#[test]
fn link_through_a_symlink_outside_the_sources_follows_its_target() {
    let project = TestProject::with_skills(&[("host", "[Notes](../../docs/notes.md)")]);
    project.create_symlink("docs/notes.md", "../archive/2026/notes.md");
    let mut client = Client::start_server(&project);
    client.wait_for_codes(HOST, &["W104"]);
    wait_for_barrier(&project, &mut client, "start");
    project.write_file("archive/2026/notes.md", "Text.");
    client.wait_for_codes(HOST, &["W107"]);
}

#[test]
fn new_database_preserves_buffers_and_drift_after_many_deletions() {
    let project = TestProject::with_skills(&[("jobs", RULE), ("host", &format!("First.\n\n{RULE}"))]);
    project.commit_all("Add the rule");
    (0..50).for_each(|index| project.write_file(&format!("skills/jobs/assets/{index}.txt"), ""));
    let mut client = Client::start_server(&project);
    client.replace_text(JOBS, "2 GB", "4 GB");
    client.wait_for_codes(HOST, &["stale"]);
    project.remove_path("skills/jobs/assets");
    wait_for_barrier(&project, &mut client, "deletion");
    client.replace_text(JOBS, "4 GB", "16 GB");
    client.wait_for_message(HOST, "16 GB");
}
