//! Selects the files of the project that make up one plugin.

use serde_json::Value;
use sklink_compiler::{Code, Document, Kind, Layout, find_owner, paths};

use super::closure::{Closure, Referrer};
use super::definition::Definition;
use super::package::{Package, iter_descendants, visit_strings};
use super::references::{ReferenceKind, find_references, has_script_extension};
use crate::plugin_config::PluginFormat;

/// What hosts load from a plugin without a key in its manifest.
const COMPONENT_PATHS: [&str; 11] = [
    "skills",
    "agents",
    "commands",
    "hooks",
    "rules",
    "bin",
    "output-styles",
    "themes",
    "monitors",
    "workflows",
    "policies",
];
const CONFIG_PATHS: [&str; 7] =
    ["hooks/hooks.json", ".mcp.json", "mcp.json", ".lsp.json", ".app.json", "settings.json", "monitors/monitors.json"];
/// The manifest's keys whose values are never paths.
const TEXT_KEYS: [&str; 11] = [
    "name",
    "version",
    "description",
    "author",
    "keywords",
    "tags",
    "category",
    "license",
    "homepage",
    "repository",
    "source",
];
/// The starts of the names of files that must be distributed with a plugin, in uppercase.
const LEGAL_NOTICES: [&str; 8] =
    ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "NOTICE", "THIRD_PARTY", "THIRD-PARTY", "ATTRIBUTION"];

pub(super) fn is_legal_notice(name: &str) -> bool {
    LEGAL_NOTICES.iter().any(|start| name.get(..start.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(start)))
}

/// `entries` are the plugin's entries in every marketplace. Without a `format`, the files of every host are shipped.
pub(super) fn select_plugin_files(
    package: &mut Package,
    plugin: &Definition,
    entries: &[&Value],
    format: Option<PluginFormat>,
) {
    let (db, directory) = (package.db, plugin.directory.as_str());
    ship_documentation(package, directory);
    let mut manifest_paths = ship_manifest_directories(package, plugin, format);
    if format.is_some() {
        manifest_paths = Vec::from_iter(plugin.manifest_path.clone());
    }
    let mut manifests: Vec<_> = entries.iter().map(|&entry| (String::new(), entry.clone())).collect();
    for path in manifest_paths {
        manifests.extend(parse_json(package, &path).map(|json| (path, json)));
    }

    let mut closure = Closure::new(package, directory);
    let mut config_paths = Vec::from(CONFIG_PATHS.map(|path| plugin.resolve_path(path)));
    for (manifest_path, mut json) in manifests {
        json.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, _| !TEXT_KEYS.contains(&key.as_str())));
        if manifest_path.ends_with("gemini-extension.json") && json.get("contextFileName").is_none() {
            closure.add_component(&plugin.resolve_path("GEMINI.md"));
        }
        visit_strings(&mut json, &mut |written| {
            let path = plugin.resolve_path(written.split('*').next().unwrap_or_default());
            if paths::strip_directory(directory, &path).is_some_and(|inside| !inside.is_empty()) {
                if path.ends_with(".json") { config_paths.push(path) } else { closure.add_component(&path) }
            }
        });
        add_config_references(&mut closure, plugin, &manifest_path, json);
    }
    for path in config_paths {
        closure.package.ship_file(&path);
        if let Some(json) = parse_json(closure.package, &path) {
            closure.package.ship_json(&path);
            add_config_references(&mut closure, plugin, &path, json);
        }
    }
    COMPONENT_PATHS.iter().for_each(|path| closure.add_component(&plugin.resolve_path(path)));
    let skills = iter_descendants(&closure.package.skills, directory).map(|(path, &skill)| (path.clone(), skill));
    let is_in_nested_plugin = |skill: Document| {
        closure.package.layout == Layout::Mirror
            && skill.plugin(db).is_some_and(|own| own.directory.len() > directory.len())
    };
    for (skill_directory, skill) in skills.filter(|(_, skill)| !is_in_nested_plugin(*skill)).collect::<Vec<_>>() {
        closure.add_document(skill, &skill_directory);
    }
    // A catalog's text becomes part of the skills that include it.
    for &catalog in db.documents().iter().filter(|document| document.kind(db) == Kind::Catalog) {
        closure.add_document(catalog, catalog.get_directory(db));
    }
    closure.follow_references();
}

