//! The request to the linker, and its result.

use std::collections::{BTreeMap, BTreeSet};

use super::choice::BlockChoice;
use super::link_diagnostic::LinkDiagnostic;
use crate::{Db, Dependency, Document, Edition, Layout};

/// A compiled skill. If `diagnostics` contains an error, `files` is incomplete and must not be used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linked {
    /// By their paths in the skill's directory.
    pub files: BTreeMap<String, Content>,
    pub diagnostics: Vec<LinkDiagnostic>,
    pub dependencies: BTreeSet<Dependency>,
    /// The skills that its text tells an agent to load.
    pub calls: BTreeSet<Document>,
    /// Source paths of other documents' Markdown files that are emitted because included text references them.
    pub emitted_sources: BTreeSet<String>,
    /// What each pick block chose, and why.
    pub choices: Vec<BlockChoice>,
    /// The pins that reproduce this result without an intent.
    pub pins: Vec<String>,
    /// Whether the ranker was called.
    pub searched: bool,
    pub(crate) edition_reads: BTreeSet<EditionRead>,
}

/// A property of the edition on which a result depends.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EditionRead {
    /// Whether this name matches in a condition.
    Condition(String),
    /// The target's value for this name.
    Value(String),
    /// Whether it contains this skill.
    Skill(Document),
    /// Whether it is a target with the flat layout.
    Layout,
}

impl EditionRead {
    pub(super) fn is_equal_in(&self, db: &dyn Db, a: Edition, b: Edition) -> bool {
        let (a_spec, b_spec) = (a.get_spec(db), b.get_spec(db));
        match self {
            Self::Condition(name) => a.matches_name(db, name) == b.matches_name(db, name),
            Self::Value(name) => a_spec.and_then(|it| it.values.get(name)) == b_spec.and_then(|it| it.values.get(name)),
            Self::Skill(skill) => a.includes_skill(db, *skill) == b.includes_skill(db, *skill),
            Self::Layout => {
                a_spec.is_some_and(|it| it.layout == Layout::Flat) == b_spec.is_some_and(|it| it.layout == Layout::Flat)
            }
        }
    }
}

impl Linked {
    /// The main file's name in [`Linked::files`].
    pub const ENTRY: &str = "SKILL.md";
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// The bytes of a source file.
    Copy {
        path: String,
        executable: bool,
    },
}

/// Scores catalogs for an intent, in their order. Zero or less means that a catalog is not relevant.
pub type Ranker<'a> = &'a dyn Fn(&[Document]) -> Result<Vec<f32>, String>;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Names of catalogs, `key=value` for variables, `-` or `+`.
    pub pins: &'a [String],
    /// Present if there is an intent.
    pub ranker: Option<Ranker<'a>>,
}
