//! Validation of an output directory, which must neither contain a source nor be inside one.

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Diagnostic, paths};

use crate::real_path::{canonicalize_missing_path, to_relative_path};
use crate::{Config, Project};

impl Project {
    /// Returns the real path of the output `directory`, or an error if it overlaps a source.
    pub fn resolve_output_directory(&self, directory: &Utf8Path) -> Result<Utf8PathBuf, Diagnostic> {
        let real_path = canonicalize_missing_path(&canonicalize_missing_path(&self.root().join(directory)));
        let source = match self.find_overlapping_source(&real_path) {
            None if real_path.starts_with(self.root().join(".git")) => "git's directory".to_owned(),
            None => return Ok(real_path),
            Some("") => "the project".to_owned(),
            Some(source) => format!("the source {source}"),
        };
        let hint = "build into another directory, or remove that source with `sources` or `exclude` in sklink.toml";
        Err(Config::create_error(format!("the output {directory} overlaps {source}")).with_hint(hint))
    }

    fn find_overlapping_source(&self, real_path: &Utf8Path) -> Option<&str> {
        if self.root().starts_with(real_path) {
            return Some("");
        }
        let (db, output_path) = (self.db(), to_relative_path(self.root(), real_path));
        let overlaps_output = |source: &&str| {
            paths::strip_directory(&output_path, source).is_some()
                || !source.is_empty() && paths::strip_directory(source, &output_path).is_some()
        };
        let directories = db.documents().iter().filter(|it| !it.is_host_only(db)).map(|it| it.get_directory(db));
        let plugin_files = self.last_scan.plugin_paths.iter().map(String::as_str);
        // A skill at the project root contains every output, so its files are compared individually.
        let root_skills = db.documents().iter().filter(|document| document.get_directory(db).is_empty());
        let root_files = root_skills.flat_map(|document| document.resources(db)).map(|resource| resource.path.as_str());
        let mut sources = self
            .roots
            .iter_roots()
            .chain(self.roots.libraries.iter().map(String::as_str))
            .chain(directories)
            .chain(plugin_files)
            .chain(root_files)
            .chain(self.shared.entries.iter().map(|entry| entry.source.as_str()));
        sources.find(overlaps_output).or_else(|| {
            let mut links = self.last_scan.links.iter();
            let link = links.find(|(_, target)| target.starts_with(real_path) || real_path.starts_with(target));
            link.map(|(link, _)| link.as_str())
        })
    }
}
