use std::mem::ManuallyDrop;

use sklink_build::{BuildReport, Builder};
use sklink_project::{Project, Watcher};

use super::build::BuildArgs;
use super::watch_drift::DriftMonitor;
use super::watch_sync::SyncMonitor;
use crate::context::{Context, Status};
use crate::output::{self, Format};

/// Build, and build again whenever a source changes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink watch --host claude      Keep .claude/skills up to date
  sklink watch --sync             Also keep the copies in the sources up to date
  sklink watch --format json      One line for each rebuild")]
pub(crate) struct Args {
    #[command(flatten)]
    shared: BuildArgs,

    /// Do not report the copies that a save makes stale
    #[arg(long)]
    no_drift: bool,

    /// Run `sklink sync` before each build
    #[arg(long)]
    sync: bool,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let BuildArgs { format, verbose, .. } = self.shared;
        let targets = self.shared.to_build_options().targets;
        let select_targets = |mut project: ManuallyDrop<Project>| project.select_targets(&targets).map(|()| project);
        // Without the build record, so that every query is in memory before the first edit.
        let mut project = match context.open_project().and_then(select_targets) {
            Ok(project) => project,
            Err(error) => {
                let report = BuildReport { diagnostics: vec![error], ..BuildReport::default() };
                output::build::print_build_report(&context.root, &report, 0, format, verbose, None, None)?;
                return Ok(Status::Failure);
            }
        };
        output::omitted::print_omitted_skills(&project, "outside `sources`");
        let main_thread = std::thread::current();
        let mut watcher = Watcher::new(&project, move || main_thread.unpark());
        let mut builder = Builder::new(&mut project, self.shared.to_build_options());
        let (mut changes, mut shown, mut was_polling) = (watcher.take_completed_changes(), None, false);
        let mut monitor = (!self.no_drift).then(DriftMonitor::default);
        let mut sync_monitor = self.sync.then(|| SyncMonitor::new(context)).transpose()?;
        loop {
            let synced = sync_monitor.as_mut().map(SyncMonitor::sync_sources);
            let has_synced = synced.as_ref().is_some_and(|paths| !paths.is_empty());
            if has_synced {
                changes.merge(watcher.take_completed_changes());
            }
            let mut report = match project.apply_changes(&changes) {
                Ok(()) => builder.build_project(&mut project),
                Err(error) => BuildReport { diagnostics: vec![error], ..BuildReport::default() },
            };
            let previous = shown.replace(report.diagnostics.clone());
            let has_changed_output =
                !(report.compiled.is_empty() && report.written.is_empty() && report.removed.is_empty());
            // JSON includes the findings in the build's line. Human output prints the build first.
            let has_drifted = format == Format::Json
                && monitor.as_mut().is_some_and(|it| it.update_findings(&mut project, &changes, &watcher));
            if has_drifted || has_synced || has_changed_output || previous != shown {
                // Only new warnings are printed. Errors are repeated, because they block the output.
                if let Some(previous) = previous.filter(|_| format == Format::Human) {
                    report
                        .diagnostics
                        .retain(|diagnostic| diagnostic.is_error() || previous.binary_search(diagnostic).is_err());
                }
                let drift = monitor.as_ref().map(|monitor| &monitor.report);
                output::build::print_build_report(
                    &context.root,
                    &report,
                    project.ignored_skill_count(),
                    format,
                    verbose,
                    drift,
                    synced.as_deref(),
                )?;
                if output::is_stdout_closed() {
                    return Ok(Status::Success);
                }
            }
            if let Some(monitor) = monitor.as_mut().filter(|_| format == Format::Human) {
                monitor.update_findings(&mut project, &changes, &watcher);
                monitor.print_new_findings()?;
            }
            for directory in &report.outputs {
                project.scan_inputs().record_directory(&project.root().join(directory));
            }
            watcher.update_watches(&project);
            if watcher.is_polling() && !std::mem::replace(&mut was_polling, true) {
                output::print_note(
                    "The system cannot watch every directory, so the project is scanned twice a second.",
                );
            }
            // At most one repair follows each change, since another program may keep writing to the output.
            let needs_repair = !changes.is_empty() && builder.invalidate_modified_outputs(&project);
            changes = match &mut sync_monitor {
                _ if needs_repair => watcher.take_completed_changes(),
                Some(sync_monitor) => sync_monitor.wait_for_changes(&mut watcher),
                None => watcher.wait_for_changes(),
            };
            if watcher.reopen_if_needed(&mut project) {
                builder = Builder::new(&mut project, self.shared.to_build_options());
                monitor.iter_mut().for_each(DriftMonitor::reset_inputs);
            }
        }
    }
}
