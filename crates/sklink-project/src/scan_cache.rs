//! File digests and document metadata from an earlier process, which spare reading unchanged files.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sklink_compiler::{Database, Digest, DocumentMetadata, DocumentSpec, Source, get_metadata};

use crate::disk::Disk;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ScanCache {
    /// The path, stat hash and digest of each file.
    files: Vec<(String, u64, Digest)>,
    /// The digest and the metadata of each entry file, keyed by its path.
    metadata: FxHashMap<String, (Digest, DocumentMetadata)>,
}

impl ScanCache {
    pub(crate) const ENTRY_NAME: &str = "scan";

    pub(crate) fn from_database(db: &Database, disk: &Disk) -> Self {
        let metadata = db.documents().iter().chain(db.library_documents()).filter_map(|&document| {
            let path = document.get_path(db);
            // The error may be a transient read failure, which must not be cached.
            let metadata = Some(get_metadata(db, document)).filter(|metadata| !metadata.attributes.broken)?;
            Some((path.to_owned(), (disk.digest(path).ok()?, metadata.clone())))
        });
        Self { metadata: metadata.collect(), files: disk.get_cached_digests() }
    }

    /// Restores the entries of unchanged files to `disk` and `documents`. Returns the number of restored digests.
    pub(crate) fn restore_entries(mut self, disk: &Disk, documents: &mut [DocumentSpec]) -> usize {
        let files = self.files.iter();
        let restored_count =
            files.filter(|(path, stat_hash, digest)| disk.restore_digest(path, *stat_hash, *digest)).count();
        for document in documents {
            let cached = self.metadata.remove(&document.entry);
            let cached =
                cached.filter(|(digest, _)| disk.digest(&document.entry).is_ok_and(|current| current == *digest));
            document.cached_metadata = cached.map(|(_, metadata)| metadata);
        }
        restored_count
    }
}
