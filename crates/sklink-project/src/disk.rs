//! The compiler's [`Source`] for a directory: files on disk, overlaid with an editor's unsaved buffers.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::{DashMap, DashSet};
use rustc_hash::FxBuildHasher;
use sklink_compiler::{Digest, Digester, Source, hash_value, limits, paths};

use crate::file_system::{FileSystem, is_missing, is_transient};
use crate::scan_inputs::FileReader;

pub struct Disk {
    pub(crate) file_system: Arc<dyn FileSystem>,
    root: Utf8PathBuf,
    /// The files that the last scan found.
    scanned: DashMap<String, FileState, FxBuildHasher>,
    /// Every other path that a query has accessed.
    unscanned: DashSet<String, FxBuildHasher>,
    /// The files whose last read failed with a transient error.
    failed: DashSet<String, FxBuildHasher>,
    buffers: DashMap<String, String, FxBuildHasher>,
    /// How many times a scan has found a file deleted.
    deleted_count: AtomicUsize,
    /// Installed by the watcher; retries until a write in progress has completed.
    pub(crate) retrying_reader: OnceLock<FileReader>,
}

#[derive(Clone, Copy)]
struct FileState {
    /// Computed before any read; `None` if the file is too recent for a later write to change it.
    stat_hash: Option<u64>,
    digest: Option<Digest>,
}

impl Disk {
    pub(crate) fn new(file_system: Arc<dyn FileSystem>, root: &Utf8Path) -> Self {
        let (scanned, unscanned, failed, buffers, deleted_count, retrying_reader) = Default::default();
        Self { file_system, root: root.to_owned(), scanned, unscanned, failed, buffers, deleted_count, retrying_reader }
    }

    /// Records the `stat_hash` that a scan found at `path`. Returns whether the file may have changed.
    pub(crate) fn record_scanned_file(&self, path: &str, stat_hash: Option<u64>) -> bool {
        let is_unchanged =
            stat_hash.is_some() && self.scanned.get(path).is_some_and(|state| state.stat_hash == stat_hash);
        if !is_unchanged {
            self.scanned.insert(path.to_owned(), FileState { stat_hash, digest: None });
        }
        !is_unchanged
    }

    /// Makes the next scan treat `path` as changed. Returns false if no scan has found `path`.
    pub(crate) fn invalidate_stat_hash(&self, path: &str) -> bool {
        self.failed.remove(path);
        self.scanned.get_mut(path).map(|mut state| state.stat_hash = None).is_some()
    }

    /// Returns the stat hash from the last scan, unless a buffer overlays `path`.
    pub fn get_stat_hash(&self, path: &str) -> Option<u64> {
        self.scanned.get(path).filter(|_| !self.buffers.contains_key(path))?.stat_hash
    }

    pub(crate) fn clear_failed_paths(&self) {
        self.failed.clear();
    }

