use serde_json::json;
use sklink_runtime::Listing;

use crate::context::{Context, Status, TargetOption};
use crate::output;
use crate::requests::wire::convert_skill;
use crate::requests::{RuntimeSession, report_failure};

/// The command that the notice of a truncated listing suggests.
const SEARCH_COMMAND: &str = "`sklink search QUERY`";

/// List the skills, for a terminal or for a system prompt
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink list                               Each skill's name and description
  sklink list --format xml --budget 8000    <available_skills>, in at most 8,000 characters")]
pub(crate) struct Args {
    /// Limit the listing to this many characters, and report how many skills are omitted
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,

    /// List the skills that only a user may invoke, which every other listing omits
    #[arg(long, conflicts_with = "budget")]
    manual: bool,

    #[command(flatten)]
    target: TargetOption,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Xml,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let session = match RuntimeSession::new(context, &self.target) {
            Ok(session) => session,
            Err(error) => {
                return report_failure(context, &error, (self.format == Format::Json).then(|| json!({"skills": []})));
            }
        };
        let skills = if self.manual { session.runtime.list_manual_skills().into() } else { session.runtime.skills() };
        match self.format {
            Format::Human => output::print_styled(&output::sanitize_text(
                &Listing::lines(&skills, self.budget, SEARCH_COMMAND).text,
            ))?,
            Format::Xml => output::print_raw(Listing::xml(&skills, self.budget, SEARCH_COMMAND).text.as_bytes())?,
            Format::Json => {
                let Listing { shown, left_out, notice, .. } = Listing::lines(&skills, self.budget, SEARCH_COMMAND);
                let skills = Vec::from_iter(skills[..shown].iter().map(convert_skill));
                output::print_json(&json!({"skills": skills, "left_out": left_out, "note": notice}))?;
            }
        }
        if !self.manual {
            session.report_excluded_skills();
        }
        Ok(Status::Success)
    }
}
