//! SARIF 2.1.0, with the fields that GitHub code scanning requires.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8Path;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sklink_compiler::limits;

use super::{Annotation, Check, Location, Report, truncate_text};

/// GitHub rejects a run with more results.
pub(super) const MAX_RESULTS: usize = 25_000;
const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const MAX_DESCRIPTION_CHARS: usize = 1024;
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The paths in `report` are relative to `repository_root`, as is `project_directory`, which is empty or ends in `/`.
pub(super) fn format_log(
    report: &Report,
    repository_root: &Utf8Path,
    project_directory: &str,
    is_complete: bool,
) -> Value {
    let mut files = SourceFiles { repository_root, line_widths: HashMap::new() };
    let checks: BTreeSet<&Check> = report.annotations.iter().map(|annotation| &annotation.check).collect();
    let errors = report.annotations.iter().filter(|_| !is_complete).map(|annotation| ("error", &annotation.message));
    let notifications = errors
        .chain(report.notices.iter().map(|notice| ("warning", notice)))
        .map(|(level, text)| json!({"level": level, "message": format_message(text)}));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "sklink",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": checks.into_iter().map(format_rule).collect::<Value>(),
            }},
            // Uploads with one ID replace each other, and a second one in the same job fails.
            "automationDetails": {"id": format!("sklink/{}/{project_directory}", report.command)},
            "invocations": [{
                "executionSuccessful": is_complete,
                "toolExecutionNotifications": notifications.collect::<Value>(),
            }],
            "results": report.assign_fingerprints().map(|entry| format_result(entry, &mut files)).collect::<Value>(),
        }],
    })
}

fn format_rule(check: &Check) -> Value {
    json!({
        "id": check.id,
        "shortDescription": {"text": truncate_text(&check.title, MAX_DESCRIPTION_CHARS)},
        "fullDescription": {"text": truncate_text(&check.help, MAX_DESCRIPTION_CHARS)},
        "help": {"text": check.help},
    })
}

fn format_result((annotation, fingerprint): (&Annotation, String), files: &mut SourceFiles) -> Value {
    let physical_location = files.format_physical_location(&annotation.location);
    let related = |(id, (location, label)): (usize, &(Location, String))| json!({"id": id, "physicalLocation": files.format_physical_location(location), "message": format_message(label)});
    json!({
        "ruleId": annotation.check.id,
        "level": annotation.level.as_str(),
        "message": format_message(&annotation.message),
        "locations": [{"physicalLocation": physical_location}],
        "relatedLocations": annotation.related.iter().enumerate().map(related).collect::<Value>(),
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    })
}

struct SourceFiles<'a> {
    repository_root: &'a Utf8Path,
    /// The length of each line, by path, in UTF-16 code units as SARIF requires.
    line_widths: HashMap<String, Vec<usize>>,
}

impl SourceFiles<'_> {
    fn format_physical_location(&mut self, Location { path, start_line, end_line }: &Location) -> Value {
        let widths = self.line_widths.entry(path.clone()).or_insert_with(|| {
            let file = Some(self.repository_root.join(path)).filter(|file| {
                file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= limits::MAX_MARKDOWN_BYTES)
            });
            let bytes = file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
            sklink_syntax::decode_text(&bytes).text.lines().map(|line| line.encode_utf16().count()).collect()
        });
        let end_column = widths.get(end_line - 1).map_or(1, |width| width + 1);
        json!({
            "artifactLocation": {"uri": utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string()},
            "region": {"startLine": start_line, "startColumn": 1, "endLine": end_line, "endColumn": end_column},
        })
    }
}

/// Escapes brackets and braces, which SARIF interprets as links and placeholders.
fn format_message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}
