//! Stale restatements in `drift`.

use serde_json::Value;

use super::{PYTHON, SETUP, create_project};

const SENTENCE: &str = "Before you run the converter on a large batch, install Python 3.14 and check the path.";

fn list_stale_paths(reply: &Value) -> Vec<&str> {
    reply["findings"].as_array().unwrap().iter().map(|finding| finding["copy"]["path"].as_str().unwrap()).collect()
}

#[test]
fn stale_restatement_has_one_finding_which_fix_resolves() {
    let project = create_project(PYTHON, SENTENCE);
    project.write_skill("second", SENTENCE);
    project.commit_all("Add skills");
    // History alone would blame the second skill.
    project.replace_text(SETUP, "3.14", "3.15");
    assert_eq!(list_stale_paths(&project.run_json(&["drift"], 1)), [SETUP]);

    project.replace_text("sklink.toml", "3.14", "3.15");
    let reply = project.run_json(&["drift"], 1);
    assert_eq!(list_stale_paths(&reply), ["skills/second/SKILL.md"]);
    let finding = &reply["findings"][0];
    assert_eq!([&finding["kind"], &finding["evidence"], &finding["severity"]], ["stale", "declared", "error"]);
    assert_eq!(finding["source"]["path"], "sklink.toml");
    for format in ["github", "gitlab", "sarif", "markdown"] {
        let output = project.run_command(&["drift", "--format", format]).stdout;
        assert!(output.contains("skills/second/SKILL.md") && output.contains("install Python 3.15"), "{output}");
    }
    let id = finding["id"].as_str().unwrap();
    assert!(project.run_json(&["drift", "--accept", id], 1)["refused"].to_string().contains("sklink:keep"));
    project.run_json(&["drift", "--fix", id], 0);
    project.run_json(&["drift"], 0);
}

#[test]
fn cached_report_is_invalidated_by_a_source_and_by_a_manifest() {
    let project =
        create_project("[values.version]\nsource = \"a.json#version\"\nkeys = [\"b.json#version\"]\n", "Body.");
    ["a.json", "b.json"].iter().for_each(|path| project.write_file(path, "{\"version\": \"1.0.0\"}\n"));
    project.commit_all("Add manifests");
    project.run_json(&["drift"], 0);
    project.replace_text("a.json", "1.0.0", "1.0.1");
    assert_eq!(list_stale_paths(&project.run_json(&["drift"], 1)), ["b.json"]);
    project.run_json(&["drift", "--since", "HEAD"], 1);
    project.replace_text("b.json", "1.0.0", "1.0.1");
    project.run_json(&["drift"], 0);
}

#[test]
fn watch_reports_a_restatement_without_git() {
    let project = create_project(PYTHON, "Python 3.14");
    project.write_file("README.md", "Python 3.14\n");
    let watcher = crate::watch::WatchProcess::spawn_process(&project, &[]);
    watcher.read_reply();
    project.replace_text("README.md", "3.14", "3.9");
    watcher.wait_until(|reply| reply.to_string().contains("The value `python` is `3.14`."));
}
