//! The Language Server Protocol over standard input and output. The analysis is in `sklink_ide`.

mod actions;
mod buffers;
mod capabilities;
mod converter;
mod diagnostics;
mod handlers;
mod positions;
mod server;
mod transport;
mod uris;
mod workspace;

use std::io;

use anyhow::{Context, Result};
use camino::Utf8Path;
use crossbeam_channel::Receiver;
use lsp_server::{ErrorCode, Response};
use lsp_types::{InitializeParams, InitializeResult, MessageType, ServerInfo, Uri, WorkspaceFolders};

use self::capabilities::ClientFeatures;
use self::server::Server;
use self::transport::{Incoming, send_message, show_message};
use self::uris::UriMap;

/// Serves the client's workspace, or else `default_root`. Returns whether the client requested `shutdown`.
pub(crate) fn serve_stdio(default_root: &Utf8Path) -> Result<bool> {
    let default_uri = Uri::from_directory_path(camino::absolute_utf8(default_root)?).ok();
    let default_uris = default_uri.as_ref().and_then(UriMap::new).context("the working directory has no file URI")?;
    let (sender, messages) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| transport::read_message(&mut input)).try_for_each(|message| sender.send(message))
    });

    let Some((id, params)) = wait_for_initialize(&messages) else { return Ok(false) };
    let features = ClientFeatures::from_capabilities(&params.capabilities);
    let server_info = ServerInfo::new("sklink".to_owned(), Some(env!("CARGO_PKG_VERSION").to_owned()));
    send_message(Response::new_ok(id, InitializeResult::new(features.get_server_capabilities(), Some(server_info))));

    let mut roots = list_workspace_uris(&params).into_iter().filter_map(UriMap::new);
    let uris = roots.next().unwrap_or(default_uris);
    if roots.next().is_some() {
        let message = format!("sklink serves one directory, {}; start a server for each of the others", uris.root());
        show_message(MessageType::Warning, message);
    }
    let is_shut_down = Server::new(uris, features).run_loop(&messages);
    if is_shut_down {
        while let Some(request) = wait_for_request(&messages) {
            let reason = "the server has been shut down".to_owned();
            send_message(Response::new_err(request.id, ErrorCode::InvalidRequest as i32, reason));
        }
    }
    Ok(is_shut_down)
}

fn wait_for_initialize(messages: &Receiver<Incoming>) -> Option<(lsp_server::RequestId, InitializeParams)> {
    loop {
        let request = wait_for_request(messages)?;
        let (code, reason) = match (request.method == "initialize").then(|| serde_json::from_value(request.params)) {
            Some(Ok(params)) => return Some((request.id, params)),
            Some(Err(error)) => (ErrorCode::InvalidParams, error.to_string()),
            None => (ErrorCode::ServerNotInitialized, "expected the `initialize` request".to_owned()),
        };
        send_message(Response::new_err(request.id, code as i32, reason));
    }
}

/// Drops notifications, as the protocol requires before `initialize` and after `shutdown`. Returns `None` on `exit`.
fn wait_for_request(messages: &Receiver<Incoming>) -> Option<lsp_server::Request> {
    loop {
        match messages.recv().ok()? {
            Incoming::Request(request) => return Some(request),
            Incoming::Notification(notification) if notification.method == "exit" => return None,
            Incoming::Invalid(message) => message.send_response(),
            Incoming::Notification(_) | Incoming::Response => {}
        }
    }
}

fn list_workspace_uris(params: &InitializeParams) -> Vec<&Uri> {
    #[expect(deprecated, reason = "some clients send only `rootUri`")]
    match &params.workspace_folders_initialize_params.workspace_folders {
        Some(WorkspaceFolders::WorkspaceFolderList(directories)) if !directories.is_empty() => {
            directories.iter().map(|directory| &directory.uri).collect()
        }
        _ => params.root_uri.iter().collect(),
    }
}
