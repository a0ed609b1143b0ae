//! Drift as one Markdown checklist, for a pull request comment or a job summary.

use sklink_drift::{Kind, Report, Rule};

use super::excerpts::{ChangeGroup, group_findings, select_rules, split_diff};
use super::messages;
use crate::ci::markdown::{escape_text, render_code_block, render_code_span, render_entry, render_page};
use crate::output::format_count;

/// Renders every error and warning, and `max_notes` notes. If `max_notes` is 0, all notes.
pub(super) fn render_checklist(report: &Report, max_notes: usize) -> String {
    let (rules, omitted_count) = select_rules(&report.rules, max_notes);
    let mut sentences = vec![messages::format_summary(report)];
    if omitted_count > 0 {
        sentences.push(format!("Run sklink drift --top 0 for {}.", format_count(omitted_count, "more note")));
    }
    sentences.extend(messages::format_omitted_counts(report));
    let notices: Vec<_> = report.skipped_checks.iter().map(messages::format_skipped_check).collect();
    let diagnostics = report.diagnostics.iter().map(|diagnostic| render_entry(&diagnostic.into()));
    let entries = diagnostics.chain(rules.iter().map(|rule| render_item(rule)));
    render_page("drift", &sentences.join(" "), &notices, entries, report.diagnostics.len() + rules.len())
}

fn render_item(rule: &Rule) -> String {
    let render_location = |location| render_code_span(&messages::format_location(location));
    let (groups, omitted_count) = group_findings(rule, false);
    let mut body = String::new();
    for ChangeGroup { first, texts } in groups {
        let cause =
            messages::format_cause(first).map_or_default(|cause| format!(", since {}", render_code_span(&cause)));
        body += &format!("- Source: {}{cause}. {}\n", render_location(&first.source), render_sentence(&first.reason));
        for findings in texts {
            let locations: Vec<_> = findings.iter().map(|finding| render_location(&finding.copy)).collect();
            let lines = match split_diff(&findings[0].diff) {
                _ if rule.kind == Kind::Duplicate => format!("  {}", rule.excerpt),
                (old, Some(new)) => format!("- {old}\n+ {new}"),
                (text, None) => format!("  {text}"),
            };
            let block = (!lines.trim().is_empty()).then(|| indent_lines(&render_code_block("diff", &lines)));
            body += &format!("- {}\n{}", locations.join(", "), block.unwrap_or_default());
        }
    }
    if omitted_count > 0 {
        body += &format!("- And {omitted_count} more.\n");
    }
    let (level, headline) = (rule.get_highest_level().as_str(), messages::format_finding_title(rule));
    format!(
        "- [ ] **{level}**: {headline}; {}.\n{}",
        render_sentence(&messages::format_hint(rule)),
        indent_lines(&body)
    )
}

/// Keeps the code spans of `sentence`, which contain users' text, and escapes everything else.
fn render_sentence(sentence: &str) -> String {
    // An empty part would join two spans, and let their text out.
    if sentence.contains("``") {
        return escape_text(sentence);
    }
    let render_part = |(index, part): (usize, &str)| {
        if index % 2 == 1 && !part.is_empty() { render_code_span(part) } else { escape_text(part) }
    };
    sentence.split('`').enumerate().map(render_part).collect()
}

/// Nests `text` in a list item. A carriage return also ends a line in Markdown.
fn indent_lines(text: &str) -> String {
    text.split_terminator(['\n', '\r']).map(|line| format!("  {line}\n")).collect()
}
