//! Reads commits, trees and blobs.

use gix::bstr::ByteSlice;
use gix::objs::{CommitRef, Find, FindExt};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::object_id::ObjectId;
use crate::tree_diff::{TreeDiff, diff_trees};

/// Consecutive commits share most of their trees.
const TREE_CACHE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    /// The author time, in seconds since the Unix epoch.
    pub time: i64,
    /// The author date, as `YYYY-MM-DD`.
    pub date: String,
}

pub(crate) struct CommitHeader {
    pub(crate) parents: Vec<ObjectId>,
    pub(crate) tree: ObjectId,
    pub(crate) commit: Commit,
    pub(crate) commit_time: i64,
}

pub struct ObjectReader {
    repository: gix::Repository,
    buffer: Vec<u8>,
}

impl ObjectReader {
    pub(crate) fn new(repository: gix::Repository) -> Self {
        Self { repository, buffer: Vec::new() }
    }

    pub(crate) fn with_tree_cache(mut self) -> Self {
        self.repository.object_cache_size(TREE_CACHE_BYTES);
        self
    }

    /// None if the repository lacks the blob, as a partial clone does.
    pub fn read_blob(&mut self, blob: ObjectId) -> Result<Option<&[u8]>> {
        Ok(self.repository.objects.try_find(&blob.to_gix(), &mut self.buffer)?.map(|object| object.data))
    }

    pub(crate) fn read_header(&mut self, id: ObjectId) -> Result<CommitHeader> {
        let commit: CommitRef = self.repository.objects.find_commit(&id.to_gix(), &mut self.buffer)?;
        // Git tolerates malformed dates, and old histories contain them.
        let author_time = commit.author().ok().and_then(|author| author.time().ok()).unwrap_or_default();
        Ok(CommitHeader {
            parents: commit.parents().map(|parent| ObjectId::from_gix(&parent)).collect(),
            tree: ObjectId::from_gix(&commit.tree()),
            commit_time: commit.time().unwrap_or(author_time).seconds,
            commit: Commit {
                id: id.to_string(),
                subject: commit.message_summary().to_str_lossy().into_owned(),
                time: author_time.seconds,
                date: author_time.format_or_unix(gix::date::time::format::SHORT),
            },
        })
    }

    /// The files under `directory` that differ between the root trees `old` and `new`.
    pub(crate) fn diff_directory(&mut self, directory: &str, old: Option<ObjectId>, new: ObjectId) -> Result<TreeDiff> {
        let old = old.map(|tree| self.find_subtree(tree, directory)).transpose()?.flatten();
        let new = self.find_subtree(new, directory)?;
        diff_trees(&self.repository, directory, old, new)
    }

    fn find_subtree(&mut self, mut tree: ObjectId, directory: &str) -> Result<Option<ObjectId>> {
        for name in directory.split_terminator('/') {
            let entries = self.repository.objects.find_tree(&tree.to_gix(), &mut self.buffer)?;
            let Some(entry) = entries.bisect_entry(name.into(), true) else { return Ok(None) };
            tree = ObjectId::from_gix(entry.oid);
        }
        Ok(Some(tree))
    }
}
