//! The MCP server: a thin layer over `sklink-runtime` that keeps nothing about its clients.

mod front_matter;
mod handler;
pub(crate) mod http;
mod overview;
mod paging;
mod resources;
mod scoped;
mod server;
mod shell;
mod signals;
mod stdio;
mod subscriptions;
mod tool_server;
mod tools;
mod uri;

use std::sync::Arc;

use self::http::HttpOptions;
pub(crate) use self::scoped::ScopedTools;
pub(crate) use self::server::Server;
pub(crate) use self::shell::ShellMode;
use self::signals::Signals;
pub(crate) use self::tool_server::TOKEN_VARIABLE;

/// The number of concurrent requests. Further requests queue, which bounds memory for any number of clients.
const WORKER_COUNT: usize = 16;

impl Server {
    /// Serves on stdio, or else on `http`, until the input ends or a signal comes.
    pub(crate) fn serve_until_shutdown(self, http: Option<HttpOptions>) -> anyhow::Result<()> {
        let mut threads = match http {
            Some(_) => tokio::runtime::Builder::new_multi_thread(),
            None => tokio::runtime::Builder::new_current_thread(),
        };
        let threads = threads.enable_all().max_blocking_threads(WORKER_COUNT).build()?;
        let server = Arc::new(self);
        let outcome = threads.block_on(async {
            let mut signals = Signals::install_handlers()?;
            let outcome = match http {
                Some(http) => http.serve_http(&server, &mut signals).await,
                None => tokio::select! {
                    outcome = stdio::serve_stdio(&server) => outcome,
                    () = signals.wait_for_signal() => Ok(()),
                },
            };
            tokio::select! {
                () = server.stop_child_processes() => {}
                () = signals.wait_for_signal() => {}
            }
            outcome
        });
        // A read of standard input cannot be interrupted, so it is not waited for.
        threads.shutdown_background();
        outcome
    }
}
