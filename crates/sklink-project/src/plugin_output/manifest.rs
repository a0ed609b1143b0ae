//! Keeps or generates the manifest of one plugin, and converts its components.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use sklink_compiler::{Code, Layout, SPECIFICATION_KEYS, check_document, find_host_directory, paths, render_skill};
use sklink_syntax::name::{format_name_list, to_slug};

use super::commands::convert_commands;
use super::definition::Definition;
use super::hooks::convert_hooks;
use super::mcp::convert_mcp_servers;
use super::package::{Package, as_items, iter_descendants};
use crate::plugin_config::PluginFormat;

type Fields = Map<String, Value>;

const AGENT_PLUGINS_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
/// The keys that every format has, besides `author` and `keywords`.
const TEXT_KEYS: [&str; 6] = ["name", "version", "description", "homepage", "repository", "license"];
/// The components that only some formats have: the manifest's key, the default path, and those formats.
const COMPONENTS: [(&str, &str, &[PluginFormat]); 9] = [
    ("agents", "agents", &[PluginFormat::Claude, PluginFormat::Cursor]),
    ("commands", "commands", &PluginFormat::ALL),
    ("lspServers", ".lsp.json", &[PluginFormat::Claude]),
    ("outputStyles", "output-styles", &[PluginFormat::Claude]),
    ("monitors", "monitors/monitors.json", &[PluginFormat::Claude]),
    ("userConfig", "", &[PluginFormat::Claude]),
    ("dependencies", "", &[PluginFormat::Claude]),
    ("rules", "", &[PluginFormat::Cursor]),
    ("apps", ".app.json", &[PluginFormat::Codex]),
];

/// Ships `plugin` in `format`, with the keys of `metadata` overridden. Returns the fields of its manifest.
pub(super) fn convert_plugin(
    package: &mut Package,
    plugin: &Definition,
    format: PluginFormat,
    metadata: &Fields,
) -> Fields {
    let is_native = plugin.format == Some(format);
    let original = plugin.manifest_path.as_ref().filter(|_| is_native).and_then(|path| package.read_json(path));
    let original = original.as_ref().and_then(Value::as_object);
    let mut manifest = original.cloned().unwrap_or_else(|| extract_metadata(&plugin.fields));
    manifest.extend(extract_metadata(metadata));
    // Marketplace entries can be the whole definition.
    let is_defined_by_entries = plugin.manifest_path.is_none()
        && package.layout == Layout::Mirror
        && metadata.is_empty()
        && (is_native && format == PluginFormat::Claude
            || plugin.entry_count > 1 && format != PluginFormat::AgentPlugins);
    let unsupported_keys = check_components(package, plugin, format);
    if original.is_none() && !is_defined_by_entries {
        let keys = COMPONENTS.iter().map(|(key, ..)| *key).filter(|key| !unsupported_keys.contains(key));
        let keys = keys.chain(["hooks", "mcpServers"].into_iter().filter(|_| is_native));
        let fields = keys.filter_map(|key| Some((key.to_owned(), plugin.fields.get(key)?.clone())));
        manifest.extend(fields.filter(|_| format != PluginFormat::AgentPlugins));
        manifest.extend(
            (format == PluginFormat::AgentPlugins).then(|| ("$schema".to_owned(), AGENT_PLUGINS_SCHEMA.into())),
        );
    }
    convert_mcp_servers(package, plugin, format, &mut manifest);
    convert_hooks(package, plugin, format, &mut manifest);
    if is_defined_by_entries {
        return Fields::new();
    }
    let copied_skills = list_copied_skills(package, plugin);
    let has_commands = matches!(format, PluginFormat::Claude | PluginFormat::Cursor);
    let command_skills =
        if has_commands { Vec::new() } else { convert_commands(package, plugin, format, &mut manifest) };
    declare_skills(package, plugin, format, &copied_skills, command_skills, original.is_some(), &mut manifest);

    if format == PluginFormat::AgentPlugins {
        check_skill_keys(package, plugin);
    }

    for key in ["agents", "commands", "hooks", "mcpServers", "lspServers", "outputStyles"] {
        check_declared_paths(package, plugin, key, &manifest);
    }

    let path = plugin.resolve_path(format.get_manifest_path());
    if original.is_none() || metadata.contains_key("name") {
        set_valid_name(package, plugin, format, metadata.contains_key("name"), &mut manifest);
    }
    if original == Some(&manifest) {
        package.ship_json(&path);
    } else if package.is_in_skill(&path) {
        let message = format!("the plugin `{}` is a skill's directory, so it gets no manifest", plugin.directory);
        package.report_unsupported(
            plugin.get_report_path(),
            &message,
            "set `layout = \"plugin\"`, or move the skill to `skills/`",
        );
    } else {
        package.write_json(&path, &Value::Object(manifest.clone()));
    }
    // Codex prefers some manifests of other formats to its own.
    plugin.manifest_paths.iter().filter(|other| **other != path).for_each(|other| package.remove_converted_file(other));
    manifest
}

