//! The JSON that programs read. These types, not those of the libraries, define the format.

use serde::Serialize;
use sklink_compiler::{self as compiler, Severity};

#[derive(Serialize)]
pub(crate) struct Diagnostic<'a> {
    code: &'static str,
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    location: Location<'a>,
    related: Vec<Related<'a>>,
    hints: &'a [String],
    fixes: Vec<Fix<'a>>,
    /// Present if only some targets have it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<&'a str>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    certain: bool,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Location<'a>,
}

#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    start_line: usize,
    end_line: usize,
}

pub(crate) fn format_severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

pub(crate) fn convert_diagnostics(diagnostics: &[compiler::Diagnostic]) -> Vec<Diagnostic<'_>> {
    diagnostics.iter().map(convert_diagnostic).collect()
}

fn convert_diagnostic(diagnostic: &compiler::Diagnostic) -> Diagnostic<'_> {
    let related = diagnostic
        .related
        .iter()
        .map(|other| Related { message: &other.message, location: convert_location(&other.location) });
    Diagnostic {
        code: diagnostic.code.get_id(),
        severity: format_severity(diagnostic.severity),
        message: &diagnostic.message,
        location: convert_location(&diagnostic.location),
        related: related.collect(),
        hints: &diagnostic.hints,
        targets: diagnostic.editions.iter().map(String::as_str).filter(|key| !key.starts_with('@')).collect(),
        fixes: diagnostic.fixes.iter().map(|fix| Fix { title: &fix.title, certain: fix.certain }).collect(),
    }
}

fn convert_location(location: &compiler::Location) -> Location<'_> {
    Location { path: &location.path, start_line: location.start_line, end_line: location.end_line }
}
