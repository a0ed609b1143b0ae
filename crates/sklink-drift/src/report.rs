//! What one search for drift found.

use crate::{Finding, Level, Rule};
use sklink_compiler::Diagnostic;

use crate::duplicates::Duplicate;
use crate::{Error, SkippedCheck};

/// The minimum length of an abbreviated id.
const MIN_ID_LENGTH: usize = 4;

#[derive(Debug, Default)]
pub struct Report {
    /// Most consequential first.
    pub rules: Vec<Rule>,
    /// The skipped checks. If there are any, an empty `rules` does not prove that there is no drift.
    pub skipped_checks: Vec<SkippedCheck>,
    /// Tracked copies whose marker or source is broken, and invalid entries of `[values]`.
    pub diagnostics: Vec<Diagnostic>,
    pub counts: Counts,
    /// Ordered by the bytes that they save. Empty unless the scope is [`Scope::All`](crate::Scope::All).
    pub duplicates: Vec<Duplicate>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Counts {
    pub files: usize,
    pub passages: usize,
    /// The commits that changed one of the files.
    pub commits: usize,
    pub tracked: usize,
    /// Files that a program writes, which are not compared.
    pub generated: usize,
    /// Changelogs, plans, test data, snapshots and installed skills, which are not compared.
    pub frozen: usize,
    /// Copies that were judged to differ on purpose.
    pub deliberate: usize,
    /// Stale copies with old and weak evidence, which only [`Scope::All`](crate::Scope::All) lists.
    pub doubtful: usize,
    /// Copies that the project has accepted as forks.
    pub accepted: usize,
    /// Copies that had drifted before [`Options::since`](crate::Options::since).
    pub older: usize,
}

impl Report {
    /// Every copy, with its rule.
    pub fn iter_findings(&self) -> impl Iterator<Item = (&Rule, &Finding)> {
        self.rules.iter().flat_map(|rule| rule.findings.iter().map(move |finding| (rule, finding)))
    }

    /// The level of the most serious finding or diagnostic.
    pub fn get_highest_level(&self) -> Option<Level> {
        self.rules.iter().map(Rule::get_highest_level).chain(self.diagnostics.first().map(|_| Level::Error)).min()
    }

    /// The copies that `ids` select, each as `ID` or `ID:PATH`. With no ids, those that match `by_default`.
    pub(crate) fn select_findings(
        &self,
        ids: &[String],
        by_default: impl Fn(&Rule, &Finding) -> bool,
    ) -> Result<Vec<(&Rule, &Finding)>, Error> {
        let mut selectors = Vec::new();
        for argument in ids {
            let (id, path) = argument.split_once(':').unwrap_or((argument, ""));
            let id = find_by_id(self.rules.iter().map(|rule| rule.id.as_str()), id)?;
            selectors.push((
                argument,
                id.ok_or_else(|| Error::UnknownId(argument.clone()))?,
                path.trim_end_matches('/'),
            ));
        }
        let selects = |&(_, id, path): &(_, &str, &str), (rule, finding): (&Rule, &Finding)| {
            rule.id == id && sklink_compiler::paths::strip_directory(path, &finding.copy.path).is_some()
        };
        if let Some(unmatched) =
            selectors.iter().find(|selectors| !self.iter_findings().any(|found| selects(selectors, found)))
        {
            return Err(Error::UnknownId(unmatched.0.clone()));
        }
        let is_selected = |&(rule, finding): &(&Rule, &Finding)| match ids {
            [] => by_default(rule, finding),
            _ => selectors.iter().any(|selectors| selects(selectors, (rule, finding))),
        };
        Ok(self.iter_findings().filter(is_selected).collect())
    }
}

/// Returns the one of `ids` that starts with `prefix`. Fails if several different ones do.
pub(crate) fn find_by_id<'a>(ids: impl Iterator<Item = &'a str>, prefix: &str) -> Result<Option<&'a str>, Error> {
    let mut matches = ids.filter(|id| prefix.len() >= MIN_ID_LENGTH && id.starts_with(prefix));
    let first = matches.next();
    if matches.any(|other| Some(other) != first) { Err(Error::AmbiguousId(prefix.to_owned())) } else { Ok(first) }
}
