//! Drift in a terminal: one entry for each rule.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use sklink_drift::{DiffSegment, Kind, Level, Report, Rule};

use super::excerpts::{ChangeGroup, group_findings, select_rules, truncate_diff};
use super::messages;
use crate::output::{format_count, format_ignored_note, sanitize_text};

const BOLD: Style = Style::new().bold();
const LABEL: Style = AnsiColor::Blue.on_default();
const OLD: Style = AnsiColor::Red.on_default();
const NEW: Style = AnsiColor::Green.on_default();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub(super) fn render_report(report: &Report, max_notes: usize, ignored_skill_count: usize) -> String {
    let mut page = render_rules(&report.rules, max_notes);
    for check in &report.skipped_checks {
        let (style, level) = if check.is_read_failure() { (OLD.bold(), "error") } else { (WARNING, "warning") };
        let message = format!("{check}\n  hint: {}", check.get_hint());
        let _ = writeln!(page, "{style}{level}{style:#}: {}\n", sanitize_text(&message));
    }
    let summary = messages::format_summary(report);
    let _ = writeln!(page, "{BOLD}{summary}{BOLD:#}{}", format_ignored_note(ignored_skill_count));
    page.extend(messages::format_omitted_counts(report).map(|line| line + "\n"));
    page
}

/// Renders every error and warning, and `max_notes` notes. If `max_notes` is 0, nothing is omitted or truncated.
pub(crate) fn render_rules(rules: &[Rule], max_notes: usize) -> String {
    let (rules, omitted_count) = select_rules(rules, max_notes);
    let mut text: String = rules.iter().map(|rule| render_rule(rule, max_notes == 0)).collect();
    if omitted_count > 0 {
        let _ =
            writeln!(text, "… and {}; `sklink drift --top 0` shows all.\n", format_count(omitted_count, "more note"));
    }
    text
}

pub(crate) fn render_rule(rule: &Rule, is_untruncated: bool) -> String {
    let level = rule.get_highest_level();
    let style = match level {
        Level::Error => OLD.bold(),
        Level::Warning => WARNING,
        Level::Note => LABEL.bold(),
    };
    let (level, kind, headline) = (level.as_str(), rule.kind.as_str(), messages::format_finding_title(rule));
    let mut entry = format!("{style}{level}[{kind}]{style:#} {}: {BOLD}{headline}{BOLD:#}\n", rule.id);
    let mut add_line = |label: &str, text: &str| {
        let _ = writeln!(entry, "  {LABEL}{label:>8}{LABEL:#}  {text}");
    };
    let (groups, omitted_count) = group_findings(rule, is_untruncated);
    for ChangeGroup { first, texts } in groups {
        let declared = if first.source.declared { " (declared)" } else { "" };
        add_line("source", &sanitize_text(&(messages::format_location(&first.source) + declared)));
        if let Some(cause) = messages::format_cause(first) {
            add_line("since", &sanitize_text(&cause));
        }
        if let Some(evidence) = rule.evidence {
            add_line("evidence", &sanitize_text(&format!("{}: {}", evidence.as_str(), first.reason)));
        }
        for findings in texts {
            for finding in &findings {
                let label = if rule.kind == Kind::Stale { "stale" } else { "copy" };
                add_line(label, &sanitize_text(&messages::format_location(&finding.copy)));
            }
            let text = match rule.kind {
                Kind::Duplicate => sanitize_text(&rule.excerpt).into_owned(),
                _ => truncate_diff(&findings[0].diff, is_untruncated).iter().map(render_diff_segment).collect(),
            };
            if !text.is_empty() {
                add_line("|", text.trim_end());
            }
        }
    }
    if omitted_count > 0 {
        add_line("and", &format!("{omitted_count} more; `--top 0` lists them"));
    }
    add_line("hint", &sanitize_text(&messages::format_hint(rule)));
    entry + "\n"
}

/// Uses the markers of `git diff --word-diff`, which are readable without color.
fn render_diff_segment(segment: &DiffSegment) -> String {
    let mark_text = |style: Style, open: &str, text: &str, close: &str| {
        let trailing_spaces = &text[text.trim_end_matches(' ').len()..];
        format!("{style}{open}{}{close}{style:#}{trailing_spaces}", sanitize_text(text.trim_end()))
    };
    match segment {
        DiffSegment::Same(text) => sanitize_text(text).into_owned(),
        DiffSegment::Removed(text) => mark_text(OLD, "[-", text, "-]"),
        DiffSegment::Added(text) => mark_text(NEW, "{+", text, "+}"),
    }
}
