//! Drift for CI services: one annotation for each stale location, and one at each change.

use std::collections::HashMap;

use camino::Utf8Path;
use sklink_drift::{Finding, Kind, PassageLocation, Report, Rule, SkippedCheck};

use super::excerpts::split_diff;
use super::messages;
use crate::ci::{self, Annotation, Check, Location};

/// The limit on the locations that the annotation at a change names.
const MAX_LOCATIONS: usize = 10;

/// `change_annotations` come first, since GitHub shows only ten annotations of each level.
pub(super) fn create_ci_report(report: &Report, change_annotations: Vec<Annotation>) -> ci::Report {
    let mut annotations = change_annotations;
    annotations.extend(report.diagnostics.iter().map(Annotation::from));
    annotations.extend(report.iter_findings().map(create_annotation));
    let skipped_checks = report.skipped_checks.iter().filter(|check| **check != SkippedCheck::HistoryOff);
    ci::Report { command: "drift", annotations, notices: skipped_checks.map(messages::format_skipped_check).collect() }
}

pub(crate) fn create_annotation((rule, finding): (&Rule, &Finding)) -> Annotation {
    let mut lines = vec![finding.reason.clone(), format!("source: {}", messages::format_location(&finding.source))];
    lines.extend(messages::format_cause(finding).map(|cause| format!("since: {cause}")));
    if !finding.diff.is_empty() {
        let (old, new) = split_diff(&finding.diff);
        lines.push(format!("found: {old}"));
        lines.extend(new.map(|new| format!("expected: {new}")));
    }
    lines.push(format!("hint: {}", messages::format_hint(rule)));
    let source = Some(&finding.source).filter(|source| !source.span.is_empty());
    Annotation {
        check: describe_check(rule.kind),
        level: finding.level,
        message: lines.join("\n"),
        location: convert_location(&finding.copy),
        related: source.map(|source| (convert_location(source), "the source".to_owned())).into_iter().collect(),
        // The identity does not depend on the source's text, so an alert survives further edits.
        identity: format!("{:x}{}", finding.copy.hash, finding.source.path),
    }
}

/// One annotation for each changed location that left lines stale. GitHub shows an annotation beside the diff only in
/// a changed file, and the stale lines are usually in other files.
pub(super) fn create_change_annotations(report: &Report, root: &Utf8Path, has_since: bool) -> Vec<Annotation> {
    let mut changes: Vec<(&Rule, Vec<&Finding>)> = Vec::new();
    let mut change_indexes = HashMap::new();
    for (rule, finding) in report.iter_findings() {
        if rule.kind == Kind::Stale && (has_since || finding.uncommitted) {
            let key = (&rule.id, &finding.source.path, finding.source.start_line);
            let index = *change_indexes.entry(key).or_insert_with(|| {
                changes.push((rule, Vec::new()));
                changes.len() - 1
            });
            changes[index].1.push(finding);
        }
    }
    changes.retain(|(_, findings)| root.join(&findings[0].source.path).is_file());
    changes.iter().map(|(rule, findings)| create_change_annotation(rule, findings)).collect()
}

fn create_change_annotation(rule: &Rule, findings: &[&Finding]) -> Annotation {
    let format_line =
        |finding: &&Finding| format!("{}: {}", messages::format_location(&finding.copy), split_diff(&finding.diff).0);
    let mut lines = vec![findings[0].reason.clone()];
    lines.push(format!("hint: {}", messages::format_hint(rule)));
    lines.extend(findings.iter().take(MAX_LOCATIONS).map(format_line));
    lines.extend((findings.len() > MAX_LOCATIONS).then(|| format!("and {} more", findings.len() - MAX_LOCATIONS)));
    let level = findings.iter().map(|finding| finding.level).fold(findings[0].level, Ord::min);
    Annotation {
        check: Check { title: "This change left lines stale".to_owned(), ..describe_check(rule.kind) },
        level,
        message: lines.join("\n"),
        location: convert_location(&findings[0].source),
        related: Vec::new(),
        identity: rule.id.clone(),
    }
}

fn convert_location(location: &PassageLocation) -> Location {
    Location {
        path: location.path.clone(),
        start_line: location.start_line as usize,
        end_line: location.end_line as usize,
    }
}

fn describe_check(kind: Kind) -> Check {
    let (title, help) = match kind {
        Kind::Stale => (
            "These lines are stale",
            "The lines state something that has changed elsewhere. Update them with `sklink drift --fix ID`, \
             or record them as deliberate with `sklink drift --accept ID`.",
        ),
        Kind::Edited => (
            "This tracked copy was edited in place",
            "A tracked copy or a shared file follows its source. Move the edit there and run `sklink sync`.",
        ),
        Kind::Diverged => (
            "This copy differs",
            "The passage is nearly the same as another. Make them agree, or record it with `sklink drift --accept ID`.",
        ),
        Kind::Duplicate => {
            ("This passage is repeated", "Identical copies can drift later. `sklink extract ID` gives them one source.")
        }
    };
    Check { id: format!("drift/{}", kind.as_str()), title: title.to_owned(), help: help.to_owned() }
}
