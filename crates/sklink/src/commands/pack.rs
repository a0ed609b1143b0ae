use camino::Utf8PathBuf;
use serde::Serialize;
use sklink_build::{BuildReport, PackOptions, PackReport, pack_project};

use super::build::report_lock_wait;
use crate::context::{Context, Deny, Status};
use crate::output::{self, Format, format_count, wire};

/// Write an archive of each skill for claude.ai, and an index for `npx skills add`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink pack --out archives                         NAME.zip for each skill, and index.json
  sklink pack --out site/.well-known/agent-skills    To serve the index
  sklink pack --out archives --only release          One skill and the skills that it calls")]
pub(crate) struct Args {
    /// Write into this directory, relative to the project
    #[arg(long, value_name = "DIR")]
    out: Utf8PathBuf,

    /// Pack this target's skills [default: the target whose host is claude-ai, if there is one]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,

    /// Pack only this skill and those it calls, and keep the other archives (repeatable)
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Leave out this skill (repeatable)
    #[arg(long, value_name = "NAME")]
    exclude: Vec<String>,

    /// Write nothing, and fail if the directory is out of date
    #[arg(long, conflicts_with = "force")]
    check: bool,

    /// Replace files in the directory that were edited, or that sklink did not write
    #[arg(long)]
    force: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    deny: Deny,
}

#[derive(Serialize)]
struct Reply<'a> {
    skills: Vec<Skill<'a>>,
    written: &'a [String],
    removed: &'a [String],
    diagnostics: Vec<wire::Diagnostic<'a>>,
}

#[derive(Serialize)]
struct Skill<'a> {
    name: &'a str,
    /// The archive for claude.ai. A manual-only skill has none.
    archive: Option<&'a str>,
    url: &'a str,
    digest: &'a str,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let Self { out, target, only, exclude, check, force, format, deny } = self;
        let options = PackOptions { out, target, only, exclude, force, check, on_lock_wait: Some(report_lock_wait) };
        let (report, ignored_count) = match context.open_project() {
            Ok(project) => {
                output::omitted::print_omitted_skills(&project, "outside `sources`");
                (pack_project(&project, &options), project.ignored_skill_count())
            }
            Err(error) => {
                let build = BuildReport { diagnostics: vec![error], ..BuildReport::default() };
                (PackReport { build, ..PackReport::default() }, 0)
            }
        };
        let BuildReport { written, removed, diagnostics, outputs, .. } = &report.build;
        if format == Format::Json {
            let skills = report.skills.iter().map(|(entry, archive)| Skill {
                name: &entry.name,
                archive: archive.as_deref(),
                url: &entry.url,
                digest: &entry.digest,
            });
            let diagnostics = wire::convert_diagnostics(diagnostics);
            output::print_json(&Reply { skills: skills.collect(), written, removed, diagnostics })?;
            return Ok(deny.get_status(&report.build.diagnostics));
        }
        output::print_styled(&output::render_limited_diagnostics(&context.root, diagnostics))?;
        let mut parts = vec![format!("{} written", format_count(written.len(), "file"))];
        parts.extend((!removed.is_empty()).then(|| format!("{} removed", removed.len())));
        parts.extend((!diagnostics.is_empty()).then(|| output::format_diagnostic_counts(diagnostics)));
        let subject = match outputs.first() {
            Some(directory) => {
                format!("{} → {}", format_count(report.skills.len(), "skill"), output::sanitize_text(directory))
            }
            None => "Nothing packed".to_owned(),
        };
        output::print_styled(&format!(
            "{subject}: {}.{}\n",
            parts.join(", "),
            output::format_ignored_note(ignored_count)
        ))?;
        Ok(deny.get_status(diagnostics))
    }
}
