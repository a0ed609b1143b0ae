use serde_json::json;
use sklink_drift::{Destination, ExtractedText, Extraction, Options, ReplacementForm, Scope, detect_drift};
use sklink_project::Project;

use crate::context::{Context, Status};
use crate::output::{self, Format, format_count, sanitize_text};

/// Give a duplicate one source, or move a section out of a skill
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true), after_help = "\
Examples:
  sklink duplicates                         List the duplicates, with their ids
  sklink extract 3fa9c1                     Make the smallest change that gives it one source
  sklink extract 3fa9c1 --name heavy-jobs   Move its text into catalogs/heavy-jobs.md
  sklink extract --all --dry-run            Show what extracting all would change
  sklink extract --section 'release#FAQ'    Move a section into references/faq.md")]
pub(crate) struct Args {
    /// The duplicates to extract
    #[arg(value_name = "ID", group = "what")]
    ids: Vec<String>,

    /// Extract each duplicate that has a declared source, or repeats at least 10 lines or 200 words
    #[arg(long, group = "what")]
    all: bool,

    /// Move this section out of its skill
    #[arg(long, value_name = "SKILL#SECTION", group = "what", value_parser = parse_section_argument)]
    section: Option<(String, String)>,

    /// Where the section goes [default: reference]
    #[arg(long, value_enum, conflicts_with_all = ["ids", "all"])]
    to: Option<SectionDestination>,

    /// Replace the copies with `include` blocks, which need a build, in place of tracked copies
    #[arg(long)]
    links: bool,

    /// Put the text in a new catalog or reference file of this name
    #[arg(long, conflicts_with = "all")]
    name: Option<String>,

    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SectionDestination {
    /// A file under the skill's references/, read on demand
    Reference,
    /// A catalog, which the skill then includes
    Catalog,
}

fn parse_section_argument(argument: &str) -> Result<(String, String), &'static str> {
    let (skill, section) = argument.split_once('#').ok_or("write the skill's name, `#` and the heading's text")?;
    Ok((skill.trim().to_owned(), section.trim_start_matches('#').trim().to_owned()))
}

fn convert_text(text: &ExtractedText) -> serde_json::Value {
    json!({"home": text.source_path, "excerpt": text.excerpt, "copies": text.copy_count, "saved_bytes": text.saved_bytes})
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        output::drift::run_with_json_error(self.format, "written", || {
            let project = context.open_all_skills()?;
            let Extraction { plan, moved, skipped_count } = self.plan_extraction(&project)?;
            let saved: usize = moved.iter().map(|moved| moved.saved_bytes).sum();
            let extra_fields = json!({"moved": moved.iter().map(convert_text).collect::<Vec<_>>(), "saved_bytes": saved, "skipped": skipped_count});
            output::plan::apply_plan(
                &project,
                &plan,
                self.dry_run,
                self.format,
                ("Extracted", "Would extract"),
                extra_fields,
            )?;
            if self.format == Format::Human && !moved.is_empty() {
                let line = |ExtractedText { source_path, excerpt, copy_count, saved_bytes }: &ExtractedText| {
                    format!(
                        "{source_path}: {}, {saved_bytes} bytes: {excerpt}\n",
                        format_count(*copy_count, "location")
                    )
                };
                let total = match &self.section {
                    Some((skill, _)) => format!("{skill} is {saved} bytes shorter"),
                    None => format!("{saved} repeated bytes now have one source"),
                };
                let summary = format!("{}Saved: {total}.\n", moved.iter().map(line).collect::<String>());
                if self.dry_run {
                    output::print_note(sanitize_text(summary.trim_end()))
                } else {
                    output::print_styled(&sanitize_text(&summary))?
                }
            }
            if self.format == Format::Human && skipped_count > 0 {
                let duplicates = format_count(skipped_count, "duplicate");
                output::print_note(format_args!(
                    "Skipped {duplicates} that only an id selects; see `sklink duplicates`."
                ));
            }
            // With --all, a copy that cannot be extracted is not an error.
            Ok(Status::from_failure(!self.all && !plan.refusals.is_empty()))
        })
    }

    fn plan_extraction(&self, project: &Project) -> Result<Extraction, sklink_drift::Error> {
        if let Some((skill, section)) = &self.section {
            let to = if matches!(self.to, Some(SectionDestination::Catalog)) {
                Destination::Catalog
            } else {
                Destination::Reference
            };
            return sklink_drift::plan_section_extraction(project, skill, section, to, self.name.as_deref());
        }
        // History tells which duplicates are stale.
        let report = detect_drift(project, &Options { scope: Scope::All, no_history: false, since: None })?;
        let form = if self.links { ReplacementForm::Link } else { ReplacementForm::TrackedCopy };
        sklink_drift::plan_extraction(project, &report, &self.ids, form, self.name.as_deref())
    }
}
