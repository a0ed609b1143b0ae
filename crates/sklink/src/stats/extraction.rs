//! What extracting text would save.

use std::cmp::Reverse;

use serde::Serialize;
use sklink_compiler::{Database, Db, Host, read_text};
use sklink_drift::{PassageLocation, Rule, detect_duplicates};
use sklink_project::Project;

use super::cost::Cost;
use super::tokens;

#[derive(Serialize)]
pub(crate) struct Extraction {
    /// Passages with identical copies that are not tracked.
    pub(crate) repeated_passages: usize,
    /// The tokens of all copies but one, which `extract` would remove from the sources.
    pub(crate) repeated_tokens: usize,
    /// The tokens of those passages in bodies. They leave the context if they are included `as: reference`.
    pub(crate) repeated_in_bodies: usize,
    pub(crate) long_bodies: usize,
    /// The tokens that must move to references for every body to be within the limit.
    pub(crate) tokens_past_limit: usize,
}

pub(super) fn find_duplicates(project: &Project) -> anyhow::Result<Vec<Rule>> {
    Ok(detect_duplicates(project)?.rules)
}

impl Extraction {
    pub(super) fn new(db: &Database, duplicates: &[Rule], costs: &[Cost]) -> Self {
        let copies = || duplicates.iter().flat_map(|rule| &rule.findings).map(|finding| &finding.copy);
        let in_body = |location: &&PassageLocation| {
            db.find_document(&location.path).is_some_and(|it| it.kind(db) == sklink_compiler::Kind::Skill)
        };
        let excess = || costs.iter().map(|cost| cost.tokens.body.saturating_sub(Host::BODY_TOKENS));
        Self {
            repeated_passages: duplicates.len(),
            repeated_tokens: count_span_tokens(db, copies().collect()),
            repeated_in_bodies: count_span_tokens(
                db,
                copies().chain(duplicates.iter().map(|rule| &rule.source)).filter(in_body).collect(),
            ),
            long_bodies: excess().filter(|excess| *excess > 0).count(),
            tokens_past_limit: excess().sum(),
        }
    }
}

fn count_span_tokens(db: &Database, mut locations: Vec<&PassageLocation>) -> usize {
    // A part of a source can be a copy in another rule, and counts once.
    locations.sort_unstable_by_key(|location| (&location.path, location.span.start, Reverse(location.span.end)));
    locations.dedup_by(|inner, outer| inner.path == outer.path && inner.span.end <= outer.span.end);
    let count = |db: &Database, location: &&PassageLocation| {
        read_text(db, db.intern_file(&location.path))
            .map_or(0, |text| tokens::count_tokens(&text.text[location.span.clone()]))
    };
    db.map_parallel(&locations, count).iter().sum()
}
