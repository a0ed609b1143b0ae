//! Converts a plugin's MCP servers. Each is normalized to the form of Claude Code, and converted from there.

use serde_json::{Map, Value, json};
use sklink_compiler::paths;
use sklink_syntax::name::format_name_list;

use super::definition::{ConfigSource, Definition};
use super::package::{Package, as_items, visit_strings};
use crate::plugin_config::PluginFormat;

const KEY: &str = "mcpServers";
const ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";
const AGENT_PLUGINS_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json";

type Server = Map<String, Value>;

/// Ships the servers in the form of `format`, and removes their key from `manifest` if they move to the default file.
pub(super) fn convert_mcp_servers(
    package: &mut Package,
    plugin: &Definition,
    format: PluginFormat,
    manifest: &mut Server,
) {
    let default_path = format.get_mcp_path();
    let fallback_paths =
        if plugin.has_config(package, KEY) { [".mcp.json"; 3] } else { [default_path, ".mcp.json", "mcp.json"] };
    let sources = plugin.read_config(package, KEY, &fallback_paths);
    let (mut servers, mut is_changed) = (Map::new(), false);
    for ConfigSource { path, json } in &sources {
        let report_path = path.as_deref().unwrap_or(plugin.get_report_path());
        let is_agent_plugins = json["$schema"].as_str().is_some_and(|schema| schema.contains("agent-plugins.org"));
        is_changed |= is_agent_plugins != (format == PluginFormat::AgentPlugins);
        for (name, original) in json.get(KEY).unwrap_or(json).as_object().into_iter().flatten() {
            let Some(server) = original.as_object() else { continue };
            let is_native = plugin.format == Some(format) && is_native_server(server, format, is_agent_plugins);
            let mut problems = Vec::new();
            let converted = if is_native {
                Some(server.clone())
            } else {
                convert_server(
                    normalize_server(package, plugin, server.clone(), is_agent_plugins),
                    format,
                    &mut problems,
                )
            };
            for problem in problems {
                let message = format!("{} {problem} of the MCP server `{name}`", format.get_display_name());
                let hint = format!("give the target its own `{default_path}` under `plugin.files`");
                package.report_unsupported(report_path, &message, &hint);
            }
            is_changed |= converted.as_ref() != Some(server);
            servers.extend(converted.map(|server| (name.clone(), Value::Object(server))));
        }
    }
    if sources.is_empty() || !is_changed && plugin.is_config_in_place(package, &sources, format, KEY, default_path) {
        return;
    }
    sources.iter().filter_map(|source| source.path.as_ref()).for_each(|path| package.remove_converted_file(path));
    manifest.remove(KEY);
    let mut json = json!({ KEY: servers });
    if format == PluginFormat::AgentPlugins {
        json["$schema"] = AGENT_PLUGINS_SCHEMA.into();
    }
    package.write_json(&plugin.resolve_path(default_path), &json);
}

/// Whether `server`, in a plugin that has the manifest of `format`, was written for that format.
fn is_native_server(server: &Server, format: PluginFormat, is_agent_plugins: bool) -> bool {
    let text = Value::from(server.clone()).to_string();
    match format {
        PluginFormat::AgentPlugins => is_agent_plugins,
        PluginFormat::Codex => {
            !is_agent_plugins
                && !text.contains("${")
                && !server.contains_key("headers")
                && server.get("type").is_none_or(|it| it != "sse" && it != "ws")
        }
        PluginFormat::Claude => !is_agent_plugins,
        PluginFormat::Cursor => !is_agent_plugins && !text.contains("${CLAUDE_"),
    }
}