    pub(crate) fn remove_scanned_file(&self, path: &str) {
        self.scanned.remove(path);
        self.deleted_count.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether enough files were deleted to justify a new database. Salsa never frees an input or its memos.
    #[cfg(feature = "watch")]
    pub(crate) fn needs_compaction(&self) -> bool {
        const MIN_DELETED_FILES: usize = 32;
        self.deleted_count.load(Ordering::Relaxed) > self.scanned.len() / 2 + MIN_DELETED_FILES
    }

    pub(crate) fn list_scanned_paths(&self) -> Vec<String> {
        self.scanned.iter().map(|entry| entry.key().clone()).collect()
    }

    /// Hashes the path and the stat hash of every scanned file. Returns `None` if one has no stat hash.
    pub(crate) fn hash_scanned_files(&self) -> Option<u64> {
        self.scanned
            .iter()
            .try_fold(0, |sum: u64, entry| Some(sum.wrapping_add(hash_value(&(entry.key(), entry.stat_hash?)))))
    }

    pub(crate) fn list_unscanned_paths(&self) -> Vec<String> {
        self.unscanned.iter().map(|path| path.clone()).collect()
    }

    #[cfg(feature = "watch")]
    pub(crate) fn count_unscanned_paths(&self) -> usize {
        self.unscanned.len()
    }

    /// Whether a scan has found `path` or a query has accessed it.
    #[cfg(feature = "watch")]
    pub(crate) fn is_known_path(&self, path: &str) -> bool {
        self.scanned.contains_key(path) || self.unscanned.contains(path)
    }

    /// Restores a `digest` from an earlier process if `stat_hash` still matches.
    pub(crate) fn restore_digest(&self, path: &str, stat_hash: u64, digest: Digest) -> bool {
        let state = self.scanned.get_mut(path).filter(|state| state.stat_hash == Some(stat_hash));
        state.map(|mut state| state.digest = Some(digest)).is_some()
    }

    /// Returns the digests that a later process can restore.
    pub(crate) fn get_cached_digests(&self) -> Vec<(String, u64, Digest)> {
        self.scanned.iter().filter_map(|entry| Some((entry.key().clone(), entry.stat_hash?, entry.digest?))).collect()
    }

    pub(crate) fn count_cached_digests(&self) -> usize {
        self.scanned.iter().filter(|entry| entry.stat_hash.is_some() && entry.digest.is_some()).count()
    }

    pub(crate) fn set_buffer(&self, path: &str, text: Option<String>) {
        match text {
            Some(text) => drop(self.buffers.insert(path.to_owned(), text)),
            None => drop(self.buffers.remove(path)),
        }
    }

    pub(crate) fn list_buffers(&self) -> Vec<(String, String)> {
        self.buffers.iter().map(|entry| (entry.key().clone(), entry.value().clone())).collect()
    }

    pub(crate) fn list_failed_paths(&self) -> Vec<String> {
        self.failed.iter().map(|path| path.clone()).collect()
    }

    /// Streams a file into `sink`.
    pub fn copy_file(&self, path: &str, sink: &mut impl Write) -> io::Result<Digest> {
        self.stream_with_limit(path, u64::MAX, sink)
    }

    fn stream_with_limit(&self, path: &str, limit: u64, sink: &mut impl Write) -> io::Result<Digest> {
        let opened = self.file_system.open_file(&self.root.join(path));
        let (reader, length) = opened.inspect_err(|error| self.record_failure(path, error))?;
        if length > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let digest = stream_file(reader, sink)?;
        self.record_digest(path, digest);
        Ok(digest)
    }

    fn record_failure(&self, path: &str, error: &io::Error) {
        if is_transient(error) {
            self.invalidate_stat_hash(path);
            self.failed.insert(path.to_owned());
        }
    }

    /// Gives `path` a digest that matches no content, so that no later build reuses a result that depends on it.
    fn poison_digest(&self, path: &str) {
        if let Some(mut state) = self.scanned.get_mut(path) {
            let digest = Digest { content: hash_value(&SystemTime::now()), line_ends: 0 };
            *state = FileState { stat_hash: None, digest: Some(digest) };
        }
    }

    fn record_digest(&self, path: &str, digest: Digest) {
        let Some(mut state) = self.scanned.get_mut(path) else { return self.record_unscanned_path(path) };
        if state.digest.is_some_and(|previous| previous != digest) {
            // The file changed between two reads.
            drop(state);
            self.poison_digest(path);
        } else {
            state.digest = Some(digest);
        }
    }

    fn record_unscanned_path(&self, path: &str) {
        if !self.unscanned.contains(path) && !self.scanned.contains_key(path) {
            self.unscanned.insert(path.to_owned());
        }
    }
}

impl Source for Disk {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        if let Some(buffer) = self.buffers.get(path) {
            let is_within_limit = buffer.len() as u64 <= limit;
            return if is_within_limit {
                Ok(buffer.as_bytes().to_vec())
            } else {
                Err(io::ErrorKind::FileTooLarge.into())
            };
        }
        self.record_unscanned_path(path);
        let file = self.root.join(path);
        let read = || self.file_system.read_with_limit(&file, limit);
        let bytes = self.retrying_reader.get().map_or_else(read, |reader| reader(&file, &read));
        let bytes = bytes.inspect_err(|error| {
            self.record_failure(path, error);
            if !is_missing(error) && error.kind() != io::ErrorKind::FileTooLarge {
                self.poison_digest(path);
            }
        })?;
        self.record_digest(path, Digest::from_bytes(&bytes));
        Ok(bytes)
    }

    fn read_range(&self, path: &str, range: std::range::Range<usize>) -> io::Result<Vec<u8>> {
        if let Some(buffer) = self.buffers.get(path) {
            return Ok(buffer.as_bytes().get(range).ok_or(io::ErrorKind::UnexpectedEof)?.to_vec());
        }
        let mut bytes = vec![0; range.end - range.start];
        self.file_system.read_at_offset(&self.root.join(path), range.start as u64, &mut bytes)?;
        Ok(bytes)
    }

    fn read_size(&self, path: &str) -> io::Result<u64> {
        if let Some(buffer) = self.buffers.get(path) {
            return Ok(buffer.len() as u64);
        }
        self.record_unscanned_path(path);
        let opened = self.file_system.open_file(&self.root.join(path));
        opened.map(|(_, length)| length).inspect_err(|error| self.record_failure(path, error))
    }

    fn exists(&self, path: &str) -> bool {
        let path_exists =
            |path: &&str| self.scanned.contains_key(*path) || self.file_system.has_path(&self.root.join(path));
        // One entry per directory is enough to watch it for all of its missing paths.
        match paths::iter_ancestors(path).find(path_exists) {
            Some(found) if found == path => self.record_unscanned_path(path),
            nearest => {
                self.record_unscanned_path(&paths::join_path(nearest.unwrap_or_default(), "*"));
                return false;
            }
        }
        true
    }

    fn digest(&self, path: &str) -> io::Result<Digest> {
        if let Some(buffer) = self.buffers.get(path) {
            return Ok(Digest::from_bytes(buffer.as_bytes()));
        }
        let known = self.scanned.get(path).and_then(|state| state.digest);
        known.map_or_else(
            || {
                // An oversized Markdown file is an error, so hashing it would only delay the report.
                let is_parsed = paths::has_markdown_extension(path);
                self.stream_with_limit(
                    path,
                    if is_parsed { limits::MAX_MARKDOWN_BYTES } else { u64::MAX },
                    &mut io::sink(),
                )
            },
            Ok,
        )
    }
}

/// Copies `file` to `sink` in fixed-size chunks and returns its digest.
pub fn stream_file(mut file: impl Read, sink: &mut impl Write) -> io::Result<Digest> {
    thread_local! {
        static BUFFER: std::cell::RefCell<Vec<u8>> = vec![0; 128 << 10].into();
    }
    BUFFER.with_borrow_mut(|buffer| {
        let mut digester = Digester::default();
        loop {
            match file.read(buffer) {
                Ok(0) => return Ok(digester.into_digest()),
                Ok(length) => {
                    digester.hash_chunk(&buffer[..length]);
                    sink.write_all(&buffer[..length])?;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    })
}
