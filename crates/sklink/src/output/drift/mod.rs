//! Drift output in the human, JSON and CI formats.

pub(crate) mod annotations;
mod checklist;
pub(crate) mod excerpts;
pub(crate) mod human;
pub(crate) mod messages;
pub(crate) mod wire;

use std::io;

use serde_json::json;
use sklink_compiler::Diagnostic;
use sklink_drift::{Report, SkippedCheck};
use sklink_project::Project;

pub(crate) use self::messages::format_copy_count;
use super::{Format, sanitize_text};
use crate::ci::ReportFormat;
use crate::context::Status;

pub(crate) fn print_drift_report(
    project: &Project,
    report: &Report,
    format: ReportFormat,
    max_notes: usize,
    has_since: bool,
) -> io::Result<()> {
    match format {
        ReportFormat::Human => {
            super::print_styled(&super::render_diagnostics(project.root(), &report.diagnostics))?;
            return super::print_styled(&human::render_report(report, max_notes, project.ignored_skill_count()));
        }
        ReportFormat::Json => super::print_json(&wire::create_reply(report))?,
        ReportFormat::Markdown => super::print_raw(checklist::render_checklist(report, max_notes).as_bytes())?,
        ReportFormat::Github => {
            let change_annotations = annotations::create_change_annotations(report, project.root(), has_since);
            annotations::create_ci_report(report, change_annotations).print_report(format, project.root())?;
        }
        ReportFormat::Sarif | ReportFormat::Gitlab => {
            annotations::create_ci_report(report, Vec::new()).print_report(format, project.root())?;
        }
    }
    report.skipped_checks.iter().filter(|check| **check != SkippedCheck::HistoryOff).for_each(print_skipped_check);
    Ok(())
}

pub(crate) fn print_skipped_check(check: &SkippedCheck) {
    let level = if check.is_read_failure() { "error" } else { "warning" };
    super::print_note(sanitize_text(&format!("{level}: {}", messages::format_skipped_check(check))));
}

/// Calls `run`. On failure in the JSON format, prints one object whose field `list` is empty.
pub(crate) fn run_with_json_error(
    format: Format,
    list: &str,
    run: impl FnOnce() -> anyhow::Result<Status>,
) -> anyhow::Result<Status> {
    let result = run();
    if let (Err(error), Format::Json) = (&result, format) {
        let diagnostics = error.downcast_ref::<Diagnostic>().map_or(&[][..], std::slice::from_ref);
        let diagnostics = super::wire::convert_diagnostics(diagnostics);
        super::print_json(&json!({list: [], "error": format!("{error:#}"), "diagnostics": diagnostics}))?;
    }
    result
}
