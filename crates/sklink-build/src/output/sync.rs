//! Synchronization of one directory of an output. A conflict leaves the whole directory unchanged.

use std::fs;

use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Diagnostic, Location, ReadError, Source, paths};
use sklink_project::{ContentHash, Disk, Manifest, ManifestEntry};

use super::bundle::{Bundle, OutputFile, Payload, SyncResult};
use super::directory::{Mode, Output};
use super::inspect::{Inspector, PathState, combine_stat_hashes, hash_metadata};
use super::plan::{FileAction, Plan};
use super::staging::write_file;

impl Output {
    pub(crate) fn sync_bundle(&self, bundle: &Bundle, disk: &Disk) -> SyncResult {
        let mut result = SyncResult::default();
        if let Err(error) = self.apply_bundle(bundle, disk, &mut result) {
            let source_error = (error.code == Code::WriteFailed).then(|| find_source_error(bundle, disk)).flatten();
            result.problems.push(source_error.unwrap_or(error));
        }
        let executables = bundle.files.iter().filter(|file| file.executable);
        let executables = executables.map(|file| paths::join_path(bundle.directory, file.name));
        result.executables = executables.filter(|path| result.written.binary_search(path).is_ok()).collect();
        result
    }

    fn apply_bundle(&self, bundle: &Bundle, disk: &Disk, result: &mut SyncResult) -> Result<(), Diagnostic> {
        let owned = self.find_owned_entry(bundle)?;
        let state = Inspector::new(&self.real_path)
            .inspect_path(bundle.directory)
            .map_err(self.map_io_error(bundle.directory))?;
        if matches!(state, PathState::Missing) && !bundle.files.is_empty() && self.mode != Mode::Check {
            return self.create_directory(bundle, disk, result);
        }
        let plan = self.plan_changes(bundle, owned, disk)?;
        for (path, reason) in &plan.conflicts {
            let path = self.to_display_path(path);
            let conflict =
                Diagnostic::new(Code::OutputConflict, Location::from_path(&path), format!("{path} {reason}"));
            let hint =
                "to keep its content, move it into the source or out of the output; `sklink build --force` replaces it";
            result.problems.push(conflict.with_hint(hint));
        }
        if !plan.conflicts.is_empty() {
            return Ok(());
        }
        if self.mode == Mode::Check {
            return self.check_up_to_date(bundle, plan);
        }
        // The entry is updated after each rename, so that it is correct after a failure too.
        let files = owned.map_or_default(|entry| entry.files.clone());
        result.entry = Some(ManifestEntry { source: bundle.source.to_owned(), files });
        self.update_directory(bundle, plan, disk, result)
    }

    /// Stages a new directory and renames it atomically.
    fn create_directory(&self, bundle: &Bundle, disk: &Disk, result: &mut SyncResult) -> Result<(), Diagnostic> {
        let staged_directory = self.staging.allocate_path().map_err(self.map_io_error(""))?;
        let mut entry = ManifestEntry { source: bundle.source.to_owned(), ..ManifestEntry::default() };
        let (mut stat_hashes, mut created_directories) = (Vec::new(), FxHashSet::default());
        for file in &bundle.files {
            let mut stage_file = || {
                if created_directories.insert(paths::get_parent(file.name)) {
                    fs::create_dir_all(staged_directory.join(paths::get_parent(file.name)))?;
                }
                write_file(&staged_directory.join(file.name), file, disk)
            };
            let (digest, stat_hash) = stage_file()
                .map_err(|error| self.map_io_error(&paths::join_path(bundle.directory, file.name))(error))?;
            entry.files.insert(file.name.to_owned(), ContentHash(digest.content));
            stat_hashes.push(stat_hash);
        }
        self.log_entry(bundle, &entry)?;
        if bundle.directory.contains('/') {
            self.create_parent_directory(bundle.directory)?;
        }
        fs::rename(staged_directory, self.real_path.join(bundle.directory))
            .map_err(self.map_io_error(bundle.directory))?;
        result.written = entry.iter_paths(bundle.directory).collect();
        result.output_hash = Some(combine_stat_hashes(&self.real_path, bundle.directory, &entry, &stat_hashes));
        result.entry = Some(entry);
        Ok(())
    }

    fn update_directory(
        &self,
        bundle: &Bundle,
        plan: Plan,
        disk: &Disk,
        result: &mut SyncResult,
    ) -> Result<(), Diagnostic> {
        let mut entry = ManifestEntry { source: bundle.source.to_owned(), ..ManifestEntry::default() };
        let (mut stat_hashes, mut staged_files) = (Vec::new(), Vec::new());
        for (index, (file, action)) in bundle.files.iter().zip(plan.actions).enumerate() {
            let (hash, stat_hash) = match action {
                FileAction::Keep { hash, stat_hash } => (hash, stat_hash),
                FileAction::Write { .. } => {
                    let path = paths::join_path(bundle.directory, file.name);
                    let staged_path = self.staging.allocate_path().map_err(self.map_io_error(""))?;
                    let (digest, stat_hash) = write_file(&staged_path, file, disk).map_err(self.map_io_error(&path))?;
                    staged_files.push((index, staged_path, path));
                    (ContentHash(digest.content), stat_hash)
                }
            };
            entry.files.insert(file.name.to_owned(), hash);
            stat_hashes.push(stat_hash);
        }
        if !staged_files.is_empty() {
            self.log_entry(bundle, &entry)?;
        }
        for path in plan.file_removals {
            fs::remove_file(self.real_path.join(&path)).map_err(self.map_io_error(&path))?;
            result.removed.push(path);
        }
        for path in plan.directory_removals {
            fs::remove_dir_all(self.real_path.join(&path)).map_err(self.map_io_error(&path))?;
        }
        let current_entry = result.entry.get_or_insert_default();
        let mut inspector = Inspector::new(&self.real_path);
        for (name, _) in current_entry.files.extract_if(.., |name, _| !entry.files.contains_key(name)) {
            inspector.remove_empty_ancestors(&paths::join_path(bundle.directory, &name));
        }
        for (index, staged_path, path) in staged_files {
            let (name, target) = (bundle.files[index].name, self.real_path.join(&path));
            self.create_parent_directory(&path)?;
            fs::rename(staged_path, &target).map_err(self.map_io_error(&path))?;
            current_entry.files.insert(name.to_owned(), entry.files[name]);
            // Renaming a file updates its ctime.
            stat_hashes[index] = hash_metadata(&target.symlink_metadata().map_err(self.map_io_error(&path))?);
            result.written.push(path);
        }
        result.output_hash = Some(combine_stat_hashes(&self.real_path, bundle.directory, &entry, &stat_hashes));
        result.entry = Some(entry);
        Ok(())
    }

    fn log_entry(&self, bundle: &Bundle, entry: &ManifestEntry) -> Result<(), Diagnostic> {
        self.journal
            .append_entry(&self.project_key, bundle.directory, entry)
            .map_err(self.map_io_error(Manifest::JOURNAL_FILE))
    }

    fn create_parent_directory(&self, path: &str) -> Result<(), Diagnostic> {
        let parent = paths::get_parent(path);
        fs::create_dir_all(self.real_path.join(parent)).map_err(self.map_io_error(parent))
    }
}

/// Returns the error of an unreadable source, which is the actual cause if a copy fails.
fn find_source_error(bundle: &Bundle, disk: &Disk) -> Option<Diagnostic> {
    bundle.files.iter().find_map(|OutputFile { payload, .. }| {
        let Payload::Copy(path) = payload else { return None };
        disk.digest(path).err().map(|error| ReadError::Failed(error.to_string()).to_diagnostic(path))
    })
}
