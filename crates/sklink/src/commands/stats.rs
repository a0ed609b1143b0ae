use std::cmp::Reverse;
use std::fmt::Write;

use anyhow::{Result, ensure};
use sklink_compiler::{Kind, check_edition, get_selected_edition};

use crate::context::{Context, Status, TargetOption};
use crate::graph::NodeIds;
use crate::output::{self, Format, format_count, sanitize_text};
use crate::stats::{Detail, Stats, Tokens, tokens};

/// Count the tokens of each skill, and compare them with host budgets
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink stats                   The largest skills, the totals and the budgets
  sklink stats --sort listing    The longest descriptions
  sklink stats cut-release       One skill, by section and by file")]
pub(crate) struct Args {
    /// Show one skill in detail
    name: Option<String>,

    /// The cost to sort by, in descending order
    #[arg(long, value_enum, default_value_t)]
    sort: SortKey,

    /// List every skill, as JSON always does
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    target: TargetOption,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum SortKey {
    Listing,
    #[default]
    Body,
    OnDemand,
}

/// The number of skills in the table without `--all`.
const DEFAULT_ROW_COUNT: usize = 20;

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> Result<Status> {
        output::report_json_error(self.format == Format::Json, self.print_stats(context))
    }

    fn print_stats(&self, context: &Context) -> Result<Status> {
        tokens::preload_tokenizer();
        let mut project = context.open_nonempty_project(sklink_project::Scope::Sources)?;
        project.select_targets(self.target.target.as_slice())?;
        let (db, ids) = (project.db(), NodeIds::new(project.db()));
        if let Some(name) = &self.name {
            let skill = ids.find_document(db, name)?;
            ensure!(
                skill.kind(db) == Kind::Skill,
                "`{name}` is a catalog; `sklink why {name}` shows the skills that include it"
            );
            let edition = get_selected_edition(db);
            ensure!(edition.includes_skill(db, skill), "the target `{}` leaves `{name}` out", edition.get_key(db));
            ensure!(
                !check_edition(db, skill, edition).1,
                "`{name}` has an error, so it cannot be linked; see `sklink check`"
            );
            let detail = Detail::from_skill(db, skill, &ids);
            match self.format {
                Format::Json => output::print_json(&detail)?,
                Format::Human => output::print_styled(&sanitize_text(&format_detail(&detail)))?,
            }
            return Ok(Status::Success);
        }
        let mut stats = Stats::from_project(&project, &ids)?;
        stats.skills.sort_by_key(|cost| match self.sort {
            SortKey::Listing => Reverse(cost.tokens.listing),
            SortKey::Body => Reverse(cost.tokens.body),
            SortKey::OnDemand => Reverse(cost.tokens.on_demand),
        });
        match self.format {
            Format::Json => output::print_json(&stats)?,
            Format::Human => {
                output::print_styled(&sanitize_text(&(format_table(&stats, self.all) + &format_findings(&stats))))?
            }
        }
        Ok(Status::Success)
    }
}

fn format_table(stats: &Stats, all: bool) -> String {
    let row = |tokens: Tokens, name: &str| {
        format!(
            "{:>9} {:>10} {:>11}  {name}\n",
            format_number(tokens.listing),
            format_number(tokens.body),
            format_number(tokens.on_demand)
        )
    };
    let (shown, rest) =
        stats.skills.split_at(if all { stats.skills.len() } else { stats.skills.len().min(DEFAULT_ROW_COUNT) });
    let mut text =
        format!("{:>9} {:>10} {:>11}  tokens ({}) after linking\n", "listing", "body", "on demand", stats.tokenizer);
    text.extend(shown.iter().map(|cost| row(cost.tokens, &cost.name)));
    if !rest.is_empty() {
        let _ = writeln!(text, "{:>32}  {} more with `--all`", "…", rest.len());
    }
    text + &row(stats.total, &format!("all {}", format_count(stats.skills.len(), "skill")))
}

fn format_findings(stats: &Stats) -> String {
    let mut text = String::from("\nThe listing, with all of them installed\n");
    for host in &stats.hosts {
        let verdict =
            if host.size > host.budget { "over budget, so descriptions are dropped" } else { "within budget" };
        let (size, budget, percent) =
            (format_number(host.size), format_number(host.budget), 100 * host.size / host.budget.max(1));
        let _ = writeln!(text, "  {:<12} {size} of {budget} {} ({percent}%): {verdict}", host.title, host.unit);
    }

    let saved = &stats.extraction;
    text.push_str("\nWhat extraction would save\n");
    if saved.repeated_passages == 0 {
        text.push_str("  No passage is repeated.\n");
    } else {
        let (passages, tokens) =
            (format_count(saved.repeated_passages, "repeated passage"), format_number(saved.repeated_tokens));
        let _ =
            writeln!(text, "  {tokens} tokens of duplicated source, in the copies of {passages} (`sklink extract`)");
        let _ = writeln!(
            text,
            "  {} tokens of bodies, if those were included `as: reference`",
            format_number(saved.repeated_in_bodies)
        );
    }
    if saved.long_bodies > 0 {
        let (tokens, skills, limit) = (
            format_number(saved.tokens_past_limit),
            format_count(saved.long_bodies, "skill"),
            format_number(stats.body_limit),
        );
        let _ = writeln!(
            text,
            "  {tokens} tokens of bodies, if {skills} moved everything beyond {limit} tokens to references (`sklink stats NAME`)"
        );
    }
    if !stats.left_out.is_empty() {
        let _ =
            writeln!(text, "\nExcluded because of errors, which `sklink check` shows: {}", stats.left_out.join(", "));
    }
    text
}

fn format_detail(detail: &Detail) -> String {
    let (tokens, row) = (detail.cost.tokens, |tokens: &str, label: &str| format!("{tokens:>9}  {label}\n"));
    let mut text = row(&format_number(tokens.listing), "listing: always in context");
    text += &row(&format_number(tokens.body), "body: once the skill is loaded");
    for section in &detail.sections {
        text += &row(&format_number(section.tokens), &("  ".repeat(section.level) + &section.title));
    }
    text += &row(&format_number(tokens.on_demand), "on demand: if the agent reads it");
    text.extend(
        detail.files.iter().filter_map(|file| Some(row(&format_number(file.tokens?), &format!("  {}", file.path)))),
    );
    if detail.cost.uncounted_files > 0 {
        text += &row(
            "",
            &format!("not counted: {} (scripts, assets, binary)", format_count(detail.cost.uncounted_files, "file")),
        );
    }
    text
}

/// Formats `number` with thousands separators: `12,345`.
fn format_number(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", format_number(number / 1000), number % 1000) }
}