fn normalize_server(package: &Package, plugin: &Definition, mut server: Server, is_agent_plugins: bool) -> Server {
    for name in ["${PLUGIN_ROOT}", "${CURSOR_PLUGIN_ROOT}", "${extensionPath}"] {
        replace_variable(&mut server, name, ROOT);
    }
    replace_variable(&mut server, "${PLUGIN_DATA}", "${CLAUDE_PLUGIN_DATA}");
    // Codex and Agent Plugins resolve a relative `cwd` against the plugin.
    let cwd = server.get("cwd").and_then(Value::as_str).or(is_agent_plugins.then_some("."));
    if let Some(cwd) = cwd.map(|cwd| cwd.replace(ROOT, ".")).filter(|cwd| !cwd.starts_with(['/', '$', '~']))
        && server.contains_key("command")
    {
        for (key, base) in [("command", if is_agent_plugins { "" } else { &cwd }), ("args", &cwd)] {
            let mut anchor_path = |text: &mut String| {
                let path = paths::resolve_path(base, text);
                let is_path = text.starts_with("./")
                    || key == "args" && package.candidates.contains_key(&plugin.resolve_path(&path));
                if is_path || text == "." {
                    *text = paths::join_path(ROOT, &path);
                }
            };
            server.get_mut(key).into_iter().for_each(|value| visit_strings(value, &mut anchor_path));
        }
        server.insert("cwd".to_owned(), paths::join_path(ROOT, &paths::resolve_path("", &cwd)).into());
    }
    if let Some(url) = server.remove("httpUrl") {
        server.insert("url".to_owned(), url);
    }
    if server.contains_key("url")
        && server.get("type").is_none_or(|it| it.as_str().is_some_and(|it| it.starts_with("streamable")))
    {
        server.insert("type".to_owned(), "http".into());
    }
    let format_variable = |name: &Value| Value::from(format!("${{{}}}", name.as_str().unwrap_or_default()));
    for name in server.remove("env_vars").iter().flat_map(as_items).map(|item| item.get("name").unwrap_or(item)) {
        insert_entry(&mut server, "env", name.as_str().unwrap_or_default(), format_variable(name));
    }
    for (header, value) in take_table(&mut server, "http_headers") {
        insert_entry(&mut server, "headers", &header, value);
    }
    for (header, name) in take_table(&mut server, "env_http_headers") {
        insert_entry(&mut server, "headers", &header, format_variable(&name));
    }
    if let Some(Value::String(name)) = server.remove("bearer_token_env_var") {
        insert_entry(&mut server, "headers", "Authorization", format!("Bearer ${{{name}}}").into());
    }
    server
}

/// Returns `None` if `format` cannot express the server. Each of `problems` is a predicate, such as "ignores `x`".
fn convert_server(mut server: Server, format: PluginFormat, problems: &mut Vec<String>) -> Option<Server> {
    let transport = server.get("type").and_then(Value::as_str).unwrap_or("stdio").to_owned();
    let transports: &[&str] = match format {
        PluginFormat::Claude => return Some(server),
        PluginFormat::Codex => &["stdio", "http"],
        PluginFormat::Cursor | PluginFormat::AgentPlugins => &["stdio", "http", "sse"],
    };
    if !transports.contains(&transport.as_str()) {
        problems.push(format!("does not support the transport `{transport}`"));
        return None;
    }
    let expanded_variables: &[&str] = match format {
        PluginFormat::Codex => {
            convert_to_codex(&mut server, problems);
            &[]
        }
        PluginFormat::AgentPlugins => {
            convert_to_agent_plugins(&mut server, &transport, problems);
            &["PLUGIN_ROOT", "PLUGIN_DATA"]
        }
        _ => {
            replace_variable(&mut server, ROOT, "${CURSOR_PLUGIN_ROOT}");
            return Some(server);
        }
    };
    let text = Value::from(server.clone()).to_string();
    let variables = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let variables: std::collections::BTreeSet<_> =
        variables.filter(|name| !expanded_variables.contains(name)).collect();
    if !variables.is_empty() {
        let variables = format_name_list(variables.iter().map(|name| format!("${{{name}}}")));
        problems.push(format!("does not expand {variables} in the configuration"));
    }
    Some(server)
}

