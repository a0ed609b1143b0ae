//! Dispatches each protocol method to the module that implements it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetSkillRequestParams, GetSkillResult, Implementation,
    InitializeRequestParams, InitializeResult, ListResourceTemplatesResult, ListResourcesResult, ListSkillsResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceDirectoryRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ResourceTemplate, ServerCapabilities, ServerConfig, ServerNotification,
    SubscribeRequestMethod, SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::server::Server;
use super::subscriptions::{MAX_RESOURCE_SUBSCRIPTIONS, Subscriptions};
use super::{paging, resources, uri};

const INSTRUCTIONS: &str = "Skills are instructions for particular tasks. Before a task, look for one that covers it in \
    the description of `activate_skill` or with `search_skills`, then activate it and follow what it returns.";

type Context = RequestContext<RoleServer>;
type ListParams = Option<PaginatedRequestParams>;

pub(super) struct Handler {
    server: Arc<Server>,
    /// The subscriptions of a client that uses `initialize`. `None` over HTTP, which has no connection for
    /// notifications.
    session: Option<Arc<Mutex<Subscriptions>>>,
    /// Subscriptions between their acceptance and `listen`.
    pending_subscriptions: Mutex<Vec<(SubscriptionFilter, Subscriptions)>>,
}

impl Handler {
    pub(super) fn new_stateless(server: Arc<Server>) -> Self {
        Self { server, session: None, pending_subscriptions: Mutex::default() }
    }

    pub(super) fn with_session(server: Arc<Server>) -> Self {
        Self { session: Some(Arc::default()), ..Self::new_stateless(server) }
    }

    fn get_session(&self) -> Result<Arc<Mutex<Subscriptions>>, ErrorData> {
        self.session.clone().ok_or_else(ErrorData::method_not_found::<SubscribeRequestMethod>)
    }
}

fn create_server_config(sends_notifications: bool) -> ServerConfig {
    let mut capabilities =
        ServerCapabilities::builder().enable_tools().enable_resources().enable_skills_with_directory_read();
    if sends_notifications {
        capabilities =
            capabilities.enable_tool_list_changed().enable_resources_list_changed().enable_resources_subscribe();
    }
    ServerConfig::new(capabilities.build())
        .with_server_info(Implementation::new("sklink", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        create_server_config(true)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let version = self.negotiate_initialize(&request)?.protocol_version;
        context.peer.set_peer_info(request);
        if let Some(session) = self.session.clone() {
            let lists = SubscriptionFilter::builder().tools_list_changed().resources_list_changed().build();
            self.server.run_blocking(move |server| *lock_mutex(&session) = Subscriptions::new(server, &lists)).await?;
        }
        Ok(create_server_config(self.session.is_some()).with_protocol_version(version))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(session) = self.session.clone() else { return };
        let server = self.server.clone();
        tokio::spawn(async move {
            send_notifications(&server, session, |notification| context.peer.send_notification(notification)).await
        });
    }

    async fn list_tools(&self, request: ListParams, _: Context) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request)?;
        self.server.run_blocking(Server::list_tools).await.map(ListToolsResult::with_all_items)
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        self.server.call_tool(&request.name, arguments, context.ct.cancelled()).await.map(Into::into)
    }

    async fn list_resources(&self, request: ListParams, _: Context) -> Result<ListResourcesResult, ErrorData> {
        self.server
            .run_blocking(|server| resources::list_resources(server.get_runtime(), get_cursor(request).as_deref()))
            .await?
    }

    async fn list_resource_templates(
        &self,
        request: ListParams,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        reject_cursor(request)?;
        let template = ResourceTemplate::new(uri::TEMPLATE, "skill-file").with_description("A file of a skill.");
        Ok(ListResourceTemplatesResult::with_all_items(vec![template]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let contents = self
            .server
            .run_blocking(move |server| resources::read_resource(server.get_runtime(), &request.uri))
            .await??;
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let ReadResourceDirectoryRequestParams { uri, cursor, .. } = request;
        self.server
            .run_blocking(move |server| resources::read_directory(server.get_runtime(), &uri, cursor.as_deref()))
            .await?
    }

    async fn list_skills(&self, request: ListParams, _: Context) -> Result<ListSkillsResult, ErrorData> {
        self.server
            .run_blocking(|server| resources::list_skills(server.get_runtime(), get_cursor(request).as_deref()))
            .await?
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Context) -> Result<GetSkillResult, ErrorData> {
        let skill =
            self.server.run_blocking(move |server| resources::get_skill(server.get_runtime(), &request.uri)).await?;
        skill.map(GetSkillResult::new)
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        accepted.resource_subscriptions.iter_mut().for_each(|uris| uris.truncate(MAX_RESOURCE_SUBSCRIPTIONS));
        // Take the snapshot before the acknowledgment is sent, so that no later edit is missed.
        let subscriptions = Subscriptions::new(&self.server, &accepted);
        lock_mutex(&self.pending_subscriptions).push((requested.clone(), subscriptions));
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let opened =
            lock_mutex(&self.pending_subscriptions).extract_if(.., |(filter, _)| filter == context.requested()).next();
        let (_, subscriptions) =
            opened.ok_or_else(|| ErrorData::internal_error("the subscription was never accepted", None))?;
        tokio::select! {
            outcome = send_notifications(&self.server, Arc::new(Mutex::new(subscriptions)), |notification| context.sink().send(notification)) => outcome,
            () = context.cancelled() => Ok(()),
        }
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Result<(), ErrorData> {
        let session = self.get_session()?;
        let is_added =
            self.server.run_blocking(move |server| lock_mutex(&session).add_resource(server, request.uri)).await?;
        let full =
            || ErrorData::invalid_params(format!("a client can follow {MAX_RESOURCE_SUBSCRIPTIONS} resources"), None);
        is_added.ok_or_else(full)
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<(), ErrorData> {
        let session = self.get_session()?;
        self.server.run_blocking(move |_| lock_mutex(&session).remove_resource(&request.uri)).await
    }
}

/// Sends notifications until the subscriber disconnects or the server shuts down.
async fn send_notifications<E, F>(
    server: &Arc<Server>,
    subscriptions: Arc<Mutex<Subscriptions>>,
    send: impl Fn(ServerNotification) -> F,
) -> Result<(), ErrorData>
where
    F: Future<Output = Result<(), E>>,
{
    let mut edits = server.edits.clone();
    loop {
        edits.mark_unchanged();
        let subscriptions = subscriptions.clone();
        for notification in
            server.run_blocking(move |server| lock_mutex(&subscriptions).collect_notifications(server)).await?
        {
            if send(notification).await.is_err() {
                return Ok(());
            }
        }
        tokio::select! {
            Ok(()) = edits.changed() => {}
            () = server.wait_for_shutdown() => return Ok(()),
        }
    }
}

fn get_cursor(request: ListParams) -> Option<String> {
    request?.cursor
}

fn reject_cursor(request: ListParams) -> Result<(), ErrorData> {
    get_cursor(request).map_or(Ok(()), |_| Err(paging::create_unknown_cursor_error()))
}

fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
