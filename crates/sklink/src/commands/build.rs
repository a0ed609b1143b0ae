use std::mem::ManuallyDrop;

use camino::Utf8PathBuf;
use sklink_build::{BuildOptions, BuildReport, Builder};
use sklink_compiler::Host;

use crate::context::{Context, Deny, Status};
use crate::output::{self, Format};

/// Compile the skills, and write those that changed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink build                    Into dist/skills
  sklink build --host claude      Into .claude/skills
  sklink build --target codex     One of the targets in sklink.toml
  sklink build --check            In CI, if the output is committed
  sklink build --only release     One skill and the skills that it calls")]
pub(crate) struct Args {
    #[command(flatten)]
    shared: BuildArgs,

    /// Write nothing, and fail if the output is out of date
    #[arg(long, conflicts_with = "force")]
    check: bool,

    /// Replace files in the output that were edited, or that sklink did not write
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    deny: Deny,
}

/// The arguments shared by `build` and `watch`.
#[derive(clap::Args)]
pub(super) struct BuildArgs {
    /// Build into this directory, relative to the project (repeatable)
    #[arg(long, value_name = "DIR")]
    out: Vec<Utf8PathBuf>,

    /// Build into a host's directory (repeatable)
    #[arg(long, value_enum)]
    host: Vec<HostName>,

    /// Build only this target of sklink.toml (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with = "host")]
    target: Vec<String>,

    /// Build only this skill and those it calls, and prune nothing (repeatable)
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Print why each skill was compiled, and every path that a plugin leaves out
    #[arg(long, short)]
    pub(super) verbose: bool,

    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum HostName {
    /// .claude/skills
    Claude,
    /// .agents/skills, for Codex, Gemini CLI, Cursor, Copilot and OpenCode
    Agents,
}

impl HostName {
    pub(super) fn to_hosts(names: &[Self]) -> Vec<Host> {
        let host = |name: &Self| match name {
            Self::Claude => Host::Claude,
            Self::Agents => Host::Agents,
        };
        names.iter().map(host).collect()
    }
}

impl BuildArgs {
    pub(super) fn to_build_options(&self) -> BuildOptions {
        let (out, only, targets) = (self.out.clone(), self.only.clone(), self.target.clone());
        let hosts = HostName::to_hosts(&self.host);
        BuildOptions { out, only, hosts, targets, on_lock_wait: Some(report_lock_wait), ..BuildOptions::default() }
    }
}

pub(super) fn report_lock_wait(directory: &str) {
    output::print_note(output::sanitize_text(&format!(
        "Waiting for another process to release the lock on {directory}"
    )));
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let (report, ignored) = match context.open_project_with_record() {
            Ok(mut project) => {
                let options = BuildOptions { check: self.check, force: self.force, ..self.shared.to_build_options() };
                let mut builder = ManuallyDrop::new(Builder::with_saved_record(&mut project, options));
                let report = builder.build_project(&mut project);
                builder.save_record(&project);
                output::omitted::print_omitted_skills(&project, "outside `sources`");
                output::omitted::print_omitted_paths(&report.omitted_paths, self.shared.verbose);
                output::omitted::print_missing_modes(&project, &report.executables);
                (report, project.ignored_skill_count())
            }
            Err(error) => (BuildReport { diagnostics: vec![error], ..BuildReport::default() }, 0),
        };
        output::build::print_build_report(
            &context.root,
            &report,
            ignored,
            self.shared.format,
            self.shared.verbose,
            None,
            None,
        )?;
        Ok(self.deny.get_status(&report.diagnostics))
    }
}