/// Reports each path under `key` in `manifest` that the output lacks.
fn check_declared_paths(package: &mut Package, plugin: &Definition, key: &str, manifest: &Fields) {
    for written in manifest.get(key).map_or_default(as_items).iter().filter_map(Value::as_str) {
        let path = plugin.resolve_path(written);
        if !written.contains([':', '*', '$'])
            && package.list_shipped_files(&path).is_empty()
            && !package.is_in_skill(&path)
        {
            let message = format!("`{key}` names `{written}`, which is not in the output");
            package.report_unsupported(
                plugin.get_report_path(),
                &message,
                "ship it under `plugin.files`, or remove it from the manifest",
            );
        }
    }
}

/// Returns the descriptive keys of `fields`, with the types that every format accepts.
fn extract_metadata(fields: &Fields) -> Fields {
    let extract_strings = |json: &Value, keys: &[&str]| -> Fields {
        let get_string = |key: &str| json[key].as_str().or(json[key]["url"].as_str());
        keys.iter().filter_map(|&key| Some((key.to_owned(), get_string(key)?.into()))).collect()
    };
    let json = Value::Object(fields.clone());
    let mut metadata = extract_strings(&json, &TEXT_KEYS);
    let author = json["author"].as_str().map_or_else(|| json["author"].clone(), |name| json!({ "name": name }));
    let author = extract_strings(&author, &["name", "email", "url"]);
    metadata.extend((!author.is_empty()).then(|| ("author".to_owned(), author.into())));
    let keywords: Vec<_> = as_items(&json["keywords"]).iter().filter_map(Value::as_str).collect();
    metadata.extend((!keywords.is_empty()).then(|| ("keywords".to_owned(), keywords.into())));
    metadata
}

/// Reports the components that `format` does not have, and returns their keys.
fn check_components(package: &mut Package, plugin: &Definition, format: PluginFormat) -> Vec<&'static str> {
    let unsupported = COMPONENTS.iter().filter(|(_, _, formats)| !formats.contains(&format));
    for (key, default_path, _) in unsupported.clone() {
        let default_paths = || Vec::from_iter((!default_path.is_empty()).then(|| plugin.resolve_path(default_path)));
        let roots = plugin.get_declared_paths(key).filter(|_| !default_path.is_empty()).unwrap_or_else(default_paths);
        let mut files = roots.iter().flat_map(|root| package.list_shipped_files(root));
        let file = files.find(|path| path.ends_with(".json") || path.ends_with(".md") && !path.ends_with("README.md"));
        let is_inline = plugin.format != Some(format)
            && plugin.fields.get(*key).is_some_and(|value| !as_items(value).is_empty() && roots.is_empty());
        if file.is_some() || is_inline {
            let message = format!("{} does not load a plugin's `{key}`", format.get_display_name());
            let hint = "put the text that relies on them in a condition, and list their files under the target's `plugin.exclude`";
            package.report_unsupported(file.as_deref().unwrap_or(plugin.get_report_path()), &message, hint);
        }
    }
    unsupported.map(|(key, ..)| *key).collect()
}

/// Reports the front matter keys for which a conforming client of Agent Plugins skips a skill.
fn check_skill_keys(package: &mut Package, plugin: &Definition) {
    let (db, mut keys, mut skill_paths) = (package.db, BTreeSet::new(), Vec::new());
    for (_, &skill) in
        iter_descendants(&package.skills, &plugin.directory).filter(|(_, skill)| !check_document(db, **skill).broken)
    {
        let rendered = render_skill(db, skill, package.edition);
        let Some(front) = rendered.parse_front_matter(db, skill) else { continue };
        let mut extra_keys: Vec<_> = front.fields.as_entries().iter().map(|(key, _)| key.clone()).collect();
        extra_keys.retain(|key| !SPECIFICATION_KEYS.contains(&key.as_str()));
        skill_paths.extend((!extra_keys.is_empty()).then(|| skill.get_path(db)));
        keys.extend(extra_keys);
    }
    if let Some(first_path) = skill_paths.first() {
        let others = if skill_paths.len() > 1 { format!(" and {} more", skill_paths.len() - 1) } else { String::new() };
        let message = format!(
            "a strict client of Agent Plugins skips this skill{others}, for the keys {}",
            format_name_list(keys)
        );
        package.report_unsupported(first_path, &message, "list the keys under the target's `front_matter.drop`");
    }
}

/// Lists and reports the plugin's skills that are not sources, and are therefore shipped as plain files.
fn list_copied_skills(package: &mut Package, plugin: &Definition) -> Vec<String> {
    let roots = plugin.get_declared_paths("skills").into_iter().flatten().chain([plugin.resolve_path("skills")]);
    let files = roots.filter(|root| *root != plugin.directory).flat_map(|root| package.list_shipped_files(&root));
    let entries: BTreeSet<_> = files.filter(|path| path.ends_with("/SKILL.md")).collect();
    if let Some(first_entry) = entries.first().filter(|_| package.target_name.is_some()) {
        let message = "the plugin has skills outside `sources`, which are copied without being compiled";
        package.report_unsupported(first_entry, message, "add their directory to `sources`");
    }
    entries.iter().map(|entry| paths::get_parent(entry).to_owned()).collect()
}

