//! Lists what a project's directory contains besides its documents.

use rustc_hash::FxHashSet;
use sklink_compiler::{Db, Document, File, Layout, NameStatus, paths};
use sklink_compiler::{find_host_directory, find_owner, get_name_status, is_markdown};

use crate::coverage::Coverage;
use crate::project::Project;
use crate::scan::Scan;
use crate::scan_inputs::Access;
use crate::sources::Scope;

/// What a project has outside its documents and outputs. Git ignores none of it.
#[derive(Debug, Default)]
pub struct OtherPaths {
    /// Sorted.
    pub files: Vec<String>,
    pub symlinks: Vec<String>,
}

impl Project {
    /// Lists the files that belong to no skill, catalog or output, and that git does not ignore.
    pub fn list_other_files(&self) -> Vec<String> {
        self.list_other_paths().files
    }

    pub fn list_other_paths(&self) -> OtherPaths {
        let Scan { files, symlinks, .. } = self.scan_other_paths();
        OtherPaths { files: files.into_iter().map(|file| file.path).collect(), symlinks }
    }

    /// The files are sorted by path. None is a shared copy, not even one that a deleted skill left behind.
    pub(crate) fn scan_other_paths(&self) -> Scan {
        let Ok(mut scanner) = self.create_scanner() else { return Scan::default() };
        (scanner.collects_all_files, scanner.skips_documents) = (true, true);
        let mut scan = scanner.scan_project();
        scan.directories
            .iter()
            .for_each(|directory| self.scan_inputs().record_access(directory.as_ref(), Access::Entries));
        scan.files.retain(|file| {
            find_owner(&self.db, &file.path).is_none() && !self.shared.lock.copies.contains_key(&file.path)
        });
        scan.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        scan
    }

    /// Lists the Markdown files among [`Project::list_other_files`].
    pub(crate) fn list_other_markdown(&self) -> Vec<File> {
        self.list_other_files().iter().filter(|path| is_markdown(path)).map(|path| self.db.intern_file(path)).collect()
    }

    /// Lists the directories of the skills that are in the project's directory but outside its scope. In
    /// [`Scope::Sources`], this walks the directories that contain no sources.
    pub fn list_omitted_skills(&self) -> Vec<String> {
        if self.scope == Scope::AllSkills {
            return self.last_scan.omitted_skills.clone();
        }
        let (db, file_system) = (&self.db, &*self.disk.file_system);
        let coverage = Coverage { file_system, root: &self.root, roots: &self.roots, config: &self.config };
        let directories = coverage.scan_other_directories(true).unwrap_or_default().skipped_documents;
        let mut directories = coverage.remove_aliases(directories, &self.last_scan.links, &mut FxHashSet::default());
        let plugin_files = self.last_scan.plugin_paths.iter().map(|path| paths::get_parent(path));
        let copied_directories: FxHashSet<_> = plugin_files.collect();
        directories.retain(|directory| !copied_directories.contains(directory.as_str()));
        let is_omitted_mirror = |document: &&Document| {
            self.config.layout != Layout::Mirror
                && find_host_directory(document.get_directory(db)).is_some()
                && matches!(get_name_status(db, **document), NameStatus::MirrorOf(_))
        };
        directories
            .extend(db.documents().iter().filter(is_omitted_mirror).map(|mirror| mirror.get_directory(db).to_owned()));
        directories
    }
}
