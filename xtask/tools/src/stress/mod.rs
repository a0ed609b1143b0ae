//! `cargo xtask stress`: runs that are too long for the test suite. To add one, add a module and list it here.

mod kills;
mod lsp;
mod temp_project;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::PossibleValuesParser;

/// Takes the path of the binary, and returns a one-line summary.
type Scenario = fn(&Path) -> Result<String>;

const SCENARIOS: &[(&str, Scenario)] = &[
    ("kill-build", kills::interrupt_build),
    ("kill-sync", kills::interrupt_sync),
    ("kill-extract", kills::interrupt_extract),
    ("kill-fix", kills::interrupt_fix),
    ("watch-edits", watch::stress_edits),
    ("watch-overflow", watch::overflow_event_queue),
    ("watch-limit", watch::exhaust_watch_limit),
    ("lsp-edits", lsp::stress_edits),
];

#[derive(Args)]
pub(crate) struct Options {
    /// Run these alone
    #[arg(value_parser = PossibleValuesParser::new(SCENARIOS.iter().map(|(name, _)| name)))]
    scenarios: Vec<String>,
    /// Use this binary, and skip the release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub(crate) fn run_scenarios(options: &Options) -> Result<()> {
    let binary = crate::cargo::resolve_binary(options.binary.as_deref())?;
    let is_chosen = |name: &str| options.scenarios.is_empty() || options.scenarios.iter().any(|chosen| chosen == name);
    for (name, scenario) in SCENARIOS.iter().filter(|(name, _)| is_chosen(name)) {
        let start = Instant::now();
        let summary = scenario(&binary).with_context(|| format!("`{name}` failed"))?;
        println!("{name}: {summary} ({:.0?})", start.elapsed());
    }
    Ok(())
}
