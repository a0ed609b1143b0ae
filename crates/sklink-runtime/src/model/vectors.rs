//! Vectors on disk, one file for each text, so that processes share them and an interrupted run loses none.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// Increment when the same model and text would produce a different vector.
const VERSION: u32 = 1;

pub(super) struct VectorCache {
    directory: PathBuf,
}

impl VectorCache {
    pub(super) fn new(root: &Path, model: u64) -> Self {
        Self { directory: root.join(format!("v{VERSION}-{model:016x}")) }
    }

    /// A corrupt file is a cache miss.
    pub(super) fn get_vector(&self, text: &str) -> Option<Vec<f32>> {
        let bytes = fs::read(self.get_entry_path(text)).ok()?;
        let (checksum, values) = bytes.split_first_chunk()?;
        (xxh3_64(values) == u64::from_le_bytes(*checksum))
            .then(|| values.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    /// Write errors are ignored: the vector is recomputed on the next miss.
    pub(super) fn store_vector(&self, text: &str, vector: &[f32]) {
        let values: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.directory)?;
            fs::File::create(self.get_entry_path(text))?
                .write_all(&[&xxh3_64(&values).to_le_bytes()[..], &values].concat())
        };
        let _ = write();
    }

    fn get_entry_path(&self, text: &str) -> PathBuf {
        self.directory.join(format!("{:032x}", xxh3_128(text.as_bytes())))
    }
}
