//! The `.sklink/` cache. A missing or corrupt entry affects only speed.

use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sklink_compiler::hash_value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const DIRECTORY: &str = ".sklink";

/// Returns the value stored under `name` if the same executable stored it with the same `key` and its checksum matches.
pub fn load_entry<T: DeserializeOwned>(root: &Utf8Path, name: &str, key: u64) -> Option<T> {
    let bytes = std::fs::read(root.join(DIRECTORY).join(name)).ok()?;
    let (stored, payload) = bytes.split_first_chunk()?;
    (*stored == compute_checksum(payload, key)).then(|| postcard::from_bytes(payload).ok())?
}

pub fn store_entry(root: &Utf8Path, name: &str, key: u64, value: &impl Serialize) -> io::Result<()> {
    let payload = postcard::to_vec(value).map_err(io::Error::other)?;
    replace_file(&ensure_cache_directory(root)?, name, &[&compute_checksum(&payload, key), &payload])
}

/// Creates the cache directory and its `.gitignore` if they are missing.
pub(crate) fn ensure_cache_directory(root: &Utf8Path) -> io::Result<Utf8PathBuf> {
    let directory = root.join(DIRECTORY);
    if directory.is_symlink() {
        return Err(io::Error::other("the cache is a symlink"));
    }
    if !directory.is_dir() {
        std::fs::create_dir(&directory)?;
    }
    if !std::fs::read(directory.join(".gitignore")).is_ok_and(|text| text == b"*\n") {
        replace_file(&directory, ".gitignore", &[b"*\n"])?;
    }
    Ok(directory)
}

fn replace_file(directory: &Utf8Path, name: &str, parts: &[&[u8]]) -> io::Result<()> {
    let mut temporary_file = tempfile::NamedTempFile::new_in(directory)?;
    parts.iter().try_for_each(|part| temporary_file.write_all(part))?;
    // Renaming over a file makes some file systems flush, which a cache does not need.
    let _ = std::fs::remove_file(directory.join(name));
    temporary_file.persist(directory.join(name)).map(drop).map_err(Into::into)
}

fn compute_checksum(payload: &[u8], key: u64) -> [u8; 8] {
    // Two builds of one version may compile differently.
    let executable = std::env::current_exe().and_then(std::fs::metadata).ok();
    let executable = executable.map(|file| (file.len(), file.modified().ok()));
    xxh3_64_with_seed(payload, hash_value(&(env!("CARGO_PKG_VERSION"), executable, key))).to_le_bytes()
}
