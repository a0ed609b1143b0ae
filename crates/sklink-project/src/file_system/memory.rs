//! Files in memory.

use std::collections::BTreeMap;
use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::hash_value;
use sklink_git::Worktree;

use super::interface::{DirectoryEntry, FileKind, FileMetadata, FileSystem};
use crate::real_path::to_absolute_path;

type Files = BTreeMap<Utf8PathBuf, Arc<[u8]>>;

/// Regular files by absolute path. A directory exists while it contains a file. There are no symlinks or repositories.
#[derive(Debug, Default)]
pub struct MemoryFileSystem {
    files: RwLock<Files>,
}

impl MemoryFileSystem {
    pub fn write_file(&self, path: &Utf8Path, bytes: impl AsRef<[u8]>) {
        self.files.write().unwrap_or_else(PoisonError::into_inner).insert(normalize_path(path), bytes.as_ref().into());
    }

    /// Removes the file or the directory at `path`.
    pub fn remove_path(&self, path: &Utf8Path) {
        let path = normalize_path(path);
        self.files.write().unwrap_or_else(PoisonError::into_inner).retain(|file, _| !file.starts_with(&path));
    }

    fn lock_files(&self) -> RwLockReadGuard<'_, Files> {
        self.files.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileSystem for MemoryFileSystem {
    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
        let (files, path) = (self.lock_files(), normalize_path(path));
        if get_metadata(&files, &path)?.kind != FileKind::Directory {
            return Err(ErrorKind::NotADirectory.into());
        }
        let descendants = files.range(path.clone()..).map_while(|(file, _)| file.strip_prefix(&path).ok());
        let mut names: Vec<_> = descendants.filter_map(|relative_path| relative_path.iter().next()).collect();
        names.dedup();
        names.into_iter().map(|name| Ok(DirectoryEntry::new(name, get_metadata(&files, &path.join(name))?))).collect()
    }

    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        get_metadata(&self.lock_files(), &normalize_path(path))
    }

    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        self.read_metadata(path)
    }

    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        self.read_metadata(path).map(|_| normalize_path(path))
    }

    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
        let bytes = self.lock_files().get(&normalize_path(path)).cloned().ok_or(ErrorKind::NotFound)?;
        let length = bytes.len() as u64;
        Ok((Box::new(Cursor::new(bytes)), length))
    }

    fn open_worktree(&self, _: &Utf8Path) -> io::Result<Option<Worktree>> {
        Ok(None)
    }
}

fn get_metadata(files: &Files, path: &Utf8Path) -> io::Result<FileMetadata> {
    // Paths are ordered by component, so the descendants of `path` directly follow it.
    let (kind, version) = match files.range(path.to_owned()..).next() {
        Some((file, bytes)) if file == path => (FileKind::File, hash_value(bytes)),
        Some((file, _)) if file.starts_with(path) => (FileKind::Directory, 0),
        _ => return Err(ErrorKind::NotFound.into()),
    };
    Ok(FileMetadata { kind, is_executable: false, version, changed_at: Duration::ZERO })
}

fn normalize_path(path: &Utf8Path) -> Utf8PathBuf {
    to_absolute_path(Utf8Path::new(""), path.as_str())
}
