//! The interface through which a project reads files. Every path is absolute.

use std::ffi::OsString;
use std::io::{self, Read};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{hash_value, limits};
use sklink_git::{Index, Worktree};

use crate::stat_hash;

pub trait FileSystem: Send + Sync {
    /// Lists the directory at `path`, in any order.
    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>>;

    /// Follows symlinks.
    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata>;

    /// Does not follow a symlink at the last component of `path`.
    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata>;

    /// Resolves every symlink and `..` in `path`, which must exist.
    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf>;

    /// Returns the target of the symlink at `path`, as it is stored.
    fn read_link(&self, _path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        Err(io::ErrorKind::InvalidInput.into())
    }

    /// Returns a reader for the file at `path`, and the file's length in bytes.
    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)>;

    /// Opens the git worktree whose top-level directory is `path`. Returns `None` if `path/.git` is no repository.
    fn open_worktree(&self, path: &Utf8Path) -> io::Result<Option<Worktree>>;

    fn read_index(&self, worktree: &Worktree) -> io::Result<Index> {
        worktree.read_index()
    }

    /// Reads a configuration, manifest or ignore file.
    fn read_file(&self, path: &Utf8Path) -> io::Result<Vec<u8>> {
        // Opening a FIFO would block.
        if self.read_metadata(path)?.kind == FileKind::Other {
            return Err(io::Error::other("it is not a regular file"));
        }
        self.read_with_limit(path, limits::MAX_MARKDOWN_BYTES)
    }

    /// Fails with [`io::ErrorKind::FileTooLarge`] if the file is longer than `limit` bytes.
    fn read_with_limit(&self, path: &Utf8Path, limit: u64) -> io::Result<Vec<u8>> {
        let (reader, length) = self.open_file(path)?;
        if length > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(length as usize + 1);
        if reader.take(limit.saturating_add(1)).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(bytes)
    }

    /// Fills `buffer` with the bytes of the file at `path` from `offset` on.
    fn read_at_offset(&self, path: &Utf8Path, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let (mut reader, _) = self.open_file(path)?;
        io::copy(&mut reader.by_ref().take(offset), &mut io::sink())?;
        reader.read_exact(buffer)
    }

    fn is_directory(&self, path: &Utf8Path) -> bool {
        self.read_metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::Directory)
    }

    fn has_path(&self, path: &Utf8Path) -> bool {
        self.read_metadata(path).is_ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Symlink,
    /// A FIFO, a socket or a device.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileMetadata {
    pub kind: FileKind,
    pub is_executable: bool,
    /// Differs after each write, unless two writes have the same `changed_at`.
    pub version: u64,
    /// The time of the last change, since the Unix epoch. Zero if `version` alone detects every write.
    pub changed_at: Duration,
}

impl FileMetadata {
    /// Returns `None` if the file changed within one timestamp tick of `now`, when a further write could go undetected.
    pub(crate) fn compute_stat_hash(&self, now: SystemTime) -> Option<u64> {
        // File system timestamps have a resolution of milliseconds or, without a fractional part, of up to two seconds.
        let tick = Duration::from_millis(if self.changed_at.subsec_nanos() == 0 { 2100 } else { 25 });
        let is_settled = self.changed_at + tick < now.duration_since(UNIX_EPOCH).unwrap_or_default();
        is_settled.then(|| hash_value(&(self.version, self.changed_at)))
    }
}

impl From<std::fs::FileType> for FileKind {
    fn from(file_type: std::fs::FileType) -> Self {
        match file_type {
            _ if file_type.is_file() => Self::File,
            _ if file_type.is_dir() => Self::Directory,
            _ if file_type.is_symlink() => Self::Symlink,
            _ => Self::Other,
        }
    }
}

impl From<&std::fs::Metadata> for FileMetadata {
    fn from(metadata: &std::fs::Metadata) -> Self {
        Self {
            kind: metadata.file_type().into(),
            is_executable: stat_hash::is_executable(metadata),
            version: stat_hash::hash_metadata(metadata),
            changed_at: stat_hash::get_change_time(metadata),
        }
    }
}

pub struct DirectoryEntry {
    pub name: OsString,
    /// A symlink is not followed.
    pub kind: FileKind,
    metadata: MetadataSource,
}

enum MetadataSource {
    Known(FileMetadata),
    /// Read on demand, relative to the open directory, which is faster than by path.
    Deferred(std::fs::DirEntry),
}

impl DirectoryEntry {
    pub fn new(name: impl Into<OsString>, metadata: FileMetadata) -> Self {
        Self { name: name.into(), kind: metadata.kind, metadata: MetadataSource::Known(metadata) }
    }

    pub fn read_metadata(&self) -> io::Result<FileMetadata> {
        match &self.metadata {
            MetadataSource::Known(metadata) => Ok(*metadata),
            MetadataSource::Deferred(entry) => entry.metadata().map(|metadata| FileMetadata::from(&metadata)),
        }
    }
}

impl From<std::fs::DirEntry> for DirectoryEntry {
    fn from(entry: std::fs::DirEntry) -> Self {
        // If the type is unavailable, `read_metadata` reports the error.
        let kind = entry.file_type().map_or(FileKind::Other, FileKind::from);
        Self { name: entry.file_name(), kind, metadata: MetadataSource::Deferred(entry) }
    }
}

/// Whether `error` means that the path does not exist.
pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Whether a read that failed with `error` may succeed later although the file did not change, as after `EIO`.
pub(crate) fn is_transient(error: &io::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, InvalidFilename, IsADirectory, PermissionDenied};
    let is_permanent = matches!(error.kind(), FileTooLarge | InvalidFilename | IsADirectory | PermissionDenied);
    error.raw_os_error().is_some() && !is_permanent && !is_missing(error)
}
