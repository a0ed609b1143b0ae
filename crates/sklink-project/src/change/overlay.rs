//! A file system that shows written and deleted files without changing the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use sklink_git::{Index, Worktree};

use super::file_change::{FileChange, FileContent};
use crate::file_system::{DirectoryEntry, FileKind, FileMetadata, FileSystem};

/// All keys are real paths.
pub(super) struct OverlayFileSystem {
    base: Arc<dyn FileSystem>,
    written: BTreeMap<Utf8PathBuf, FileContent>,
    /// The directories above `written`.
    directories: BTreeSet<Utf8PathBuf>,
    /// The deleted files, and the directories that they empty.
    removed: BTreeSet<Utf8PathBuf>,
    /// The names of the written and removed entries of each directory.
    changed_names: BTreeMap<Utf8PathBuf, BTreeSet<String>>,
    /// The real path in `base` of each directory, since resolving one takes a system call per component.
    real_directories: DashMap<Utf8PathBuf, Utf8PathBuf, FxBuildHasher>,
}

pub(super) fn create_metadata(kind: FileKind, is_executable: bool) -> FileMetadata {
    FileMetadata { kind, is_executable, version: 0, changed_at: Duration::ZERO }
}

impl OverlayFileSystem {
    pub(super) fn new(base: Arc<dyn FileSystem>, files: &[FileChange]) -> Self {
        let written: BTreeMap<_, _> =
            files.iter().filter_map(|file| Some((file.real_path.clone(), file.new.clone()?))).collect();
        let directories: BTreeSet<_> =
            written.keys().flat_map(|path| path.ancestors().skip(1)).map(Utf8Path::to_owned).collect();
        let mut removed: BTreeSet<_> =
            files.iter().filter(|file| file.is_deletion()).map(|file| file.real_path.clone()).collect();
        let parents: BTreeSet<_> =
            removed.iter().flat_map(|path| path.ancestors().skip(1)).map(Utf8Path::to_owned).collect();
        // In reverse order, a directory follows its descendants.
        for directory in parents.into_iter().rev().filter(|directory| !directories.contains(directory)) {
            let is_removed = |entry: &DirectoryEntry| {
                entry.name.to_str().is_some_and(|name| removed.contains(&directory.join(name)))
            };
            if base.read_directory(&directory).is_ok_and(|entries| entries.iter().all(is_removed)) {
                removed.insert(directory);
            }
        }
        let mut changed_names = BTreeMap::<_, BTreeSet<_>>::new();
        let changed_paths = written.keys().chain(&directories).chain(&removed);
        for (parent, name) in changed_paths.filter_map(|path| path.parent().zip(path.file_name())) {
            changed_names.entry(parent.to_owned()).or_default().insert(name.to_owned());
        }
        Self { base, written, directories, removed, changed_names, real_directories: DashMap::default() }
    }

    fn read_real_metadata(&self, real_path: &Utf8Path) -> io::Result<FileMetadata> {
        match self.written.get(real_path) {
            Some(content) => Ok(create_metadata(FileKind::File, content.is_executable)),
            None if self.directories.contains(real_path) => Ok(create_metadata(FileKind::Directory, false)),
            None if self.removed.contains(real_path) => Err(io::ErrorKind::NotFound.into()),
            None => self.base.read_metadata(real_path),
        }
    }

    fn canonicalize_in_base(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        if let Some(real_path) = self.real_directories.get(path) {
            return Ok(real_path.clone());
        }
        let kind = self.base.read_symlink_metadata(path)?.kind;
        if let (FileKind::File, Some(parent), Some(name)) = (kind, path.parent(), path.file_name()) {
            return Ok(self.canonicalize_in_base(parent)?.join(name));
        }
        let real_path = self.base.canonicalize_path(path)?;
        self.real_directories.insert(path.to_owned(), real_path.clone());
        Ok(real_path)
    }

    /// `path` must exist in `base`, and must not be a symlink.
    fn may_be_written(&self, path: &Utf8Path) -> bool {
        let real_parent = path.parent().and_then(|parent| self.canonicalize_in_base(parent).ok());
        real_parent.zip(path.file_name()).is_none_or(|(parent, name)| self.creates_path(&parent.join(name)))
    }

    fn creates_path(&self, real_path: &Utf8Path) -> bool {
        self.written.contains_key(real_path) || self.directories.contains(real_path)
    }
}

impl FileSystem for OverlayFileSystem {
    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
        let real_path = self.canonicalize_path(path)?;
        let mut entries = match self.base.read_directory(&real_path) {
            Err(_) if self.directories.contains(&real_path) => Vec::new(),
            result => result?,
        };
        if let Some(names) = self.changed_names.get(&real_path) {
            entries.retain(|entry| entry.name.to_str().is_none_or(|name| !names.contains(name)));
            let create_entry =
                |name: &String| Some(DirectoryEntry::new(name, self.read_real_metadata(&real_path.join(name)).ok()?));
            entries.extend(names.iter().filter_map(create_entry));
        }
        Ok(entries)
    }

    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        self.read_real_metadata(&self.canonicalize_path(path)?)
    }

    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        match self.base.read_symlink_metadata(path) {
            Ok(metadata) if metadata.kind == FileKind::Symlink => Ok(metadata),
            Ok(metadata) if self.removed.is_empty() && !self.may_be_written(path) => Ok(metadata),
            _ => self.read_metadata(path),
        }
    }

    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        match self.canonicalize_in_base(path) {
            Ok(real_path) if self.removed.contains(&real_path) && !self.creates_path(&real_path) => {
                Err(io::ErrorKind::NotFound.into())
            }
            Ok(real_path) => Ok(real_path),
            Err(error) => {
                let Some((parent, name)) = path.parent().zip(path.file_name()) else { return Err(error) };
                Some(self.canonicalize_path(parent)?.join(name)).filter(|path| self.creates_path(path)).ok_or(error)
            }
        }
    }

    fn read_link(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        self.base.read_link(path)
    }

    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
        let real_path = self.canonicalize_path(path)?;
        match self.written.get(&real_path) {
            Some(FileContent { bytes, .. }) => Ok((Box::new(Cursor::new(bytes.clone())), bytes.len() as u64)),
            None => self.base.open_file(&real_path),
        }
    }

    fn open_worktree(&self, path: &Utf8Path) -> io::Result<Option<Worktree>> {
        self.base.open_worktree(path)
    }

    fn read_index(&self, worktree: &Worktree) -> io::Result<Index> {
        self.base.read_index(worktree)
    }
}
