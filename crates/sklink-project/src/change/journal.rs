//! The record of a change that is being written, from which the next run completes or undoes it.
//!
//! `.sklink/change/` holds `N.old` and `N.new` for the file with index `N`, and the journal. No source is touched
//! before the journal exists. `N.new` is then renamed into place, so its absence means that the file was written.
//! For a deletion it is an empty marker. The symlinks come next, and the moves last.

use std::fs::{self, File};
use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sklink_compiler::paths;
use xxhash_rust::xxh3::xxh3_64;

use super::moves::{has_exact_name, is_same_ignoring_case};
use super::permission::is_source_path;
use super::symlinks::SymlinkChange;
use crate::cache;
use crate::file_system::{OsFileSystem, is_missing};
use crate::real_path::{canonicalize_missing_path, canonicalize_path, to_relative_path};

const STAGING_DIRECTORY: &str = "change";
const JOURNAL_FILE: &str = "journal.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    pub(super) entries: Vec<Entry>,
    #[serde(default)]
    pub(super) moves: Vec<(String, String)>,
    #[serde(default)]
    pub(super) symlinks: Vec<SymlinkChange>,
}

/// Paths are relative to the project and contain no symlinks.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) path: String,
    /// `None` for a new file.
    pub(super) old_hash: Option<u64>,
    /// `None` for a deletion.
    pub(super) new_hash: Option<u64>,
}

/// What happened to an interrupted change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recovery {
    Completed {
        file_count: usize,
    },
    /// `modified_paths` were modified since the interruption, and keep their content.
    Undone {
        modified_paths: Vec<String>,
    },
}

/// Completes the change that a killed process left in the project at `root`. If one of its files was modified since,
/// undoes it instead. Returns `None` if there is no such change.
pub fn recover_interrupted_change(root: &Utf8Path) -> io::Result<Option<Recovery>> {
    if !root.join(cache::DIRECTORY).join(STAGING_DIRECTORY).join(JOURNAL_FILE).exists() {
        return Ok(None);
    }
    Staging::lock_directory(&canonicalize_path(root)?)?.recover_change()
}

/// The staging directory, locked against other processes.
pub(super) struct Staging {
    root: Utf8PathBuf,
    directory: Utf8PathBuf,
    _lock: File,
}

impl Staging {
    pub(super) fn lock_directory(root: &Utf8Path) -> io::Result<Self> {
        let cache_directory = cache::ensure_cache_directory(root)?;
        let lock = File::options().append(true).create(true).open(cache_directory.join("change.lock"))?;
        lock.lock().or_else(|error| if error.kind() == io::ErrorKind::Unsupported { Ok(()) } else { Err(error) })?;
        Ok(Self { root: root.to_owned(), directory: cache_directory.join(STAGING_DIRECTORY), _lock: lock })
    }

    pub(super) fn get_new_path(&self, index: usize) -> Utf8PathBuf {
        self.directory.join(format!("{index}.new"))
    }

    pub(super) fn get_old_path(&self, index: usize) -> Utf8PathBuf {
        self.directory.join(format!("{index}.old"))
    }

    pub(super) fn create_directory(&self) -> io::Result<()> {
        fs::create_dir(&self.directory)
    }

