//! Converts a plugin's commands to skills, for the formats that have no commands.

use serde_json::{Map, Value, json};
use sklink_compiler::{Content, MANUAL_KEY, POLICY_FILE, paths};
use sklink_syntax::name::{format_name_list, is_well_formed, to_slug};
use sklink_syntax::{Edit, FrontMatter, Markdown, apply_outermost_edits, detect_line_ending, encode_path, yaml};

use super::definition::Definition;
use super::package::Package;
use crate::plugin_config::PluginFormat;

const KEY: &str = "commands";

/// Returns the directories of the new skills.
pub(super) fn convert_commands(
    package: &mut Package,
    plugin: &Definition,
    format: PluginFormat,
    manifest: &mut Map<String, Value>,
) -> Vec<String> {
    let roots = plugin.get_declared_paths(KEY).unwrap_or_else(|| vec![plugin.resolve_path(KEY)]);
    let mut commands = Vec::new();
    for root in roots.iter().filter(|root| **root != plugin.directory) {
        for path in package.list_shipped_files(root) {
            let inside =
                paths::strip_directory(root, &path).filter(|it| !it.is_empty()).unwrap_or(paths::get_file_name(&path));
            let stem = inside.strip_suffix(".md").filter(|_| paths::get_file_name(inside) != "README.md");
            commands.extend(stem.map(to_slug).map(|name| (name, path.clone())));
        }
    }
    let (mut directories, mut skipped_paths, mut dynamic_paths) = (Vec::new(), Vec::new(), Vec::new());
    for (name, path) in &commands {
        let directory = plugin.resolve_path(&format!("skills/{name}"));
        let text = match package.output.files.get(path) {
            Some(Content::Text(text)) => text.clone(),
            _ => package.read_candidate(path).unwrap_or_default().to_owned(),
        };
        let front = FrontMatter::parse_file(&text).ok();
        let get_field = |key| front.as_ref()?.fields.get_field(key);
        // A command with a skill's name exists to invoke that skill.
        if package.is_in_skill(&directory) || !package.list_shipped_files(&directory).is_empty() {
            skipped_paths.extend(directories.contains(&directory).then_some(path));
            continue;
        }
        let body = &text[front.as_ref().map_or(0, FrontMatter::get_end_offset)..];
        // Claude Code describes a command by its first line too.
        let first_line = body.lines().map(|line| line.trim_start_matches('#').trim()).find(|line| !line.is_empty());
        let description = get_field("description").and_then(yaml::Value::as_text).or(first_line);
        let Some(description) = description.filter(|it| is_well_formed(name) && it.chars().count() <= 1024) else {
            skipped_paths.push(path);
            continue;
        };
        let (name, description) = (yaml::format_scalar(name), yaml::quote_string(description));
        let header =
            format!("---\nname: {name}\ndescription: {description}\n---\n").replace('\n', detect_line_ending(&text));
        let body = relocate_links(body, path, &directory).replace("${CLAUDE_PLUGIN_ROOT}", "../..");
        dynamic_paths.extend(["$ARGUMENTS", "!`", "${CLAUDE_"].iter().any(|it| body.contains(it)).then_some(path));
        if get_field(MANUAL_KEY).and_then(yaml::Value::as_bool) == Some(true) {
            let policy = "policy:\n  allow_implicit_invocation: false\n".to_owned();
            package.write_text(&paths::join_path(&directory, POLICY_FILE), policy);
        }
        package.write_text(&paths::join_path(&directory, "SKILL.md"), header + &body);
        directories.push(directory);
    }
    // The files stay, since other pages may refer to them. Without this key, Codex would import them a second time.
    if format == PluginFormat::Codex && !commands.is_empty() {
        manifest.insert(KEY.to_owned(), json!([]));
    }
    let host = format.get_display_name();
    for (paths, problem, hint) in [
        (
            skipped_paths,
            "no skill can be made from",
            "give each a unique name, and a description of at most 1,024 characters",
        ),
        (
            dynamic_paths,
            "arguments and shell commands stay literal in the skills made from",
            "put that text in a condition",
        ),
    ] {
        if let Some(first_path) = paths.first() {
            let names = format_name_list(paths.iter().take(5).map(|path| paths::get_file_name(path)));
            let others = paths.len().checked_sub(6).map_or_default(|count| format!(" and {} more", count + 1));
            package.report_unsupported(
                first_path,
                &format!("{host} has no commands, and {problem} {names}{others}"),
                hint,
            );
        }
    }
    directories
}

/// Rewrites the relative links in `body`, which moves from the file at `path` to `directory`.
fn relocate_links(body: &str, path: &str, directory: &str) -> String {
    let links = Markdown::parse_file(body).references;
    let edits = links.iter().filter_map(|link| {
        let written = link.decode_path();
        let target = paths::resolve_path(paths::get_parent(path), &written);
        let is_relative = written.contains('.') && !written.starts_with(['/', '$', '{', '~']);
        is_relative.then(|| {
            Edit::new(link.range.clone(), encode_path(&paths::make_relative(directory, &target)) + link.get_suffix())
        })
    });
    apply_outermost_edits(body, 0..body.len(), edits.collect())
}
