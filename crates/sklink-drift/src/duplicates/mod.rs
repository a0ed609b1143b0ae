//! Finds identical content at its largest unit: directories, then files, then sections and passages.

mod directories;
mod duplicate;
mod files;
mod inventory;
mod rules;
mod runs;
mod search;
mod sections;
mod texts;

pub use self::duplicate::{DirectoryContent, Duplicate, DuplicateKind};
pub(crate) use self::inventory::has_shared_name;
pub(crate) use self::rules::create_duplicate_rules;
pub(crate) use self::search::{DuplicateSet, search_duplicates};
