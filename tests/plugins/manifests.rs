//! Manifests and marketplace files are kept or generated.

use serde_json::json;

use super::{configure_codex, create_target_project, get_messages, list_files, read_json};
use crate::support::{TestProject, format_document, get_codes};

#[test]
fn plain_tree_becomes_a_plugin_for_each_host() {
    let project = create_target_project(
        "plugin",
        r#"
        //- sklink.toml
        values.version.value = "1.2.0"
        plugin = { name = "kit", version = "{{version}}", description = 'Say "hi".', author = "Tea House" }
        //- LICENSE
        "#,
    );
    project.write_file("skills/drinks/green/SKILL.md", format_document("green", "Brew."));
    assert!(get_codes(&project.run_json(&["build"], 0)).is_empty());
    let mut expected =
        json!({"name": "kit", "version": "1.2.0", "description": "Say \"hi\".", "author": {"name": "Tea House"}});
    assert_eq!(read_json(&project, "dist/claude/.claude-plugin/plugin.json"), expected);
    assert_eq!(read_json(&project, "dist/codex/.codex-plugin/plugin.json"), expected);
    expected["$schema"] = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json".into();
    assert_eq!(read_json(&project, "dist/agents/plugin.json"), expected);
    assert_eq!(
        list_files(&project, "dist/codex"),
        [".agents/plugins/marketplace.json", ".codex-plugin/plugin.json", "LICENSE", "skills/green/SKILL.md"]
    );
    let marketplace = read_json(&project, "dist/claude/.claude-plugin/marketplace.json");
    assert_eq!(
        (&marketplace["owner"]["name"], &marketplace["plugins"][0]["source"]),
        (&json!("Tea House"), &json!("./"))
    );

    project.replace_text("sklink.toml", "1.2.0", "1.3.0");
    project.run_json(&["build"], 0);
    assert_eq!(read_json(&project, "dist/agents/plugin.json")["version"], "1.3.0");
}

#[test]
fn missing_or_invalid_name_is_an_error() {
    for (config, expected_code) in [
        ("layout = 'plugin'", "E021"),
        ("layout = 'plugin'\nplugin.name = 'My Kit'", "E021"),
        ("layout = 'plugin'\nplugin = { name = 'My_Kit', format = 'agent-plugins' }", "E021"),
        ("layout = 'mirror'\nplugin.version = '1.0.0'", "E018"),
        ("plugin.name = 'kit'", "E018"),
    ] {
        let project = TestProject::from_fixture(&format!("//- sklink.toml\n{config}\n//- skill tea\nBrew."));
        assert_eq!(get_codes(&project.run_json(&["build"], 1)), [expected_code], "{config}");
        assert_eq!(get_codes(&project.run_json(&["check"], 1)), [expected_code], "{config}");
        assert!(!project.has_path("dist/.claude-plugin") && !project.has_path("dist/plugin.json"));
    }
}

const MARKETPLACE: &str = r#"
    //- .claude-plugin/marketplace.json
    {"name": "shop", "owner": {"name": "Tea House"}, "plugins": [
      {"name": "red", "source": "./plugins/red"}, {"name": "blue", "source": "./plugins/blue", "version": "2.0.0"},
      {"name": "remote", "source": {"source": "github", "repo": "example/remote"}}]}
    //- plugins/red/.claude-plugin/plugin.json [bom]
    {"name": "red",   "skills": ["./extra/mix", "./extra/dry"]}
    //- plugins/blue/.codex-plugin/plugin.json
    {"name": "blue", "interface": {"displayName": "Blue"}}
"#;

fn create_marketplace_project() -> TestProject {
    let project = create_target_project("mirror", MARKETPLACE);
    for directory in
        ["red/skills/paint", "red/extra/mix", "red/extra/dry", "red/skills/old/unlisted", "blue/skills/wash"]
    {
        let name = directory.rsplit('/').next().unwrap();
        project.write_file(&format!("plugins/{directory}/SKILL.md"), format_document(name, "Body."));
    }
    project
}

#[test]
fn own_manifest_is_kept_and_a_missing_one_is_generated() {
    let project = create_marketplace_project();
    let reply = project.run_json(&["build"], 0);
    for path in [
        "claude/.claude-plugin/marketplace.json",
        "claude/plugins/red/.claude-plugin/plugin.json",
        "codex/plugins/blue/.codex-plugin/plugin.json",
    ] {
        let source = project.read_file(path.split_once('/').unwrap().1);
        assert_eq!(project.read_file(&format!("dist/{path}")), source.trim_prefix('\u{feff}'));
    }
    assert_eq!(
        read_json(&project, "dist/claude/plugins/blue/.claude-plugin/plugin.json"),
        json!({"name": "blue", "version": "2.0.0"})
    );
    // In Codex, `skills` replaces the default directory, which it would search at any depth.
    let expected = json!({"name": "red", "skills": ["./extra/dry", "./extra/mix", "./skills/paint"]});
    assert_eq!(read_json(&project, "dist/codex/plugins/red/.codex-plugin/plugin.json"), expected);
    assert!(list_files(&project, "dist/codex").iter().all(|path| !path.contains(".claude-plugin")));
    let marketplace = read_json(&project, "dist/codex/.agents/plugins/marketplace.json");
    assert_eq!(
        (&marketplace["name"], &marketplace["plugins"][1]["source"]["path"]),
        (&json!("shop"), &json!("./plugins/blue"))
    );
    let messages = get_messages(&reply, "W136").join("\n");
    assert!(messages.contains("omits it (target `codex`)"), "{messages}");
    assert!(messages.contains("Agent Plugins loads only `skills/NAME`"), "{messages}");
}

