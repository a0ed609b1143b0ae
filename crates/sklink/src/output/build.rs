//! The result of a build.

use std::collections::BTreeMap;
use std::io;

use camino::Utf8Path;
use serde::Serialize;
use sklink_build::{BuildReport, TargetReport};

use super::{Format, format_count, sanitize_text, wire};

#[derive(Serialize)]
struct Reply<'a> {
    compiled: Vec<&'a str>,
    written: &'a [String],
    removed: &'a [String],
    /// The number of skills that git ignores.
    ignored: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<TargetReply<'a>>,
    /// For each output with plugins, the paths of the project that it leaves out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    omitted: &'a BTreeMap<String, Vec<String>>,
    diagnostics: Vec<wire::Diagnostic<'a>>,
    /// The stale copies, in `watch`.
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<Vec<super::drift::wire::Finding<'a>>>,
    /// The sources that `watch --sync` wrote or deleted before this build.
    #[serde(skip_serializing_if = "Option::is_none")]
    synced: Option<&'a [String]>,
}

#[derive(Serialize)]
struct TargetReply<'a> {
    name: &'a str,
    out: &'a str,
    written: &'a [String],
    removed: &'a [String],
}

fn convert_target(TargetReport { name, output, written, removed }: &TargetReport) -> TargetReply<'_> {
    TargetReply { name, out: output, written, removed }
}

pub(crate) fn print_build_report(
    root: &Utf8Path,
    report: &BuildReport,
    ignored: usize,
    format: Format,
    verbose: bool,
    drift: Option<&sklink_drift::Report>,
    synced: Option<&[String]>,
) -> io::Result<()> {
    let BuildReport { compiled, written, removed, diagnostics, .. } = report;
    for skill in compiled.iter().filter(|_| verbose) {
        super::print_note(sanitize_text(&format!("Compiled {}: {}", skill.name, skill.reason)));
    }
    if format == Format::Json {
        let compiled = compiled.iter().map(|skill| skill.name.as_str()).collect();
        return super::print_json(&Reply {
            compiled,
            written,
            removed,
            ignored,
            omitted: &report.omitted_paths,
            targets: report.targets.iter().map(convert_target).collect(),
            diagnostics: wire::convert_diagnostics(diagnostics),
            findings: drift.map(super::drift::wire::convert_findings),
            synced,
        });
    }
    super::print_styled(&super::render_limited_diagnostics(root, diagnostics))?;
    if report.outputs.is_empty() {
        return Ok(());
    }
    // Targets have different files under the same path.
    let written_count = written.len().max(report.targets.iter().map(|target| target.written.len()).sum());
    let removed_count = removed.len().max(report.targets.iter().map(|target| target.removed.len()).sum());
    let mut parts =
        vec![format!("{} compiled", compiled.len()), format!("{} written", format_count(written_count, "file"))];
    parts.extend((!removed.is_empty()).then(|| format!("{removed_count} removed")));
    parts.extend((report.broken > 0).then(|| format!("{} not built", format_count(report.broken, "skill"))));
    parts.extend((!diagnostics.is_empty()).then(|| super::format_diagnostic_counts(diagnostics)));
    let (skills, outputs) = (format_count(report.skills, "skill"), report.outputs.join(", "));
    super::print_styled(&format!(
        "{skills} → {}: {}.{}\n",
        sanitize_text(&outputs),
        parts.join(", "),
        super::format_ignored_note(ignored)
    ))
}
