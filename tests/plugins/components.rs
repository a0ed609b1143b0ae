//! Agents, commands, hooks and MCP servers in the form of each host.

use serde_json::json;

use super::{configure_codex, create_target_project, get_messages, read_json};
use crate::support::{TestProject, get_codes, get_strings};

/// Creates a plugin that has the manifest at `manifest_path`, one skill, and the files of `fixture`.
fn create_plugin(manifest_path: &str, fixture: &str) -> TestProject {
    let project = create_target_project("mirror", fixture);
    project.write_file(manifest_path, r#"{"name": "kit"}"#);
    project.write_skill("tea", "Brew.");
    project
}

#[test]
fn mcp_servers_of_claude_code_are_converted() {
    let project = create_plugin(
        ".claude-plugin/plugin.json",
        r#"
        //- .mcp.json
        {"mcpServers": {
          "local": {"command": "${CLAUDE_PLUGIN_ROOT}/server.sh", "args": ["--data=${CLAUDE_PLUGIN_ROOT}/data"], "env": {"KEY": "${KEY}", "MODE": "fast"}},
          "remote": {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${TOKEN}", "X-Team": "tea"}},
          "legacy": {"type": "sse", "url": "https://example.com/sse"}}}
        //- server.sh [executable]
        "#,
    );
    let reply = project.run_json(&["build"], 0);
    assert_eq!(project.read_file("dist/claude/.mcp.json"), project.read_file(".mcp.json"));
    let expected = json!({
        "local": {"command": "./server.sh", "args": ["--data=./data"], "cwd": ".", "env": {"MODE": "fast"}, "env_vars": ["KEY"]},
        "remote": {"type": "http", "url": "https://example.com/mcp", "bearer_token_env_var": "TOKEN", "http_headers": {"X-Team": "tea"}},
    });
    assert_eq!(read_json(&project, "dist/codex/.mcp.json")["mcpServers"], expected);
    let servers = &read_json(&project, "dist/agents/mcp.json")["mcpServers"];
    assert_eq!(
        (&servers["local"]["command"], &servers["local"]["args"]),
        (&json!("./server.sh"), &json!(["--data=${PLUGIN_ROOT}/data"]))
    );
    assert_eq!((&servers["local"]["type"], &servers["remote"]["type"]), (&json!("stdio"), &json!("streamable-http")));
    assert!(!project.has_path("dist/agents/.mcp.json") && project.has_path("dist/agents/server.sh"));
    assert_eq!(
        get_messages(&reply, "W136"),
        [
            "Agent Plugins does not expand `${KEY}` in the configuration of the MCP server `local` (target `agents`)",
            "Agent Plugins does not expand `${TOKEN}` in the configuration of the MCP server `remote` (target `agents`)",
            "Codex does not support the transport `sse` of the MCP server `legacy` (target `codex`)",
        ]
    );
}

#[test]
fn mcp_servers_of_codex_are_converted() {
    let project = create_plugin(
        ".codex-plugin/plugin.json",
        r#"
        //- .mcp.json
        {"mcpServers": {
          "local": {"command": "node", "args": ["server/main.js"], "cwd": ".", "env_vars": ["KEY"]},
          "remote": {"url": "https://example.com/mcp", "bearer_token_env_var": "TOKEN"}}}
        //- server/main.js
        "#,
    );
    project.run_json(&["build"], 0);
    assert_eq!(project.read_file("dist/codex/.mcp.json"), project.read_file(".mcp.json"));
    let expected = json!({
        "local": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server/main.js"], "cwd": "${CLAUDE_PLUGIN_ROOT}", "env": {"KEY": "${KEY}"}},
        "remote": {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}},
    });
    assert_eq!(read_json(&project, "dist/claude/.mcp.json")["mcpServers"], expected);
    assert!(project.has_path("dist/claude/server/main.js"));
}

#[test]
fn hooks_that_would_invalidate_the_file_in_codex_are_left_out() {
    let project = create_plugin(
        ".claude-plugin/plugin.json",
        r#"
        //- hooks/hooks.json
        {"$schema": "hooks.schema.json", "hooks": {
          "Notification": [{"hooks": [{"type": "command", "command": "true"}]}],
          "Stop": [{"hooks": [
            {"type": "http", "url": "https://example.com"},
            {"type": "command", "command": "true", "if": "Bash(git *)"},
            {"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh", "$(id) \"a\""]}]}]}}
        //- hooks/stop.sh
        "#,
    );
    let reply = project.run_json(&["build"], 0);
    assert_eq!(project.read_file("dist/claude/hooks/hooks.json"), project.read_file("hooks/hooks.json"));
    let command = r#""sh" "${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh" "\$(id) \"a\"""#;
    let expected = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}});
    assert_eq!(read_json(&project, "dist/codex/hooks/hooks.json"), expected);
    assert!(!project.has_path("dist/agents/hooks/hooks.json"));
    let [agents, codex] = get_messages(&reply, "W136")[..] else { panic!("{reply}") };
    assert!(
        agents.ends_with("(target `agents`)")
            && codex.contains("`Notification` hooks, hooks of the type `http`, hooks with `if`")
    );
    configure_codex(&project, "plugin.exclude = ['hooks']");
    assert_eq!(get_messages(&project.run_json(&["build"], 0), "W136"), [agents]);
}

