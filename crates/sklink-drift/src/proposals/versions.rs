//! Finds the versions that stand in several manifests.

use std::collections::{BTreeMap, BTreeSet};

use sklink_compiler::{Db, Globs, paths};
use sklink_project::Project;
use sklink_syntax::name::to_slug;
use sklink_syntax::value::{Scalar, list_scalars};

use super::value_entry::ValueEntry;
use crate::inputs::get_text;

/// The initial versions that tools write. Two manifests can share one by coincidence.
const DEFAULT_VERSIONS: [&str; 4] = ["0.0.0", "0.0.1", "0.1.0", "1.0.0"];
/// If at least this many plugins have one version and no plugin has another, they are released together.
const MIN_LOCKSTEP_PLUGINS: usize = 3;

/// Declared in order of preference for a value's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum FieldKind {
    /// Release tools update `package.json`, `pyproject.toml` or `Cargo.toml`.
    Package,
    Plugin,
    /// A marketplace's record of a local plugin.
    MarketplaceEntry,
    /// The version of the marketplace itself.
    Marketplace,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct VersionField {
    kind: FieldKind,
    path: String,
    key: String,
    version: String,
    /// The name of the plugin or the package.
    name: String,
    /// The directory that it versions.
    directory: String,
}

/// `other_paths` are the files outside skills that are neither frozen nor generated.
pub(super) fn propose_versions(project: &Project, other_paths: &[&str]) -> Vec<ValueEntry> {
    let mut by_directory = BTreeMap::<String, Vec<VersionField>>::new();
    for field in other_paths.iter().flat_map(|path| read_fields(project, path)) {
        by_directory.entry(field.directory.clone()).or_default().push(field);
    }
    let mut groups: Vec<_> = by_directory.values_mut().filter_map(|fields| select_fields(fields)).collect();
    let plugin_groups: Vec<_> =
        groups.iter().filter(|group| group.iter().any(|it| it.kind == FieldKind::Plugin)).collect();
    let versions: BTreeSet<_> = plugin_groups.iter().map(|group| group[0].version.clone()).collect();
    if let [version] = &Vec::from_iter(versions)[..]
        && plugin_groups.len() >= MIN_LOCKSTEP_PLUGINS
        && !DEFAULT_VERSIONS.contains(&version.as_str())
    {
        // The root's group is first, if there is one.
        let merged = groups.extract_if(.., |group| group[0].version == *version).flatten().collect();
        groups.insert(0, merged);
    }
    groups.retain(|group| group.len() > 1 && !group.iter().any(|field| is_declared(project, field)));
    let mut names: BTreeSet<_> = project.config().values.keys().cloned().collect();
    let has_one_group = groups.len() == 1;
    let create_entry = |group: &Vec<VersionField>| {
        // Builds would fill each `{{version}}` in a skill, so that name is not used.
        let plain = (has_one_group || group[0].directory.is_empty()).then(|| "plugin".to_owned());
        let stems = plain.into_iter().chain([&group[0].name, &group[0].directory].map(|it| to_slug(it)));
        let is_valid = |stem: &String| stem.starts_with(|c: char| c.is_ascii_alphabetic()) && stem.is_ascii();
        let stems = stems.filter(is_valid).chain((2..).map(|number| format!("plugin-{number}")));
        let name =
            stems.map(|stem| format!("{}_version", stem.replace('-', "_"))).find(|name| names.insert(name.clone()));
        create_value_entry(name.unwrap_or_default(), group)
    };
    groups.iter().map(create_entry).collect()
}

