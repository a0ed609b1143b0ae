use std::net::SocketAddr;
use std::sync::{Mutex, PoisonError};
use std::{env, fs, thread};

use anyhow::Context as _;
use camino::Utf8PathBuf;
use clap::error::ErrorKind;
use sklink_project::Project;
use sklink_runtime::Runtime;

use crate::context::{Context, Status, TargetOption};
use crate::mcp::http::{self, HttpOptions, Token};
use crate::mcp::{ScopedTools, Server, ShellMode, TOKEN_VARIABLE};
use crate::output::{self, format_count, sanitize_text};

/// Serve the skills to any agent over MCP, and reload them on edits
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink serve                 On stdio, for a host that starts it
  sklink serve --http 8080     At http://127.0.0.1:8080/mcp

A bearer token, in SKLINK_TOKEN or --token-file, is required on any address but loopback, and with
--http and --tool-servers together.")]
pub(crate) struct Args {
    /// Serve Streamable HTTP on a loopback port, or on IP:PORT
    #[arg(long, value_name = "ADDR", value_parser = http::parse_address)]
    http: Option<SocketAddr>,

    /// Read the bearer token from this file
    #[arg(long, value_name = "FILE", requires = "http")]
    token_file: Option<Utf8PathBuf>,

    /// Also accept requests with this Host header
    #[arg(long, value_name = "NAME", requires = "http", value_parser = http::parse_host)]
    allow_host: Vec<String>,

    /// Also accept requests with this Origin header
    #[arg(long, value_name = "ORIGIN", requires = "http", value_parser = http::parse_origin)]
    allow_origin: Vec<String>,

    /// Run the commands under `tool_servers` in sklink.toml, as skills need them
    #[arg(long)]
    tool_servers: bool,

    /// Let the agent run any command, with no sandbox (stdio only)
    #[arg(long, conflicts_with = "http")]
    shell: bool,

    #[command(flatten)]
    target: TargetOption,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let http = match self.http {
            Some(address) => Some(HttpOptions {
                address,
                token: self.read_token(address)?,
                hosts: self.allow_host,
                origins: self.allow_origin,
            }),
            None => None,
        };
        let runtime = match &self.target.target {
            Some(target) => Runtime::watch_target(&context.root, target)?,
            None => Runtime::watch(&context.root)?,
        };
        let (root, config) = runtime.root().zip(runtime.config()).context("the runtime has no project")?;
        let scoped = self.tool_servers.then(|| ScopedTools::new(&config.tool_servers, &root, &runtime)).transpose()?;
        let shell = if self.shell { Some(ShellMode::new(Project::open(&root)?, self.target.target)?) } else { None };

        output::print_note(format_args!(
            "serving {} from {}",
            format_count(runtime.skills().len(), "skill"),
            sanitize_text(root.as_str())
        ));
        if let count @ 1.. = runtime.unreadable().len() {
            output::print_note(format_args!(
                "omitted {} with broken front matter or an unreadable path: see `sklink check`",
                format_count(count, "skill")
            ));
        }
        if let count @ 1.. = runtime.list_manual_skills().len() {
            let count = format_count(count, "skill");
            output::print_note(format_args!("omitted {count} that only a user may invoke: see `sklink list --manual`"));
        }
        if scoped.is_none() && !config.tool_servers.is_empty() {
            output::print_note("the tool servers of sklink.toml are off: `--tool-servers` runs their commands");
        }
        report_config_errors(&runtime);
        if config.search.is_semantic() {
            preload_model(runtime.clone());
        }
        Server::new(runtime, scoped, shell)?.serve_until_shutdown(http)?;
        Ok(Status::Success)
    }

    /// Exits with a usage error if `address` requires a token and no valid one is given.
    fn read_token(&self, address: SocketAddr) -> anyhow::Result<Option<Token>> {
        let given = match &self.token_file {
            Some(path) => {
                let bytes = fs::read(path).with_context(|| format!("cannot read the token in {path}"))?;
                Some((path.as_str(), sklink_syntax::decode_text(&bytes).text))
            }
            None => env::var_os(TOKEN_VARIABLE).map(|secret| (TOKEN_VARIABLE, secret.to_string_lossy().into_owned())),
        };
        let needs = |what: &str| format!("{what} needs a bearer token: set {TOKEN_VARIABLE}, or pass `--token-file`");
        let message = match given.map(|(source, secret)| (source, Token::new(&secret))) {
            Some((_, Ok(token))) => return Ok(Some(token)),
            Some((source, Err(rule))) => format!("{source} holds no usable token: {rule}"),
            None if !address.ip().is_loopback() => needs(&format!("{address} is open to other machines, so it")),
            None if self.tool_servers => needs("any local program could call the tools, so `--tool-servers`"),
            None => return Ok(None),
        };
        clap::Error::raw(ErrorKind::MissingRequiredArgument, message + "\n").exit()
    }
}

/// Reports a rejected edit of `sklink.toml` on stderr, because no response shows it.
fn report_config_errors(runtime: &Runtime) {
    let (watched, reported) = (runtime.clone(), Mutex::new(None));
    runtime.subscribe(move || {
        let config_error = watched.config_fault();
        let previous_error =
            std::mem::replace(&mut *reported.lock().unwrap_or_else(PoisonError::into_inner), config_error.clone());
        if let Some(config_error) = config_error.filter(|config_error| Some(config_error) != previous_error.as_ref()) {
            output::print_error(&anyhow::anyhow!("{config_error}\nthe last good configuration still applies"));
        }
    });
}

/// A download during the first search would exceed the host's timeout.
fn preload_model(runtime: Runtime) {
    runtime.on_progress(crate::requests::progress::create_reporter());
    thread::spawn(move || runtime.prepare_search().inspect_err(|error| output::print_error(&error.clone().into())));
}
