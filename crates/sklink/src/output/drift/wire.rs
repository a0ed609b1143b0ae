//! The JSON format of drift.

use serde::Serialize;
use sklink_drift::{self as drift, Evidence, PassageLocation, Report, Rule};

use crate::output::wire::{Diagnostic, convert_diagnostics};

#[derive(Serialize)]
pub(super) struct Reply<'a> {
    findings: Vec<Finding<'a>>,
    unchecked: Vec<SkippedCheck>,
    counts: Counts,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Finding<'a> {
    id: &'a str,
    kind: &'static str,
    evidence: Option<&'static str>,
    severity: &'static str,
    reason: &'a str,
    copy: Location<'a>,
    source: Location<'a>,
    consequence: &'static str,
    diff: Vec<DiffSegment<'a>>,
    commit: Option<Commit<'a>>,
    uncommitted: bool,
    tracked: bool,
}

#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    start_line: u32,
    end_line: u32,
    declared: bool,
}

#[derive(Serialize)]
pub(crate) struct DiffSegment<'a> {
    change: &'static str,
    text: &'a str,
}

#[derive(Serialize)]
struct Commit<'a> {
    id: &'a str,
    subject: &'a str,
    time: i64,
    date: &'a str,
}

#[derive(Serialize)]
pub(crate) struct SkippedCheck {
    code: &'static str,
    message: String,
    hint: String,
}

#[derive(Serialize)]
struct Counts {
    files: usize,
    passages: usize,
    commits: usize,
    tracked: usize,
    generated: usize,
    frozen: usize,
    deliberate: usize,
    doubtful: usize,
    accepted: usize,
    older: usize,
}

pub(crate) fn convert_check(check: &drift::SkippedCheck) -> SkippedCheck {
    SkippedCheck { code: check.get_code(), message: check.to_string(), hint: check.get_hint() }
}

pub(super) fn create_reply(report: &Report) -> Reply<'_> {
    let drift::Counts { files, passages, commits, tracked, generated, frozen, deliberate, doubtful, accepted, older } =
        report.counts;
    Reply {
        findings: convert_findings(report),
        unchecked: report.skipped_checks.iter().map(convert_check).collect(),
        counts: Counts { files, passages, commits, tracked, generated, frozen, deliberate, doubtful, accepted, older },
        diagnostics: convert_diagnostics(&report.diagnostics),
    }
}

pub(crate) fn convert_findings(report: &Report) -> Vec<Finding<'_>> {
    report.iter_findings().map(convert_finding).collect()
}

fn convert_finding<'a>((rule, finding): (&'a Rule, &'a drift::Finding)) -> Finding<'a> {
    let convert_commit =
        |drift::Commit { id, subject, time, date }: &'a drift::Commit| Commit { id, subject, time: *time, date };
    Finding {
        id: &rule.id,
        kind: rule.kind.as_str(),
        evidence: rule.evidence.map(Evidence::as_str),
        severity: finding.level.as_str(),
        reason: &finding.reason,
        copy: convert_location(&finding.copy),
        source: convert_location(&finding.source),
        consequence: finding.consequence.as_str(),
        diff: convert_diff(&finding.diff),
        commit: finding.commit.as_ref().map(convert_commit),
        uncommitted: finding.uncommitted,
        tracked: finding.tracked,
    }
}

fn convert_location(location: &PassageLocation) -> Location<'_> {
    let &PassageLocation { ref path, start_line, end_line, declared, .. } = location;
    Location { path, start_line, end_line, declared }
}

pub(crate) fn convert_diff<'a>(diff: &'a [drift::DiffSegment]) -> Vec<DiffSegment<'a>> {
    let convert_segment = |segment: &'a drift::DiffSegment| match segment {
        drift::DiffSegment::Same(text) => DiffSegment { change: "same", text },
        drift::DiffSegment::Removed(text) => DiffSegment { change: "removed", text },
        drift::DiffSegment::Added(text) => DiffSegment { change: "added", text },
    };
    diff.iter().map(convert_segment).collect()
}
