//! Keeps or generates the marketplace file from which a host installs the plugins of an output.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use sklink_compiler::{Layout, paths};
use sklink_syntax::name::to_slug;

use super::package::{Package, as_items, iter_descendants};
use crate::plugin_config::PluginFormat;
use crate::plugin_manifests::HostManifest;

/// The fields of each plugin's manifest, by the plugin's directory.
pub(super) type Manifests = BTreeMap<String, Map<String, Value>>;

/// `source` is the project's marketplace, preferably in `format`. `metadata` has the root plugin's overridden keys.
pub(super) fn convert_marketplace(
    package: &mut Package,
    source: Option<&HostManifest>,
    manifests: &Manifests,
    metadata: &Map<String, Value>,
    format: PluginFormat,
) {
    let path = format.get_marketplace_path();
    let original = source.and_then(|source| package.read_json(&source.path)).unwrap_or_default();
    let local_plugins = source.map_or_default(HostManifest::list_plugins);
    let is_native = source.is_some_and(|source| source.path == path);
    let mut entries = Vec::new();
    for entry in as_items(&original["plugins"]).iter().filter(|entry| entry.is_object()) {
        match local_plugins.iter().find(|plugin| plugin.json == entry).map(|plugin| &plugin.directory) {
            Some(directory) if manifests.contains_key(directory) => {
                let updated = update_entry(package, entry.clone(), directory, metadata);
                entries.extend(updated.map(|entry| {
                    if is_native { entry } else { create_entry(&entry, directory, &manifests[directory], format) }
                }));
            }
            None if is_native => entries.push(entry.clone()),
            None if package.layout == Layout::Mirror => {
                let message = format!(
                    "the plugin {} is not in this project, so the generated marketplace omits it",
                    entry["name"]
                );
                let hint = format!("write `{path}`, which is then kept");
                package.report_unsupported(source.map_or(path, |source| &source.path), &message, &hint);
            }
            _ => {}
        }
    }
    // The layout has merged the plugins that several entries define.
    if entries.is_empty() || package.layout == Layout::Plugin && entries.len() > 1 {
        entries =
            manifests.iter().map(|(directory, fields)| create_entry(&Value::Null, directory, fields, format)).collect();
    }
    let Some(first_plugin) = manifests.values().next().map(|fields| Value::Object(fields.clone())) else { return };
    let mut marketplace = original.clone();
    if !is_native {
        let name = to_slug(original["name"].as_str().or(first_plugin["name"].as_str()).unwrap_or_default());
        let owner = [&original["owner"], &first_plugin["author"]].into_iter().find(|owner| owner["name"].is_string());
        marketplace = json!({ "name": name });
        if matches!(format, PluginFormat::Claude | PluginFormat::Cursor) {
            marketplace["owner"] = owner.cloned().unwrap_or_else(|| json!({ "name": name }));
        }
        let descriptions =
            [&original["description"], &original["metadata"]["description"], &first_plugin["description"]];
        if let Some(description) = descriptions.into_iter().find(|it| it.is_string() && format == PluginFormat::Claude)
        {
            marketplace["description"] = description.clone();
        }
    }
    marketplace["plugins"] = entries.into();
    if is_native && marketplace == original { package.ship_json(path) } else { package.write_json(path, &marketplace) }
}

/// Applies `metadata` to the `entry` of the plugin at `directory`, and removes the skills that the output does not have.
/// Returns `None` if none of its skills is left.
fn update_entry(package: &Package, mut entry: Value, directory: &str, metadata: &Map<String, Value>) -> Option<Value> {
    // Codex would clone a relative URL, and an output is not a repository.
    if entry["source"]["source"] == "url" {
        entry["source"] = json!({ "source": "local", "path": format!("./{directory}") });
    }
    let fields = entry.as_object_mut()?;
    for key in ["name", "version"].into_iter().filter(|_| directory.is_empty()) {
        if let (Some(field), Some(value)) = (fields.get_mut(key), metadata.get(key)) {
            *field = value.clone();
        }
    }
    if package.layout == Layout::Plugin {
        fields.retain(|key, _| key != "skills" && key != "strict");
    }
    if let Some(Value::Array(skills)) = fields.get_mut("skills").filter(|skills| **skills != json!([])) {
        skills.retain(|written| {
            let path = paths::resolve_path(directory, written.as_str().unwrap_or_default());
            package.is_in_skill(&path)
                || iter_descendants(&package.skills, &path).next().is_some()
                || !package.list_shipped_files(&path).is_empty()
        });
        (!skills.is_empty()).then_some(())?;
    }
    Some(entry)
}

/// Creates an entry in `format` from `entry`, which is in another format or `null`.
fn create_entry(entry: &Value, directory: &str, manifest: &Map<String, Value>, format: PluginFormat) -> Value {
    let source = format!("./{directory}");
    let mut created = match format {
        PluginFormat::Claude | PluginFormat::Cursor => json!({ "source": source }),
        PluginFormat::Codex | PluginFormat::AgentPlugins => json!({
            "source": { "source": "local", "path": source },
            "policy": { "installation": "AVAILABLE", "authentication": "ON_INSTALL" },
        }),
    };
    // Without a manifest, the entry defines the plugin.
    let has_manifest = manifest.contains_key("name");
    let keys: &[&str] = if has_manifest {
        &["name", "description", "category"]
    } else {
        &["name", "description", "category", "version", "skills"]
    };
    for &key in keys {
        if let Some(value) = manifest.get(key).or(entry.get(key)) {
            created[key] = value.clone();
        }
    }
    created
}
