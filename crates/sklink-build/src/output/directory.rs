//! An output directory and its manifest, locked for one build.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Code, Diagnostic, Location, paths};
use sklink_project::{Manifest, ManifestEntry, Project, real_path};

use super::bundle::SyncResult;
use super::inspect::{hash_entry_files, hash_metadata};
use super::journal::Journal;
use super::lock::{lock_for_reading, lock_for_writing};
use super::staging::Staging;
use crate::{BuildOptions, BuildReport};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Write,
    /// Also replace what sklink did not write.
    Force,
    /// Report differences without writing.
    Check,
}

/// The manifest after a build.
pub(crate) struct CachedManifest {
    manifest: Manifest,
    project_key: String,
    stat_hash: Option<u64>,
}

impl CachedManifest {
    /// Like [`Output::compute_output_hash`], for the unlocked output at `real_path`.
    pub(crate) fn compute_output_hash(&self, real_path: &Utf8Path, directory: &str) -> Option<u64> {
        hash_entry_files(real_path, directory, self.manifest.projects.get(&self.project_key)?.get(directory)?)
    }
}

pub(crate) struct Output {
    pub(crate) real_path: Utf8PathBuf,
    /// The path relative to the project.
    pub(crate) display_path: String,
    pub(crate) mode: Mode,
    /// No other process has built into the directory since this one did.
    pub(crate) is_manifest_unchanged: bool,
    /// The modification time of the manifest.
    pub(crate) written_at: Option<SystemTime>,
    /// The project's path relative to the output, which is its key in the manifest.
    pub(super) project_key: String,
    pub(super) manifest: Manifest,
    /// `manifest` differs from the stored file.
    pub(super) is_changed: bool,
    /// Whether a file with the wrong executable bit is out of date.
    pub(super) compares_modes: bool,
    pub(super) journal: Journal,
    pub(super) staging: Staging,
    _lock: Option<File>,
}

impl Output {
    /// Blocks until no other build is writing to `real_path`.
    pub(crate) fn open_directory(
        project: &Project,
        real_path: &Utf8Path,
        options: &BuildOptions,
        cached: Option<CachedManifest>,
    ) -> Result<Self, Diagnostic> {
        let display_path = real_path::to_relative_path(project.root(), real_path);
        let on_wait = || options.on_lock_wait.iter().for_each(|callback| callback(&display_path));
        let (mode, lock) = if options.check {
            (Mode::Check, lock_for_reading(real_path, on_wait))
        } else {
            (if options.force { Mode::Force } else { Mode::Write }, lock_for_writing(real_path, on_wait).map(Some))
        };
        let lock = lock.map_err(|error| create_io_error(&display_path, &error))?;
        let metadata = real_path.join(Manifest::FILE).metadata().ok();
        let stat_hash = metadata.as_ref().map(hash_metadata);
        let cached = cached.filter(|cached| stat_hash.is_some() && cached.stat_hash == stat_hash);
        let project_key = real_path::to_relative_path(real_path, project.root());
        let mut output = Self {
            real_path: real_path.to_owned(),
            display_path,
            mode,
            is_manifest_unchanged: cached.is_some(),
            written_at: metadata.and_then(|metadata| metadata.modified().ok()),
            project_key: if project_key.is_empty() { ".".to_owned() } else { project_key },
            manifest: cached.map_or_default(|cached| cached.manifest),
            is_changed: false,
            compares_modes: cfg!(unix) && (mode != Mode::Check || !is_file_mode_ignored(project, real_path)),
            journal: Journal::new(real_path),
            staging: Staging::new(real_path),
            _lock: lock,
        };
        if !output.is_manifest_unchanged {
            output.load_manifest()?;
        }
        output.replay_journal()?;
        output.manifest.projects.entry(output.project_key.clone()).or_default();
        if mode != Mode::Check {
            output.staging.remove_directory();
        }
        Ok(output)
    }

    /// Returns this project's manifest entries, keyed by directory.
    pub(crate) fn get_entries(&self) -> &BTreeMap<String, ManifestEntry> {
        &self.manifest.projects[&self.project_key]
    }

    /// Hashes the stat data of the files in `directory`. Returns `None` if one is missing.
    pub(crate) fn compute_output_hash(&self, directory: &str) -> Option<u64> {
        hash_entry_files(&self.real_path, directory, self.get_entries().get(directory)?)
    }

