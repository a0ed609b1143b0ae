//! Applies file changes to the database of a running process.

use std::collections::BTreeSet;
use std::sync::Arc;

use salsa::Database as _;
use sklink_compiler::{Diagnostic, Document, DocumentSpec, find_owner, get_name, paths};

use crate::real_path::filter_descendants;
use crate::scan::{Scan, is_excluded_name};
use crate::{Config, Project};

/// The paths that may have changed. Listing unchanged paths is correct but slower.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Files or directories, relative to the project.
    pub paths: BTreeSet<String>,
    /// Any path may have changed.
    pub rescan: bool,
}

impl Changes {
    pub fn from_rescan() -> Self {
        Self { rescan: true, ..Self::default() }
    }

    pub fn from_paths(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), rescan: false }
    }

    pub fn merge(&mut self, other: Self) {
        self.paths.extend(other.paths);
        self.rescan |= other.rescan;
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && !self.rescan
    }
}

/// Above this number of changed documents, one parallel scan of the project is faster.
const MAX_DOCUMENT_SCANS: usize = 32;

impl Project {
    /// Updates the database, blocking until every clone of it is dropped. An error means that the configuration or the
    /// project directory is unusable. The last valid configuration then still applies, and every later call rescans the
    /// project.
    pub fn apply_changes(&mut self, changes: &Changes) -> Result<(), Diagnostic> {
        let _span = tracing::debug_span!("apply_changes").entered();
        self.db.trigger_cancellation();
        self.db.invalidate_failed_reads();
        // No event reports that a transient error has ended.
        let changed_paths = changes.paths.iter().cloned().chain(self.list_failed_paths()).collect();
        let has_valid_scan = self.last_scan.started_at.is_some() && self.last_scan.failed_paths.is_empty();
        if has_valid_scan && !changes.rescan && self.apply_to_documents(&changed_paths).is_some() {
            self.update_values();
            return Ok(());
        }
        self.reload_project(false).inspect_err(|_| {
            // A server must not serve stale sources while the configuration is invalid.
            let _ = self.scan_with_config(self.config().clone(), self.config_digest, false);
            Arc::make_mut(&mut self.last_scan).started_at = None;
        })
    }

    /// Overlays the file at `path` with an editor's unsaved `text`; `None` removes the overlay.
    pub fn set_buffer(&mut self, path: &str, text: Option<String>) {
        self.db.trigger_cancellation();
        for alias in self.find_aliases(path) {
            self.disk.set_buffer(&alias, text.clone());
            self.db.invalidate_file(&alias);
        }
    }

    /// Returns `None` if `changed` affects more than the files of existing documents.
    fn apply_to_documents(&mut self, changed: &BTreeSet<String>) -> Option<()> {
        let mut documents = BTreeSet::new();
        for path in changed.iter().filter(|path| !path.split('/').any(is_excluded_name)) {
            if path == Config::FILE
                || crate::plugin_manifests::is_manifest_name(paths::get_file_name(path))
                || paths::get_file_name(path) == ".gitignore"
                || self.find_library(path).is_some()
                || self.is_in_empty_link_target(path)
            {
                return None;
            }
            for alias in self.find_aliases(path) {
                match find_owner(&self.db, &alias) {
                    _ if self.shared.depends_on_path(&alias) => return None,
                    Some(document) if document.is_library(&self.db) => return None,
                    Some(document) => documents.extend([document]),
                    None if self.may_change_documents(&alias) => return None,
                    None => self.db.invalidate_path_existence(),
                }
                if !self.disk.invalidate_stat_hash(&alias) {
                    self.db.invalidate_file_deferred(&alias);
                }
            }
        }
        (documents.len() <= MAX_DOCUMENT_SCANS).then_some(())?;
        documents.into_iter().try_for_each(|document| self.rescan_document(document))
    }

    /// Returns `path` and the paths that resolve to it through symlinks.
    fn find_aliases(&self, path: &str) -> Vec<String> {
        let real = crate::real_path::to_absolute_path(self.root(), path);
        let resolve_alias = |(link, target): &(String, camino::Utf8PathBuf)| {
            real.starts_with(target).then(|| paths::join_path(link, &crate::real_path::to_relative_path(target, &real)))
        };
        self.last_scan.links.iter().filter_map(resolve_alias).chain([path.to_owned()]).collect()
    }