fn read_fields(project: &Project, path: &str) -> Vec<VersionField> {
    let (kind, prefixes): (_, &[&str]) = match paths::get_file_name(path) {
        "plugin.json" | "gemini-extension.json" => (FieldKind::Plugin, &[""]),
        "marketplace.json" => (FieldKind::Marketplace, &["", "metadata."]),
        "package.json" => (FieldKind::Package, &[""]),
        "pyproject.toml" => (FieldKind::Package, &["project.", "tool.poetry."]),
        "Cargo.toml" => (FieldKind::Package, &["package.", "workspace.package."]),
        _ => return Vec::new(),
    };
    // `check` reports a manifest that does not parse.
    let scalars = list_scalars(path, get_text(project.db(), project.db().intern_file(path))).unwrap_or_default();
    let strings: BTreeMap<_, _> = scalars
        .iter()
        .filter(|it| it.quote.is_some())
        .map(|Scalar { keys, text, .. }| (keys.join("."), text))
        .collect();
    let host_directory =
        paths::iter_ancestors(paths::get_parent(path)).take(2).find(|it| paths::get_file_name(it).starts_with('.'));
    let root = host_directory.filter(|_| kind != FieldKind::Package).map_or(paths::get_parent(path), paths::get_parent);
    let create_field = |kind, prefix: &str, key: String, directory: String| {
        let version =
            strings.get(&format!("{prefix}version")).filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))?;
        let name = strings.get(&format!("{prefix}name")).map_or_default(|name| (*name).clone());
        Some(VersionField { kind, path: path.to_owned(), key, version: (*version).clone(), name, directory })
    };
    let read_entry = |key: &String| {
        let prefix =
            key.strip_suffix("name").filter(|it| it.starts_with("plugins.") && it.matches('.').count() == 2)?;
        let local_path = || {
            strings
                .get(&format!("{prefix}source.path"))
                .filter(|_| strings.get(&format!("{prefix}source.source")).is_some_and(|it| *it == "local"))
        };
        let source = strings.get(&format!("{prefix}source")).or_else(local_path).filter(|it| !it.contains(':'))?;
        let base = strings.get("metadata.pluginRoot").filter(|_| !source.starts_with('.')).map_or("", |it| it.as_str());
        let directory = paths::resolve_path(&paths::resolve_path(root, base), source);
        let name = if strings[key].contains('.') { format!("\"{}\"", strings[key]) } else { strings[key].clone() };
        create_field(FieldKind::MarketplaceEntry, prefix, format!("plugins.{name}.version"), directory)
    };
    let own =
        prefixes.iter().filter_map(|prefix| create_field(kind, prefix, format!("{prefix}version"), root.to_owned()));
    own.chain(strings.keys().filter(|_| kind == FieldKind::Marketplace).filter_map(read_entry)).collect()
}

/// Returns those of one directory's `fields` that state one fact. The first is its source.
fn select_fields(fields: &mut [VersionField]) -> Option<Vec<VersionField>> {
    fields.sort();
    let count_equal = |field: &VersionField| fields.iter().filter(|other| other.version == field.version).count();
    let candidates = fields.iter().filter(|field| field.kind != FieldKind::Package || field.directory.is_empty());
    let anchor = candidates
        .min_by_key(|field| (field.kind == FieldKind::Package, field.kind, std::cmp::Reverse(count_equal(field))))?;
    let is_distinctive = !DEFAULT_VERSIONS.contains(&anchor.version.as_str());
    let is_same_fact = |field: &&VersionField| {
        let is_same_plugin = field.name == anchor.name && field.kind != FieldKind::Marketplace;
        if field.version == anchor.version {
            return *field == anchor || is_same_plugin || is_distinctive;
        }
        let get_host_directory = |field: &VersionField| paths::get_file_name(paths::get_parent(&field.path)).to_owned();
        // A host reads the marketplace and the manifest of its own directory, so these must agree.
        let has_manifest = fields.iter().any(|other| {
            (other.kind, &other.version) == (FieldKind::Plugin, &anchor.version)
                && get_host_directory(other) == get_host_directory(field)
        });
        is_same_plugin
            && match field.kind {
                FieldKind::MarketplaceEntry => has_manifest,
                // Each host's edition may have a version of its own, unless the others agree.
                FieldKind::Plugin => {
                    fields.iter().filter(|it| it.kind == FieldKind::Plugin && it.version == anchor.version).count() > 1
                }
                FieldKind::Package | FieldKind::Marketplace => false,
            }
    };
    let mut selected: Vec<_> = fields.iter().filter(is_same_fact).cloned().collect();
    selected.sort_by_key(|field| field.version != anchor.version);
    // Several plugins of one marketplace can have its directory as their source, and one version by coincidence.
    let has_one_file = selected.iter().all(|field| field.path == anchor.path);
    (!has_one_file || selected.len() == 1).then_some(selected)
}

/// Whether a value of sklink.toml already names the file of `field`.
fn is_declared(project: &Project, field: &VersionField) -> bool {
    let has_key_in_file = |setting: &String| {
        let (glob, key) = setting.split_once('#').unwrap_or((setting, &field.key));
        (key == field.key || key.contains('*')) && Globs::compile([glob]).is_ok_and(|it| it.is_match(&field.path))
    };
    project
        .config()
        .values
        .values()
        .any(|value| value.source.iter().chain(&value.keys).chain(value.files.iter().flatten()).any(has_key_in_file))
}

fn create_value_entry(name: String, group: &[VersionField]) -> ValueEntry {
    let VersionField { path, key, version, .. } = &group[0];
    let keys = group[1..].iter().map(|field| format!("{}#{}", Globs::escape_text(&field.path), field.key));
    let file_count = group.iter().map(|field| &field.path).collect::<BTreeSet<_>>().len();
    ValueEntry {
        name,
        origin: ("source", format!("{path}#{key}")),
        lists: vec![("keys", keys.collect())],
        summary: format!("version {version} in {file_count} manifests, from {path}"),
        stale_paths: group.iter().filter(|field| field.version != *version).map(|field| field.path.clone()).collect(),
    }
}
