//! The paths and modes in git's index.

use std::cmp::Ordering;
use std::io;

use camino::Utf8Path;
use gix::index::entry::{Flags, Mode};

#[derive(Debug, Default)]
pub struct Index {
    /// Sorted by path, without regard to ASCII case if `ignores_case`.
    entries: Vec<IndexEntry>,
    ignores_case: bool,
}

#[derive(Debug)]
pub struct IndexEntry {
    /// Relative to the worktree, with `/` separators.
    pub path: String,
    pub mode: EntryMode,
    /// The skip-worktree bit, which a sparse checkout sets on the paths that it omits.
    pub skips_worktree: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryMode {
    File,
    Executable,
    Symlink,
    Submodule,
    /// A directory outside a sparse checkout, in a sparse index. Its path ends with `/`.
    SparseDirectory,
}

impl Index {
    pub(crate) fn read_file(path: &Utf8Path, object_hash: gix::hash::Kind, ignores_case: bool) -> io::Result<Self> {
        // One thread: the caller is a job of a parallel scan, whose other jobs wait for it.
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let file = gix::index::File::at_or_default(path, object_hash, true, options).map_err(io::Error::other)?;
        let convert_entry = |entry: &gix::index::Entry| {
            let mode = match entry.mode {
                Mode::FILE_EXECUTABLE => EntryMode::Executable,
                Mode::SYMLINK => EntryMode::Symlink,
                Mode::COMMIT => EntryMode::Submodule,
                Mode::DIR => EntryMode::SparseDirectory,
                _ => EntryMode::File,
            };
            let path = str::from_utf8(entry.path(&file)).ok()?.to_owned();
            Some(IndexEntry { path, mode, skips_worktree: entry.flags.contains(Flags::SKIP_WORKTREE) })
        };
        Ok(Self::from_entries(file.entries().iter().filter_map(convert_entry).collect(), ignores_case))
    }

    /// `entries` are sorted by the bytes of their paths.
    pub fn from_entries(mut entries: Vec<IndexEntry>, ignores_case: bool) -> Self {
        if ignores_case {
            entries.sort_by(|a, b| compare_paths(&a.path, &b.path, true));
        }
        Self { entries, ignores_case }
    }

    pub fn entries(&self) -> &[IndexEntry] {
        &self.entries
    }

    pub fn get_mode(&self, path: &str) -> Option<EntryMode> {
        self.find_lower_bound(path).filter(|entry| self.is_same_path(&entry.path, path)).map(|entry| entry.mode)
    }

    /// Whether `path` is an entry, or a directory that contains one.
    pub fn contains_path(&self, path: &str) -> bool {
        let directory = format!("{path}/");
        let prefix = self.find_lower_bound(&directory).and_then(|entry| entry.path.get(..directory.len()));
        prefix.is_some_and(|prefix| self.is_same_path(prefix, &directory)) || self.get_mode(path).is_some()
    }

    fn find_lower_bound(&self, path: &str) -> Option<&IndexEntry> {
        let is_before = |entry: &IndexEntry| compare_paths(&entry.path, path, self.ignores_case).is_lt();
        self.entries.get(self.entries.partition_point(is_before))
    }

    fn is_same_path(&self, a: &str, b: &str) -> bool {
        compare_paths(a, b, self.ignores_case).is_eq()
    }
}

fn compare_paths(a: &str, b: &str, ignores_case: bool) -> Ordering {
    let fold_case = |byte: u8| byte.to_ascii_lowercase();
    if ignores_case { a.bytes().map(fold_case).cmp(b.bytes().map(fold_case)) } else { a.cmp(b) }
}
