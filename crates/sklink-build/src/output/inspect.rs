//! The state of a path in an output directory. Files are hashed, since a stat hash cannot justify overwriting.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};

use camino::Utf8Path;
use rustc_hash::FxHashSet;
use sklink_compiler::{Digest, hash_value, paths};
use sklink_project::file_system::FileMetadata;
use sklink_project::{ManifestEntry, stream_file};

pub(super) enum PathState {
    Missing,
    File {
        digest: Digest,
        executable: bool,
        stat_hash: u64,
    },
    Directory,
    /// The path of a symlink or special file, or of an ancestor that is not a directory.
    Blocked(String),
}

/// Inspects paths without following symlinks.
pub(super) struct Inspector<'a> {
    output: &'a Utf8Path,
    /// The directories that are known not to be symlinks.
    verified_directories: FxHashSet<String>,
}

impl<'a> Inspector<'a> {
    pub(super) fn new(output: &'a Utf8Path) -> Self {
        Self { output, verified_directories: FxHashSet::default() }
    }

    pub(super) fn inspect_path(&mut self, path: &str) -> io::Result<PathState> {
        for end in path.match_indices('/').map(|(end, _)| end).chain([path.len()]) {
            let (prefix, is_last) = (&path[..end], end == path.len());
            if !is_last && self.verified_directories.contains(prefix) {
                continue;
            }
            let metadata = match self.output.join(prefix).symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(PathState::Missing),
                result => result?,
            };
            if metadata.is_dir() {
                self.verified_directories.insert(prefix.to_owned());
            } else if metadata.is_file() && is_last {
                let digest = stream_file(File::open(self.output.join(path))?, &mut io::sink())?;
                return Ok(PathState::File {
                    digest,
                    executable: FileMetadata::from(&metadata).is_executable,
                    stat_hash: hash_metadata(&metadata),
                });
            } else {
                return Ok(PathState::Blocked(prefix.to_owned()));
            }
        }
        Ok(PathState::Directory)
    }

    /// Lists everything under `directory` that is not itself a directory, sorted.
    pub(super) fn list_files(&self, directory: &str) -> io::Result<Vec<String>> {
        let (mut files, mut pending) = (Vec::new(), vec![directory.to_owned()]);
        while let Some(directory) = pending.pop() {
            for entry in fs::read_dir(self.output.join(&directory))? {
                let entry = entry?;
                let path = paths::join_path(&directory, &entry.file_name().to_string_lossy());
                if entry.file_type()?.is_dir() { pending.push(path) } else { files.push(path) }
            }
        }
        files.sort_unstable();
        Ok(files)
    }

    /// Removes the ancestors of the deleted `file` for as long as they are empty.
    pub(super) fn remove_empty_ancestors(&mut self, file: &str) {
        for directory in paths::iter_ancestors(paths::get_parent(file)).filter(|directory| !directory.is_empty()) {
            if matches!(self.inspect_path(directory), Ok(PathState::Directory))
                && fs::remove_dir(self.output.join(directory)).is_err()
            {
                return;
            }
        }
    }
}

/// Hashes the stat data of an output file. It includes the ctime, which a program cannot restore after an edit.
pub(super) fn hash_metadata(metadata: &Metadata) -> u64 {
    let FileMetadata { version, changed_at, .. } = metadata.into();
    hash_value(&(version, changed_at))
}

/// Hashes the stat data of the files of `entry`, which is at `directory` in `output`. Returns `None` if one is missing.
pub(super) fn hash_entry_files(output: &Utf8Path, directory: &str, entry: &ManifestEntry) -> Option<u64> {
    let base = output.join(directory);
    let stat_hashes = entry.files.keys().map(|name| Some(hash_metadata(&base.join(name).symlink_metadata().ok()?)));
    Some(combine_stat_hashes(output, directory, entry, &stat_hashes.collect::<Option<Vec<_>>>()?))
}

pub(super) fn combine_stat_hashes(
    output: &Utf8Path,
    directory: &str,
    entry: &ManifestEntry,
    stat_hashes: &[u64],
) -> u64 {
    hash_value(&(output.as_str(), directory, entry, stat_hashes))
}