#[test]
fn commands_become_skills_and_agents_are_reported() {
    let project = create_plugin(
        ".claude-plugin/plugin.json",
        r#"
        //- commands/git/push.md
        ---
        description: 'Push: now'
        disable-model-invocation: true
        ---
        Run ${CLAUDE_PLUGIN_ROOT}/push.sh $ARGUMENTS, as [the guide](../../guide.md) says.
        //- commands/tea.md
        Use the skill.
        //- agents/reviewer.md
        Review.
        //- push.sh
        //- guide.md
        "#,
    );
    let reply = project.run_json(&["build"], 0);
    assert_eq!(
        project.read_file("dist/codex/skills/git-push/SKILL.md"),
        "---\nname: git-push\ndescription: \"Push: now\"\n---\nRun ../../push.sh $ARGUMENTS, as [the guide](../../guide.md) says.\n"
    );
    assert!(
        project.read_file("dist/codex/skills/git-push/agents/openai.yaml").contains("allow_implicit_invocation: false")
    );
    assert_eq!(project.read_file("dist/codex/skills/tea/SKILL.md"), project.read_file("skills/tea/SKILL.md"));
    assert_eq!(read_json(&project, "dist/codex/.codex-plugin/plugin.json")["commands"], json!([]));
    assert!(project.has_path("dist/claude/commands/git/push.md") && !project.has_path("dist/claude/skills/git-push"));
    let messages = get_messages(&reply, "W136");
    assert!(messages.contains(&"Codex does not load a plugin's `agents` (target `codex`)"), "{messages:?}");
    assert!(messages.iter().all(|message| !message.contains("`claude`")) && messages.len() == 4, "{messages:?}");

    // A skill may take the place of a converted command.
    project.write_skill("git-push", "Push.");
    project.run_json(&["build"], 0);
    assert_eq!(project.read_files("dist/codex/skills/git-push"), project.read_files("skills/git-push"));
    project.remove_path("skills/git-push");
    project.run_json(&["build"], 0);
    project.run_json(&["build", "--check"], 0);
}

#[test]
fn conditions_values_and_replacements_apply_to_markdown() {
    let project = create_plugin(
        ".claude-plugin/plugin.json",
        "
        //- sklink.toml
        values.tool.value = 'AskUserQuestion'
        //- agents/reviewer.md [crlf]
        ---
        description: Reads CLAUDE.md.
        ---
        Ask with {{tool}} about {{topic}}.
        <!-- sklink:if claude -->
        Delegate.
        <!-- /sklink:if -->
        //- LICENSE.md
        CLAUDE.md
        ",
    );
    configure_codex(&project, "values.tool = 'ask_user'\nreplace = { 'CLAUDE.md' = 'rules: AGENTS.md' }");
    project.run_json(&["build"], 0);
    let read_agent =
        |target: &str| project.read_file(&format!("dist/{target}/agents/reviewer.md")).replace("\r\n", "|");
    assert_eq!(
        read_agent("claude"),
        "---|description: Reads CLAUDE.md.|---|Ask with AskUserQuestion about {{topic}}.|Delegate.|"
    );
    assert_eq!(
        read_agent("codex"),
        "---|description: \"Reads rules: AGENTS.md.\"|---|Ask with ask_user about {{topic}}.|"
    );
    assert_eq!(project.read_file("dist/codex/LICENSE.md"), "CLAUDE.md\n");

    project.replace_text("agents/reviewer.md", "Delegate.", "Delegate it.");
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["written"]).len(), 1);
    project.replace_text("agents/reviewer.md", "if claude", "if cluade");
    for command in ["build", "check"] {
        let reply = project.run_json(&[command], 1);
        assert_eq!(get_codes(&reply).iter().filter(|code| code.starts_with('E')).count(), 1, "{reply}");
    }
    assert!(read_agent("claude").contains("Delegate it."));
}

#[test]
fn link_block_in_a_command_is_reported() {
    let project = create_plugin(".claude-plugin/plugin.json", "//- commands/go.md\n# Go\n\n```link\ninclude: tea\n```");
    let reply = project.run_json(&["build", "--target", "codex"], 0);
    let [message] = get_messages(&reply, "W114")[..] else { panic!("{reply}") };
    assert!(message.ends_with("(target `codex`)"), "{message}");
    assert_eq!(get_messages(&project.run_json(&["check"], 0), "W114").len(), 1);
}
