//! What one commit, or the work tree, changed.

use sklink_git::{Commit, ObjectId};

use crate::change::align::PassageEdit;
use crate::change::replacement::Replacement;

/// Files are identified by their current index, whatever their path was at the time.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Revision {
    /// None for changes that are not committed.
    pub(crate) commit: Option<Commit>,
    /// A merge repeats the edits of its branches, whose own commits are more specific.
    pub(crate) is_merge: bool,
    /// Whether it belongs to the change under review: it is uncommitted, or newer than the base of `--since`.
    pub(crate) is_pending: bool,
    pub(crate) edits: Vec<(usize, PassageEdit)>,
    pub(crate) replacements: Vec<(usize, Replacement)>,
    /// The files that it changed in any way.
    pub(crate) touched: Vec<usize>,
    /// The files that it created, or split from one file.
    pub(crate) created: Vec<usize>,
    pub(crate) removals: Vec<Removal>,
}

/// A path that a revision deleted or renamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Removal {
    pub(crate) path: String,
    pub(crate) blob: ObjectId,
    /// The files that continue its content, each with its blob in that revision if it was committed.
    pub(crate) successors: Vec<(usize, Option<ObjectId>)>,
}

/// One committed change of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlobChange {
    /// An index into the history's revisions. A smaller index is newer.
    pub(crate) revision: usize,
    pub(crate) old: Option<ObjectId>,
    pub(crate) new: ObjectId,
}
