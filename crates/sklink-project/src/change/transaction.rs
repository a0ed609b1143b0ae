//! Writes a verified change: all of its files, or none.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};

use camino::Utf8Path;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sklink_syntax::decode_text;
use xxhash_rust::xxh3::xxh3_64;

use super::file_change::{FileChange, FileContent};
use super::journal::{Entry, Journal, Staging};
use super::verification::VerifiedChange;
use crate::cache;
use crate::project::Project;
use crate::real_path::to_relative_path;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {path}: {cause}")]
pub struct WriteError {
    pub path: String,
    pub cause: io::Error,
}

fn wrap_error(path: &str) -> impl Fn(io::Error) -> WriteError {
    move |cause| WriteError { path: path.to_owned(), cause }
}

impl VerifiedChange {
    /// Writes the files through their symlinks, with their permissions. `project` does not see the new content until it
    /// is notified. Nothing is written if a file is read-only or was modified after it was read.
    ///
    /// Returns the paths that had a hard link outside the change. That link keeps the old content.
    pub fn write(&self, project: &Project) -> Result<Vec<String>, WriteError> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let (root, cache_error) = (project.root(), wrap_error(cache::DIRECTORY));
        let staging = Staging::lock_directory(root).map_err(&cache_error)?;
        staging.recover_change().and_then(|_| staging.create_directory()).map_err(&cache_error)?;
        let journal = self.create_journal(root);
        let staged = self.stage_files(&staging).and_then(|unlinked_paths| {
            // Staging waits for the disk, and an editor may have saved a file in the meantime.
            self.files
                .par_iter()
                .try_for_each(|file| check_unmodified(file).map(drop).map_err(wrap_error(&file.path)))?;
            staging.save_journal(&journal).map_err(&cache_error)?;
            Ok(unlinked_paths)
        });
        let result = match staged {
            Ok(_) if let Err((path, cause)) = staging.complete_change(&journal) => {
                // If this fails too, the journal remains for the next run.
                staging.undo_change(&journal).map_err(wrap_error(path))?;
                Err(wrap_error(path)(cause))
            }
            result => result,
        };
        staging.remove_directory().map_err(&cache_error)?;
        result
    }

    fn create_journal(&self, root: &Utf8Path) -> Journal {
        let hash_content = |content: &FileContent| xxh3_64(&content.bytes);
        let create_entry = |file: &FileChange| Entry {
            path: file.resolved_path.clone(),
            old_hash: file.old.as_ref().map(hash_content),
            new_hash: file.new.as_ref().map(hash_content),
        };
        let moves = self.real_moves.iter().map(|(from, to)| (to_relative_path(root, from), to_relative_path(root, to)));
        Journal {
            entries: self.files.iter().map(create_entry).collect(),
            moves: moves.collect(),
            symlinks: self.symlinks.clone(),
        }
    }

    /// Returns the paths whose hard links cannot all be kept.
    fn stage_files(&self, staging: &Staging) -> Result<Vec<String>, WriteError> {
        // Staging adds hard links, so all link counts are read before it.
        let check = |file: &FileChange| check_unmodified(file).map_err(wrap_error(&file.path));
        let old_metadata: Vec<_> = self.files.par_iter().map(check).collect::<Result<_, _>>()?;
        self.files.par_iter().zip(&old_metadata).enumerate().try_for_each(|(index, (file, metadata))| {
            stage_file(staging, index, file, metadata.as_ref()).map_err(wrap_error(&file.path))
        })?;
        let mut linked_files = FxHashMap::<_, Vec<usize>>::default();
        for (index, metadata) in old_metadata.iter().enumerate() {
            if let Some((inode, new)) =
                metadata.as_ref().and_then(find_shared_inode).zip(self.files[index].new.as_ref())
            {
                linked_files.entry((inode, &new.bytes, new.is_executable)).or_default().push(index);
            }
        }
        let mut unlinked_paths = Vec::new();
        for ((inode, ..), indices) in linked_files {
            for &index in &indices[1..] {
                let staged_path = staging.get_new_path(index);
                fs::remove_file(&staged_path)
                    .and_then(|()| fs::hard_link(staging.get_new_path(indices[0]), &staged_path))
                    .map_err(wrap_error(&self.files[index].path))?;
            }
            unlinked_paths
                .extend((inode.link_count > indices.len() as u64).then(|| self.files[indices[0]].path.clone()));
        }
        unlinked_paths.sort();
        Ok(unlinked_paths)
    }
}

