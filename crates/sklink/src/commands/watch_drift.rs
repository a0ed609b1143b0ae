//! Drift detection in `watch`: a copy is reported on the save that makes it stale.

use std::collections::HashSet;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use sklink_compiler::Db;
use sklink_compiler::{Code, Diagnostic};
use sklink_drift::{Drift, Finding, Kind, Options, Report, Rule, Scope, Search, SkippedCheck};
use sklink_project::{Changes, Project, Watcher};
use sklink_syntax::tracked_copy;

use crate::output::drift::excerpts::DEFAULT_NOTE_COUNT;
use crate::output::drift::human::render_rules;
use crate::output::{self, format_count, sanitize_text};

/// Identifies a finding across changes to its source.
type FindingKey = (Kind, String, u64, String);

#[derive(Default)]
pub(super) struct DriftMonitor {
    drift: Drift,
    pub(super) report: Report,
    /// `None` before the first update.
    known_findings: Option<HashSet<FindingKey>>,
    /// The rules that the last update added, with only their new copies.
    new_rules: Vec<Rule>,
    notes: Vec<String>,
    error: Option<String>,
    /// Whether an edit interrupted the last search.
    is_cancelled: bool,
}

impl DriftMonitor {
    /// Returns whether the findings have changed. Returns early if `watcher` reports an edit, and must be called again
    /// after it. The callback of `watcher` must unpark the current thread.
    pub(super) fn update_findings(&mut self, project: &mut Project, changes: &Changes, watcher: &Watcher) -> bool {
        let was_cancelled = std::mem::take(&mut self.is_cancelled);
        if !was_cancelled && self.is_idle(project, changes) {
            return false;
        }
        let result = match self.drift.refresh(project, &Options { scope: Scope::History, ..Options::default() }) {
            Ok(search) => run_until_edit(search, project, watcher, self.known_findings.is_none()),
            Err(error) => Some(Err(error.to_string())),
        };
        let Some(result) = result else {
            self.is_cancelled = true;
            return false;
        };
        match result {
            Ok(report) => {
                let is_new =
                    |it: &&Diagnostic| it.code == Code::InvalidConfiguration && !self.report.diagnostics.contains(it);
                self.notes.extend(report.diagnostics.iter().filter(is_new).map(Diagnostic::to_string));
                (self.report, self.error) = (report, None);
            }
            Err(error) => {
                let message = format!("Drift is not checked: {error}");
                self.notes.extend((self.error.as_ref() != Some(&message)).then(|| message.clone()));
                self.error = Some(message);
                return false;
            }
        }
        let current_findings: HashSet<FindingKey> =
            self.report.iter_findings().map(|(rule, finding)| get_finding_key(rule, finding)).collect();
        let previous_findings = self.known_findings.replace(current_findings).unwrap_or_else(|| {
            self.notes.extend(self.report.skipped_checks.iter().map(|check| format!("Drift: {check}.")));
            // An edit that cancelled the first search may have caused any of the uncommitted findings.
            let is_preexisting = |finding: &Finding| !(was_cancelled && finding.uncommitted);
            let count = self.report.rules.iter().filter(|rule| rule.findings.iter().any(is_preexisting)).count();
            let rules = format_count(count, "rule");
            self.notes.extend((count > 0).then(|| format!("{rules} had drifted already; see `sklink drift`.")));
            let findings = self.report.iter_findings().filter(|(_, finding)| is_preexisting(finding));
            findings.map(|(rule, finding)| get_finding_key(rule, finding)).collect()
        });
        let new_part = |rule: &Rule| {
            let findings: Vec<_> = rule
                .findings
                .iter()
                .filter(|finding| !previous_findings.contains(&get_finding_key(rule, finding)))
                .cloned()
                .collect();
            (!findings.is_empty()).then(|| Rule { findings, ..rule.clone() })
        };
        self.new_rules = self.report.rules.iter().filter_map(new_part).collect();
        self.known_findings.as_ref() != Some(&previous_findings)
    }

    /// Call it when the project has a new database.
    pub(super) fn reset_inputs(&mut self) {
        self.drift = Drift::default();
    }

    /// Prints the results of the last update in the human format.
    pub(super) fn print_new_findings(&mut self) -> io::Result<()> {
        self.notes.drain(..).for_each(|note| output::print_note(sanitize_text(&note)));
        output::print_styled(&render_rules(&std::mem::take(&mut self.new_rules), DEFAULT_NOTE_COUNT))
    }

    /// With no history, only a tracked copy, a shared file or a value can become stale.
    fn is_idle(&self, project: &Project, changes: &Changes) -> bool {
        let db = project.db();
        let has_marker = |path: &String| {
            sklink_compiler::read_text(db, db.intern_file(path))
                .is_ok_and(|text| text.text.contains(tracked_copy::OPEN))
        };
        let is_markdown = |path: &&String| path.to_ascii_lowercase().ends_with(".md");
        self.report.skipped_checks.contains(&SkippedCheck::NoRepository)
            && self.report.counts.tracked == 0
            && self.report.rules.is_empty()
            && project.config().shared.is_empty()
            && project.config().values.is_empty()
            && !changes.rescan
            && !changes.paths.iter().filter(is_markdown).any(has_marker)
    }
}

/// Runs `search` on another thread. Returns `None` on an edit; applying that edit then cancels the search.
fn run_until_edit(
    search: Search,
    project: &Project,
    watcher: &Watcher,
    saves_cache: bool,
) -> Option<Result<Report, String>> {
    let (db, main_thread, (sender, results)) = (project.db().clone(), thread::current(), mpsc::channel());
    thread::spawn(move || {
        let _span = tracing::info_span!("drift_search").entered();
        let result = catch_unwind(AssertUnwindSafe(|| search.find_drift(&db)));
        drop(db);
        if saves_cache && matches!(result, Ok(Ok(_))) {
            search.save_cache();
        }
        let _ =
            sender.send(result.map_or(Err("internal error".to_owned()), |it| it.map_err(|error| error.to_string())));
        main_thread.unpark();
    });
    loop {
        match results.try_recv() {
            Ok(result) => return Some(result),
            Err(_) if watcher.has_pending_edits() => return None,
            Err(_) => thread::park(),
        }
    }
}

fn get_finding_key(rule: &Rule, finding: &Finding) -> FindingKey {
    (rule.kind, finding.copy.path.clone(), finding.copy.hash, finding.source.path.clone())
}
