//! Command-line arguments and dispatch.

use anyhow::bail;
use camino::Utf8PathBuf;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands;
use crate::context::{Context, Status};

/// An incremental compiler and linker for agent skills
#[derive(Parser)]
#[command(name = "sklink", version, after_help = EXAMPLES, max_term_width = 100)]
pub(crate) struct Cli {
    /// The project directory [default: found by searching upward from the working directory]
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<Utf8PathBuf>,

    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  sklink drift              Find outdated copies of a rule
  sklink check              Find broken links and front matter
  sklink build              Compile every skill into dist/skills

Exit status: 0 on success, including warnings; 1 on an error; 2 on a usage error.";

/// The commands that depend on a cargo feature: the name, the feature, and whether it is enabled.
const OPTIONAL_COMMANDS: [(&str, &str, bool); 9] = [
    ("pack", "pack", cfg!(feature = "pack")),
    ("stats", "stats", cfg!(feature = "stats")),
    ("report", "report", cfg!(feature = "report")),
    ("load", "runtime", cfg!(feature = "runtime")),
    ("search", "runtime", cfg!(feature = "runtime")),
    ("list", "runtime", cfg!(feature = "runtime")),
    ("serve", "mcp", cfg!(feature = "mcp")),
    ("lsp", "lsp", cfg!(feature = "lsp")),
    ("schema", "schema", cfg!(feature = "schema")),
];

#[derive(Subcommand)]
enum Command {
    Build(commands::build::Args),
    Check(commands::check::Args),
    Watch(commands::watch::Args),
    #[cfg(feature = "pack")]
    Pack(commands::pack::Args),
    Drift(commands::drift::Args),
    Sync(commands::sync::Args),
    Duplicates(commands::duplicates::Args),
    Extract(commands::extract::Args),
    Split(commands::split::Args),
    Rename(commands::rename::Args),
    #[cfg(feature = "stats")]
    Stats(commands::stats::Args),
    #[cfg(feature = "report")]
    Report(commands::report::Args),
    Graph(commands::graph::Args),
    Why(commands::why::Args),
    Explain(commands::explain::Args),
    #[cfg(feature = "runtime")]
    Load(commands::load::Args),
    #[cfg(feature = "runtime")]
    Search(commands::search::Args),
    #[cfg(feature = "runtime")]
    List(commands::list::Args),
    #[cfg(feature = "mcp")]
    Serve(commands::serve::Args),
    #[cfg(feature = "lsp")]
    Lsp(commands::lsp::Args),
    Init(commands::init::Args),
    New(commands::new::Args),
    #[cfg(feature = "schema")]
    Schema(commands::schema::Args),
    Completions(commands::completions::Args),
}

impl Cli {
    /// Exits on a usage error. Fails if the command's cargo feature is disabled, whatever its arguments are.
    pub(crate) fn from_process_args() -> anyhow::Result<Self> {
        let mut disabled = OPTIONAL_COMMANDS.into_iter().filter(|(_, _, is_enabled)| !is_enabled);
        let placeholders = disabled.clone().map(|(name, feature, _)| {
            let args = Arg::new("args").num_args(0..).allow_hyphen_values(true);
            clap::Command::new(name).about(format!("Needs the `{feature}` feature")).disable_help_flag(true).arg(args)
        });
        let matches = Self::command().subcommands(placeholders).get_matches();
        if let Some((name, feature, _)) = disabled.find(|(name, ..)| matches.subcommand_name() == Some(name)) {
            bail!(
                "`sklink {name}` needs the cargo feature `{feature}`, which this binary was compiled without\n  \
                 hint: reinstall sklink with its default features, or add `--features {feature}`"
            );
        }
        Ok(Self::from_arg_matches(&matches)?)
    }

    pub(crate) fn run_command(self) -> anyhow::Result<Status> {
        let _span = tracing::info_span!("run_command").entered();
        let has_project = match self.command {
            #[cfg(feature = "schema")]
            Command::Schema(_) => false,
            Command::Explain(_) | Command::Completions(_) => false,
            _ => true,
        };
        let context = &match self.directory {
            None if has_project => Context::search_project(),
            directory => Context { root: directory.unwrap_or_else(|| ".".into()) },
        };
        if has_project {
            context.recover_sources()?;
        }
        match self.command {
            Command::Build(args) => args.run_command(context),
            Command::Check(args) => args.run_command(context),
            Command::Watch(args) => args.run_command(context),
            #[cfg(feature = "pack")]
            Command::Pack(args) => args.run_command(context),
            Command::Drift(args) => args.run_command(context),
            Command::Sync(args) => args.run_command(context),
            Command::Duplicates(args) => args.run_command(context),
            Command::Extract(args) => args.run_command(context),
            Command::Split(args) => args.run_command(context),
            Command::Rename(args) => args.run_command(context),
            #[cfg(feature = "stats")]
            Command::Stats(args) => args.run_command(context),
            #[cfg(feature = "report")]
            Command::Report(args) => args.run_command(context),
            Command::Graph(args) => args.run_command(context),
            Command::Why(args) => args.run_command(context),
            Command::Explain(args) => args.run_command(context),
            #[cfg(feature = "runtime")]
            Command::Load(args) => args.run_command(context),
            #[cfg(feature = "runtime")]
            Command::Search(args) => args.run_command(context),
            #[cfg(feature = "runtime")]
            Command::List(args) => args.run_command(context),
            #[cfg(feature = "mcp")]
            Command::Serve(args) => args.run_command(context),
            #[cfg(feature = "lsp")]
            Command::Lsp(args) => args.run_command(context),
            Command::Init(args) => args.run_command(context),
            Command::New(args) => args.run_command(context),
            #[cfg(feature = "schema")]
            Command::Schema(args) => args.run_command(context),
            Command::Completions(args) => args.print_script(Self::command()),
        }
    }
}
