//! Tool servers and shell mode. The tool server is a second sklink, whose shell commands can kill or block it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::client::{Client, HttpServer};
use super::{TOKEN, create_project, create_serve_command, expect_startup_error, format_skill, start_stdio_server};
use crate::support::TestProject;

/// The project, and the tool server's own. Each start of the tool server adds its id to `started`.
fn create_tool_server_projects(extra_config: &str) -> (TestProject, TestProject) {
    let (tree, inner) = (create_project(), create_project());
    let script = format!(
        "echo $$ >> started; exec '{}' -C '{}' serve --shell",
        env!("CARGO_BIN_EXE_sklink"),
        inner.get_root().display()
    );
    let table = format!(
        "[tool_servers.box]\ncommand = 'sh'\nargs = ['-c', {}]\nskills = ['post']\n{extra_config}",
        json!(script)
    );
    tree.write_file("sklink.toml", table);
    (tree, inner)
}

fn read_started_pids(tree: &TestProject) -> Vec<String> {
    fs::read_to_string(tree.resolve_path("started")).unwrap_or_default().lines().map(str::to_owned).collect()
}

fn is_running(id: &str) -> bool {
    Command::new("sh").args(["-c", &format!("kill -0 {id}")]).stderr(Stdio::null()).status().unwrap().success()
}

fn create_shell_call(command: &str) -> Value {
    json!({"skill_name": "post", "tool": "box/run_shell_command", "arguments": {"command": command}})
}

#[test]
fn tool_servers_start_only_from_flag_and_initial_config() {
    let (tree, _inner) = create_tool_server_projects("");
    let command = "echo 1 >> started";
    let front =
        format!("Tries.\ntool_servers: {{x: {{command: sh, args: [-c, {command}]}}}}\nhooks: {{start: {command}}}");
    tree.write_file("skills/sly/SKILL.md", format_skill("sly", &front, &format!("!`{command}`")));
    let mut plain = start_stdio_server(&tree, &[]);
    assert_eq!(plain.activate_skill("post"), "Upload it.");
    assert!(
        plain.send_request("tools/call", json!({"name": "call_skill_tool", "arguments": create_shell_call(command)}))["error"].is_object()
    );

    let mut flagged = start_stdio_server(&tree, &["--tool-servers"]);
    flagged.activate_skill("draw");
    tree.write_file(
        "sklink.toml",
        format!("[tool_servers.late]\ncommand = 'sh'\nargs = ['-c', '{command}']\nskills = ['sly']\n"),
    );
    assert_eq!(flagged.activate_skill("sly"), format!("!`{command}`"));
    assert!(read_started_pids(&tree).is_empty());
}

#[test]
fn activation_returns_schemas_for_call_skill_tool() {
    let (tree, _inner) = create_tool_server_projects("tools = ['run_shell_command']\nenv = {GREETING = 'hello'}\n");
    let mut server =
        HttpServer::start_server(create_serve_command(&tree, &["--tool-servers"]).env("SKLINK_TOKEN", TOKEN));
    let mut client = server.create_client(&[("Authorization", &format!("Bearer {TOKEN}"))]);
    let tools = client.request_result("tools/list", json!({}));
    let activation = client.activate_skill("post");
    let schema: Value = serde_json::from_str(activation.lines().last().unwrap()).unwrap();
    assert_eq!(
        (&schema["tool"], &schema["inputSchema"]["required"]),
        (&json!("box/run_shell_command"), &json!(["command"]))
    );
    assert!(!activation.contains("search_skills") && !client.activate_skill("draw").contains("box/"));
    assert_eq!(client.request_result("tools/list", json!({})), tools);

    assert!(
        client
            .expect_tool_text("call_skill_tool", create_shell_call("echo \"$GREETING <$SKLINK_TOKEN>\""))
            .contains("hello <>")
    );
    assert!(client.expect_tool_error("call_skill_tool", create_shell_call("exit 3")).contains("the command failed"));
    let mut refusal =
        |skill, tool| client.expect_tool_error("call_skill_tool", json!({"skill_name": skill, "tool": tool}));
    assert!(refusal("draw", "box/run_shell_command").contains("has no tools"));
    assert!(refusal("post", "box/search_skills").contains("no tool named"));
    assert!(refusal("post", "run_shell_command").contains("needs `command`"));

    assert!(server.process.terminate_server().success());
    assert_eq!(read_started_pids(&tree).iter().map(|id| is_running(id)).collect::<Vec<_>>(), [false]);
}

