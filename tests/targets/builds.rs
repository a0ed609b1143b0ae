//! Incremental builds of several targets, and the commands that select one.

use serde_json::{Value, json};

use super::{BRANCHES, CONFIG, create_project, format_diagnostics, read_body};
use crate::support::{format_link, get_codes, get_strings};
use crate::watch::WatchProcess;

/// Returns the files that each target wrote.
fn get_written_files(reply: &Value) -> Value {
    reply["targets"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["name"].as_str().unwrap(), it["written"].clone()))
        .collect()
}

#[test]
fn edit_inside_one_branch_writes_one_file_across_processes() {
    let project = create_project("", &[("tea", BRANCHES), ("plain", "Text.")]);
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["compiled"]), ["plain", "tea"]);
    project.replace_text("skills/tea/SKILL.md", "Work here", "Stay here");
    let reply = project.run_json(&["build"], 0);
    assert_eq!(get_strings(&reply["compiled"]), ["tea"]);
    assert_eq!(get_written_files(&reply), json!({"claude": [], "codex": ["tea/SKILL.md"]}));
    assert_eq!(project.run_json(&["build", "--target", "codex"], 0)["compiled"], json!([]));
}

#[test]
fn watch_writes_one_target_and_follows_the_configuration() {
    let project = create_project("", &[("tea", BRANCHES)]);
    let watcher = WatchProcess::spawn_process(&project, &["--no-drift"]);
    watcher.read_reply();
    project
        .write_atomically("skills/tea/SKILL.md", project.read_file("skills/tea/SKILL.md").replace("a sub", "one sub"));
    assert_eq!(get_written_files(&watcher.read_reply()), json!({"claude": ["tea/SKILL.md"], "codex": []}));
    project.write_atomically("sklink.toml", format!("{CONFIG}replace = {{ here = \"there\" }}\n"));
    assert_eq!(get_written_files(&watcher.read_reply()), json!({"claude": [], "codex": ["tea/SKILL.md"]}));
    assert_eq!(read_body(&project, "codex", "tea"), "Work there.");
}

#[test]
fn check_mode_and_pruning_are_per_target() {
    let project = create_project("", &[("tea", "One."), ("claude-hooks", "Hooks.")]);
    project.run_json(&["build"], 0);
    project.replace_text("skills/tea/SKILL.md", "One", "Two");
    project.run_json(&["build", "--target", "codex"], 0);
    project.run_json(&["build", "--check", "--target", "codex"], 0);
    assert_eq!(
        format_diagnostics(&project.run_json(&["build", "--check"], 1)),
        ["E017:1 out/claude/tea/SKILL.md is out of date"]
    );

    project.write_file("sklink.toml", format!("{CONFIG}exclude = [\"claude-*\"]\n"));
    project.run_json(&["build"], 0);
    assert_eq!(read_body(&project, "claude", "tea"), "Two.");
    assert!(project.has_path("out/claude/claude-hooks") && !project.has_path("out/codex/claude-hooks"));
}

#[test]
fn out_and_hosts_are_built_beside_targets_and_options_override_them() {
    let project = create_project("", &[("tea", BRANCHES)]);
    project.run_json(&["build", "--out", "out/other", "--target", "claude"], 0);
    assert_eq!(read_body(&project, "other", "tea"), "Start a subagent.");
    assert!(!project.has_path("out/claude"));
    project.write_file("sklink.toml", "out = \"out/plain\"\nhosts = [\"claude\"]\n[targets.cursor]\n[targets.team]\n");
    project.run_json(&["build"], 0);
    for directory in ["out/plain", ".claude/skills", ".cursor/skills", "dist/team"] {
        assert!(project.has_path(&format!("{directory}/tea/SKILL.md")), "{directory}");
    }
    assert!(!project.has_path("dist/skills"));
}

#[test]
fn values_are_overridden_per_target_in_bodies_and_descriptions() {
    let project = create_project("values = { tool = \"ask: user\" }\n[values.tool]\nvalue = \"Ask\"", &[]);
    project.write_file(
        "skills/tea/SKILL.md",
        "---\nname: tea\ndescription: Uses {{tool}}.\n---\nCall {{tool}}, {{other}}.\n",
    );
    project.run_json(&["build"], 0);
    assert_eq!(read_body(&project, "claude", "tea"), "Call Ask, {{other}}.");
    assert_eq!(read_body(&project, "codex", "tea"), "Call ask: user, {{other}}.");
    assert_eq!(project.run_json(&["list", "--target", "codex"], 0)["skills"][0]["description"], "Uses ask: user.");
}

#[test]
fn excluded_skill_is_not_served_listed_or_called() {
    let caller = format!("{}\nSee [it](../hooks/SKILL.md).", format_link("call: hooks"));
    let (includer, index) = (format_link("include: hooks"), format_link("list: \"*\"\nrow: \"- {name}\""));
    let skills = [("hooks", "Hooks."), ("caller", &caller), ("includer", &includer), ("index", &index)];
    let project = create_project("exclude = [\"hooks\"]", &skills);
    assert_eq!(
        format_diagnostics(&project.run_json(&["build"], 1)),
        [
            "E008:6 this calls `hooks`, which is left out (target `codex`)",
            "W104:10 `../hooks/SKILL.md` is in `hooks`, which is left out (target `codex`)"
        ]
    );
    assert_eq!(read_body(&project, "codex", "includer"), "Hooks.");
    assert_eq!(read_body(&project, "codex", "index"), "- caller\n- includer");
    assert_eq!(get_codes(&project.run_json(&["load", "hooks", "--target", "codex"], 1)), ["E008"]);
    assert_eq!(project.run_json(&["list", "--target", "codex"], 0)["skills"].as_array().unwrap().len(), 3);
}

#[test]
fn selected_target_ignores_errors_in_skills_that_it_excludes() {
    let project =
        create_project("skills = [\"tea\"]", &[("tea", "Text."), ("hooks", &format_link("include: missing"))]);
    project.run_json(&["build"], 1);
    project.run_json(&["build", "--target", "codex"], 0);
    project.run_json(&["check", "--target", "codex"], 0);
}

#[test]
fn targets_have_their_own_layouts() {
    let project = create_project("layout = \"flat\"", &[]);
    project.write_file("sklink.toml", format!("layout = \"mirror\"\n{}", project.read_file("sklink.toml")));
    project.write_file("plugins/kit/.claude-plugin/plugin.json", "{\"name\": \"kit\"}");
    for (name, body) in [("tea", format_link("call: cup")), ("cup", "Cup.".to_owned())] {
        project
            .write_file(&format!("plugins/kit/skills/{name}/SKILL.md"), crate::support::format_document(name, &body));
    }
    project.run_json(&["build"], 0);
    assert!(project.has_path("out/claude/plugins/kit/.claude-plugin/plugin.json"));
    assert!(read_body(&project, "claude", "plugins/kit/skills/tea").contains("`kit:cup`"));
    assert!(read_body(&project, "codex", "tea").contains("`cup`") && !project.has_path("out/codex/plugins"));
}

#[test]
fn mention_of_an_excluded_skill_is_reported_by_check() {
    let guarded = "Text.\n<!-- sklink:if claude -->\nUse the `claude-hooks` skill.\n<!-- /sklink:if -->";
    let skills = [("claude-hooks", "Hooks."), ("tea", "Use the `claude-hooks` skill."), ("cup", guarded)];
    assert_eq!(
        format_diagnostics(&create_project("exclude = [\"claude-*\"]", &skills).run_json(&["check"], 0)),
        ["W104:6 the skill `claude-hooks` is left out (target `codex`)"]
    );
}
