//! Converts a plugin's hooks between Claude Code and Codex, which share one format with different extensions.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::definition::{ConfigSource, Definition};
use super::package::{Package, as_items, visit_strings};
use crate::plugin_config::PluginFormat;

const KEY: &str = "hooks";
const DEFAULT_PATH: &str = "hooks/hooks.json";
const CODEX_EVENTS: [&str; 11] = [
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "SubagentStart",
    "SubagentStop",
    "Stop",
];

/// Ships the hooks in the form of `format`, and removes their key from `manifest` if they move to the default file.
pub(super) fn convert_hooks(
    package: &mut Package,
    plugin: &Definition,
    format: PluginFormat,
    manifest: &mut Map<String, Value>,
) {
    let sources = plugin.read_config(package, KEY, &[DEFAULT_PATH]);
    let (mut events, mut is_changed) = (Map::new(), false);
    for ConfigSource { path, json } in &sources {
        let mut problems = BTreeSet::new();
        // Codex rejects the whole file if it has another key.
        is_changed |= format == PluginFormat::Codex
            && json.as_object().is_some_and(|fields| fields.keys().any(|key| key != KEY && key != "description"));
        for (event, groups) in json.get(KEY).unwrap_or(json).as_object().into_iter().flatten() {
            let Some(groups) = groups.as_array() else { continue };
            // Cursor's events start in lowercase, and its handlers have another input and output.
            let is_cursor_event = event.starts_with(char::is_lowercase);
            let is_supported = match format {
                PluginFormat::Claude => !is_cursor_event,
                PluginFormat::Codex => CODEX_EVENTS.contains(&event.as_str()) || is_dedicated_source(plugin, format),
                PluginFormat::Cursor => is_cursor_event,
                PluginFormat::AgentPlugins => false,
            };
            let mut converted = groups.clone();
            if !is_supported {
                problems.insert(format!("`{event}` hooks"));
                converted.clear();
            } else if format == PluginFormat::Codex {
                converted.retain_mut(|group| convert_group_to_codex(group, &mut problems));
            } else if plugin.format != Some(format) {
                converted.iter_mut().for_each(|group| visit_strings(group, &mut use_claude_variables));
            }
            is_changed |= converted != *groups;
            if !converted.is_empty() {
                events
                    .entry(event)
                    .or_insert_with(|| json!([]))
                    .as_array_mut()
                    .expect("it is an array")
                    .extend(converted);
            }
        }
        if !problems.is_empty() {
            let problems = Vec::from_iter(problems).join(", ");
            let message =
                format!("{} cannot run these hooks, so they are left out: {problems}", format.get_display_name());
            let hint = format!(
                "give the target its own `{DEFAULT_PATH}` under `plugin.files`, or list it under `plugin.exclude`"
            );
            package.report_unsupported(path.as_deref().unwrap_or(plugin.get_report_path()), &message, &hint);
        }
    }
    if sources.is_empty() || !is_changed && plugin.is_config_in_place(package, &sources, format, KEY, DEFAULT_PATH) {
        return;
    }
    sources.iter().filter_map(|source| source.path.as_ref()).for_each(|path| package.remove_converted_file(path));
    package.remove_converted_file(&plugin.resolve_path(DEFAULT_PATH));
    manifest.remove(KEY);
    if !events.is_empty() {
        package.write_json(&plugin.resolve_path(DEFAULT_PATH), &json!({ KEY: events }));
    }
}

/// Whether the manifest of `format` names the hooks itself. Their events may be newer than [`CODEX_EVENTS`].
fn is_dedicated_source(plugin: &Definition, format: PluginFormat) -> bool {
    plugin.format == Some(format)
        && plugin.get_declared_paths(KEY).is_some_and(|paths| paths != [plugin.resolve_path(DEFAULT_PATH)])
}

/// Codex sets the variables of Claude Code too, but not the reverse.
fn use_claude_variables(text: &mut String) {
    if !text.contains("CLAUDE_PLUGIN_") {
        *text = text.replace("${PLUGIN_", "${CLAUDE_PLUGIN_").replace("$PLUGIN_", "$CLAUDE_PLUGIN_");
    }
}

/// Removes the handlers that Codex cannot run from `group`, and returns whether any is left.
fn convert_group_to_codex(group: &mut Value, problems: &mut BTreeSet<String>) -> bool {
    let Some(handlers) = group.get_mut(KEY).and_then(Value::as_array_mut) else { return false };
    handlers.retain_mut(|handler| {
        let Some(handler) = handler.as_object_mut() else { return false };
        let handler_type = handler.get("type").and_then(Value::as_str).unwrap_or_default();
        // Codex rejects the whole file for an unknown type, and would run a handler with `if` unconditionally.
        let problem = match handler_type {
            "command" | "mcp_tool" => handler.contains_key("if").then(|| "hooks with `if`".to_owned()),
            other => Some(format!("hooks of the type `{other}`")),
        };
        if let Some(arguments) = handler.remove("args") {
            let words = handler.get("command").into_iter().chain(as_items(&arguments)).filter_map(Value::as_str);
            let command = words.map(quote_shell_word).collect::<Vec<_>>().join(" ");
            handler.insert("command".to_owned(), command.into());
        }
        let is_supported = problem.is_none();
        problems.extend(problem);
        is_supported
    });
    !handlers.is_empty()
}

/// Quotes `word` for a POSIX shell, which then expands only the plugin's variables.
fn quote_shell_word(word: &str) -> String {
    let escaped = ['\\', '"', '`', '$']
        .iter()
        .fold(word.to_owned(), |text, special| text.replace(*special, &format!("\\{special}")));
    format!("\"{}\"", escaped.replace("\\${CLAUDE_PLUGIN_", "${CLAUDE_PLUGIN_"))
}
