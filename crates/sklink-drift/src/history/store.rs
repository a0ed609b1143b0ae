//! A repository, and what was read from it. The cache is persisted, so each commit and each blob pair is read once.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sklink_git::{CommitLog, ObjectId, ObjectReader, Repository, Result};
use sklink_project::cache;

use crate::change::align::PassageEdit;
use crate::change::file_version::FileVersion;
use crate::change::lines::align_lines;
use crate::change::replacement::{Replacement, extract_replacements};

const CACHE_NAME: &str = "history";
/// The number of blob pairs that are compared between two checks for cancellation.
const BATCH_SIZE: usize = 512;

pub(crate) struct HistoryStore {
    pub(crate) repository: Repository,
    /// None until it is first needed.
    cache: Mutex<Option<HistoryCache>>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct HistoryCache {
    pub(crate) log: CommitLog,
    pub(crate) diffs: FxHashMap<DiffRequest, BlobDiff>,
    #[serde(skip)]
    has_new_diffs: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DiffRequest {
    pub(crate) old: ObjectId,
    pub(crate) new: ObjectId,
    pub(crate) needs_edits: bool,
    pub(crate) needs_replacements: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct BlobDiff {
    pub(crate) edits: Vec<PassageEdit>,
    pub(crate) replacements: Vec<Replacement>,
}

impl HistoryStore {
    pub(crate) fn new(repository: Repository) -> Self {
        Self { repository, cache: Mutex::default() }
    }

    /// Calls `read` with exclusive access to the cache. A missing, corrupt or outdated cache starts empty.
    pub(crate) fn with_cache<T>(&self, read: impl FnOnce(&mut HistoryCache) -> T) -> T {
        // A cancelled search unwinds between two batches, when the cache is consistent.
        let mut guard = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        read(guard.get_or_insert_with(|| cache::load_entry(self.repository.root(), CACHE_NAME, 0).unwrap_or_default()))
    }

    pub(crate) fn save_cache(&self) {
        if let Some(history) = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner)
            && history.log.take_modified() | std::mem::take(&mut history.has_new_diffs)
        {
            // A failed write only makes the next run slower.
            let _ = cache::store_entry(self.repository.root(), CACHE_NAME, 0, history);
        }
    }
}

/// Returns None if the repository lacks `blob`.
pub(crate) fn read_blob_text(reader: &mut ObjectReader, blob: ObjectId) -> Result<Option<String>> {
    Ok(reader.read_blob(blob)?.map(|bytes| sklink_syntax::decode_text(bytes).text))
}

impl HistoryCache {
    /// Computes the diffs that the cache lacks, and returns how many of them need a missing blob.
    ///
    /// If `requests` are ordered by file and then newest first, each version is parsed once.
    pub(crate) fn read_diffs(
        &mut self,
        repository: &Repository,
        mut requests: Vec<DiffRequest>,
        check_cancellation: impl Fn(),
    ) -> Result<usize> {
        requests.retain(|request| !self.diffs.contains_key(request));
        let mut missing_count = 0;
        for batch in requests.chunks(BATCH_SIZE) {
            check_cancellation();
            let create_differ = || BlobDiffer { reader: repository.create_reader(), last_version: None };
            let diffs = batch.par_iter().with_min_len(BATCH_SIZE / 16).map_init(create_differ, BlobDiffer::diff_blobs);
            for (request, diff) in batch.iter().zip(diffs.collect::<Result<Vec<_>>>()?) {
                missing_count += usize::from(diff.is_none());
                self.has_new_diffs |= diff.is_some();
                self.diffs.extend(diff.map(|diff| (*request, diff)));
            }
        }
        Ok(missing_count)
    }
}

struct BlobDiffer {
    reader: ObjectReader,
    /// The old side of the previous request, which is usually the new side of the next.
    last_version: Option<(ObjectId, FileVersion)>,
}

impl BlobDiffer {
    fn diff_blobs(&mut self, request: &DiffRequest) -> Result<Option<BlobDiff>> {
        let version = match self.last_version.take_if(|last| last.0 == request.new) {
            Some((_, version)) => Some(version),
            None if request.needs_edits => read_blob_text(&mut self.reader, request.new)?.map(FileVersion::new),
            None => read_blob_text(&mut self.reader, request.new)?.map(FileVersion::without_headings),
        };
        let (Some(mut version), Some(old_text)) = (version, read_blob_text(&mut self.reader, request.old)?) else {
            return Ok(None);
        };
        let mut diff = BlobDiff::default();
        if request.needs_replacements {
            let replacements = extract_replacements(&old_text, version.text(), &align_lines(&old_text, version.text()));
            diff.replacements = replacements.into_iter().map(|(replacement, _)| replacement).collect();
        }
        if request.needs_edits {
            diff.edits = version.rewind_to(old_text);
            self.last_version = Some((request.old, version));
        }
        Ok(Some(diff))
    }
}
