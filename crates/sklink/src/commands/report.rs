use anyhow::{Context as _, Result, ensure};
use camino::Utf8PathBuf;

use crate::context::{Context, Status};
use crate::output::{self, sanitize_text};
use crate::{report, stats};

/// Write one HTML file with the graph, the context cost, drift and the diagnostics
#[derive(clap::Args)]
#[command(after_help = "\
The file works offline and loads nothing else. Findings do not change the exit status.

Examples:
  sklink report                            Write sklink-report.html
  sklink report --out public/skills.html   For a CI artifact or a pages site")]
pub(crate) struct Args {
    /// The file to write, relative to the project, or `-` for stdout
    #[arg(short, long, value_name = "FILE", default_value = "sklink-report.html")]
    out: Utf8PathBuf,

    /// Also show differing passages that have no evidence in the history
    #[arg(long)]
    all: bool,

    /// Compare the current files only, without git history
    #[arg(long)]
    no_history: bool,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> Result<Status> {
        stats::tokens::preload_tokenizer();
        let project = context.open_nonempty_project(sklink_project::Scope::AllSkills)?;
        let path = project.root().join(&self.out);
        let is_writable =
            self.out == "-" || !path.is_file() || std::fs::read(&path).is_ok_and(|old| report::is_replaceable(&old));
        ensure!(
            is_writable,
            "{} is not a report, so it was not overwritten; remove it, or pass another path to `--out`",
            self.out
        );
        let page = report::render_page(&project, self.all, self.no_history)?;
        if self.out == "-" {
            output::print_raw(page.as_bytes())?;
        } else {
            let written =
                path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, page));
            written.with_context(|| format!("cannot write {path}"))?;
            output::print_styled(&sanitize_text(&format!("{path}\n")))?;
        }
        Ok(Status::Success)
    }
}
