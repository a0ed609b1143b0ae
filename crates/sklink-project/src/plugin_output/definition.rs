//! The plugins of an output, and the manifest or marketplace entry that defines each.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use sklink_compiler::{Layout, paths};

use super::package::{Package, as_items};
use crate::coverage::is_sample_path;
use crate::plugin_config::PluginFormat;
use crate::plugin_manifests::{HostManifest, MARKETPLACE_MANIFESTS, is_manifest_name};

pub(super) struct Definition {
    /// The plugin's directory in the output.
    pub(super) directory: String,
    /// The paths of all its manifests in the output.
    pub(super) manifest_paths: Vec<String>,
    /// The path of the manifest that the output is derived from.
    pub(super) manifest_path: Option<String>,
    /// The format of that manifest, or else of the marketplace that lists the plugin.
    pub(super) format: Option<PluginFormat>,
    /// The fields of that manifest, and then those of the plugin's only entry in the marketplace.
    pub(super) fields: Map<String, Value>,
    /// The number of its entries in the marketplace. Several entries divide one directory into plugins.
    pub(super) entry_count: usize,
}

/// One part of a plugin's hooks or MCP configuration.
pub(super) struct ConfigSource {
    /// Its file in the output, or `None` if it is inline in the manifest.
    pub(super) path: Option<String>,
    pub(super) json: Value,
}

pub(super) struct Definitions {
    pub(super) plugins: Vec<Definition>,
    pub(super) marketplaces: Vec<HostManifest>,
}

impl Definitions {
    /// Prefers the manifests of `format`. With `has_root_plugin`, the output's root is a plugin even without a manifest.
    pub(super) fn from_package(package: &mut Package, format: Option<PluginFormat>, has_root_plugin: bool) -> Self {
        let manifest_paths = package.candidates.keys().filter(|path| is_manifest_name(paths::get_file_name(path)));
        let manifest_paths: Vec<_> = manifest_paths.cloned().collect();
        let parse_manifest = |path: String| HostManifest::from_text(path.clone(), package.read_candidate(&path)?);
        let (mut marketplaces, mut manifests): (Vec<_>, Vec<_>) =
            manifest_paths.into_iter().filter_map(parse_manifest).partition(|manifest| manifest.plugin_rank.is_none());
        manifests.sort_by_key(|manifest| (find_manifest_format(manifest) != format, manifest.plugin_rank));
        marketplaces.retain(|it| it.directory.is_empty() || !is_sample_path(&it.directory));
        marketplaces.sort_by_key(|it| {
            let rank = MARKETPLACE_MANIFESTS.iter().position(|path| *path == it.path).unwrap_or(usize::MAX);
            (format.is_none_or(|format| format.get_marketplace_path() != it.path), rank)
        });

        let skill_plugins =
            package.skills.values().filter_map(|skill| Some(skill.plugin(package.db)?.directory.clone()));
        let listed = marketplaces.iter().flat_map(HostManifest::list_plugins).map(|plugin| plugin.directory);
        let declared = manifests.iter().map(|it| it.directory.clone()).filter(|directory| !is_sample_path(directory));
        let mut directories: BTreeSet<_> = skill_plugins.chain(listed).chain(declared).collect();
        directories.extend(has_root_plugin.then(String::new));
        directories
            .retain(|it| if package.layout == Layout::Plugin { it.is_empty() } else { package.has_directory(it) });

        let marketplace = marketplaces.first().filter(|it| it.directory.is_empty());
        let (mut entries, mut by_directory) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for entry in marketplace.into_iter().flat_map(HostManifest::list_plugins) {
            entries.entry(entry.directory).or_default().push(entry.json);
        }
        manifests.iter().for_each(|manifest| by_directory.entry(&*manifest.directory).or_default().push(manifest));
        let define_plugin = |directory: String| {
            let manifests = by_directory.get(&*directory).map_or_default(Vec::as_slice);
            let entries = entries.get(&directory).map_or_default(Vec::as_slice);
            let manifest_path = manifests.first().map(|manifest| manifest.path.clone());
            let json = manifest_path.as_ref().filter(|_| format.is_some()).and_then(|path| package.read_json(path));
            let only_entry = entries.first().copied().filter(|_| entries.len() == 1);
            let fields = only_entry.into_iter().chain(&json).filter_map(Value::as_object).flat_map(Map::clone);
            let marketplace_name = marketplace.and_then(HostManifest::get_name).filter(|_| directory.is_empty());
            let fields = marketplace_name.map(|name| ("name".to_owned(), name.into())).into_iter().chain(fields);
            let entry_format = || {
                let path = &marketplace.filter(|_| !entries.is_empty())?.path;
                PluginFormat::ALL.into_iter().find(|format| format.get_marketplace_path() == path)
            };
            Definition {
                manifest_paths: manifests.iter().map(|manifest| manifest.path.clone()).collect(),
                manifest_path,
                format: manifests.first().map_or_else(entry_format, |manifest| find_manifest_format(manifest)),
                fields: fields.collect(),
                entry_count: entries.len(),
                directory,
            }
        };
        Self { plugins: directories.into_iter().map(define_plugin).collect(), marketplaces }
    }
}

