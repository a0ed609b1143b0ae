//! The CI formats of `check` and `drift`, and the script of the GitHub Action.

use serde_json::Value;

use crate::support::TestProject;

/// `catalogs/memory.md` is a declared source, and the skill `copy` repeats its rule.
const SHARED_RULE: &str = "
    //- catalogs/memory.md
    ---
    description: Memory limits.
    ---
    Before a heavy job, confirm that 3000 MiB of memory is free, and queue the job when memory is short.
    //- skill user
    ```link
    include: memory
    ```
    //- skill copy
    Before a heavy job, confirm that 3000 MiB of memory is free, and queue the job when memory is short.
    //- commit Add skills
";

fn run_report(project: &TestProject, args: &[&str], format: &str) -> Value {
    let output = project.run_command(&[args, &["--format", format]].concat());
    serde_json::from_str(&output.stdout).unwrap_or_else(|error| panic!("{error}: {output:?}"))
}

#[test]
fn fingerprints_have_fixed_values() {
    let project = TestProject::from_fixture(SHARED_RULE);
    project.replace_text("catalogs/memory.md", "3000", "4000");
    project.write_skill("broken", "```link\ninclude: absent\n```\n```link\ninclude: absent\n```");
    for (command, expected) in
        [("check", &["a71992410770b69a:1", "a71992410770b69a:2"][..]), ("drift", &["8f1c999973c34bcc:1"])]
    {
        let (gitlab, sarif) = (run_report(&project, &[command], "gitlab"), run_report(&project, &[command], "sarif"));
        let (issues, results) = (gitlab.as_array().unwrap(), sarif["runs"][0]["results"].as_array().unwrap());
        assert_eq!(Vec::from_iter(issues.iter().map(|issue| &issue["fingerprint"])), expected);
        let fingerprints = results.iter().map(|result| &result["partialFingerprints"]["primaryLocationLineHash"]);
        assert_eq!(Vec::from_iter(fingerprints), expected);
    }
}

#[test]
fn sarif_id_contains_command_and_project_directory() {
    let project = TestProject::from_fixture(SHARED_RULE);
    project.write_file("teams/a/skills/x/SKILL.md", crate::support::format_document("x", "Body."));
    for (directory, suffix) in [(".", ""), ("teams/a", "teams/a/")] {
        for command in ["check", "drift"] {
            let mut sklink = project.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
            sklink.current_dir(project.get_root()).args(["-C", directory, command, "--format", "sarif"]);
            let log: Value = serde_json::from_slice(&sklink.output().unwrap().stdout).unwrap();
            assert_eq!(log["runs"][0]["automationDetails"]["id"], format!("sklink/{command}/{suffix}"));
            assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], true);
        }
    }
}

#[test]
fn fatal_error_appears_in_every_ci_format() {
    let project = TestProject::from_fixture(SHARED_RULE);
    for (config, args, expected, path) in [
        ("", &["drift", "--since", "absent"][..], "absent", "."),
        ("sourcez = []", &["drift"], "sourcez", "sklink.toml"),
    ] {
        project.write_file("sklink.toml", config);
        let invocation = &run_report(&project, args, "sarif")["runs"][0]["invocations"][0];
        let notification = &invocation["toolExecutionNotifications"][0];
        assert!(invocation["executionSuccessful"] == false && notification["level"] == "error", "{invocation}");
        assert!(notification["message"]["text"].as_str().unwrap().contains(expected), "{invocation}");

        let issue = &run_report(&project, args, "gitlab")[0];
        assert!(issue["description"].as_str().unwrap().contains(expected), "{issue}");
        assert_eq!(issue["location"]["path"], path);

        for (format, prefix) in [("github", "::error "), ("markdown", "## sklink drift")] {
            let output = project.run_command(&[args, &["--format", format]].concat());
            let has_error = output.stdout.starts_with(prefix) && output.stdout.contains(expected);
            assert!(output.code == 1 && has_error, "{output:?}");
        }
    }
}

/// Runs the action's script on a pull request event, and returns its exit status and its annotations.
#[cfg(unix)]
fn run_action(project: &TestProject, since: &str, base: &str, head: &str) -> (Option<i32>, String) {
    let mut bash = project.create_isolated_command("bash");
    bash.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../action/run.sh"));
    bash.env("INPUT_DIRECTORY", project.get_root()).envs([
        ("INPUT_BINARY", env!("CARGO_BIN_EXE_sklink")),
        ("INPUT_CHECK", "true"),
        ("INPUT_CHECK_SINCE", "true"),
        ("INPUT_DRIFT", "true"),
        ("INPUT_BUILD_CHECK", "false"),
        ("INPUT_DENY_WARNINGS", "false"),
        ("INPUT_SINCE", since),
        ("PULL_REQUEST_BASE", base),
        ("PULL_REQUEST_HEAD", head),
    ]);
    let output = bash.output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[cfg(unix)]
#[test]
fn action_reports_only_drift_caused_by_the_pull_request() {
    for is_caused_by_pull_request in [false, true] {
        let project = TestProject::from_fixture(SHARED_RULE);
        project.write_file("skills/old/SKILL.md", "An error that predates the pull request.");
        project.commit_all("Add an invalid skill");
        let get_head = || project.run_git(&["rev-parse", "HEAD"]).trim().to_owned();
        let base = get_head();
        for (branch, causes_drift) in [("topic", is_caused_by_pull_request), ("tip", !is_caused_by_pull_request)] {
            project.run_git(&["checkout", "-q", "-b", branch, &base]);
            if causes_drift {
                project.replace_text("catalogs/memory.md", "3000", "4000");
            }
            project.write_skill(branch, "Unrelated.");
            project.commit_all(branch);
        }
        let head = project.run_git(&["rev-parse", "topic"]).trim().to_owned();
        let assert_result = |since: &str, has_drift: bool| {
            let (status, annotations) = run_action(&project, since, &base, &head);
            let is_reported = annotations.contains("::error file=skills/copy/SKILL.md");
            assert_eq!((status, is_reported), (Some(has_drift.into()), has_drift), "since {since}: {annotations}");
        };

        // The default checkout: the pull request merged into a base branch that has advanced.
        project.run_git(&["checkout", "-q", "--detach", "tip"]);
        project.run_git(&["merge", "-q", "--no-ff", "-m", "Merge", "topic"]);
        assert_result(&base, is_caused_by_pull_request);
        assert_result("", true);
        assert_result("main", true);

        // A checkout of the pull request's head, one commit after the drift.
        project.run_git(&["checkout", "-q", "--detach", "topic"]);
        project.commit_all("Follow up");
        assert_result(&base, is_caused_by_pull_request);
    }
}
