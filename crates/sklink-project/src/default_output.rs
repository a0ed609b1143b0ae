//! The default output, which must be outside every directory from which a host loads skills.

use camino::Utf8Path;
use sklink_compiler::paths;

use crate::Project;
use crate::plugin_manifests::PLUGIN_MANIFESTS;
use crate::real_path::to_relative_path;

impl Project {
    /// Returns the directory to build into in place of `default_path`, such as `dist/skills`. Both are relative to the
    /// project. If a host loads skills from the project's directory, the result is beside the host's directory.
    pub fn relocate_default_output(&self, default_path: &str) -> String {
        let base = [self.root(), &self.requested_root].into_iter().find_map(|root| {
            let directory = root.ancestors().filter(|ancestor| self.is_loaded_by_host(ancestor)).last()?;
            self.file_system().canonicalize_path(directory.parent()?).ok()
        });
        base.map_or(default_path.to_owned(), |base| {
            paths::join_path(&to_relative_path(self.root(), &base), default_path)
        })
    }

    fn is_loaded_by_host(&self, directory: &Utf8Path) -> bool {
        let Some(parent) = directory.parent().filter(|_| directory.ends_with("skills")) else { return false };
        parent.file_name().is_some_and(|name| name.starts_with('.'))
            || parent.ends_with(".config/opencode")
            || PLUGIN_MANIFESTS.iter().any(|manifest| self.file_system().has_path(&parent.join(manifest)))
    }
}
