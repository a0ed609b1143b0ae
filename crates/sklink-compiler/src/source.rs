//! The interface through which the compiler reads files.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, PoisonError, RwLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::paths;

pub trait Source: Send + Sync {
    /// A file's bytes. One longer than `limit` fails with [`io::ErrorKind::FileTooLarge`].
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>>;

    /// The bytes of a file in `range`, or an error if it is shorter.
    fn read_range(&self, path: &str, range: std::range::Range<usize>) -> io::Result<Vec<u8>> {
        Ok(self.read(path, u64::MAX)?.get(range).ok_or(io::ErrorKind::UnexpectedEof)?.to_vec())
    }

    /// The length of a file in bytes.
    fn read_size(&self, path: &str) -> io::Result<u64> {
        self.read(path, u64::MAX).map(|bytes| bytes.len() as u64)
    }

    /// Whether a file or directory exists at `path`.
    fn exists(&self, path: &str) -> bool;

    /// The digest of a file, which a source may know without reading it.
    fn digest(&self, path: &str) -> io::Result<Digest> {
        self.read(path, u64::MAX).map(|bytes| Digest::from_bytes(&bytes))
    }
}

/// Identifies the bytes of a file. `content` alone is the same in an LF and a CRLF checkout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest {
    pub content: u64,
    pub line_ends: u64,
}

impl Digest {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut digester = Digester::default();
        digester.hash_chunk(bytes);
        digester.into_digest()
    }
}

/// Makes a [`Digest`] from a stream. Output manifests store `content`, so it must never change.
#[derive(Default)]
pub struct Digester {
    content: Xxh3Default,
    line_ends: u64,
    length: u64,
    /// The last chunk ended in CR, which is a line ending if the next chunk starts with LF.
    has_pending_cr: bool,
}

impl Digester {
    pub fn hash_chunk(&mut self, mut chunk: &[u8]) {
        if chunk.is_empty() {
            return;
        }
        if std::mem::take(&mut self.has_pending_cr) {
            if chunk[0] == b'\n' { self.hash_line_ending() } else { self.hash_content(b"\r") }
        }
        if let Some(rest) = chunk.strip_suffix(b"\r") {
            (chunk, self.has_pending_cr) = (rest, true);
        }
        let mut done = 0;
        for offset in memchr::memmem::find_iter(chunk, b"\r\n") {
            self.hash_content(&chunk[done..offset]);
            self.hash_line_ending();
            done = offset + 1;
        }
        self.hash_content(&chunk[done..]);
    }

    pub fn into_digest(mut self) -> Digest {
        if self.has_pending_cr {
            self.hash_content(b"\r");
        }
        Digest { content: self.content.digest(), line_ends: self.line_ends }
    }

    fn hash_content(&mut self, bytes: &[u8]) {
        self.content.update(bytes);
        self.length += bytes.len() as u64;
    }

    fn hash_line_ending(&mut self) {
        self.line_ends = xxhash_rust::xxh3::xxh3_64_with_seed(&self.length.to_le_bytes(), self.line_ends);
    }
}

/// Files held in memory.
#[derive(Debug, Default)]
pub struct MemorySource {
    files: RwLock<BTreeMap<String, Arc<[u8]>>>,
}

impl MemorySource {
    /// A database reads the new bytes after [`Database::invalidate_file`](crate::Database::invalidate_file).
    pub fn insert(&self, path: impl Into<String>, bytes: impl Into<Arc<[u8]>>) {
        self.files.write().unwrap_or_else(PoisonError::into_inner).insert(path.into(), bytes.into());
    }
}

impl Source for MemorySource {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        match self.files.read().unwrap_or_else(PoisonError::into_inner).get(path) {
            Some(bytes) if bytes.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
            Some(bytes) => Ok(bytes.to_vec()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn exists(&self, path: &str) -> bool {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        let first_inside = files.range(format!("{path}/")..).next();
        files.contains_key(path) || first_inside.is_some_and(|(file, _)| paths::strip_directory(path, file).is_some())
    }
}
