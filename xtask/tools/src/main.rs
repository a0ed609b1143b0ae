//! The development tasks that need libraries. None duplicates sklink's logic.

mod bench;
mod cargo;
mod imports;
mod lsp_client;
mod stress;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Reject upward imports between crates, and import cycles between files
    Imports,
    /// Benchmark sklink against file system baselines and peer tools
    Bench(bench::Options),
    /// Check for data loss after kills, event overflows and resource limits
    Stress(stress::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Imports => imports::check_workspace(&xtask::get_workspace_root()),
        Task::Stress(options) => stress::run_scenarios(&options),
        Task::Bench(options) => bench::run_benchmarks(&options),
    }
}
