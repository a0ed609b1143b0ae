//! The analyses that produce diagnostics. Each one reads the same queries as `check` or `drift`.

use std::collections::{BTreeSet, HashSet};

use sklink_compiler::{Code, Diagnostic, Location, check_all, check_document, find_owner};
use sklink_drift::{Finding, Kind, Report, Rule, Search};
use sklink_project::{Config, Project};

pub struct CheckResult {
    /// The files whose text has changed since the previous result.
    pub changed_paths: BTreeSet<String>,
    /// If false, `diagnostics` has only those in `changed_paths`, and a complete result follows.
    pub is_complete: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// The problems that are not in a [`CheckResult`].
pub struct SearchResult {
    /// The errors of tracked copies outside documents, and of the drift settings.
    pub diagnostics: Vec<Diagnostic>,
    pub report: Report,
}

#[derive(Clone, Copy)]
pub enum Problem<'a> {
    Diagnostic(&'a Diagnostic),
    Finding(&'a Rule, &'a Finding),
}

impl<'a> Problem<'a> {
    pub fn get_path(self) -> &'a str {
        match self {
            Self::Diagnostic(diagnostic) => &diagnostic.location.path,
            Self::Finding(_, finding) => &finding.copy.path,
        }
    }
}

impl SearchResult {
    pub fn iter_problems(&self) -> impl Iterator<Item = Problem<'_>> {
        let findings = self.report.iter_findings().map(|(rule, finding)| Problem::Finding(rule, finding));
        self.diagnostics.iter().map(Problem::Diagnostic).chain(findings)
    }
}

pub(crate) fn check_documents(project: &Project, load_error: Option<Diagnostic>) -> CheckResult {
    let mut diagnostics = project.finalize_diagnostics(check_all(project.db()));
    diagnostics.extend(load_error);
    CheckResult { changed_paths: BTreeSet::new(), is_complete: true, diagnostics }
}

/// Checks only the documents that own `paths`, and returns the diagnostics in `paths`.
pub(crate) fn check_files(project: &Project, paths: &BTreeSet<String>) -> Vec<Diagnostic> {
    let db = project.db();
    let owners: HashSet<_> = paths.iter().filter_map(|path| find_owner(db, path)).collect();
    let diagnostics = owners.into_iter().flat_map(|owner| check_document(db, owner).diagnostics.iter().cloned());
    let mut diagnostics = project.finalize_diagnostics(diagnostics.collect());
    diagnostics.retain(|diagnostic| paths.contains(&diagnostic.location.path));
    diagnostics
}

pub(crate) fn run_project_lints(project: &Project) -> Vec<Diagnostic> {
    tracing::info_span!("project_lints").in_scope(|| project.run_project_lints())
}

/// `search` is the result of the last [`sklink_drift::Drift::refresh`].
pub(crate) fn search_drift(project: &Project, search: &Result<Search, String>) -> SearchResult {
    let _span = tracing::info_span!("drift_search").entered();
    let (db, mut diagnostics) = (project.db(), Vec::new());
    let report = search.clone().and_then(|search| search.find_drift(db).map_err(|error| error.to_string()));
    let mut report = report.unwrap_or_else(|message| {
        diagnostics.push(Diagnostic::new(Code::InvalidConfiguration, Location::from_path(Config::FILE), message));
        Report::default()
    });
    // The check reports the errors of the tracked copies in documents.
    let is_checked = |path: &str, code| {
        let is_same = |diagnostic: &Diagnostic| diagnostic.code == code && diagnostic.location.path == path;
        find_owner(db, path).is_some_and(|owner| check_document(db, owner).diagnostics.iter().any(is_same))
    };
    diagnostics.extend(report.diagnostics.drain(..).filter(|it| !is_checked(&it.location.path, it.code)));
    for rule in report.rules.iter_mut().filter(|rule| rule.kind == Kind::Edited) {
        rule.findings.retain(|finding| !is_checked(&finding.copy.path, Code::EditedCopy));
    }
    SearchResult { diagnostics, report }
}
