//! Records the paths that decide the result of a scan, so that a watcher can observe them.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::file_system::{DirectoryEntry, FileMetadata, FileSystem, Index, Worktree};

/// Takes the path of a file and a function that reads it once.
pub(crate) type FileReader =
    Box<dyn Fn(&Utf8Path, &dyn Fn() -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> + Send + Sync>;

/// How a path was accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// A lookup found it, and did not read its content.
    Found,
    /// A lookup failed.
    NotFound,
    /// Its content was read, or the read failed.
    Content,
    /// It is a directory outside the sources, and its entries were listed.
    Entries,
}

/// A [`FileSystem`] that records each path as it was requested, with its symlinks unresolved, also if the access fails.
///
/// Paths are never removed: one that no longer matters costs at most an extra scan.
pub struct ScanInputs {
    file_system: Arc<dyn FileSystem>,
    accesses: DashMap<Utf8PathBuf, Access, FxBuildHasher>,
    /// Increases whenever `accesses` changes.
    revision: AtomicU64,
    /// Set by a watcher. Waits until a write in progress has ended.
    pub(crate) retrying_reader: OnceLock<FileReader>,
}

impl ScanInputs {
    pub(crate) fn new(file_system: Arc<dyn FileSystem>) -> Self {
        let (accesses, revision, retrying_reader) = Default::default();
        Self { file_system, accesses, revision, retrying_reader }
    }

    /// Records a file that a library reads directly, such as a git reference. `path` is absolute.
    pub fn record_file(&self, path: &Utf8Path) {
        self.record_access(path, Access::Content);
    }

    /// Records the existence of the directory at the absolute `path`, and not its entries.
    pub fn record_directory(&self, path: &Utf8Path) {
        self.record_access(path, Access::Found);
    }

    pub(crate) fn record_access(&self, path: &Utf8Path, access: Access) {
        let previous = self.accesses.get(path).map(|previous| *previous);
        if previous.is_none_or(|previous| previous != access && (previous < Access::Content || previous < access)) {
            self.accesses.insert(path.to_owned(), access);
            self.revision.fetch_add(1, Ordering::Release);
        }
    }

    #[cfg(feature = "watch")]
    pub(crate) fn get_revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    #[cfg(feature = "watch")]
    pub(crate) fn list_accesses(&self) -> Vec<(Utf8PathBuf, Access)> {
        self.accesses.iter().map(|entry| (entry.key().clone(), *entry.value())).collect()
    }

    fn record_lookup<T>(&self, path: &Utf8Path, result: io::Result<T>) -> io::Result<T> {
        self.record_access(path, if result.is_ok() { Access::Found } else { Access::NotFound });
        result
    }
}

impl FileSystem for ScanInputs {
    /// A scan returns the directories that it lists, without those of outputs.
    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
        self.file_system.read_directory(path).inspect_err(|_| self.record_access(path, Access::NotFound))
    }

    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        self.record_lookup(path, self.file_system.read_metadata(path))
    }

    /// Only used for entries of listed directories.
    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        self.file_system.read_symlink_metadata(path)
    }

    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        self.record_lookup(path, self.file_system.canonicalize_path(path))
    }

    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
        self.file_system.open_file(path)
    }

    /// Only used for the manifests of outputs, which every build writes.
    fn read_with_limit(&self, path: &Utf8Path, limit: u64) -> io::Result<Vec<u8>> {
        self.file_system.read_with_limit(path, limit)
    }

    fn open_worktree(&self, path: &Utf8Path) -> io::Result<Option<Worktree>> {
        let (git_directory, worktree) = (path.join(".git"), self.file_system.open_worktree(path));
        self.record_file(&git_directory);
        match &worktree {
            Ok(Some(worktree)) => worktree.config_files.iter().for_each(|path| self.record_file(path)),
            // `git init` may still be running, or the configuration may be invalid.
            _ => ["HEAD", "config", "objects", "refs"]
                .iter()
                .for_each(|name| self.record_file(&git_directory.join(name))),
        }
        worktree
    }

    fn read_index(&self, worktree: &Worktree) -> io::Result<Index> {
        self.record_file(&worktree.index_path);
        self.file_system.read_index(worktree)
    }

    fn read_file(&self, path: &Utf8Path) -> io::Result<Vec<u8>> {
        self.record_file(path);
        let read = || self.file_system.read_file(path);
        self.retrying_reader.get().map_or_else(read, |reader| reader(path, &read))
    }
}
