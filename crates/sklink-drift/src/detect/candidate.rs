//! A finding before overlapping ones are merged and the rest are grouped into rules.

use std::sync::Arc;

use crate::finding::{Evidence, Finding, Kind};

/// What the findings of one rule have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RuleKey {
    pub(crate) kind: Kind,
    pub(crate) evidence: Option<Evidence>,
    /// Identifies the change: the text of a source, a token or a path.
    pub(crate) subject: Arc<str>,
    /// Whether the finding depends on the base commit, and so may be absent from an audit.
    pub(crate) is_pending: bool,
}

impl RuleKey {
    pub(crate) fn from_evidence(evidence: Evidence, subject: &str, is_pending: bool) -> Self {
        Self { kind: Kind::Stale, evidence: Some(evidence), subject: subject.into(), is_pending }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Candidate {
    pub(crate) key: RuleKey,
    pub(crate) excerpt: String,
    pub(crate) weight: f32,
    pub(crate) finding: Finding,
}
