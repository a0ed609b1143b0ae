//! Prints `tracing` events, and the duration of each span, to stderr.

use anyhow::Context as _;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

/// Holds a filter such as `sklink=debug`. If it is unset or empty, no subscriber is installed.
const FILTER_VARIABLE: &str = "SKLINK_LOG";

pub(crate) fn install_subscriber() -> anyhow::Result<()> {
    let Some(filter) = std::env::var_os(FILTER_VARIABLE).filter(|filter| !filter.is_empty()) else { return Ok(()) };
    let filter = filter.to_string_lossy();
    let targets: Targets = filter.parse().with_context(|| {
        format!("{FILTER_VARIABLE} is `{filter}`, but must be a level or `TARGET=LEVEL`, such as `sklink=debug`")
    })?;
    let printer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_span_events(FmtSpan::CLOSE);
    Ok(tracing_subscriber::registry().with(targets).with(printer).try_init()?)
}
