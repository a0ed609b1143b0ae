//! `drift --review` applies each answer before it shows the next finding.

use std::io::Write;
use std::process::Stdio;

use super::*;

const LOGS: &str = "Keep the logs of every job for 7 days in the shared archive, and delete the older ones on Monday.";

/// A project with two stale rules, each of which has a copy in `DIGEST`.
fn create_project() -> TestProject {
    let body = format!("## Memory\n\n{OLD}\n\n## Between\n\nOwn text of NAME.\n\n## Logs\n\n{LOGS}");
    let project = TestProject::new();
    ["heavy-jobs", "digest"].iter().for_each(|name| project.write_skill(name, &body.replace("NAME", name)));
    project.write_file("sklink.toml", "[drift]\ncanonical = [\"heavy-jobs\"]\n");
    project.commit_all("Add skills");
    project.replace_text(SOURCE, "8 GB", "1024 GB");
    project.commit_all("Upgrade the server");
    project.replace_text(SOURCE, "7 days", "100 days");
    project.commit_all("Keep logs longer");
    project
}

/// Returns the prompts and notes on stderr.
fn run_review(project: &TestProject, answers: &str) -> String {
    let mut command = project.create_command(&["drift", "--review"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(answers.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    stderr
}

#[test]
fn review_fixes_two_findings_in_one_file() {
    let project = create_project();
    let expected = project.read_file(DIGEST).replace("8 GB", "1024 GB").replace("7 days", "100 days");
    let prompts = run_review(&project, "invalid\n\nf\nfix\n");
    assert_eq!(prompts.matches("(1/2) [f]ix, [a]ccept, [e]xtract, [s]kip, [q]uit?").count(), 3, "{prompts}");
    assert_eq!(project.read_file(DIGEST), expected);
}

#[test]
fn review_writes_nothing_on_skip_quit_or_end_of_input() {
    let project = create_project();
    let before = project.read_files("skills");
    for answers in ["s\ns\n", "q\nf\n", ""] {
        run_review(&project, answers);
        assert_eq!((&project.read_files("skills"), project.has_path("sklink-forks.toml")), (&before, false));
    }
}

#[test]
fn review_accepts_and_extracts() {
    let project = create_project();
    run_review(&project, "a\ne\n");
    let counts = &project.run_json(&["drift"], 0)["counts"];
    assert_eq!((&counts["accepted"], &counts["tracked"]), (&1.into(), &1.into()));
    project.run_json(&["sync", "--check"], 0);
}