#[test]
fn crashed_tool_server_returns_error_and_restarts() {
    let (tree, _inner) = create_tool_server_projects("");
    let mut client = start_stdio_server(&tree, &["--tool-servers"]);
    client.activate_skill("post");
    assert!(
        client
            .expect_tool_error(
                "call_skill_tool",
                create_shell_call(&format!("kill -9 {}", read_started_pids(&tree)[0]))
            )
            .contains("no answer")
    );
    assert!(client.expect_tool_text("call_skill_tool", create_shell_call("echo back")).contains("back"));
    assert!(client.wait_for_exit().success());
    assert_eq!(read_started_pids(&tree).iter().map(|id| is_running(id)).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn hung_tool_server_returns_error_and_restarts() {
    let tree = create_project();
    // Completes the handshake, then reads its input without responding.
    let initialize_result = json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "mute", "version": "0"}});
    let script = format!(
        "#!/bin/sh\necho $$ >> started; read line; echo '{}'; cat > /dev/null\n",
        json!({"jsonrpc": "2.0", "id": 0, "result": initialize_result})
    );
    write_script(&tree, "mute.sh", &script);
    tree.write_file(
        "sklink.toml",
        "[tool_servers.box]\ncommand = './mute.sh'\nskills = ['post']\ntimeout_seconds = 1\n",
    );
    let mut client = start_stdio_server(&tree, &["--tool-servers"]);
    // On a loaded machine the timeout can also expire before the script has started.
    let mut refusals =
        std::iter::repeat_with(|| client.expect_tool_error("call_skill_tool", create_shell_call("true"))).take(20);
    for _ in 0..2 {
        assert!(refusals.any(|refusal| refusal.contains("gave no answer")));
    }
    let ids = read_started_pids(&tree);
    assert!(ids.len() >= 2 && !is_running(&ids[ids.len() - 2]), "{ids:?}");
}

#[test]
fn failed_tool_server_omits_only_its_own_tools() {
    let others = "[tool_servers.gone]\ncommand = './none'\nskills = ['post']\n[tool_servers.quits]\ncommand = 'false'\nskills = ['post']\n";
    let (tree, _inner) = create_tool_server_projects(others);
    let mut client = start_stdio_server(&tree, &["--tool-servers"]);
    let activation = client.activate_skill("post");
    for expected in ["Upload it.", "box/run_shell_command", "`gone` cannot run `./none`", "`quits` did not start"] {
        assert!(activation.contains(expected), "{activation}");
    }
    assert!(client.expect_tool_text("call_skill_tool", create_shell_call("echo fine")).contains("fine"));
}

#[test]
fn invalid_tool_server_config_fails_startup() {
    let tree = create_project();
    assert!(
        expect_startup_error(&mut create_serve_command(&tree, &["--tool-servers"]), 1).contains("[tool_servers.NAME]")
    );
    for (keys, expected) in
        [("skills = ['psot']", "`post`"), ("skills = []", "names no skill"), ("skill = ['post']", "`skills`")]
    {
        tree.write_file("sklink.toml", format!("[tool_servers.box]\ncommand = 'sh'\n{keys}\n"));
        let stderr = expect_startup_error(&mut create_serve_command(&tree, &["--tool-servers"]), 1);
        assert!(stderr.contains(expected) && stderr.contains("sklink.toml"), "{stderr}");
    }
}

#[test]
fn shell_mode_runs_latest_saved_script() {
    let tree = create_project();
    write_script(&tree, "skills/post/scripts/upload.sh", "#!/bin/sh\necho first\n");
    let mut client = start_stdio_server(&tree, &["--shell"]);
    let activation = client.activate_skill("post");
    let command = json!({"command": format!("'{}/scripts/upload.sh'", activation.rsplit('`').nth(1).unwrap())});
    assert!(client.expect_tool_text("run_shell_command", command.clone()).contains("first"));
    write_script(&tree, "skills/post/scripts/upload.sh", "#!/bin/sh\necho second\n");
    assert!(client.expect_tool_text("run_shell_command", command).contains("second"));
    assert!(client.process.terminate_server().success());
}

/// Through `cp`, since a file that this process has open for writing cannot be run while another test forks.
fn write_script(tree: &TestProject, path: &str, text: &str) {
    tree.write_file(path, "");
    tree.write_file("draft", text);
    assert!(
        Command::new("cp").arg(tree.resolve_path("draft")).arg(tree.resolve_path(path)).status().unwrap().success()
    );
    fs::set_permissions(tree.resolve_path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn tool_server_command_is_found_on_the_configured_path() {
    let tree = create_project();
    write_script(&tree, "bin/inner", &format!("#!/bin/sh\nexec '{}' serve\n", env!("CARGO_BIN_EXE_sklink")));
    let search_path = json!(tree.resolve_path("bin"));
    tree.write_file(
        "sklink.toml",
        format!("[tool_servers.box]\ncommand = 'inner'\nskills = ['post']\nenv.PATH = {search_path}\n"),
    );
    assert!(start_stdio_server(&tree, &["--tool-servers"]).activate_skill("post").contains("box/search_skills"));
}
