use std::io::{self, BufRead};
use std::num::NonZeroUsize;

use serde_json::json;

use crate::context::{Context, Status, TargetOption};
use crate::output::{self, Format, sanitize_text};
use crate::requests::wire::convert_search_result;
use crate::requests::{RuntimeSession, report_failure};

/// Find the skills that match a task
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink search 'tag a new version'    The best five skills
  sklink search - < requests.txt       One query per line; prints one JSON object each")]
pub(crate) struct Args {
    /// The task in natural language, or `-` to read one query per line from stdin
    #[arg(required = true)]
    query: Vec<String>,

    /// The maximum number of results
    #[arg(long, value_name = "N", default_value = "5")]
    top: NonZeroUsize,

    #[command(flatten)]
    target: TargetOption,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let is_batch = self.query == ["-"];
        let is_json = is_batch || self.format == Format::Json;
        let failed = |error| report_failure(context, &error, is_json.then(|| json!({"results": []})));
        let session = match RuntimeSession::new(context, &self.target) {
            Ok(session) => session,
            Err(error) => return failed(error),
        };
        session.report_excluded_skills();
        let queries: Box<dyn Iterator<Item = io::Result<Vec<u8>>>> = match is_batch {
            true => Box::new(io::stdin().lock().split(b'\n')),
            false => Box::new(std::iter::once(Ok(self.query.join(" ").into_bytes()))),
        };
        for (line, query) in queries.take_while(|_| !output::is_stdout_closed()).enumerate() {
            let Some(query) = String::from_utf8(query?).ok().filter(|query| !query.contains('\0')) else {
                return failed(sklink_runtime::Error::Arguments(format!(
                    "line {} of stdin is not UTF-8 text",
                    line + 1
                )));
            };
            let hits = match session.runtime.search(query.trim_prefix('\u{feff}').trim(), self.top.get()) {
                Ok(hits) => hits,
                Err(error) => return failed(error),
            };
            if is_json {
                let results = Vec::from_iter(hits.iter().map(convert_search_result));
                output::print_json(&json!({ "results": results }))?;
            } else if hits.is_empty() {
                output::print_note("No skill matches. Try other words, or see them all with `sklink list`.");
            } else {
                output::print_styled(&sanitize_text(
                    &hits.iter().map(|hit| hit.skill.line() + "\n").collect::<String>(),
                ))?;
            }
        }
        Ok(Status::Success)
    }
}
