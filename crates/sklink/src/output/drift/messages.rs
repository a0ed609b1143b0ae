//! The messages shared by all drift output formats.

use sklink_drift::{
    Consequence, Evidence, Finding, Kind, Level, PassageLocation, Repair, Report, Rule, SkippedCheck, is_fixable,
};

use crate::ci::truncate_text;
use crate::output::format_count;

pub(crate) fn format_copy_count(count: usize) -> String {
    if count == 1 { "1 copy".to_owned() } else { format!("{count} copies") }
}

pub(super) fn format_location(location: &PassageLocation) -> String {
    // A deleted file has no lines.
    if location.span.is_empty() { location.path.clone() } else { format!("{}:{}", location.path, location.start_line) }
}

pub(crate) fn format_skipped_check(skipped_check: &SkippedCheck) -> String {
    format!("{skipped_check}; {}", skipped_check.get_hint())
}

/// Describes the findings of `rule` in one clause.
pub(crate) fn format_finding_title(rule: &Rule) -> String {
    let count = rule.findings.len();
    let (copies, lines) = (format_copy_count(count), format_count(count, "line"));
    let (suffix, be) = if count == 1 { ("s", "is") } else { ("", "are") };
    let is_shared = rule.findings.iter().any(Finding::is_shared_file);
    let headline = match (rule.kind, rule.evidence) {
        (Kind::Stale, _) if is_shared && rule.findings.iter().any(|it| it.source.path != rule.source.path) => {
            format!("{copies} of shared files are out of date")
        }
        (Kind::Stale, _) if is_shared => format!("{copies} of a shared file {be} out of date"),
        (Kind::Edited, _) if is_shared => format!("{copies} of a shared file {be} edited in place"),
        _ if let Some(name) = &rule.value_name => {
            return format!("{} of the value `{name}` {be} out of date", format_count(count, "restatement"));
        }
        (Kind::Stale, _) if rule.findings.iter().all(Finding::is_tracked_list) => {
            return format!("{} of skills {be} out of date", format_count(count, "list"));
        }
        (Kind::Stale, Some(Evidence::RemovedTarget)) => {
            return format!("{lines} name{suffix} a target that was renamed or deleted");
        }
        (Kind::Stale, Some(Evidence::Sweep)) => {
            return format!("{lines} keep{suffix} a token that other files replaced");
        }
        (Kind::Stale, Some(Evidence::Mirror)) => return format!("{copies} of a file lack{suffix} its latest change"),
        (Kind::Stale, Some(Evidence::Inventory)) => {
            return format!("{} lack{suffix} a new skill", format_count(count, "list"));
        }
        (Kind::Stale, Some(Evidence::Fact)) => format!("{lines} state{suffix} something that changed"),
        (Kind::Stale, _) => format!("{copies} keep{suffix} the old text of a passage that changed"),
        (Kind::Edited, _) => format!("{copies} {be} tracked, but edited in place"),
        (Kind::Diverged, _) if rule.source.declared => format!("{copies} differ{suffix} from a declared source"),
        (Kind::Diverged, _) => format!("{copies} differ{suffix} from a similar passage"),
        (Kind::Duplicate, _) => format!("{copies} repeat{suffix} a passage"),
    };
    match rule.get_highest_consequence() {
        Consequence::None => headline,
        consequence => format!("{headline} ({})", consequence.as_str()),
    }
}

/// Describes the commit or uncommitted edit that caused `finding`, if known.
pub(crate) fn format_cause(finding: &Finding) -> Option<String> {
    match &finding.commit {
        Some(commit) => Some(format!("{} {} {}", &commit.id[..8], commit.date, truncate_text(&commit.subject, 100))),
        None => finding.uncommitted.then(|| "an edit that is not committed yet".to_owned()),
    }
}

/// Describes how to resolve `rule`.
pub(crate) fn format_hint(rule: &Rule) -> String {
    let (id, is_tracked) = (&rule.id, rule.findings.iter().all(|finding| finding.tracked));
    match rule.kind {
        _ if let Some(Repair::SharedFile { hint }) = rule.findings.first().map(|it| &it.repair) => hint.clone(),
        _ if rule.value_name.is_some() && !rule.findings.iter().any(|finding| is_fixable(rule, finding)) => {
            "edit it by hand; `sklink sync --dry-run` says why it is not replaced".to_owned()
        }
        _ if rule.value_name.is_some() => "run `sklink sync`".to_owned(),
        Kind::Stale if is_tracked => "run `sklink sync`".to_owned(),
        Kind::Stale if rule.findings.iter().any(|finding| is_fixable(rule, finding)) => {
            format!("run `sklink drift --fix {id}`, or `--accept {id}` if it is meant to differ")
        }
        Kind::Stale => format!("edit it by hand, or run `sklink drift --accept {id}` if it is correct"),
        Kind::Edited => {
            "move the edit to the source and run `sklink sync`, or remove the markers to fork it".to_owned()
        }
        Kind::Diverged => format!("make them agree, or run `sklink drift --accept {id}`"),
        Kind::Duplicate => format!("run `sklink extract {id}` to give them one source"),
    }
}

/// Summarizes `report` in one sentence. Reports no drift only if no check was skipped.
pub(crate) fn format_summary(report: &Report) -> String {
    let count = |level| report.rules.iter().filter(|rule| rule.get_highest_level() == level).count();
    let levels = [
        (count(Level::Error) + report.diagnostics.len(), "error"),
        (count(Level::Warning), "warning"),
        (count(Level::Note), "note"),
    ];
    let found: Vec<_> =
        levels.iter().filter(|level| level.0 > 0).map(|&(count, noun)| format_count(count, noun)).collect();
    let mut read = format_count(report.counts.files, "file");
    if report.counts.commits > 0 {
        read += &format!(" and {}", format_count(report.counts.commits, "commit"));
    }
    match (found.is_empty(), report.skipped_checks.is_empty()) {
        (true, true) if report.counts.older > 0 => format!("No new drift in {read}."),
        (true, true) => format!("No drift in {read}."),
        (true, false) => format!("Incomplete: nothing found in {read}, but not everything was checked."),
        (false, true) => format!("{} in {read}.", found.join(", ")),
        (false, false) => format!("Incomplete: {} in {read}, and not everything was checked.", found.join(", ")),
    }
}

/// Summarizes the findings that are counted but not listed.
pub(crate) fn format_omitted_counts(report: &Report) -> Option<String> {
    let counts = report.counts;
    let parts = [
        (counts.older, format!("{} that drifted earlier", format_copy_count(counts.older))),
        (counts.accepted, format_count(counts.accepted, "accepted fork")),
        (counts.deliberate, format!("{} adapted on purpose", format_copy_count(counts.deliberate))),
        (counts.doubtful, format!("{} with weak evidence (see --all)", format_copy_count(counts.doubtful))),
        (counts.generated, format_count(counts.generated, "generated file")),
        (counts.frozen, format_count(counts.frozen, "frozen file")),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1).collect();
    (!parts.is_empty()).then(|| format!("Not listed: {}.", parts.join(", ")))
}
