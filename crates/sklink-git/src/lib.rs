//! Reads a git repository: references, commits, renames and the index. The only crate that imports gix.
//!
//! A [`Repository`] belongs to one project directory inside a work tree. Every path in this API is relative to that
//! directory, and starts with `../` if it is outside. A [`CommitLog`] is serializable, so that a caller can persist it
//! and read each commit once.

mod error;
mod ignore;
mod index;
mod log;
mod moves;
mod object_id;
mod objects;
mod references;
mod renames;
mod repository;
mod similarity;
mod tree;
mod tree_diff;
mod worktree;

pub use error::{Error, Result};
pub use ignore::IgnorePatterns;
pub use index::{EntryMode, Index, IndexEntry};
pub use log::{CommitEntry, CommitLog, FileChange, PathIndex, Snapshot};
pub use moves::{MoveHistory, pair_moves};
pub use object_id::ObjectId;
pub use objects::{Commit, ObjectReader};
pub use renames::{FileRevision, RenameTrace};
pub use repository::Repository;
pub use similarity::pair_renames;
pub use tree::TreeEntry;
pub use worktree::Worktree;
