//! Drift findings and diagnostics as the page's JSON, each with the graph node that owns it.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sklink_compiler::{Db, Diagnostic, find_owner, hash_value, read_text};
use sklink_drift::{DiffSegment, Evidence, Finding, Kind, PassageLocation, Report, Rule};

use super::excerpt::{DiffSide, Passage};
use crate::graph::NodeIds;
use crate::output::drift::{excerpts, messages};

pub(super) struct FindingSerializer<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) ids: &'a NodeIds,
}

impl FindingSerializer<'_> {
    pub(super) fn serialize_drift(&self, report: &Report) -> Value {
        let rules = report.rules.iter().filter(|rule| rule.kind != Kind::Duplicate);
        json!({
            "rules": rules.map(|rule| self.serialize_rule(rule)).collect::<Value>(),
            "unchecked": report.skipped_checks.iter().map(messages::format_skipped_check).collect::<Value>(),
            "omitted": messages::format_omitted_counts(report),
        })
    }

    pub(super) fn serialize_diagnostics(&self, diagnostics: &[Diagnostic]) -> Value {
        let mut occurrence_counts = FxHashMap::<u64, usize>::default();
        let serialize_diagnostic = |diagnostic: &Diagnostic| {
            let Diagnostic { location, code, message, hints, fixes, .. } = diagnostic;
            // The id has no line number, so that a link to it survives edits above it.
            let hash = hash_value(&(code.get_id(), &location.path, message));
            let occurrence = occurrence_counts.entry(hash).or_default();
            *occurrence += 1;
            let fix_command = fixes.iter().any(|fix| fix.certain).then(|| "sklink check --fix".to_owned());
            json!({
                "id": format!("{}-{:08x}", code.get_id(), hash_value(&(hash, *occurrence)) >> 32),
                "code": code.get_id(),
                "severity": crate::output::wire::format_severity(diagnostic.severity),
                "message": message,
                "hints": hints,
                "location": self.serialize_location(&location.path, location.start_line),
                "commands": Vec::from_iter(fix_command.into_iter().chain([format!("sklink explain {}", code.get_id())])),
            })
        };
        diagnostics.iter().map(serialize_diagnostic).collect()
    }

    fn serialize_location(&self, path: &str, start_line: usize) -> Value {
        let owner = find_owner(self.db, path).map(|owner| self.ids.get_document_id(self.db, owner));
        json!({ "path": path, "start_line": start_line, "owner": owner })
    }

    fn serialize_rule(&self, rule: &Rule) -> Value {
        let (groups, _) = excerpts::group_findings(rule, true);
        let hint = messages::format_hint(rule);
        json!({
            "id": rule.id,
            "severity": rule.get_highest_level().as_str(),
            "evidence": rule.evidence.map(Evidence::as_str),
            "directed": rule.kind != Kind::Diverged || rule.source.declared,
            "headline": messages::format_finding_title(rule),
            "commands": find_commands(&hint),
            "hint": hint,
            "variants": groups.iter().flat_map(|it| &it.texts).map(|it| self.serialize_variant(it)).collect::<Value>(),
        })
    }

    /// `findings` have the same diff, so the lines of the first stand for all.
    fn serialize_variant(&self, findings: &[&Finding]) -> Value {
        let first = findings[0];
        let locate_passage = |it: &PassageLocation| self.serialize_location(&it.path, it.start_line as usize);
        let (old_side, new_side) = (DiffSide::new(&first.diff, false), DiffSide::new(&first.diff, true));
        let [copy_lines, source_lines] =
            [(&old_side, &first.copy), (&new_side, &first.source)].map(|(side, location)| {
                let text = &read_text(self.db, self.db.intern_file(&location.path)).ok()?.text;
                let passage = Passage { text, span: location.span.clone(), start_line: location.start_line as usize };
                Some(passage.list_lines(&side.find_changed_ranges(&passage)?))
            });
        let has_replacement = first.diff.iter().any(|segment| matches!(segment, DiffSegment::Added(_)));
        json!({
            "source": locate_passage(&first.source),
            "copies": findings.iter().map(|finding| locate_passage(&finding.copy)).collect::<Value>(),
            "reason": first.reason,
            "cause": messages::format_cause(first),
            "copy_lines": copy_lines.unwrap_or_else(|| old_side.into_lines()),
            // Without a replacement, the new side is only the line with a gap.
            "source_lines": source_lines.or_else(|| has_replacement.then(|| new_side.into_lines())).unwrap_or_default(),
        })
    }
}

/// Returns the commands in the code spans of `hint`. A span of options alone continues `sklink drift`.
fn find_commands(hint: &str) -> Vec<String> {
    let complete_command = |span: &str| match span.split_once(' ')?.0 {
        "sklink" => Some(span.to_owned()),
        option => option.starts_with("--").then(|| format!("sklink drift {span}")),
    };
    hint.split('`').skip(1).step_by(2).filter_map(complete_command).collect()
}