fn find_manifest_format(manifest: &HostManifest) -> Option<PluginFormat> {
    let path = paths::strip_directory(&manifest.directory, &manifest.path)?;
    PluginFormat::ALL.into_iter().find(|format| format.get_manifest_path() == path)
}

impl Definition {
    /// Returns the path in the output for `path` in the plugin.
    pub(super) fn resolve_path(&self, path: &str) -> String {
        paths::resolve_path(&self.directory, path)
    }

    /// The path in the output at which a diagnostic of the whole plugin is reported.
    pub(super) fn get_report_path(&self) -> &str {
        self.manifest_path.as_deref().unwrap_or(crate::Config::FILE)
    }

    /// Returns the paths under `key`, or `None` if the plugin does not declare it.
    pub(super) fn get_declared_paths(&self, key: &str) -> Option<Vec<String>> {
        let items = as_items(self.fields.get(key)?).iter().filter_map(Value::as_str);
        Some(items.map(|written| self.resolve_path(written)).collect())
    }

    /// Whether the plugin declares `key`, other than by a path to a missing file.
    pub(super) fn has_config(&self, package: &Package, key: &str) -> bool {
        let is_missing = |path: &str| !package.candidates.contains_key(&self.resolve_path(path));
        self.fields.get(key).is_some_and(|value| !value.as_str().is_some_and(is_missing))
    }

    /// Reads the configuration under `key`. Without any, reads the first of `default_paths` that exists.
    pub(super) fn read_config(&self, package: &mut Package, key: &str, default_paths: &[&str]) -> Vec<ConfigSource> {
        let mut defaults = default_paths.iter().map(|path| self.resolve_path(path));
        let default_path = defaults.find(|path| package.candidates.contains_key(path));
        // Only Claude Code adds the declared configuration to the default.
        let adds_default = !self.has_config(package, key) || self.format == Some(PluginFormat::Claude);
        let mut files = Vec::from_iter(default_path.filter(|_| adds_default));
        for path in self.get_declared_paths(key).unwrap_or_default() {
            files.extend((!files.contains(&path)).then_some(path));
        }
        let inline = self.fields.get(key).map_or_default(as_items).iter().filter(|item| item.is_object());
        let files = files
            .into_iter()
            .filter_map(|path| Some(ConfigSource { json: package.read_json(&path)?, path: Some(path) }));
        files.chain(inline.map(|json| ConfigSource { path: None, json: json.clone() })).collect()
    }

    /// Whether a host of `format` finds `sources`, and no other configuration, without a change to the plugin.
    pub(super) fn is_config_in_place(
        &self,
        package: &Package,
        sources: &[ConfigSource],
        format: PluginFormat,
        key: &str,
        default_path: &str,
    ) -> bool {
        self.format == Some(format) && self.has_config(package, key)
            || matches!(sources, [ConfigSource { path: Some(path), .. }] if *path == self.resolve_path(default_path))
    }
}

impl Package<'_> {
    fn has_directory(&self, directory: &str) -> bool {
        self.skills.contains_key(directory)
            || super::package::iter_descendants(&self.skills, directory).next().is_some()
            || super::package::iter_descendants(&self.candidates, directory).next().is_some()
    }
}
