//! One tool server: a child process that starts on first use, and again after it has died or hung.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use rmcp::model::{CallToolRequestParams, CallToolResult, JsonObject, ProtocolVersion, Tool};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::TokioChildProcess;
use rmcp::{Peer, RoleClient, ServiceError};
use sklink_project::ToolServer;
use sklink_runtime::Error;
use tokio::sync::Mutex;
use tokio::time::timeout;

/// Holds the bearer token. Tool servers do not inherit it.
pub(crate) const TOKEN_VARIABLE: &str = "SKLINK_TOKEN";

/// How long rmcp may take to end a process that ignores its closed input and then `SIGTERM`.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(7);

type Running = RunningService<RoleClient, ()>;

pub(super) struct ToolServerProcess {
    pub(super) name: String,
    config: ToolServer,
    root: Utf8PathBuf,
    running: Mutex<Option<Running>>,
}

impl ToolServerProcess {
    pub(super) fn new(name: &str, config: &ToolServer, root: &Utf8Path) -> Self {
        Self { name: name.to_owned(), config: config.clone(), root: root.to_owned(), running: Mutex::default() }
    }

    /// The server's tools, filtered by the configured allowlist.
    pub(super) async fn list_tools(&self) -> Result<Vec<Tool>, Error> {
        let mut tools = self.send_request(|peer| async move { peer.list_all_tools().await }).await?;
        if let Some(allowed) = &self.config.tools {
            tools.retain(|tool| allowed.iter().any(|name| *name == tool.name));
        }
        Ok(tools)
    }

    /// A failed call is never retried: it may have had side effects.
    pub(super) async fn call_tool(&self, tool: &str, arguments: JsonObject) -> Result<CallToolResult, Error> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        self.send_request(|peer| async move { peer.call_tool(request).await }).await
    }

    pub(super) async fn stop_process(&self) {
        if let Some(running) = self.running.lock().await.take() {
            let _ = running.cancel().await;
        }
    }

    async fn send_request<T, F>(&self, request: impl FnOnce(Peer<RoleClient>) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, ServiceError>>,
    {
        let limit = self.config.get_timeout();
        let (peer, cancellation) = {
            let slot = timeout(limit + SHUTDOWN_TIMEOUT, self.running.lock()).await;
            let mut slot = slot.map_err(|_| self.create_error("is still starting; try again"))?;
            if let Some(ended) = slot.take_if(|running| running.is_closed() || running.is_transport_closed()) {
                // The old process may hold a lock or a port that the new one needs.
                let _ = ended.cancel().await;
            }
            let running = match &mut *slot {
                Some(running) => running,
                none => none.insert(self.start_process().await?),
            };
            (running.peer().clone(), running.cancellation_token())
        };
        let failure = match timeout(limit, request(peer)).await {
            Ok(Ok(response)) => return Ok(response),
            Ok(Err(ServiceError::TransportClosed | ServiceError::TransportSend(_))) => {
                "ended with no answer".to_owned()
            }
            Ok(Err(ServiceError::McpError(error))) => {
                return Err(self.create_error(&format!("refused: {}", error.message)));
            }
            Ok(Err(error)) => return Err(self.create_error(&format!("failed: {error}"))),
            Err(_) => format!("gave no answer in {} seconds and was stopped", limit.as_secs()),
        };
        cancellation.cancel();
        Err(self.create_error(&format!("{failure}; the next call starts it again")))
    }

    async fn start_process(&self) -> Result<Running, Error> {
        // Try `initialize` first, since some older servers exit on any other first request.
        let connect = async {
            match ().serve_with_lifecycle(self.spawn_process()?, ClientLifecycleMode::Initialize).await {
                Err(ClientInitializeError::JsonRpcError(_)) => {
                    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
                    ().serve_with_lifecycle(self.spawn_process()?, ClientLifecycleMode::Discover { preferred_versions })
                        .await
                }
                outcome => outcome,
            }
            .map_err(|error| self.create_error(&format!("did not start ({error}); its messages are in sklink's log")))
        };
        let limit = self.config.get_timeout();
        let create_timeout_error =
            || self.create_error(&format!("did not start in {} seconds and was stopped", limit.as_secs()));
        timeout(limit, connect).await.map_err(|_| create_timeout_error())?
    }

    fn spawn_process(&self) -> Result<TokioChildProcess, Error> {
        let ToolServer { command, args, env, .. } = &self.config;
        let to_spawn_error =
            |error: &dyn std::error::Error| self.create_error(&format!("cannot run `{command}`: {error}"));
        // On Windows, `Command` tries only `.exe`, and `npx` is `npx.cmd`.
        let search_path =
            env.iter().find(|(name, _)| *name == "PATH" || cfg!(windows) && name.eq_ignore_ascii_case("PATH"));
        let search_path = search_path.map(|(_, value)| value.into()).or_else(|| std::env::var_os("PATH"));
        let program = which::which_in(command, search_path, &self.root).map_err(|error| to_spawn_error(&error))?;
        let mut process = tokio::process::Command::new(program);
        process.args(args).current_dir(&self.root).env_remove(TOKEN_VARIABLE).envs(env);
        TokioChildProcess::new(process).map_err(|error| to_spawn_error(&error))
    }

    fn create_error(&self, cause: &str) -> Error {
        Error::ToolFailed(format!("the tool server `{}` {cause}", self.name))
    }
}
