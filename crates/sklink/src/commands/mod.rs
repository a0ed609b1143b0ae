//! One module for each command.

pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod drift;
mod drift_review;
pub(crate) mod duplicates;
pub(crate) mod explain;
pub(crate) mod extract;
pub(crate) mod graph;
pub(crate) mod init;
#[cfg(feature = "runtime")]
pub(crate) mod list;
#[cfg(feature = "runtime")]
pub(crate) mod load;
#[cfg(feature = "lsp")]
pub(crate) mod lsp;
pub(crate) mod new;
#[cfg(feature = "pack")]
pub(crate) mod pack;
pub(crate) mod rename;
#[cfg(feature = "report")]
pub(crate) mod report;
#[cfg(feature = "schema")]
pub(crate) mod schema;
#[cfg(feature = "runtime")]
pub(crate) mod search;
#[cfg(feature = "mcp")]
pub(crate) mod serve;
pub(crate) mod split;
#[cfg(feature = "stats")]
pub(crate) mod stats;
pub(crate) mod sync;
pub(crate) mod watch;
mod watch_drift;
mod watch_sync;
pub(crate) mod why;
