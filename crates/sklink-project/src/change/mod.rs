//! The only way in which sklink changes a source file.
//!
//! A command describes its edits as a [`SourceChange`]. Verification applies them to an in-memory overlay of the
//! project, and yields a [`VerifiedChange`] unless edits overlap, a path must not be written, a diagnostic is added or
//! the command's [`Invariant`] fails. Only a verified change can be written, and it is written completely or not at all.

mod diagnostics;
mod file_change;
mod journal;
mod move_overlay;
mod moves;
mod operation;
mod overlay;
mod patch;
mod permission;
mod plan;
mod rejection;
mod source_change;
mod symlinks;
mod transaction;
mod verification;

pub use self::file_change::FileChange;
pub use self::journal::{Recovery, recover_interrupted_change};
pub use self::permission::check_writable;
pub use self::plan::{Plan, PlanBuilder, Refusal};
pub use self::rejection::Rejection;
pub use self::source_change::SourceChange;
pub use self::symlinks::SymlinkChange;
pub use self::transaction::{WriteError, create_new_file};
pub use self::verification::{Invariant, VerifiedChange};

pub(crate) use self::diagnostics::map_path;
