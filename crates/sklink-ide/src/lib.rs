//! Editor features over the compiler's queries. Positions are byte offsets; the caller converts them for its protocol.
//!
//! A [`Session`] keeps a project up to date and reports its diagnostics. The other features are functions of a project.
//! Those that edit return a [`sklink_project::change::SourceChange`], which the caller verifies. Nothing here writes a
//! source.

mod completion;
mod diagnostics;
mod fixes;
mod navigation;
mod placeholders;
mod rename;
mod session;
mod worker;

pub use completion::{Candidate, CandidateKind, Completions, get_completions};
pub use diagnostics::{CheckResult, Problem, SearchResult};
pub use fixes::{QuickFix, list_quick_fixes};
pub use navigation::{Hover, find_definitions, find_references, get_hover};
pub use rename::{RenameTarget, find_rename_target};
pub use session::{Session, Update};
pub use sklink_refactor::{FilePosition, FileSpan, get_file_text, is_page};
pub use worker::catch_panic;
