use std::mem::ManuallyDrop;

use sklink_drift::{Error, Level, Options, Report, Scope, SkippedCheck, detect_drift, detect_drift_cached};
use sklink_project::Project;
use sklink_project::change::Plan;

use super::drift_review::review_rules;
use crate::ci::{self, ReportFormat};
use crate::context::{Context, Status};
use crate::output::drift::excerpts::DEFAULT_NOTE_COUNT;
use crate::output::{self, Format, format_count};

/// Find the lines that a change left stale
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("writes"), after_help = "\
Examples:
  sklink drift                          Audit the whole history
  sklink drift --since origin/main      Only what this branch left stale
  sklink drift --fix 3fa9c1 --dry-run   Show how one change would be replayed
  sklink drift --accept 3fa9c1          These lines differ on purpose
  sklink drift --review                 Decide on each finding in turn

An ID may be shortened to four characters, unless --since printed it. ID:PATH takes only the lines at or under PATH.")]
pub(crate) struct Args {
    /// List every note, identical copies, and differences with no evidence
    #[arg(long)]
    all: bool,

    /// Compare the files as they are, and read nothing from git
    #[arg(long, conflicts_with = "since")]
    no_history: bool,

    /// Report only what the changes after this revision left stale
    #[arg(long, value_name = "REV")]
    since: Option<String>,

    /// Replay a change on its stale lines; with no ID, update the copies of declared sources
    #[arg(long, value_name = "ID", num_args = 0.., group = "writes")]
    fix: Option<Vec<String>>,

    /// Record findings as deliberate; with no ID, all that are reported
    #[arg(long, value_name = "ID", num_args = 0.., group = "writes")]
    accept: Option<Vec<String>>,

    /// Step through the findings: fix, accept, extract or skip each
    #[arg(long, conflicts_with_all = ["writes", "format", "deny", "top"])]
    review: bool,

    /// Show what --fix or --accept would change, and write nothing
    #[arg(long, requires = "writes")]
    dry_run: bool,

    /// How many notes to show in a terminal or in Markdown; 0 shows all in full [default: 10]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,

    /// Fail on this severity and above, and on any skipped check
    #[arg(long, value_name = "LEVEL", value_enum)]
    deny: Option<DeniedLevel>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DeniedLevel {
    Warnings,
    Notes,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let ids = self.fix.as_deref().or(self.accept.as_deref());
        let basic_format = self.format.to_basic_format();
        if ids.is_some() && basic_format.is_none() {
            let message = "--fix and --accept take only `--format human` or `--format json`\n";
            clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        let scope = if self.all { Scope::All } else { Scope::Usual };
        let options = Options { scope, no_history: self.no_history, since: self.since.clone() };
        let format = basic_format.unwrap_or_default();
        output::drift::run_with_json_error(format, "findings", || match ids {
            Some(ids) => self.resolve_findings(context, options, ids, format),
            None if self.review => self.review_findings(context, &options),
            None => self.print_findings(context, &options),
        })
        .inspect_err(|error| drop(ci::print_failure("drift", error, self.format, &context.root)))
    }

    fn search_project(&self, context: &Context, options: &Options) -> anyhow::Result<(Project, Report)> {
        let project = ManuallyDrop::into_inner(context.open_all_skills()?);
        let report = output::progress::run_with_spinner("Searching for drift", || {
            if self.dry_run { detect_drift(&project, options) } else { detect_drift_cached(&project, options) }
        })?;
        Ok((project, report))
    }

    fn print_findings(&self, context: &Context, options: &Options) -> anyhow::Result<Status> {
        // Exiting is faster than freeing each allocation.
        let (project, report) = &*ManuallyDrop::new(self.search_project(context, options)?);
        let max_notes = self.top.unwrap_or(if self.all { usize::MAX } else { DEFAULT_NOTE_COUNT });
        output::drift::print_drift_report(project, report, self.format, max_notes, self.since.is_some())?;
        let lowest_denied = match self.deny {
            None => Level::Error,
            Some(DeniedLevel::Warnings) => Level::Warning,
            Some(DeniedLevel::Notes) => Level::Note,
        };
        let is_denied =
            |check: &SkippedCheck| check.is_read_failure() || self.deny.is_some() && *check != SkippedCheck::HistoryOff;
        let has_denied_finding = report.get_highest_level().is_some_and(|level| level <= lowest_denied);
        Ok(Status::from_failure(has_denied_finding || report.skipped_checks.iter().any(is_denied)))
    }

    fn review_findings(&self, context: &Context, options: &Options) -> anyhow::Result<Status> {
        let (report, has_refusal) = review_rules(options, &|options| self.search_project(context, options))?;
        report.skipped_checks.iter().for_each(output::drift::print_skipped_check);
        output::print_styled(&(output::drift::messages::format_summary(&report) + "\n"))?;
        Ok(Status::from_failure(has_refusal || report.skipped_checks.iter().any(SkippedCheck::is_read_failure)))
    }

    /// Runs `--fix` or `--accept`.
    fn resolve_findings(
        &self,
        context: &Context,
        options: Options,
        ids: &[String],
        format: Format,
    ) -> anyhow::Result<Status> {
        let (project, report, plan) = self.create_plan(context, options, ids)?;
        let verbs = if self.fix.is_some() { ("Updated", "Would update") } else { ("Accepted", "Would accept") };
        output::plan::apply_plan(&project, &plan, self.dry_run, format, verbs, serde_json::json!({}))?;
        report.skipped_checks.iter().for_each(output::drift::print_skipped_check);
        let undeclared = report
            .iter_findings()
            .filter(|(rule, finding)| finding.level != Level::Error && sklink_drift::is_fixable(rule, finding));
        if self.fix.is_some()
            && ids.is_empty()
            && format == Format::Human
            && let count @ 1.. = undeclared.count()
        {
            let locations = format_count(count, "stale location");
            output::print_note(format_args!("Left {locations} with no declared source. Use `--fix ID` or `--review`."));
        }
        // Without ids, success would claim that nothing else needs the command.
        let is_incomplete = ids.is_empty() && report.skipped_checks.iter().any(SkippedCheck::is_read_failure);
        Ok(Status::from_failure(is_incomplete || !plan.refusals.is_empty()))
    }

    fn create_plan(
        &self,
        context: &Context,
        options: Options,
        ids: &[String],
    ) -> anyhow::Result<(Project, Report, Plan)> {
        let (project, report) = self.search_project(context, &options)?;
        let create_plan = if self.fix.is_some() { sklink_drift::plan_fixes } else { sklink_drift::plan_acceptance };
        match create_plan(&project, &report, ids) {
            // An id that `--since` printed identifies its base commit.
            Err(Error::UnknownId(id))
                if options.since.is_none()
                    && !options.no_history
                    && let since @ Some(_) = sklink_drift::get_base_revision(&id) =>
            {
                self.create_plan(context, Options { since, ..options }, ids)
            }
            // The id may be one that only `--all` lists.
            Err(Error::UnknownId(_)) if options.scope != Scope::All => {
                self.create_plan(context, Options { scope: Scope::All, ..options }, ids)
            }
            plan => Ok((project, report, plan?)),
        }
    }
}
