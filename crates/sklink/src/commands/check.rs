use serde_json::json;
use sklink_compiler::{Code, Diagnostic, Kind};
use sklink_project::{Baseline, Changes, Project, ValueSearch, group_diagnostics};
use sklink_project::{add_move_fixes, confirm_name_fixes, count_lint_fixes, plan_lint_fixes};

use super::build::HostName;
use crate::ci::{self, ReportFormat};
use crate::context::{Context, Deny, Status};
use crate::output::{self, Format, format_count, sanitize_text, wire};

/// Report every error and warning
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink check                       Errors and warnings, with their source lines
  sklink check --fix                 Apply the unambiguous fixes
  sklink check --since origin/main   Only what this branch added
  sklink check --deny warnings       Fail on warnings too")]
pub(crate) struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,

    /// Check against this host's budgets, overriding `hosts` in sklink.toml (repeatable)
    #[arg(long, value_enum)]
    host: Vec<HostName>,

    /// Check only what this target of sklink.toml gets (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with = "host")]
    target: Vec<String>,

    /// Show every warning, not only the first 20 of each code
    #[arg(long)]
    all: bool,

    /// Report only what the changes after this revision added, uncommitted ones included
    #[arg(long, value_name = "REV")]
    since: Option<String>,

    /// Apply the unambiguous fixes, then report the remaining diagnostics
    #[arg(long)]
    fix: bool,

    /// With --fix, show the diff and write nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,

    #[command(flatten)]
    deny: Deny,
}

