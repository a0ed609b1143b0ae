//! The state that all requests share.

use std::sync::Arc;

use rmcp::ErrorData;
use sklink_runtime::Runtime;
use sklink_runtime::tools::Toolbox;
use tokio::sync::watch;

use super::scoped::ScopedTools;
use super::shell::ShellMode;

pub(crate) struct Server {
    pub(super) toolbox: Toolbox,
    pub(super) scoped: Option<ScopedTools>,
    pub(super) shell: Option<Arc<ShellMode>>,
    /// Marked after each batch of edits.
    pub(super) edits: watch::Receiver<()>,
    is_closing: watch::Sender<bool>,
}

impl Server {
    pub(crate) fn new(runtime: Runtime, scoped: Option<ScopedTools>, shell: Option<ShellMode>) -> anyhow::Result<Self> {
        let (edited, edits) = watch::channel(());
        runtime.subscribe(move || edited.send_replace(()));
        // Any budget turns search on. The listing itself is `overview`'s.
        let toolbox = Toolbox::builder(runtime).listing_budget(0).build()?;
        Ok(Self { toolbox, scoped, shell: shell.map(Arc::new), edits, is_closing: watch::Sender::new(false) })
    }

    pub(super) async fn stop_child_processes(self: &Arc<Self>) {
        if let Some(scoped) = &self.scoped {
            scoped.stop_servers().await;
        }
        if let Some(shell) = self.shell.clone() {
            let _ = self.run_blocking(move |_| shell.shut_down()).await;
        }
    }

    pub(super) fn get_runtime(&self) -> &Runtime {
        self.toolbox.runtime()
    }

    /// Runs `job` on a blocking thread, where it may wait for disk I/O or for an edit to be applied.
    pub(super) async fn run_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let server = self.clone();
        let outcome = tokio::task::spawn_blocking(move || job(&server)).await;
        outcome.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    pub(super) fn begin_shutdown(&self) {
        self.is_closing.send_replace(true);
    }

    pub(super) fn wait_for_shutdown(&self) -> impl Future<Output = ()> + use<> {
        let mut is_closing = self.is_closing.subscribe();
        async move { _ = is_closing.wait_for(|is_closing| *is_closing).await }
    }
}

#[cfg(test)]
mod tests {
    use sklink_runtime::Skill;

    use super::*;

    #[tokio::test]
    async fn panic_fails_only_its_own_request() {
        let runtime = Runtime::builder().skill(Skill::new("brew", "Brews tea.")).build().unwrap();
        let server = Arc::new(Server::new(runtime, None, None).unwrap());
        let failure = server.run_blocking(|server| server.get_runtime().read(|_| panic!("injected"))).await;
        assert_eq!(failure.map_err(|error| error.code), Err::<(), _>(rmcp::model::ErrorCode::INTERNAL_ERROR));
        assert_eq!(server.run_blocking(|server| server.get_runtime().skills().len()).await, Ok(1));
    }
}
