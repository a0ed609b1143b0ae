//! Reads git history as queries: what the commits changed, and how the work tree differs from a commit.

pub(crate) mod commits;
pub(crate) mod store;
pub(crate) mod work_tree;
