//! The result of the search for duplicates.

use crate::finding::{Kind, PassageLocation, hash_rule_key};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DuplicateKind {
    Directory,
    File,
    /// In every location, the text is the whole content of a section, whatever its heading says.
    Section,
    /// Consecutive blocks, list items or table rows.
    Passage,
}

impl DuplicateKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Directory => "directory",
            Self::File => "file",
            Self::Section => "section",
            Self::Passage => "passage",
        }
    }

    /// Whether its locations are ranges of Markdown files.
    pub fn is_text(self) -> bool {
        self >= Self::Section
    }
}

/// Content that is identical in several locations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duplicate {
    /// Stable while the content is, whatever the locations are.
    pub id: String,
    pub kind: DuplicateKind,
    /// At least two. The first is the preferred source. Those of a directory or a file have no lines and no span.
    pub locations: Vec<PassageLocation>,
    /// The bytes of all locations but the first.
    pub saved_bytes: usize,
    /// The first words of a text. Empty for a directory or a file.
    pub excerpt: String,
    /// `None` unless `kind` is `Directory`.
    pub directory: Option<DirectoryContent>,
}

/// Paths are relative to each location, and sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DirectoryContent {
    /// The files that are identical in all locations, with their sizes in bytes.
    pub identical_files: Vec<(String, usize)>,
    /// The remaining files of the first location.
    pub other_source_files: Vec<String>,
    /// Whether a location other than the first has files besides `identical_files`.
    pub has_other_copy_files: bool,
}

impl Duplicate {
    /// Returns the paths of its files, relative to each location. That of a file or a text is empty.
    pub(crate) fn list_file_names(&self) -> Vec<&str> {
        match &self.directory {
            Some(content) => content.identical_files.iter().map(|(name, _)| name.as_str()).collect(),
            None => vec![""],
        }
    }
}

/// Returns the id of the duplicate whose content `key` identifies.
pub(super) fn create_id(key: &str) -> String {
    format!("{:010x}", hash_rule_key(Kind::Duplicate.as_str(), key) >> 24)
}

/// What the duplicates that are already selected have made of a file or a passage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Usage {
    #[default]
    Unused,
    /// It is in the first location of a duplicate, and stands for the other locations.
    Source,
    /// It is in another location, and is not listed again.
    Copy,
}
