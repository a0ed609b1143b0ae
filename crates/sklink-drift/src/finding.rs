//! The types that drift reports.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sklink_git::Commit;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::consequence::Consequence;
use crate::text::diff::DiffSegment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// A tracked copy was changed in place.
    Edited,
    /// The lines still state something that has changed.
    Stale,
    /// The copy differs from its declared source, or two passages differ and no history explains it.
    Diverged,
    /// Identical copies, which can drift later.
    Duplicate,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Edited => "edited",
            Self::Stale => "stale",
            Self::Diverged => "diverged",
            Self::Duplicate => "duplicate",
        }
    }
}

/// What shows that lines are stale, in descending order of precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Evidence {
    /// The copy differs from its declared source.
    Declared,
    /// The line names a skill, command, file or heading that was renamed or deleted.
    RemovedTarget,
    /// One change replaced a token in several files, and missed this line.
    Sweep,
    /// Two files were identical until one of them changed.
    Mirror,
    /// The text equals, or nearly equals, the old text of another passage.
    Copy,
    /// The line has a token that the pending change replaced elsewhere.
    Fact,
    /// A list of sibling skills lacks one that the pending change added.
    Inventory,
}

impl Evidence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::RemovedTarget => "removed-target",
            Self::Sweep => "sweep",
            Self::Mirror => "mirror",
            Self::Copy => "copy",
            Self::Fact => "fact",
            Self::Inventory => "inventory",
        }
    }
}

/// The severity of a finding, highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Level {
    Error,
    Warning,
    Note,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// A range of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassageLocation {
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    /// The byte range in the decoded text. It is empty if the file was deleted.
    pub span: Range<usize>,
    /// Identifies the text in `sklink-forks.toml`: the hash of the first passage, or of the line, file or token.
    pub hash: u64,
    /// Whether the project declares this text as a source.
    pub declared: bool,
}

/// How to update the span of a copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Repair {
    /// The copy has the old words of the source, so the span of the source replaces it.
    CopySource {
        /// Whether only their position in the file pairs the old and the new text of the source.
        is_paired_by_position: bool,
    },
    /// A three-way merge of the copy with these two versions of the source.
    Merge { old: String, new: String },
    /// This text replaces the copy.
    Replace(String),
    /// The copy is a whole file that a `[[shared]]` entry declares. `hint` says how to resolve the finding.
    SharedFile { hint: String },
    /// No single edit is correct, for this reason.
    Manual(String),
}

/// One stale location.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub copy: PassageLocation,
    /// The current location of the change. Its file does not exist if the change deleted it.
    pub source: PassageLocation,
    pub level: Level,
    /// One sentence that states the evidence.
    pub reason: String,
    /// The word diff from the copy to what it should state. A duplicate has none.
    pub diff: Vec<DiffSegment>,
    pub consequence: Consequence,
    pub repair: Repair,
    /// The commit that made the change, if history identifies one.
    pub commit: Option<Commit>,
    /// Whether the change is not committed yet.
    pub uncommitted: bool,
    /// Whether `sync` maintains the copy.
    pub tracked: bool,
}

impl Finding {
    /// Whether the copy is a tracked list, whose marker stands for its source.
    pub fn is_tracked_list(&self) -> bool {
        self.tracked && self.source.path == self.copy.path && self.source.span.start == self.copy.span.start
    }

    pub fn is_shared_file(&self) -> bool {
        matches!(self.repair, Repair::SharedFile { .. })
    }
}

/// The findings that one change caused: one decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// Stable while the changed text is. The id of a change-time rule ends with a prefix of the base commit's id.
    pub id: String,
    pub kind: Kind,
    /// None for duplicates, and for passages that differ with neither a declared source nor history.
    pub evidence: Option<Evidence>,
    /// The source of the first finding.
    pub source: PassageLocation,
    /// The first words of the changed text.
    pub excerpt: String,
    pub findings: Vec<Finding>,
    /// Orders rules of one class, highest first. For duplicates, the number of repeated bytes.
    pub weight: f32,
    /// Whether it was found at change time: the change is uncommitted, or newer than `Options::since`.
    pub is_pending: bool,
    /// The key of `[values]` that the findings restate.
    pub value_name: Option<String>,
}

impl Rule {
    /// Creates a rule whose id depends on `kind` and on `words`, the normalized text of its source.
    pub fn new(kind: Kind, source: PassageLocation, words: &str, findings: Vec<Finding>) -> Self {
        let id = format!("{:010x}", hash_rule_key(kind.as_str(), words) >> 24);
        let evidence = (source.declared && kind != Kind::Duplicate).then_some(Evidence::Declared);
        Self {
            id,
            kind,
            evidence,
            source,
            excerpt: create_excerpt(words),
            findings,
            weight: 0.0,
            is_pending: false,
            value_name: None,
        }
    }

    pub fn get_highest_level(&self) -> Level {
        self.findings.iter().map(|finding| finding.level).min().unwrap_or(Level::Note)
    }

    pub fn get_highest_consequence(&self) -> Consequence {
        self.findings.iter().map(|finding| finding.consequence).min().unwrap_or(Consequence::None)
    }
}

pub(crate) fn hash_rule_key(class: &str, key: &str) -> u64 {
    xxh3_64_with_seed(key.as_bytes(), xxh3_64_with_seed(class.as_bytes(), 0))
}

pub(crate) fn create_excerpt(words: &str) -> String {
    const MAX_EXCERPT_CHARS: usize = 72;
    match words.char_indices().nth(MAX_EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", words[..end].trim_end()),
        None => words.to_owned(),
    }
}