/// Fails unless `file` is writable and as it was read. Returns its metadata, or `None` for a new file.
fn check_unmodified(file: &FileChange) -> io::Result<Option<Metadata>> {
    let Some(FileContent { bytes: old_bytes, .. }) = &file.old else {
        // The deletions may empty a directory at this path. If they do not, the rename fails.
        let is_occupied = file.real_path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
        return (!is_occupied).then_some(None).ok_or(io::ErrorKind::AlreadyExists.into());
    };
    let metadata = file.real_path.metadata()?;
    let has_other_text = || !file.edits.is_empty() && file.before != Some(decode_text(old_bytes).text);
    if *fs::read(&file.real_path)? != **old_bytes || has_other_text() {
        Err(io::Error::other("it changed after sklink read it; run the command again"))
    } else if metadata.permissions().readonly() {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
    } else {
        Ok(Some(metadata))
    }
}

fn stage_file(staging: &Staging, index: usize, file: &FileChange, old_metadata: Option<&Metadata>) -> io::Result<()> {
    if let Some(old) = &file.old {
        // A hard link keeps the old inode, so an undo also reconnects the file to its other links.
        let old_path = staging.get_old_path(index);
        fs::hard_link(&file.real_path, &old_path).or_else(|_| write_staged_file(&old_path, old, old_metadata))?;
    }
    match &file.new {
        Some(new) => write_staged_file(&staging.get_new_path(index), new, old_metadata),
        None => File::create_new(staging.get_new_path(index)).map(drop),
    }
}

fn write_staged_file(path: &Utf8Path, content: &FileContent, old_metadata: Option<&Metadata>) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(&content.bytes)?;
    let permissions =
        old_metadata.map_or_else(|| file.metadata().map(|it| it.permissions()), |it| Ok(it.permissions()))?;
    if old_metadata.is_some() || content.is_executable {
        file.set_permissions(apply_executable_bit(permissions, content.is_executable))?;
    }
    // A source has no second copy, so its bytes must reach the disk before its name does.
    file.sync_data()
}

/// Whoever may read an executable file may execute it. The mode is kept if the owner's bit already matches.
#[cfg(unix)]
fn apply_executable_bit(permissions: Permissions, is_executable: bool) -> Permissions {
    use std::os::unix::fs::PermissionsExt;
    match permissions.mode() {
        mode if (mode & 0o100 != 0) == is_executable => permissions,
        mode if is_executable => Permissions::from_mode(mode | (mode & 0o444) >> 2),
        mode => Permissions::from_mode(mode & !0o111),
    }
}

#[cfg(not(unix))]
fn apply_executable_bit(permissions: Permissions, _: bool) -> Permissions {
    permissions
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SharedInode {
    device: u64,
    number: u64,
    link_count: u64,
}

#[cfg(unix)]
fn find_shared_inode(metadata: &Metadata) -> Option<SharedInode> {
    use std::os::unix::fs::MetadataExt;
    (metadata.nlink() > 1).then(|| SharedInode {
        device: metadata.dev(),
        number: metadata.ino(),
        link_count: metadata.nlink(),
    })
}

#[cfg(not(unix))]
fn find_shared_inode(_: &Metadata) -> Option<SharedInode> {
    None
}

/// Creates the file at `path` with all of `text`, or leaves nothing. Fails if `path` exists.
pub fn create_new_file(path: &Utf8Path, text: &str) -> io::Result<()> {
    let directory = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = tempfile::Builder::new().prefix(".sklink-").make_in(directory, |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist_noclobber(path).map(drop).map_err(Into::into)
}
