//! `init` proposes one source for what a project states twice, and `--apply` writes it.

use crate::support::{TestProject, get_strings};

const NAMES: [&str; 4] = ["deploy", "review-code", "review-docs", "test"];

fn create_project() -> TestProject {
    let project = TestProject::new();
    for name in NAMES {
        project.write_file(
            &format!("skills/{name}/SKILL.md"),
            format!("---\nname: {name}\ndescription: Does {name}. Use it often.\n---\n\nGo.\n"),
        );
    }
    project
}

fn write_manifest(project: &TestProject, path: &str, name: &str, version: &str) {
    project.write_file(path, format!("{{\"name\": \"{name}\",  \"version\": \"{version}\"}}\n"));
}

fn format_rows(names: &[&str], template: &str) -> String {
    names.iter().map(|name| template.replace("NAME", name) + "\n").collect()
}

/// Applies the proposals and returns their kinds. Asserts that none remains.
#[track_caller]
fn apply_proposals(project: &TestProject) -> Vec<String> {
    let reply = project.run_json(&["init", "--apply"], 0);
    assert_eq!(project.run_json(&["init"], 0)["proposals"], serde_json::json!([]));
    reply["proposals"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap().to_owned()).collect()
}

/// The files that `sync` would write.
fn list_stale_paths(project: &TestProject) -> Vec<String> {
    get_strings(&project.run_json(&["sync", "--dry-run"], 0)["planned"]).into_iter().map(str::to_owned).collect()
}

#[test]
fn proposals_are_written_only_on_request() {
    for config in [None, Some("# Mine.\r\n[lints]\r\nW114 = \"allow\"")] {
        let project = create_project();
        config.inspect(|text| project.write_file("sklink.toml", text));
        for name in ["deploy", "test"] {
            project.write_file(&format!("skills/{name}/run.py"), "print()\n".repeat(12));
        }
        for path in ["package.json", ".claude-plugin/plugin.json"] {
            write_manifest(&project, path, "kit", "2.1.0");
        }
        let rows = format_rows(&NAMES, "| [NAME](skills/NAME/) | Does NAME. Use it often. |");
        project.write_file(
            "README.md",
            format!("# Kit\n\nInstall 4 skills.\n\n| Name | Purpose |\n|---|---|\n{rows}\nEnd.\n"),
        );

        let before = project.read_files("");
        assert!(project.run_command(&["init", "--apply", "--dry-run"]).stdout.contains("+[[shared]]"));
        assert_eq!(project.read_files(""), before);
        let stderr = project.run_command(&["init"]).stderr;
        assert!(
            stderr.contains("version 2.1.0 in 2 manifests") && stderr.contains("`sklink init --apply`"),
            "{stderr}"
        );
        assert!(!project.read_file("sklink.toml").contains("[values"));
        if config.is_none() {
            project.remove_path("sklink.toml");
        }

        assert_eq!(apply_proposals(&project), ["shared", "value", "value", "list"]);
        assert!(project.read_file("sklink.toml").starts_with(config.unwrap_or("# The directories")));
        project.run_json(&["sync", "--check"], 0);
        write_manifest(&project, "package.json", "kit", "2.2.0");
        project.write_skill("added", "Go on.");
        project.replace_text("skills/deploy/run.py", "print()\n", "");
        let mut paths = list_stale_paths(&project);
        paths.sort();
        assert_eq!(paths, [".claude-plugin/plugin.json", "README.md", "skills/test/run.py", "sklink.lock"]);
    }
}

#[test]
fn apply_selects_kinds() {
    let project = create_project();
    for name in ["deploy", "test"] {
        project.write_file(&format!("skills/{name}/run.py"), "print()\n".repeat(12));
    }
    project.write_file("README.md", "Install 4 skills.\n");
    assert_eq!(get_strings(&project.run_json(&["init", "--apply", "value"], 0)["written"]), ["sklink.toml"]);
    assert_eq!(apply_proposals(&project), ["shared"]);
}

#[test]
fn marketplace_entry_follows_its_plugin() {
    let project = create_project();
    let entry = |name: &str, version: &str| {
        format!(r#"{{"name": "{name}", "source": "./plugins/{name}", "version": "{version}"}}"#)
    };
    let entries = [entry("one", "1.1.0"), entry("two", "1.0.0")].join(", ");
    project.write_file(
        ".claude-plugin/marketplace.json",
        format!(r#"{{"name": "m", "metadata": {{"version": "1.0.0"}}, "plugins": [{entries}]}}"#),
    );
    write_manifest(&project, "plugins/one/.claude-plugin/plugin.json", "one", "1.2.0");
    write_manifest(&project, "plugins/one/.codex-plugin/plugin.json", "one", "0.3.0");
    write_manifest(&project, "plugins/two/.claude-plugin/plugin.json", "two", "1.0.0");
    write_manifest(&project, "package.json", "tools", "1.0.0");
    assert_eq!(apply_proposals(&project), ["value", "value"]);
    let config = project.read_file("sklink.toml");
    assert!(!config.contains("package.json") && !config.contains("metadata"), "{config}");
    assert_eq!(list_stale_paths(&project), [".claude-plugin/marketplace.json"]);
    project.run_json(&["sync"], 0);
    assert!(project.read_file(".claude-plugin/marketplace.json").contains(&entry("one", "1.2.0")));
}

#[test]
fn count_patterns_match_only_totals() {
    let project = create_project();
    let format_readme = |first: usize, second: usize| {
        format!(
            "![](https://img.example/badge/skills-{first}-green)\n\nGet all {second} skills. Version 2 added 4 new skills.\n\nLoad at most 4 skills.\n"
        )
    };
    project.write_file("README.md", format_readme(4, 3));
    assert_eq!(apply_proposals(&project), ["value"]);
    assert_eq!(list_stale_paths(&project), ["README.md"]);
    project.write_skill("added", "Go on.");
    project.run_json(&["sync"], 0);
    assert_eq!(project.read_file("README.md"), format_readme(5, 5));
}

#[test]
fn index_is_proposed_only_if_front_matter_reproduces_it() {
    let bullet = "- **NAME**: Does NAME.";
    let reversed: Vec<_> = NAMES.into_iter().rev().collect();
    for (readme, expected_stale_count) in [
        (format_rows(&reversed, bullet), Some(0)),
        (format_rows(&NAMES[1..3], bullet).replace('\n', "\r\n"), Some(0)),
        (format_rows(&NAMES[..3], bullet), Some(1)),
        (format_rows(&NAMES, bullet).replace("Does test.", "Runs tests."), Some(1)),
        (format_rows(&NAMES, bullet) + "- **external**: Lives elsewhere.\n", None),
        (format_rows(&NAMES[..3], bullet) + "\nSee also `test`.\n", None),
        (
            "- **deploy**: Ships.\n- **review-code**: Reads.\n- **review-docs**: Edits.\n- **test**: Tries.\n"
                .to_owned(),
            None,
        ),
    ] {
        let project = create_project();
        project.write_file("README.md", &readme);
        assert_eq!(apply_proposals(&project).len(), usize::from(expected_stale_count.is_some()), "{readme}");
        assert_eq!(list_stale_paths(&project).len(), expected_stale_count.unwrap_or(0), "{readme}");
    }
}