#[test]
fn excluded_skill_leaves_the_manifest() {
    let project = create_marketplace_project();
    configure_codex(&project, "exclude = ['dry']\nplugin.format = 'claude'");
    project.run_json(&["build"], 0);
    let skills = &read_json(&project, "dist/codex/plugins/red/.claude-plugin/plugin.json")["skills"];
    assert_eq!(*skills, json!(["./extra/mix", "./skills/paint"]));
}

#[test]
fn invalid_manifest_keeps_the_last_valid_output() {
    let project = create_marketplace_project();
    project.run_json(&["build"], 0);
    let before = project.read_files("dist");
    project.write_file("plugins/blue/.codex-plugin/plugin.json", "{\n\"name\": \"blue\",\n}");
    for _ in 0..2 {
        assert_eq!(get_messages(&project.run_json(&["build"], 1), "E021").len(), 1);
        assert_eq!(project.read_files("dist"), before);
    }
}

#[test]
fn marketplace_entries_that_share_a_directory_stay_separate_plugins() {
    let project = create_target_project(
        "mirror",
        r#"
        //- .claude-plugin/marketplace.json
        {"name": "shop", "owner": {"name": "Tea House"}, "plugins": [
          {"name": "hot", "source": "./", "strict": false, "skills": ["./skills/tea"]},
          {"name": "cold", "source": "./", "strict": false, "skills": ["./skills/juice"]}]}
        //- skill tea
        Brew.
        //- skill juice
        Press.
        "#,
    );
    configure_codex(&project, "exclude = ['juice']");
    project.run_json(&["build"], 0);
    assert!(
        !project.has_path("dist/claude/.claude-plugin/plugin.json") && !project.has_path("dist/codex/.codex-plugin")
    );
    let plugins = &read_json(&project, "dist/codex/.agents/plugins/marketplace.json")["plugins"];
    assert_eq!((plugins.as_array().unwrap().len(), &plugins[0]["skills"]), (1, &json!(["./skills/tea"])));
}

#[test]
fn files_supplies_a_manifest_whose_version_is_overridden() {
    let project = create_target_project(
        "plugin",
        r#"
        //- sklink.toml
        plugin = { name = "kit", version = "3.0.0" }
        //- hosts/codex/plugin.json
        {"name": "kit", "version": "0.0.0", "interface": {"logo": "./assets/logo.svg"}}
        //- assets/logo.svg
        //- skill tea
        Brew.
        "#,
    );
    configure_codex(&project, "plugin.files = { '.codex-plugin/plugin.json' = 'hosts/codex/plugin.json' }");
    project.run_json(&["build"], 0);
    let expected = json!({"name": "kit", "version": "3.0.0", "interface": {"logo": "./assets/logo.svg"}});
    assert_eq!(read_json(&project, "dist/codex/.codex-plugin/plugin.json"), expected);
    assert!(project.has_path("dist/codex/assets/logo.svg") && !project.has_path("dist/claude/assets"));
}

#[test]
fn declared_file_that_is_missing_is_converted_from_another_or_reported() {
    let project = TestProject::from_fixture(
        r#"
        //- sklink.toml
        targets.codex.layout = "plugin"
        //- .codex-plugin/plugin.json
        {"name": "kit", "mcpServers": "./.mcp.json", "hooks": "./hooks.json"}
        //- .agents/plugins/marketplace.json
        {"name": "shop", "plugins": [{"name": "kit", "source": {"source": "url", "url": "./"}}]}
        //- mcp.json
        {"mcpServers": {"remote": {"url": "https://example.com/mcp"}}}
        //- skill tea
        Brew.
        "#,
    );
    let reply = project.run_json(&["build"], 0);
    let marketplace = read_json(&project, "dist/codex/.agents/plugins/marketplace.json");
    assert_eq!(marketplace["plugins"][0]["source"], json!({"source": "local", "path": "./"}));
    assert_eq!(read_json(&project, "dist/codex/.mcp.json"), read_json(&project, "mcp.json"));
    assert_eq!(
        get_messages(&reply, "W136"),
        ["`hooks` names `./hooks.json`, which is not in the output (target `codex`)"]
    );
}
