//! `duplicates`, and the changes that `extract` makes for each kind.

mod files;
mod listing;
mod texts;

use serde_json::Value;

use crate::support::{TestProject, get_strings};

fn format_paragraph(topic: &str) -> String {
    format!(
        "Confirm that the {topic} service answers within the agreed limit, and record the measured time in the log."
    )
}

/// A section body of 11 lines, which `extract --all` takes.
fn format_section(topic: &str) -> String {
    (1..=6).map(|index| format_paragraph(&format!("{topic}{index}"))).collect::<Vec<_>>().join("\n\n")
}

fn format_script(name: &str) -> String {
    format!("# {name}\n{}", "VALUE = 1\n".repeat(20))
}

/// Creates skills that have nothing in common.
fn create_skills(names: &[&str]) -> TestProject {
    let project = TestProject::new();
    names.iter().for_each(|name| project.write_skill(name, &format!("Only {name}.")));
    project
}

/// Writes the same scripts into `directory` of each of `skills`.
fn write_scripts(project: &TestProject, skills: &[&str], directory: &str, names: &[&str]) {
    for skill in skills {
        for name in names {
            project.write_file(&format!("skills/{skill}/{directory}/{name}"), format_script(name));
        }
    }
}

fn list_duplicates(project: &TestProject) -> Vec<Value> {
    project.run_json(&["duplicates"], 0)["duplicates"].as_array().unwrap().clone()
}

/// Returns one line for each duplicate: its kind, and its paths without `skills/` and `/SKILL.md`.
fn summarize_duplicates(project: &TestProject) -> Vec<String> {
    let summarize = |duplicate: &Value| {
        let paths =
            duplicate["locations"].as_array().unwrap().iter().map(|location| location["path"].as_str().unwrap());
        let paths: Vec<_> = paths.map(|path| path.trim_prefix("skills/").trim_suffix("/SKILL.md")).collect();
        format!("{} {}", duplicate["kind"].as_str().unwrap(), paths.join(" "))
    };
    list_duplicates(project).iter().map(summarize).collect()
}

fn get_first_id(project: &TestProject) -> String {
    list_duplicates(project)[0]["id"].as_str().unwrap().to_owned()
}

/// Runs `extract --all` and returns the written paths. Asserts that a second run and `sync` have nothing to do.
#[track_caller]
fn extract_all(project: &TestProject) -> Vec<String> {
    let reply = project.run_json(&["extract", "--all"], 0);
    assert_eq!(get_strings(&project.run_json(&["extract", "--all"], 0)["written"]), [""; 0], "{reply}");
    project.run_json(&["sync", "--check"], 0);
    let mut paths: Vec<_> = get_strings(&reply["written"]).into_iter().map(str::to_owned).collect();
    paths.sort();
    paths
}
