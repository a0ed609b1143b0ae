//! Progress reports of an embedding model.

/// A step of a model's slow work, for a progress bar.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// `done` and `total` count bytes. The last report of a file has `total == Some(done)`.
    Downloading { file: &'a str, done: u64, total: Option<u64> },
    /// `done` and `total` count the texts that were not in the cache.
    Embedding { done: u64, total: u64 },
}

pub(crate) type ProgressCallback = Box<dyn Fn(Progress<'_>) + Send + Sync>;