    fn is_in_empty_link_target(&self, path: &str) -> bool {
        let real = crate::real_path::to_absolute_path(self.root(), path);
        // An output has no sources, so it is not among the scanned directories.
        let contains_path = |target: &camino::Utf8PathBuf| {
            real.starts_with(target) && self.last_scan.directories.contains(target.as_str())
        };
        self.last_scan.empty_link_targets.iter().any(contains_path)
    }

    /// Whether a change to `path`, which is outside every document, requires a full scan.
    fn may_change_documents(&self, path: &str) -> bool {
        let real = crate::real_path::to_absolute_path(self.root(), path);
        self.config().has_mirror_output()
            || self.may_define_document(path)
            || self.last_scan.directories.contains(real.as_str())
            || self.last_scan.links.iter().any(|(link, _)| link == path)
            || self.last_scan.problems.iter().any(|problem| problem.location.path == path)
            || self
                .disk
                .file_system
                .read_symlink_metadata(&real)
                .is_ok_and(|metadata| metadata.kind != crate::file_system::FileKind::File)
    }

    /// Returns `None` if `document` was deleted or its symlinks changed.
    fn rescan_document(&mut self, document: Document) -> Option<()> {
        let (entry, directory) = (document.get_path(&self.db).to_owned(), document.get_directory(&self.db).to_owned());
        let is_single_file = self.roots.get_file_catalog_name(&directory, paths::get_file_name(&entry)).is_some();
        let scanner = self.create_scanner().ok()?;
        let Scan {
            files,
            problems,
            directories,
            links,
            empty_link_targets,
            ignored_paths,
            failed_paths,
            ignore_file_error,
            ..
        } = if is_single_file { scanner.scan_file(&entry)? } else { scanner.scan_directory(&directory) };
        (failed_paths.is_empty() && ignore_file_error.is_none()).then_some(())?;
        let is_known = |link: &(String, _)| link.0 == directory || self.last_scan.links.contains(link);
        let has_moved = |link: &(String, _)| {
            link.0 == directory && self.last_scan.links.iter().any(|old| old.0 == directory && old != link)
        };
        links.iter().all(|link| is_known(link) && !has_moved(link)).then_some(())?;
        empty_link_targets.iter().all(|target| self.last_scan.empty_link_targets.contains(target)).then_some(())?;

        let previous_paths = document.own_resources(&self.db).iter().map(|resource| resource.path.clone()).collect();
        self.invalidate_files(&files, previous_paths);
        let [spec] = <[DocumentSpec; 1]>::try_from(self.group_files(files, problems, ignored_paths).documents)
            .ok()
            .filter(|[spec]| spec.entry == entry)?;
        let plugin = document.plugin(&self.db).cloned();
        let has_other_files = spec.resources != document.own_resources(&self.db);
        let previous_name = get_name(&self.db, document).to_owned();
        self.db.update_document(DocumentSpec { plugin, ..spec });
        let may_collide = has_other_files && !document.shared_files(&self.db).is_empty();
        (self.config.shared.is_empty() || !may_collide && previous_name == get_name(&self.db, document))
            .then_some(())?;
        let real = crate::real_path::to_absolute_path(self.root(), &directory);
        let last_scan = Arc::make_mut(&mut self.last_scan);
        let (directories, known) = (BTreeSet::from_iter(directories), &mut last_scan.directories);
        let removed: Vec<_> = filter_descendants(known, real.as_str())
            .filter(|old| !is_single_file && !directories.contains(*old))
            .cloned()
            .collect();
        let has_other_directories = !removed.is_empty() || !directories.is_subset(known);
        removed.iter().for_each(|old| _ = known.remove(old));
        known.extend(directories);
        if has_other_files || has_other_directories {
            last_scan.revision += 1;
            self.db.invalidate_path_existence();
        }
        Some(())
    }
}