    /// Adds the `result` of synchronizing `directory` to the manifest and to `report`.
    pub(crate) fn merge_sync_result(&mut self, directory: &str, result: SyncResult, report: &mut BuildReport) {
        if let Some(target) = report.targets.iter_mut().find(|target| target.output == self.display_path) {
            target.written.extend_from_slice(&result.written);
            target.removed.extend_from_slice(&result.removed);
        }
        report.written.extend(result.written);
        report.removed.extend(result.removed);
        report.executables.extend(result.executables.iter().map(|path| self.to_display_path(path)));
        report.diagnostics.extend(result.problems);
        let Some(entry) = result.entry else { return };
        for (project_key, entries) in &mut self.manifest.projects {
            self.is_changed |= if *project_key != self.project_key {
                !entry.files.is_empty() && entries.remove(directory).is_some()
            } else if entry.files.is_empty() {
                entries.remove(directory).is_some()
            } else {
                entries.insert(directory.to_owned(), entry.clone()).is_none_or(|previous| previous != entry)
            };
        }
    }

    pub(crate) fn save_and_unlock(mut self) -> Result<CachedManifest, Diagnostic> {
        self.save_manifest()?;
        let stat_hash = self.real_path.join(Manifest::FILE).metadata().ok().as_ref().map(hash_metadata);
        Ok(CachedManifest { manifest: self.manifest, project_key: self.project_key, stat_hash })
    }

    /// Saves the manifest. If no project has a file left, deletes it and the directory, if that is empty.
    pub(crate) fn save_or_remove_manifest(mut self) -> Result<(), Diagnostic> {
        self.save_manifest()?;
        if self.is_changed && self.manifest.projects.is_empty() {
            fs::remove_file(self.real_path.join(Manifest::FILE)).map_err(self.map_io_error(Manifest::FILE))?;
            let _ = fs::remove_dir(&self.real_path);
        }
        Ok(())
    }

    fn save_manifest(&mut self) -> Result<(), Diagnostic> {
        self.manifest.projects.retain(|_, entries| !entries.is_empty());
        if self.mode == Mode::Check {
            return if self.is_changed { Err(self.create_outdated_error(Manifest::FILE, 0)) } else { Ok(()) };
        }
        let write_manifest = || {
            let staged_path = self.staging.allocate_path()?;
            fs::write(&staged_path, self.manifest.to_bytes())?;
            fs::rename(staged_path, self.real_path.join(Manifest::FILE))
        };
        let result = if self.is_changed { write_manifest() } else { Ok(()) };
        self.staging.remove_directory();
        result.map_err(self.map_io_error(Manifest::FILE))?;
        self.journal.delete_file();
        Ok(())
    }

    /// Converts `path` from relative to the output to relative to the project.
    pub(super) fn to_display_path(&self, path: &str) -> String {
        paths::join_path(&self.display_path, path)
    }

    /// Returns a function that converts an I/O error at `path`, which is relative to the output.
    pub(super) fn map_io_error(&self, path: &str) -> impl FnOnce(io::Error) -> Diagnostic {
        move |error| create_io_error(&self.to_display_path(path), &error)
    }

    pub(super) fn create_outdated_error(&self, path: &str, other_count: usize) -> Diagnostic {
        let path = self.to_display_path(path);
        let message = match other_count {
            0 => format!("{path} is out of date"),
            1 => format!("{path} and 1 more file are out of date"),
            _ => format!("{path} and {other_count} more files are out of date"),
        };
        Diagnostic::new(Code::OutOfDate, Location::from_path(path), message)
            .with_hint("run `sklink build` again without `--check`")
    }
}

/// Whether `directory` is in a worktree with `core.fileMode=false`, where a checkout's executable bits are arbitrary.
fn is_file_mode_ignored(project: &Project, directory: &Utf8Path) -> bool {
    let file_system = project.file_system();
    let worktree = directory.ancestors().find_map(|ancestor| file_system.open_worktree(ancestor).ok()?);
    worktree.is_some_and(|worktree| !worktree.has_file_modes)
}

fn create_io_error(display_path: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::new(
        Code::WriteFailed,
        Location::from_path(display_path),
        format!("cannot write {display_path}: {error}"),
    )
    .with_hint("no source was modified; fix the cause and build again")
}