struct Outcome {
    diagnostics: Vec<Diagnostic>,
    /// With `--since`, the diagnostics that the base had too.
    hidden: Option<Vec<Diagnostic>>,
    /// The JSON fields of `--fix`.
    reply: serde_json::Value,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let mut project =
            context.open_all_skills().and_then(|mut project| project.select_targets(&self.target).map(|()| project));
        project.iter_mut().for_each(|project| project.set_hosts(&HostName::to_hosts(&self.host)));
        let outcome = match &mut project {
            Ok(project) => output::report_json_error(self.format == ReportFormat::Json, self.check_project(project))
                .inspect_err(|error| drop(ci::print_failure("check", error, self.format, &context.root)))?,
            Err(error) => Outcome { diagnostics: vec![error.clone()], hidden: None, reply: json!({}) },
        };
        let Outcome { diagnostics, hidden, mut reply } = outcome;
        let hidden_note = self.since.as_ref().zip(hidden).map(|(revision, hidden)| {
            let error_count = hidden.iter().filter(|diagnostic| diagnostic.is_error()).count();
            let warning_count = hidden.len() - error_count;
            reply["since"] =
                json!({"revision": revision, "hidden_errors": error_count, "hidden_warnings": warning_count});
            format!("Not shown, since {revision} had them too: {}.", output::format_diagnostic_counts(&hidden))
        });
        match self.format.to_basic_format() {
            None => ci::print_diagnostics(&diagnostics, hidden_note.as_deref(), self.format, &context.root)?,
            Some(Format::Json) => {
                reply["diagnostics"] = json!(wire::convert_diagnostics(&diagnostics));
                output::print_json(&reply)?;
            }
            Some(Format::Human) if self.dry_run && project.is_ok() => {
                output::print_diff(reply["diff"].as_str().unwrap_or_default())?
            }
            Some(Format::Human) => {
                let (root, all) = (&context.root, &diagnostics);
                output::print_styled(&if self.all {
                    output::render_diagnostics(root, all)
                } else {
                    output::render_limited_diagnostics(root, all)
                })?;
                project.iter().for_each(|project| print_summary(project, &diagnostics));
            }
        }
        if let Some(note) = hidden_note.filter(|_| self.format != ReportFormat::Json) {
            output::print_note(sanitize_text(&note));
        }
        Ok(self.deny.get_status(&diagnostics))
    }

    fn check_project(&self, project: &mut Project) -> anyhow::Result<Outcome> {
        let baseline = self.since.as_ref().map(|revision| Baseline::read_revision(project, revision)).transpose()?;
        if let Some(error) = baseline.as_ref().and_then(|baseline| baseline.open_error.as_ref()) {
            let note = format!("The project does not open at the base commit, so everything counts as new: {error}");
            output::print_note(sanitize_text(&note));
        }
        let collect_outcome = |project: &Project, reply| {
            let mut diagnostics = project.collect_ungrouped_diagnostics();
            let hidden = baseline.as_ref().map(|baseline| baseline.remove_preexisting(project, &mut diagnostics));
            let mut value_errors = ValueSearch::new(project).find_restatements(project.db()).diagnostics;
            value_errors.retain(|error| error.code == Code::InvalidConfiguration && !diagnostics.contains(error));
            diagnostics.append(&mut value_errors);
            group_diagnostics(&mut diagnostics);
            confirm_name_fixes(project, &mut diagnostics);
            Outcome { diagnostics, hidden, reply }
        };
        let mut outcome = collect_outcome(project, json!({}));
        if self.fix {
            if let Err(error) = add_move_fixes(project, &mut outcome.diagnostics) {
                output::print_note(sanitize_text(&format!(
                    "warning: cannot read git's history to follow moves: {error}"
                )));
            }
            let reply = self.apply_fixes(project, &outcome.diagnostics)?;
            outcome = if self.dry_run { Outcome { reply, ..outcome } } else { collect_outcome(project, reply) };
        }
        // Exiting is faster than freeing the base's database.
        std::mem::forget(baseline);
        Ok(outcome)
    }

    /// Returns the fields that it adds to the JSON.
    fn apply_fixes(&self, project: &mut Project, diagnostics: &[Diagnostic]) -> anyhow::Result<serde_json::Value> {
        let plan = plan_lint_fixes(project, diagnostics);
        let paths = plan.change.list_paths();
        let (problems, files) = (format_count(plan.copy_count, "problem"), format_count(paths.len(), "file"));
        let mut reply =
            json!({"fixed": plan.copy_count, "written": [], "refused": output::plan::convert_refusals(&plan)});
        output::plan::print_refusals(&plan);
        if self.dry_run {
            for file in plan.change.files.iter().filter(|file| file.converts_to_utf8) {
                output::print_note(sanitize_text(&format!("Would save {} as plain UTF-8.", file.path)));
            }
            output::print_note(format_args!("Would fix {problems}, in {files}."));
            reply["diff"] = json!(plan.change.format_diff());
            return Ok(reply);
        }
        output::plan::write_change(project, &plan.change)?;
        project.apply_changes(&Changes { rescan: true, ..Changes::from_paths(paths.iter().copied()) })?;
        paths.iter().for_each(|path| output::print_note(sanitize_text(&format!("wrote {path}"))));
        output::print_note(format_args!("Fixed {problems}, in {files}."));
        reply["written"] = json!(paths);
        Ok(reply)
    }
}

fn print_summary(project: &Project, diagnostics: &[Diagnostic]) {
    let db = project.db();
    let count = |kind: Kind| {
        format_count(db.documents().iter().filter(|document| document.kind(db) == kind).count(), kind.as_noun())
    };
    let (tally, ignored) =
        (output::format_diagnostic_counts(diagnostics), output::format_ignored_note(project.ignored_skill_count()));
    output::print_note(format_args!("Checked {} and {}: {tally}.{ignored}", count(Kind::Skill), count(Kind::Catalog)));
    output::omitted::print_omitted_skills(project, "that no host loads");
    if let Some(first) = diagnostics.first() {
        let fixable = count_lint_fixes(project, diagnostics);
        let offer = if fixable > 0 { format!("`sklink check --fix` fixes {fixable}. ") } else { String::new() };
        output::print_note(format_args!("{offer}`sklink explain {}` explains a code.", first.code.get_id()));
    }
}