/// Ships the licence, the README and the icon in `directory`.
pub(super) fn ship_documentation(package: &mut Package, directory: &str) {
    let is_documentation = |path: &&String| {
        let name = paths::strip_directory(directory, path).unwrap_or_default().to_ascii_uppercase();
        (is_legal_notice(&name) || name.starts_with("README") || name.starts_with("CHANGELOG")) && !name.contains('/')
            || name.starts_with("LICENSES/")
            || name.starts_with("ASSETS/ICON.")
    };
    let files = iter_descendants(&package.candidates, directory).map(|(path, _)| path).filter(is_documentation);
    files.cloned().collect::<Vec<_>>().iter().for_each(|path| package.ship_file(path));
}

/// Ships the directories of the manifests that `format` reads, such as `.claude-plugin`, and returns the manifests' paths.
fn ship_manifest_directories(package: &mut Package, plugin: &Definition, format: Option<PluginFormat>) -> Vec<String> {
    let is_manifest_directory = |name: &str| match format {
        Some(format) => name == paths::get_parent(format.get_manifest_path()),
        None => name.starts_with('.') && name.ends_with("-plugin"),
    };
    let is_shipped = |path: &&String| {
        let first_segment = paths::strip_directory(&plugin.directory, path).and_then(|inside| inside.split_once('/'));
        first_segment.is_some_and(|(name, _)| is_manifest_directory(name))
            || format.is_none() && plugin.manifest_paths.contains(path)
    };
    let files = iter_descendants(&package.candidates, &plugin.directory).map(|(path, _)| path);
    let mut files: Vec<_> = files.filter(is_shipped).cloned().collect();
    files.iter().for_each(|path| package.ship_file(path));
    files.retain(|path| path.ends_with("plugin.json") || plugin.manifest_paths.contains(path));
    files
}

/// A file that is not JSON is reported only where it has to be converted.
fn parse_json(package: &mut Package, path: &str) -> Option<Value> {
    serde_json::from_str(package.read_candidate(path)?).ok()
}

/// Follows the commands and arguments in `json`, which is the content of the file at `path`.
fn add_config_references(closure: &mut Closure, plugin: &Definition, path: &str, mut json: Value) {
    let mut strings = Vec::new();
    visit_strings(&mut json, &mut |text| strings.push(std::mem::take(text)));
    // As in `uv run --project ${CLAUDE_PLUGIN_ROOT} serve`, the plugin is itself a package.
    let passes_root = strings.array_windows().any(|[option, value]| {
        option.starts_with('-') && (value.trim_suffix('/').ends_with("PLUGIN_ROOT}") || value == ".")
    });
    if passes_root {
        ["main.py", "index.js"].iter().for_each(|name| closure.ship_project_files(&plugin.resolve_path(name)));
        ["src", "lib", "dist"].iter().for_each(|name| _ = closure.ship_directory(&plugin.resolve_path(name), true));
    }
    let mut references = find_references(&strings.join("\n").replace("\n-m\n", " -m "), false);
    // A host starts these commands, so their paths do not mean the user's project.
    for reference in
        references.iter_mut().filter(|it| it.kind == ReferenceKind::Mention && has_script_extension(&it.path))
    {
        reference.kind = ReferenceKind::Relative;
    }
    closure.add_references(
        &references,
        Referrer { directory: &plugin.directory, skill_directory: None, is_script: false },
    );

    let scripts = references.iter().filter(|it| it.kind == ReferenceKind::PluginRoot && has_script_extension(&it.path));
    for script in
        scripts.filter(|it| !path.is_empty() && !it.path.contains([' ', '*']) && !it.path.contains("node_modules/"))
    {
        let (package, script_path) = (&mut *closure.package, plugin.resolve_path(&script.path));
        if !package.output.files.contains_key(&script_path)
            && !package.is_in_skill(&script_path)
            && !is_host_only(package, &script_path)
        {
            let message = format!("the plugin runs `{}`, which is not among its files", script.path);
            let hint = "create it; if git ignores it or `exclude` names it, it is not shipped";
            package.report_problem(Code::DeadLink, path, &message, hint);
        }
    }
}

/// In `check`, a skill outside the sources is a document, and in a build its files are candidates.
fn is_host_only(package: &Package, path: &str) -> bool {
    find_owner(package.db, path).is_some_and(|owner| owner.is_host_only(package.db))
}
