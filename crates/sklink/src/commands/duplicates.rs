use std::fmt::Write as _;

use anstyle::Style;
use serde_json::{Value, json};
use sklink_drift::{Duplicate, PassageLocation, SkippedCheck, detect_duplicates};
use sklink_project::Scope;

use crate::context::{Context, Status};
use crate::output::{self, Format, format_count, sanitize_text};

const BOLD: Style = Style::new().bold();
/// The number of locations that the terminal shows for one duplicate, unless `--top` is 0.
const MAX_LOCATIONS: usize = 3;

/// List identical directories, files, sections and passages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink duplicates            The ten that save the most bytes
  sklink duplicates --top 0    All of them, with every location
  sklink extract 3fa9c1        Give one of them a single source")]
pub(crate) struct Args {
    /// How many to show, or 0 for all; JSON always has all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        output::drift::run_with_json_error(self.format, "duplicates", || {
            let report = detect_duplicates(&*context.open_nonempty_project(Scope::AllSkills)?)?;
            let total_bytes = report.duplicates.iter().map(|duplicate| duplicate.saved_bytes).sum();
            if self.format == Format::Json {
                let duplicates: Vec<_> = report.duplicates.iter().map(convert_duplicate).collect();
                let unchecked: Vec<_> = report.skipped_checks.iter().map(output::drift::wire::convert_check).collect();
                output::print_json(&json!({"duplicates": duplicates, "bytes": total_bytes, "unchecked": unchecked}))?;
            } else {
                report.skipped_checks.iter().for_each(output::drift::print_skipped_check);
                output::print_styled(&render_duplicates(&report.duplicates, total_bytes, self.top))?;
            }
            Ok(Status::from_failure(report.skipped_checks.iter().any(SkippedCheck::is_read_failure)))
        })
    }
}

fn convert_duplicate(duplicate: &Duplicate) -> Value {
    let convert_line = |line: u32| duplicate.kind.is_text().then_some(line);
    let convert_location = |PassageLocation { path, start_line, end_line, declared, .. }: &PassageLocation| json!({"path": path, "start_line": convert_line(*start_line), "end_line": convert_line(*end_line), "declared": declared});
    let files = duplicate.directory.as_ref().map(|it| Vec::from_iter(it.identical_files.iter().map(|(name, _)| name)));
    json!({
        "id": duplicate.id,
        "kind": duplicate.kind.as_str(),
        "bytes": duplicate.saved_bytes,
        "locations": Vec::from_iter(duplicate.locations.iter().map(convert_location)),
        "excerpt": duplicate.kind.is_text().then_some(&duplicate.excerpt),
        "files": files,
    })
}

fn render_duplicates(duplicates: &[Duplicate], total_bytes: usize, top: usize) -> String {
    let Some(first) = duplicates.first() else { return "No duplicates.\n".to_owned() };
    let (shown_count, location_count) = if top == 0 { (usize::MAX, usize::MAX) } else { (top, MAX_LOCATIONS) };
    let mut text: String = duplicates.iter().take(shown_count).map(|it| render_duplicate(it, location_count)).collect();
    let (count, size) = (format_count(duplicates.len(), "duplicate"), output::format_size(total_bytes));
    let _ = write!(text, "\n{BOLD}{count}, {size} in copies.{BOLD:#}");
    if duplicates.len() > shown_count {
        let _ = write!(text, " `--top 0` shows the other {}.", duplicates.len() - shown_count);
    }
    let _ = writeln!(
        text,
        "\nGive one a single source with `sklink extract {}`, or see `sklink extract --all --dry-run`.",
        first.id
    );
    text
}

fn render_duplicate(duplicate: &Duplicate, location_count: usize) -> String {
    let Duplicate { id, kind, locations, .. } = duplicate;
    let detail = match &duplicate.directory {
        Some(content) if content.other_source_files.is_empty() => format!(": {} files", content.identical_files.len()),
        Some(content) => {
            let count = content.identical_files.len();
            format!(": {count} of {} files", count + content.other_source_files.len())
        }
        None if kind.is_text() => format!(": {}", sanitize_text(&duplicate.excerpt)),
        None => String::new(),
    };
    let size = output::format_size(duplicate.saved_bytes);
    let mut text = format!("{BOLD}{id}{BOLD:#}  {size}, {} ×{}{detail}\n", kind.as_str(), locations.len());
    for (index, location) in locations.iter().take(location_count).enumerate() {
        let line = if kind.is_text() { format!(":{}", location.start_line) } else { String::new() };
        let omitted_count = if index + 1 == location_count { locations.len() - location_count } else { 0 };
        let omitted = if omitted_count > 0 { format!(" and {omitted_count} more") } else { String::new() };
        let _ = writeln!(text, "  {}{line}{omitted}", sanitize_text(&location.path));
    }
    text
}
