//! Skills that one host skips or rejects.

use super::{NONE, format_with_front_matter, run_check, summarize_diagnostics};
use crate::support::TestProject;

/// A project with a skill at each path. `front_matter` follows the description.
fn create_project(entries: &[&str], front_matter: &str) -> TestProject {
    let project = TestProject::new();
    for entry in entries {
        let name = entry.rsplit('/').nth(1).unwrap();
        project
            .write_file(entry, format_with_front_matter(name, &format!("description: {name}.{front_matter}"), "Text."));
    }
    project
}

fn check_for_host(project: &TestProject, host: &str) -> Vec<String> {
    summarize_diagnostics(project, &["check", "--host", host])
}

#[test]
fn check_reports_the_reserved_name_for_claude_code() {
    let project = create_project(&["skills/synced/SKILL.md"], "");
    assert_eq!(check_for_host(&project, "agents"), NONE);
    assert_eq!(summarize_diagnostics(&project, &["build", "--host", "claude"]), ["W129 synced:2"]);
}

#[test]
fn check_reports_metadata_and_nested_skills_for_codex() {
    for metadata in ["\nmetadata: text", "\nmetadata: [a]"] {
        let project = create_project(&["skills/a/SKILL.md", "skills/a/samples/b/SKILL.md"], metadata);
        assert_eq!(check_for_host(&project, "claude"), NONE);
        assert_eq!(check_for_host(&project, "agents"), ["W129 a:4", "W129 a/samples/b:1"]);
    }
    assert_eq!(check_for_host(&create_project(&["skills/a/SKILL.md"], "\nmetadata: {a: b}"), "agents"), NONE);
}

#[test]
fn check_reports_paths_that_a_host_skips_in_its_directory() {
    let entries = [
        ".agents/skills/a/skill.md",
        ".agents/skills/group/b/SKILL.md",
        ".claude/skills/c/skill.md",
        ".claude/skills/group/d/SKILL.md",
        "skills/group/e/skill.md",
    ];
    let expected =
        ["W129 .agents/skills/a/skill.md:1", "W129 .claude/skills/c/skill.md:1", "W129 .claude/skills/group/d:1"];
    assert_eq!(run_check(&create_project(&entries, "")), expected);
}

#[test]
fn check_reports_grouped_skills_of_a_plugin_unless_its_manifest_lists_skills() {
    let project = create_project(&["ops/skills/group/a/SKILL.md", "ops/skills/drafts/b/SKILL.md"], "");
    let both = ["W129 ops/skills/drafts/b:1", "W129 ops/skills/group/a:1"];
    assert_eq!(check_for_host(&project, "claude"), NONE);
    project.write_file("sklink.toml", "layout = \"mirror\"\n");
    assert_eq!(check_for_host(&project, "claude"), both);
    for (skills, expected) in
        [("", &both[..]), (r#", "skills": "./skills""#, &both), (r#", "skills": ["./skills/group"]"#, &[])]
    {
        project.write_file("ops/.claude-plugin/plugin.json", format!(r#"{{"name": "ops"{skills}}}"#));
        assert_eq!(run_check(&project), expected, "{skills}");
    }
}

#[test]
fn check_reports_fields_that_an_upload_rejects() {
    for (name, description, expected) in [
        ("a", "Explains <tea-timer>.", &["W130 a:3"][..]),
        ("a", "Closes </b> tags.", &["W130 a:3"]),
        ("claude-tips", "Tips.", &["W130 claude-tips:2"]),
        ("차", "Tea.", &["W130 차:2"]),
        ("a", "Use when a < b, for <5 items, or for a -> b.", &[]),
    ] {
        let project = TestProject::new();
        let text = format_with_front_matter(name, &format!("description: {description}"), "Text.");
        project.write_file(&format!("skills/{name}/SKILL.md"), text);
        assert_eq!(run_check(&project), NONE);
        assert_eq!(check_for_host(&project, "claude"), expected, "{description}");
    }
}
