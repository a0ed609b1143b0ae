use std::mem::ManuallyDrop;

use sklink_project::{LOCK_FILE, OpenOptions, Project, Scope};

use crate::context::{Context, Status};
use crate::output::drift::format_copy_count;
use crate::output::{self, Format};

/// Update shared files, values, lists and tracked copies from their sources
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink sync              Update every copy that has no local edit
  sklink sync --check      In CI: fail if one is out of date")]
pub(crate) struct Args {
    /// Write nothing, and fail if a copy is out of date
    #[arg(long)]
    check: bool,

    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        output::drift::run_with_json_error(self.format, "written", || {
            let options = OpenOptions { scope: Scope::AllSkills, uses_cache: true, ..OpenOptions::default() };
            let project = ManuallyDrop::new(Project::open_with(&context.root, options)?);
            let plan = sklink_drift::plan_sync_cached(&project)?;
            let is_dry_run = self.check || self.dry_run;
            let summary = match (plan.copy_count, is_dry_run) {
                (0, false) if !plan.change.is_empty() => "Recorded the current copies".to_owned(),
                (0, true) if !plan.change.is_empty() => "Would record the current copies".to_owned(),
                (count, false) => format!("Refreshed {}", format_copy_count(count)),
                (count, true) => format!("Would refresh {}", format_copy_count(count)),
            };
            output::plan::apply_plan_with_summary(
                &project,
                &plan,
                is_dry_run,
                self.format,
                &summary,
                serde_json::json!({}),
            )?;
            if plan.change.list_paths().contains(&LOCK_FILE) && project.is_ignored(LOCK_FILE)? {
                output::print_note("note: git ignores sklink.lock; commit it with `git add --force sklink.lock`");
            }
            let is_outdated = self.check && !plan.change.is_empty();
            if is_outdated {
                output::print_note("Copies are out of date. Run `sklink sync`.");
            }
            Ok(Status::from_failure(is_outdated || !plan.refusals.is_empty() || !plan.diagnostics.is_empty()))
        })
    }
}