/// Sets the key `skills` of `manifest`, so that a host of `format` loads the skills that the source's host does.
fn declare_skills(
    package: &mut Package,
    plugin: &Definition,
    format: PluginFormat,
    copied_skills: &[String],
    command_skills: Vec<String>,
    is_kept: bool,
    manifest: &mut Fields,
) {
    if package.layout == Layout::Plugin {
        // Every skill is in the default directory now.
        let is_default = plugin.get_declared_paths("skills").is_none_or(|paths| paths == ["skills"]);
        manifest.retain(|key, _| is_default || key != "skills");
        return;
    }
    let default_root = plugin.resolve_path("skills");
    let compiled = iter_descendants(&package.skills, &plugin.directory).map(|(directory, _)| directory);
    let all_skills: BTreeSet<_> = compiled.chain(copied_skills).chain(&command_skills).cloned().collect();
    let is_below = |root: &str, skill: &str, format: Option<PluginFormat>| match format {
        Some(PluginFormat::Claude | PluginFormat::AgentPlugins) => skill == root || paths::get_parent(skill) == root,
        _ => paths::strip_directory(root, skill).is_some(),
    };
    let declared = plugin.get_declared_paths("skills");
    let mut roots: BTreeSet<_> = declared.iter().flatten().cloned().collect();
    let adds_default =
        declared.is_none() || plugin.format == Some(PluginFormat::Claude) && plugin.manifest_path.is_some();
    roots.extend(adds_default.then(|| default_root.clone()));
    let is_declared = |skill: &str, format| {
        paths::iter_ancestors(skill).any(|root| roots.contains(root) && is_below(root, skill, format))
    };
    let is_loaded = |skill: &&String| {
        command_skills.contains(skill)
            || is_declared(skill, plugin.format)
            || plugin.format.is_none() && plugin.manifest_path.is_none() && find_host_directory(skill).is_none()
    };
    let expected: Vec<_> = all_skills.iter().filter(is_loaded).collect();
    let default_skills: Vec<_> =
        all_skills.iter().filter(|skill| is_below(&default_root, skill, Some(format))).collect();
    let occupied: BTreeSet<_> = all_skills.iter().flat_map(|skill| paths::iter_ancestors(skill)).collect();
    let is_missing = |root: &String| !occupied.contains(root.as_str());
    if format == PluginFormat::AgentPlugins {
        if let Some(skill) = all_skills
            .iter()
            .filter(|it| is_kept && find_host_directory(it).is_none() || is_loaded(it))
            .find(|it| default_skills.binary_search(it).is_err())
        {
            let message = format!("Agent Plugins loads only `skills/NAME`, so it skips `{skill}`");
            package.report_unsupported(plugin.get_report_path(), &message, "set `layout = \"plugin\"` for the target");
        }
        return;
    }
    let is_complete = !declared.iter().flatten().any(is_missing)
        && command_skills.iter().all(|skill| is_declared(skill, Some(format)));
    if is_kept && is_complete {
        return;
    }
    if expected == default_skills {
        manifest.remove("skills");
    } else {
        let relative_paths =
            expected.iter().map(|skill| format!("./{}", paths::make_relative(&plugin.directory, skill)));
        manifest.insert("skills".to_owned(), relative_paths.collect());
    }
}

/// Derives a name that `format` accepts, unless the configuration sets it. Reports a name that stays invalid.
fn set_valid_name(
    package: &mut Package,
    plugin: &Definition,
    format: PluginFormat,
    is_configured: bool,
    manifest: &mut Fields,
) {
    let is_valid = |name: &str| {
        let is_strict = format == PluginFormat::AgentPlugins;
        let is_allowed = |it: char| {
            it.is_ascii_lowercase()
                || it.is_ascii_digit()
                || it == '-'
                || !is_strict && (it.is_ascii_uppercase() || it == '_')
        };
        name.len() <= 64
            && name.split('.').all(|segment| !segment.is_empty() && segment.chars().all(is_allowed))
            && !(is_strict && (name.contains("--") || name.starts_with('-') || name.ends_with('-')))
    };
    let name = manifest.get("name").and_then(Value::as_str).unwrap_or(paths::get_file_name(&plugin.directory));
    let name = if is_configured || is_valid(name) { name.to_owned() } else { to_slug(name) };
    if !is_valid(&name) {
        let message = match name.as_str() {
            "" => "the plugin has no name".to_owned(),
            _ => format!("{} does not accept the plugin name `{name}`", format.get_display_name()),
        };
        let hint = "set `name` under `[plugin]` to at most 64 lowercase letters, digits and hyphens";
        let path = if is_configured { crate::Config::FILE } else { plugin.get_report_path() };
        package.report_problem(Code::InvalidPlugin, path, &message, hint);
    }
    manifest.insert("name".to_owned(), name.into());
}
