//! GitLab's Code Quality report.

use serde_json::{Value, json};
use sklink_drift::Level;

use super::{Annotation, Report};

pub(super) fn format_code_quality_report(report: &Report) -> Value {
    let issue = |(annotation, fingerprint): (&Annotation, String)| {
        let Annotation { check, level, message, location, .. } = annotation;
        json!({
            "check_name": check.id,
            "description": message,
            "fingerprint": fingerprint,
            "severity": match level {
                Level::Error => "critical",
                Level::Warning => "minor",
                Level::Note => "info",
            },
            "location": {"path": location.path, "lines": {"begin": location.start_line, "end": location.end_line}},
        })
    };
    report.assign_fingerprints().map(issue).collect()
}
