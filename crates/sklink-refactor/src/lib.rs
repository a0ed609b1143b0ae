//! What the names and paths in a project refer to, and the renames that keep them in step.
//!
//! `sklink rename` and the language server both call [`plan_rename`]. Nothing here writes a source.

mod files;
mod occurrences;
mod rename;
mod symbols;

pub use files::{FilePosition, FileSpan, get_file_text, is_page};
pub use occurrences::{Form, Occurrence, find_occurrence_at, search_occurrences};
pub use rename::{Leftover, LeftoverReason, Rename, RenameError, RenameRequest, plan_rename};
pub use symbols::{Symbol, get_fields_range, resolve_document, resolve_include_in, resolve_link_targets};
