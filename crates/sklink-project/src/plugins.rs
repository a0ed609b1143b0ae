//! Assigns documents and other files to plugins.

use rustc_hash::FxHashMap;
use sklink_compiler::{DocumentSpec, Plugin, find_host_directory, paths};

use crate::plugin_manifests::{HostManifest, is_marketplace_manifest};

/// Plugins by their directories.
pub(crate) struct Plugins(FxHashMap<String, Plugin>);

impl Plugins {
    /// A plugin is a directory with a manifest, or a non-hidden directory with a `skills` subdirectory.
    pub(crate) fn new(manifests: &[HostManifest], documents: &[DocumentSpec], root_name: &str) -> Self {
        let mut plugins = FxHashMap::<String, Plugin>::default();
        let mut insert_plugin = |directory: &str, manifest: Option<&HostManifest>| {
            let plugin = plugins.entry(directory.to_owned()).or_insert_with(|| {
                let name = if directory.is_empty() { root_name } else { paths::get_file_name(directory) };
                Plugin { name: name.to_owned(), directory: directory.to_owned(), is_agent_plugin: false }
            });
            plugin.is_agent_plugin |= manifest.is_some_and(HostManifest::is_agent_plugin);
            if let Some(name) = manifest.and_then(HostManifest::get_name) {
                name.clone_into(&mut plugin.name);
            }
        };
        let mut plugin_manifests: Vec<_> = manifests.iter().filter(|manifest| manifest.plugin_rank.is_some()).collect();
        plugin_manifests.sort_by_key(|manifest| std::cmp::Reverse(manifest.plugin_rank));
        plugin_manifests.into_iter().for_each(|manifest| insert_plugin(&manifest.directory, Some(manifest)));
        let with_skills = documents.iter().filter_map(|document| Some(document.entry.rsplit_once("/skills/")?.0));
        let with_skills = with_skills.filter(|directory| !paths::get_file_name(directory).starts_with('.'));
        with_skills.for_each(|directory| insert_plugin(directory, None));
        Self(plugins)
    }

    /// A host loads the skills of its own directory whether or not a plugin encloses them.
    pub(crate) fn find_document_plugin(&self, document: &DocumentSpec) -> Option<&Plugin> {
        let is_outside_plugin = document.is_host_only && find_host_directory(&document.entry).is_some();
        self.find_enclosing_plugin(&document.entry).filter(|_| !is_outside_plugin)
    }

    fn find_enclosing_plugin(&self, path: &str) -> Option<&Plugin> {
        if self.0.is_empty() { None } else { paths::iter_ancestors(path).find_map(|directory| self.0.get(directory)) }
    }

    /// Whether the file at `path` is inside a plugin, or describes a marketplace.
    pub(crate) fn contains_path(&self, path: &str) -> bool {
        self.find_enclosing_plugin(path).is_some() || is_marketplace_manifest(path)
    }
}
