use serde_json::json;
use sklink_drift::{Split, SplitRequest, plan_split};

use crate::context::{Context, Status};
use crate::output::{self, Format, format_count, sanitize_text};

/// Turn the subsections of a section into catalogs, of which a request loads only the one that it needs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink split 'report#Themes' --axis theme           One catalog for each theme
  sklink split cloud --axis service --keep Setup      Every top-level section but one
  sklink split 'report#Themes' --dry-run              Show the change and the tokens that it saves")]
pub(crate) struct Args {
    /// The section whose subsections are alternatives. A skill alone means its top-level sections
    #[arg(value_name = "SKILL[#SECTION]")]
    section: String,

    /// What the catalogs are alternatives for [default: the section's title]
    #[arg(long)]
    axis: Option<String>,

    /// Leave this subsection in the skill; may be repeated
    #[arg(long, value_name = "SUBSECTION")]
    keep: Vec<String>,

    /// The number of catalogs that one request may select [default: 1]
    #[arg(long, value_name = "N")]
    top: Option<std::num::NonZeroUsize>,

    /// Let a request select no catalog
    #[arg(long)]
    optional: bool,

    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        output::drift::run_with_json_error(self.format, "written", || {
            let (project, request) = (context.open_all_skills()?, self.to_request());
            let split = plan_split(&project, &request)?;
            let sizes = LoadedSizes::from_split(&split);
            let catalogs = split.catalogs.iter().zip(&sizes.with_catalogs).map(|(catalog, size)| {
                json!({"name": catalog.name, "path": catalog.path, "description": catalog.description, "loaded": size})
            });
            let reply = json!({
                "axis": split.axis,
                "catalogs": catalogs.collect::<Vec<_>>(),
                "size": {"unit": UNIT, "before": sizes.before, "median": sizes.get_median(), "menu": sizes.with_menu},
            });
            let summary = format!("{} into {}", request.name, format_count(split.catalogs.len(), "catalog"));
            let verb = if self.dry_run { "Would split" } else { "Split" };
            output::plan::apply_plan_with_summary(
                &project,
                &split.plan,
                self.dry_run,
                self.format,
                &format!("{verb} {summary}"),
                reply,
            )?;
            if self.format == Format::Human {
                output::print_note(sanitize_text(&sizes.format_summary()));
            }
            Ok(Status::Success)
        })
    }

    fn to_request(&self) -> SplitRequest {
        let (name, section) =
            self.section.split_once('#').map_or((&*self.section, None), |(name, it)| (name, Some(it)));
        SplitRequest {
            name: name.trim().to_owned(),
            section: section.map(|section| section.trim_start_matches('#').trim().to_owned()),
            axis: self.axis.clone(),
            kept_titles: self.keep.clone(),
            top: self.top.map(Into::into),
            is_optional: self.optional,
        }
    }
}

/// The tokenizer is part of the `stats` feature.
const UNIT: &str = if cfg!(feature = "stats") { "tokens" } else { "bytes" };

fn measure_text(text: &str) -> usize {
    let body = &text[sklink_syntax::FrontMatter::find_body_start(text)..];
    cfg_select! {
        feature = "stats" => crate::stats::tokens::count_tokens(body),
        _ => body.len(),
    }
}

/// The size of the skill's compiled body, in [`UNIT`].
struct LoadedSizes {
    before: usize,
    with_menu: usize,
    with_catalogs: Vec<usize>,
}

impl LoadedSizes {
    fn from_split(split: &Split) -> Self {
        Self {
            before: measure_text(&split.text_before),
            with_menu: measure_text(&split.text_with_menu),
            with_catalogs: split.catalogs.iter().map(|catalog| measure_text(&catalog.loaded_text)).collect(),
        }
    }

    fn get_median(&self) -> usize {
        *self.with_catalogs.clone().select_nth_unstable(self.with_catalogs.len() / 2).1
    }

    fn format_summary(&self) -> String {
        let (Self { before, with_menu, .. }, median) = (self, self.get_median());
        let [min, max] =
            [Iterator::min, Iterator::max].map(|select| select(self.with_catalogs.iter()).unwrap_or(&median));
        let saved_percent = before.saturating_sub(median) * 100 / before.max(&1);
        format!(
            "A request that selects one catalog loads {median} {UNIT} instead of {before}, {saved_percent}% fewer \
             (the median; from {min} to {max}).\nThe built SKILL.md has {with_menu} {UNIT} with its menu, and the agent \
             reads the catalog that it chooses.\nA subsection that every request needs belongs in the skill: name it with \
             `--keep`."
        )
    }
}
