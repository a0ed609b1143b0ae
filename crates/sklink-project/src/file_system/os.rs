//! The operating system's files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use camino::{Utf8Path, Utf8PathBuf};
use sklink_git::Worktree;

use super::interface::{DirectoryEntry, FileMetadata, FileSystem};
use crate::real_path;

#[derive(Clone, Copy, Debug, Default)]
pub struct OsFileSystem;

impl FileSystem for OsFileSystem {
    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
        std::fs::read_dir(path)?.map(|entry| entry.map(DirectoryEntry::from)).collect()
    }

    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        Ok(FileMetadata::from(&path.metadata()?))
    }

    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        Ok(FileMetadata::from(&path.symlink_metadata()?))
    }

    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        real_path::canonicalize_path(path)
    }

    fn read_link(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        path.read_link_utf8()
    }

    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        Ok((Box::new(file), length))
    }

    fn read_at_offset(&self, path: &Utf8Path, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer)
    }

    fn open_worktree(&self, path: &Utf8Path) -> io::Result<Option<Worktree>> {
        Worktree::open_directory(path)
    }
}
