//! The exact output of each command, in the human and the machine formats.

use std::fmt::Write;

use serde_json::Value;

use crate::support::TestProject;

const VALID_PROJECT: &str = "
    //- skill release
    # Release

    ```link
    include: jobs
    section: Memory
    ```

    ```link
    call: notify
    when: the tag is pushed
    ```

    ```link
    pick: catalog
    axis: [tone]
    ```
    //- skill notify
    Before a heavy job, confirm that 3000 MiB of memory is free, and queue the job when memory is short.

    Post the [summary](references/summary.md).
    //- skills/notify/references/summary.md
    One line per change.
    //- catalogs/jobs.md
    ---
    description: Rules for heavy jobs.
    ---
    ## Memory

    Before a heavy job, confirm that 3000 MiB of memory is free, and queue the job when memory is short.
    //- catalogs/formal.md
    ---
    description: Formal announcements for customers.
    axis: [tone]
    ---
    Write complete sentences.
    //- catalogs/terse.md
    ---
    description: Short notes for engineers.
    axis: [tone]
    ---
    Omit greetings.
";

const INVALID_PROJECT: &str = "
    //- skill release
    See the [checklist](references/Checklist.md).

    ```link
    include: notfy
    ```
    //- skills/release/references/checklist.md
    Tag it.
    //- skill notify
    ```link
    include: loop
    ```
    //- skills/loop/SKILL.md
    ---
    name: loop
    description: Use when: a loop is needed.
    ---
    ```link
    include: notify
    ```
";

/// Runs each of `commands`, whose arguments are separated by spaces, and compares the transcript with a snapshot.
fn assert_transcript(name: &str, project: &TestProject, commands: &[&str]) {
    let mut transcript = String::new();
    for command in commands {
        let output = project.run_command(&Vec::from_iter(command.split(' ')));
        let stdout = serde_json::from_str::<Value>(&output.stdout).map_or(output.stdout, |mut json| {
            json.sort_all_objects();
            format!("{json:#}\n")
        });
        let stderr: String = output.stderr.lines().map(|line| format!("[stderr] {line}\n")).collect();
        writeln!(transcript, "$ sklink {command}\n{stdout}{stderr}[exit {}]\n", output.code).unwrap();
    }
    let root = project.get_root().canonicalize().unwrap();
    let transcript =
        transcript.replace(root.to_str().unwrap(), "[root]").replace(env!("CARGO_PKG_VERSION"), "[version]");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, transcript);
    });
}

/// Compares the human and the JSON output of `commands`, each in a new project.
fn assert_both_formats(name: &str, fixture: &str, commands: &[&str]) {
    assert_transcript(&format!("{name}-human"), &TestProject::from_fixture(fixture), commands);
    let commands = Vec::from_iter(commands.iter().map(|command| format!("{command} --format json")));
    let commands = Vec::from_iter(commands.iter().map(String::as_str));
    assert_transcript(&format!("{name}-json"), &TestProject::from_fixture(fixture), &commands);
}

#[test]
fn diagnostics_match_snapshots() {
    assert_both_formats("check", INVALID_PROJECT, &["check", "check --fix --dry-run", "load release"]);
}

#[test]
fn ci_formats_match_snapshots() {
    let commands =
        ["check --format github", "check --format gitlab", "check --format markdown", "check --format sarif"];
    assert_transcript("check-ci", &TestProject::from_fixture(INVALID_PROJECT), &commands);
}

#[test]
fn build_output_matches_snapshots() {
    assert_both_formats("build", VALID_PROJECT, &["build --verbose", "build", "build --check"]);
}

#[test]
fn graph_output_matches_snapshots() {
    assert_both_formats("graph", VALID_PROJECT, &["graph", "why jobs#Memory", "why job"]);
}

#[test]
fn stats_output_matches_snapshots() {
    assert_both_formats("stats", VALID_PROJECT, &["stats", "stats notify"]);
}

#[test]
fn request_output_matches_snapshots() {
    assert_both_formats(
        "requests",
        VALID_PROJECT,
        &["list", "search release", "load release --intent engineers --explain"],
    );
}

#[test]
fn drift_output_matches_snapshots() {
    let commands = ["drift --all --no-history", "extract --all --dry-run", "sync --check"];
    assert_both_formats("drift", VALID_PROJECT, &commands);
}

#[test]
fn help_matches_snapshot() {
    assert_transcript("help", &TestProject::new(), &["--help"]);
}