    pub(super) fn remove_directory(&self) -> io::Result<()> {
        // The journal goes first: without its staged files it would describe another state.
        let ignore_missing =
            |error: io::Error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) };
        fs::remove_file(self.directory.join(JOURNAL_FILE)).or_else(ignore_missing)?;
        fs::remove_dir_all(&self.directory).or_else(ignore_missing)
    }

    pub(super) fn save_journal(&self, journal: &Journal) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(&serde_json::to_vec(journal)?)?;
        file.as_file().sync_data()?;
        file.persist(self.directory.join(JOURNAL_FILE)).map(drop).map_err(Into::into)
    }

    pub(super) fn recover_change(&self) -> io::Result<Option<Recovery>> {
        let recovery = self.load_journal()?.map(|journal| {
            let modified_paths = self.list_modified_paths(&journal);
            if !modified_paths.is_empty() {
                return self.undo_change(&journal).map(|()| Recovery::Undone { modified_paths });
            }
            self.complete_change(&journal).map_err(|(_, error)| error)?;
            Ok(Recovery::Completed { file_count: journal.entries.len() })
        });
        let recovery = recovery.transpose()?;
        self.remove_directory()?;
        Ok(recovery)
    }

    /// Renames each staged file into place. An error comes with the path that was not written.
    pub(super) fn complete_change<'a>(&self, journal: &'a Journal) -> Result<(), (&'a str, io::Error)> {
        for (index, entry) in journal.entries.iter().enumerate().filter(|(index, _)| self.is_pending(*index)) {
            let (staged_path, path) = (self.get_new_path(index), self.root.join(&entry.path));
            let result = match entry.new_hash {
                Some(_) => move_file(&staged_path, &path),
                None => self.remove_file(&path).and_then(|()| fs::remove_file(staged_path)),
            };
            result.map_err(|error| (&*entry.path, error))?;
        }
        for symlink in &journal.symlinks {
            self.write_symlink(symlink).map_err(|error| (&*symlink.from, error))?;
        }
        for (from, to) in journal.moves.iter().filter(|(from, to)| !self.is_moved(from, to)) {
            self.move_path(from, to).map_err(|error| (from.as_str(), error))?;
        }
        Ok(())
    }

    /// Reverts the moves, and restores each file that still has its new content.
    pub(super) fn undo_change(&self, journal: &Journal) -> io::Result<()> {
        for (from, to) in journal.moves.iter().filter(|(from, to)| self.is_moved(from, to)) {
            self.move_path(to, from)?;
        }
        for symlink in &journal.symlinks {
            // An interrupted symlink may have its new name and its old target.
            let renamed = SymlinkChange { new_target: symlink.old_target.clone(), ..symlink.clone() };
            [symlink, &renamed].iter().try_for_each(|it| self.write_symlink(&it.to_inverse()))?;
        }
        let mut may_use_new_files = false;
        // New files precede the edited ones, so they are removed after the files that refer to them are restored.
        for (index, entry) in journal.entries.iter().enumerate().rev() {
            let (path, hash) = (self.root.join(&entry.path), self.hash_file(&entry.path));
            match entry.old_hash {
                _ if hash != entry.new_hash => may_use_new_files |= hash != entry.old_hash && !self.is_pending(index),
                Some(_) => move_file(&self.get_old_path(index), &path)?,
                None if may_use_new_files => {}
                None => self.remove_file(&path)?,
            }
        }
        Ok(())
    }

    /// Also removes the directories that this empties. A file that is already missing is no error.
    fn remove_file(&self, path: &Utf8Path) -> io::Result<()> {
        fs::remove_file(path).or_else(|error| is_missing(&error).ok_or(error))?;
        self.remove_empty_parents(path);
        Ok(())
    }

    fn write_symlink(&self, symlink: &SymlinkChange) -> io::Result<()> {
        symlink.write_symlink(&self.root, &self.directory.join("symlink"))
    }

    fn move_path(&self, from: &str, to: &str) -> io::Result<()> {
        // A rename would replace a file that was created after verification.
        (!self.find_existing_ends(from, to)[1]).ok_or(io::ErrorKind::AlreadyExists)?;
        let (from, to) = (self.root.join(from), self.root.join(to));
        fs::create_dir_all(to.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
        fs::rename(&from, to)?;
        self.remove_empty_parents(&from);
        Ok(())
    }

    fn remove_empty_parents(&self, path: &Utf8Path) {
        let mut parents = path.ancestors().skip(1).take_while(|parent| *parent != self.root);
        let _ = parents.try_for_each(fs::remove_dir);
    }

    /// Ignores a journal that sklink cannot have written, such as one with a path outside the project.
    /// A failed read is an error, since the caller would delete the only copy of the unwritten files.
    fn load_journal(&self) -> io::Result<Option<Journal>> {
        let bytes = match fs::read(self.directory.join(JOURNAL_FILE)) {
            Err(error) if is_missing(&error) => return Ok(None),
            result => result?,
        };
        let Ok(journal) = serde_json::from_slice::<Journal>(&bytes) else { return Ok(None) };
        let is_valid = |path: &str| {
            let real_path = canonicalize_missing_path(&self.root.join(path));
            is_source_path(&self.root, &real_path) && to_relative_path(&self.root, &real_path) == path
        };
        // A rename does not follow its last component, which may be a symlink or differ in case from the disk's.
        let is_renamable = |path: &String| {
            let name = paths::get_file_name(path);
            is_valid(paths::get_parent(path))
                && Utf8Path::new(name).file_name() == Some(name)
                && !name.eq_ignore_ascii_case(".git")
        };
        let moved_paths = journal.moves.iter().flat_map(|(from, to)| [from, to]);
        let linked_paths = journal.symlinks.iter().flat_map(|symlink| [&symlink.from, &symlink.to]);
        let has_valid_paths = moved_paths.chain(linked_paths).all(is_renamable)
            && journal.entries.iter().all(|entry| is_valid(&entry.path));
        Ok((has_valid_paths && !self.directory.is_symlink()).then_some(journal))
    }

    fn list_modified_paths(&self, journal: &Journal) -> Vec<String> {
        let has_started_moves = journal.moves.iter().any(|(from, to)| self.is_moved(from, to));
        let is_modified = |(index, entry): &(usize, &Entry)| {
            let hash = self.hash_file(&entry.path);
            !has_started_moves && hash != entry.new_hash && (hash != entry.old_hash || !self.is_pending(*index))
        };
        let modified_files = journal.entries.iter().enumerate().filter(is_modified).map(|(_, entry)| &entry.path);
        let blocked_moves = journal
            .moves
            .iter()
            .filter(|(from, to)| matches!(self.find_existing_ends(from, to), [true, true] | [false, false]));
        modified_files.chain(blocked_moves.map(|(_, to)| to)).cloned().collect()
    }

    fn is_moved(&self, from: &str, to: &str) -> bool {
        self.find_existing_ends(from, to) == [false, true]
    }

    fn is_pending(&self, index: usize) -> bool {
        self.get_new_path(index).symlink_metadata().is_ok_and(|metadata| metadata.is_file())
    }

    /// Returns whether each end of a move exists. If they differ in case only, the file system may answer to both.
    fn find_existing_ends(&self, from: &str, to: &str) -> [bool; 2] {
        [from, to].map(|path| self.root.join(path)).map(|path| {
            if is_same_ignoring_case(from, to) {
                has_exact_name(&OsFileSystem, &path)
            } else {
                path.symlink_metadata().is_ok()
            }
        })
    }

    fn hash_file(&self, path: &str) -> Option<u64> {
        fs::read(self.root.join(path)).ok().map(|bytes| xxh3_64(&bytes))
    }
}

/// Replaces `destination` atomically, also from another file system.
fn move_file(source: &Utf8Path, destination: &Utf8Path) -> io::Result<()> {
    let directory = destination.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(directory)?;
    match fs::rename(source, destination) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let copy = tempfile::Builder::new().prefix(".sklink-").tempfile_in(directory)?;
            fs::copy(source, copy.path())?;
            copy.as_file().sync_data()?;
            copy.persist(destination)?;
            fs::remove_file(source)
        }
        result => result,
    }
}
