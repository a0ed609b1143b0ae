//! Streamable HTTP: authorization, startup and shutdown.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::{Authority, Uri};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use rmcp::model::sha256_digest;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::handler::Handler;
use super::server::Server;
use super::signals::Signals;
use crate::output;

const MAX_BODY_BYTES: usize = 4 << 20;
/// How long in-flight requests may take after a shutdown signal.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub(crate) struct HttpOptions {
    pub(crate) address: SocketAddr,
    pub(crate) token: Option<Token>,
    /// Besides loopback names and the address itself.
    pub(crate) hosts: Vec<String>,
    /// Besides the server's own.
    pub(crate) origins: Vec<String>,
}

/// A bearer token. Only digests are compared, which prevents timing attacks.
#[derive(Clone)]
pub(crate) struct Token(String);

impl Token {
    const MIN_LENGTH: usize = 16;

    pub(crate) fn new(secret: &str) -> Result<Self, String> {
        let secret = secret.trim();
        if secret.len() < Self::MIN_LENGTH || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("a token is {} or more ASCII characters, with no spaces", Self::MIN_LENGTH));
        }
        Ok(Self(sha256_digest(secret.as_bytes())))
    }

    fn matches_request(&self, request: &Request) -> bool {
        let header = request.headers().get(header::AUTHORIZATION);
        header.and_then(|value| value.to_str().ok()?.split_once(' ')).is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer") && sha256_digest(given.trim().as_bytes()) == self.0
        })
    }
}

/// A bare port binds to loopback. Host names are not resolved, so the bound address is exactly `text`.
pub(crate) fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let on_loopback = port.parse().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    on_loopback
        .or_else(|_| text.parse())
        .map_err(|_| "write a port, or an IP address and a port: 8080, 0.0.0.0:8080".into())
}

pub(crate) fn parse_host(text: &str) -> Result<String, String> {
    let is_host = text.parse::<Authority>().is_ok() && !text.contains(['*', '@']);
    is_host.then(|| text.to_owned()).ok_or_else(|| "write one name, with or without a port: skills.example.com".into())
}

/// Adds the scheme's default port, without which rmcp would accept any port.
pub(crate) fn parse_origin(text: &str) -> Result<String, String> {
    let uri: Uri = text.parse().unwrap_or_default();
    let authority = uri.authority().filter(|authority| uri.path() == "/" && parse_host(authority.as_str()).is_ok());
    match (uri.scheme_str(), authority, uri.port()) {
        (Some("http"), Some(host), None) => Ok(format!("http://{host}:80")),
        (Some("https"), Some(host), None) => Ok(format!("https://{host}:443")),
        (Some(scheme), Some(authority), _) => Ok(format!("{scheme}://{authority}")),
        _ => Err("write one origin: https://app.example.com".into()),
    }
}

impl HttpOptions {
    pub(super) async fn serve_http(self, server: &Arc<Server>, signals: &mut Signals) -> anyhow::Result<()> {
        let listener =
            TcpListener::bind(self.address).await.with_context(|| format!("cannot listen on {}", self.address))?;
        let address = listener.local_addr()?;
        output::print_note(format_args!("listening on http://{address}/mcp"));
        if address.ip().is_unspecified() && self.hosts.is_empty() {
            output::print_note(
                "only requests to localhost are answered: name this server's own host with `--allow-host`",
            );
        }
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, self.create_router(server, address))
            .with_graceful_shutdown(server.wait_for_shutdown());
        let stop = async {
            signals.wait_for_signal().await;
            server.begin_shutdown();
            let _ = tokio::time::timeout(DRAIN_TIMEOUT, signals.wait_for_signal()).await;
        };
        tokio::select! {
            outcome = serving => Ok(outcome?),
            () = stop => Ok(()),
        }
    }

    fn create_router(self, server: &Arc<Server>, address: SocketAddr) -> Router {
        let own_hosts = LOOPBACK_HOSTS.into_iter().map(str::to_owned).chain([address.to_string()]);
        let own_origins = LOOPBACK_HOSTS.map(|host| format!("http://{host}:{}", address.port()));
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_BODY_BYTES)
            .with_allowed_hosts(own_hosts.chain(self.hosts))
            .with_allowed_origins(own_origins.into_iter().chain(self.origins))
            .enforce_origin_validation();
        let server = server.clone();
        let handler = move || Ok(Handler::new_stateless(server.clone()));
        Router::new()
            .route_service(
                "/mcp",
                StreamableHttpService::new(handler, Arc::new(NeverSessionManager::default()), config),
            )
            .route_layer(middleware::from_fn_with_state(self.token, authorize_request))
            // Open to all, since load balancers probe by address and with no token.
            .route("/health", get("ok\n"))
            .fallback((StatusCode::NOT_FOUND, "MCP is served at /mcp\n"))
    }
}

async fn authorize_request(State(token): State<Option<Token>>, request: Request, next: Next) -> Response {
    if token.is_none_or(|token| token.matches_request(&request)) {
        return next.run(request).await;
    }
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    (StatusCode::UNAUTHORIZED, challenge, "send the server's token as `Authorization: Bearer TOKEN`\n").into_response()
}
