//! Reports for continuous integration. `check` and `drift` both describe their results as [`Annotation`]s.

mod github;
mod gitlab;
pub(crate) mod markdown;
mod report;
mod sarif;

use std::collections::HashMap;
use std::io;

use camino::Utf8Path;
use sklink_compiler::Diagnostic;

pub(crate) use self::report::{Annotation, Check, Location, Report, truncate_text};
use crate::output::{self, Format};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ReportFormat {
    #[default]
    Human,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// For a pull request comment or a job summary
    Markdown,
}

impl ReportFormat {
    /// Returns the equivalent [`Format`], or `None` for a CI service's format.
    pub(crate) fn to_basic_format(self) -> Option<Format> {
        match self {
            Self::Human => Some(Format::Human),
            Self::Json => Some(Format::Json),
            _ => None,
        }
    }
}

impl Report {
    /// Prints the report in `format`, which is SARIF, GitHub or GitLab.
    pub(crate) fn print_report(self, format: ReportFormat, root: &Utf8Path) -> io::Result<()> {
        self.print_outcome(format, root, true)
    }

    /// `is_complete` is false if the annotations describe an error that stopped the command.
    fn print_outcome(mut self, format: ReportFormat, root: &Utf8Path, is_complete: bool) -> io::Result<()> {
        let root = &root.canonicalize_utf8().unwrap_or_else(|_| root.to_owned());
        // CI services expect paths relative to the repository root, which may be above the project.
        let repository_root = root.ancestors().find(|directory| directory.join(".git").exists()).unwrap_or(root);
        let directory: String =
            root.strip_prefix(repository_root).into_iter().flatten().flat_map(|name| [name, "/"]).collect();
        if format == ReportFormat::Sarif && self.annotations.len() > sarif::MAX_RESULTS {
            let notice =
                format!("only {} of {} results fit in a SARIF upload", sarif::MAX_RESULTS, self.annotations.len());
            output::print_note(format_args!("warning: {notice}"));
            self.notices.push(notice);
            self.annotations.sort_by_key(|annotation| annotation.level);
            self.annotations.truncate(sarif::MAX_RESULTS);
        }
        let mut paths = HashMap::new();
        for Annotation { location, related, .. } in &mut self.annotations {
            for location in related.iter_mut().map(|related| &mut related.0).chain([location]) {
                // CI services do not follow symlinks.
                let to_repository_path = |path: &String| {
                    let real = root.join(path).canonicalize_utf8().ok().filter(|real| real != repository_root);
                    let relative_path = real.as_deref().and_then(|real| real.strip_prefix(repository_root).ok());
                    relative_path
                        .map_or_else(|| format!("{directory}{path}"), |path| path.iter().collect::<Vec<_>>().join("/"))
                };
                location.path =
                    paths.entry(std::mem::take(&mut location.path)).or_insert_with_key(to_repository_path).clone();
                location.start_line = location.start_line.max(1);
                location.end_line = location.end_line.max(location.start_line);
            }
        }
        match format {
            ReportFormat::Github => output::print_raw(github::format_workflow_commands(&self).as_bytes()),
            ReportFormat::Gitlab => output::print_json(&gitlab::format_code_quality_report(&self)),
            _ => output::print_json(&sarif::format_log(&self, repository_root, &directory, is_complete)),
        }
    }
}

/// Prints the diagnostics of `sklink check` in a CI service's `format`. `note` follows a summary.
pub(crate) fn print_diagnostics(
    diagnostics: &[Diagnostic],
    note: Option<&str>,
    format: ReportFormat,
    root: &Utf8Path,
) -> io::Result<()> {
    let annotations = diagnostics.iter().map(Annotation::from);
    if format != ReportFormat::Markdown {
        return Report { command: "check", annotations: annotations.collect(), notices: Vec::new() }
            .print_report(format, root);
    }
    // Errors go first, because the page may be truncated.
    let mut annotations: Vec<_> = annotations.collect();
    annotations.sort_by_key(|annotation| annotation.level);
    let summary = format!("{}. {}", output::format_diagnostic_counts(diagnostics), note.unwrap_or_default());
    let entries = annotations.iter().map(markdown::render_entry);
    output::print_raw(markdown::render_page("check", summary.trim_end(), &[], entries, diagnostics.len()).as_bytes())
}

/// Prints the `error` that stopped `command`, if `format` is a CI service's. A later step reads stdout in any case.
pub(crate) fn print_failure(
    command: &'static str,
    error: &anyhow::Error,
    format: ReportFormat,
    root: &Utf8Path,
) -> io::Result<()> {
    let annotation = Annotation::from_error(error);
    match format {
        ReportFormat::Human | ReportFormat::Json => Ok(()),
        ReportFormat::Markdown => {
            let (summary, entries) = ("Stopped with an error.", [markdown::render_entry(&annotation)]);
            output::print_raw(markdown::render_page(command, summary, &[], entries.into_iter(), 1).as_bytes())
        }
        ReportFormat::Sarif | ReportFormat::Github | ReportFormat::Gitlab => {
            Report { command, annotations: vec![annotation], notices: Vec::new() }.print_outcome(format, root, false)
        }
    }
}
