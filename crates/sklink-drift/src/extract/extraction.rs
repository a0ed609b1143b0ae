//! The options and the result of an extraction.

use sklink_project::change::Plan;

/// What an extracted copy becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReplacementForm {
    /// The text stays between two markers, so the source can still be installed as it is.
    #[default]
    TrackedCopy,
    /// An `include` block, wherever a build expands one.
    Link,
}

#[derive(Debug, Default)]
pub struct Extraction {
    pub plan: Plan,
    pub moved: Vec<ExtractedText>,
    /// The number of duplicates that are extracted only if an id names them.
    pub skipped_count: usize,
}

/// One text, file or directory that now has one source.
#[derive(Debug)]
pub struct ExtractedText {
    pub source_path: String,
    pub excerpt: String,
    /// The number of copies that now reference it.
    pub copy_count: usize,
    /// The bytes that are no longer duplicated; for a section, the bytes removed from its file.
    pub saved_bytes: usize,
}

pub(super) struct NewFile {
    pub(super) path: String,
    pub(super) text: String,
}