/// Codex expands no variable. It takes the names of environment variables, and a `cwd` relative to the plugin.
fn convert_to_codex(server: &mut Server, problems: &mut Vec<String>) {
    let cwd = server
        .get("cwd")
        .and_then(Value::as_str)
        .map(|cwd| cwd.strip_prefix(ROOT).map(|rest| paths::resolve_path("", rest)));
    let uses_root = Value::from(server.clone()).to_string().contains(ROOT);
    if let Some(cwd) = cwd.unwrap_or(Some(String::new())).filter(|_| uses_root && server.contains_key("command")) {
        let relative_root = paths::make_relative(&cwd, "");
        replace_variable(server, ROOT, relative_root.trim_suffix('/'));
        server.insert("cwd".to_owned(), paths::join_path(".", &cwd).into());
    }
    let mut inherited_names = Vec::new();
    for (name, value) in take_table(server, "env") {
        if parse_variable(&value, "") == Some(&name) {
            inherited_names.push(name)
        } else {
            insert_entry(server, "env", &name, value)
        }
    }
    server.extend((!inherited_names.is_empty()).then(|| ("env_vars".to_owned(), inherited_names.into())));
    for (header, value) in take_table(server, "headers") {
        if let Some(name) = parse_variable(&value, "Bearer ").filter(|_| header.eq_ignore_ascii_case("authorization")) {
            server.insert("bearer_token_env_var".to_owned(), name.into());
        } else if let Some(name) = parse_variable(&value, "") {
            insert_entry(server, "env_http_headers", &header, name.into());
        } else {
            insert_entry(server, "http_headers", &header, value);
        }
    }
    problems.extend(server.remove("headersHelper").map(|_| "ignores the key `headersHelper`".to_owned()));
}

/// A host skips a server that has any key outside the specification.
fn convert_to_agent_plugins(server: &mut Server, transport: &str, problems: &mut Vec<String>) {
    if let Some(Value::String(command)) = server.get_mut("command") {
        *command = command.replace(ROOT, ".");
    }
    replace_variable(server, ROOT, "${PLUGIN_ROOT}");
    replace_variable(server, "${CLAUDE_PLUGIN_DATA}", "${PLUGIN_DATA}");
    server.insert("type".to_owned(), if transport == "http" { "streamable-http" } else { transport }.into());
    let keys: &[&str] =
        if transport == "stdio" { &["type", "command", "args", "env", "cwd"] } else { &["type", "url", "headers"] };
    let unknown_keys: Vec<_> =
        server.keys().filter(|key| !keys.contains(&key.as_str()) && *key != "description").collect();
    problems.extend(
        (!unknown_keys.is_empty()).then(|| format!("has no equivalent for {}", format_name_list(unknown_keys))),
    );
    server.retain(|key, _| keys.contains(&key.as_str()));
}

/// Returns `NAME` if `value` is exactly `prefix` and `${NAME}` or `${NAME:-}`.
fn parse_variable<'a>(value: &'a Value, prefix: &str) -> Option<&'a str> {
    let name = value.as_str()?.strip_prefix(prefix)?.strip_prefix("${")?.strip_suffix('}')?.trim_suffix(":-");
    name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_').then_some(name)
}

fn replace_variable(server: &mut Server, variable: &str, replacement: &str) {
    server.values_mut().for_each(|value| visit_strings(value, &mut |text| *text = text.replace(variable, replacement)));
}

fn take_table(server: &mut Server, key: &str) -> Map<String, Value> {
    if let Some(Value::Object(table)) = server.remove(key) { table } else { Map::new() }
}

fn insert_entry(server: &mut Server, table: &str, key: &str, value: Value) {
    if let Value::Object(entries) = server.entry(table).or_insert_with(|| json!({})) {
        entries.insert(key.to_owned(), value);
    }
}
