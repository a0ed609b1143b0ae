//! The `sklink` command.

mod argument;
mod ci;
mod cli;
mod commands;
mod context;
mod graph;
mod logging;
#[cfg(feature = "lsp")]
mod lsp;
#[cfg(feature = "mcp")]
mod mcp;
mod output;
#[cfg(feature = "report")]
mod report;
#[cfg(feature = "runtime")]
mod requests;
#[cfg(feature = "stats")]
mod stats;

use std::process::ExitCode;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match logging::install_subscriber().and_then(|()| cli::Cli::from_process_args()?.run_command()) {
        Ok(status) => status.into(),
        Err(error) => {
            output::print_error(&error);
            ExitCode::FAILURE
        }
    }
}
