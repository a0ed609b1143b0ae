use crate::context::{Context, Status};

/// Run the language server for an editor, over standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink lsp              The command to give an editor; it serves the editor's workspace
  sklink -C skills lsp    The directory to serve if the editor names none")]
pub(crate) struct Args {
    /// Some editors always pass this
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        crate::lsp::serve_stdio(&context.root).map(|was_shut_down| Status::from_failure(!was_shut_down))
    }
}
