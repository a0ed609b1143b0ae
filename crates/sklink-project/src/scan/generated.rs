//! The files listed in output manifests, which are never sources.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::file_system::FileSystem;

/// Canonical paths.
pub(super) type GeneratedPaths = Arc<FxHashSet<Utf8PathBuf>>;

#[derive(Default)]
pub(super) struct ManifestIndex(DashMap<Utf8PathBuf, Option<GeneratedPaths>, FxBuildHasher>);

impl ManifestIndex {
    /// Returns the files that sklink wrote into `directory`, if it is an output directory.
    pub(super) fn get_generated_paths(
        &self,
        file_system: &dyn FileSystem,
        directory: &Utf8Path,
    ) -> Option<GeneratedPaths> {
        let read = || {
            crate::manifest::list_output_files(file_system, directory)
                .map(|files| Arc::new(files.into_iter().collect()))
        };
        self.0.entry(directory.to_owned()).or_insert_with(read).clone()
    }

    /// Returns the generated files of the nearest output directory above `path`.
    pub(super) fn find_enclosing_output(
        &self,
        file_system: &dyn FileSystem,
        path: &Utf8Path,
    ) -> Option<GeneratedPaths> {
        path.ancestors().skip(1).find_map(|directory| self.get_generated_paths(file_system, directory))
    }
}
