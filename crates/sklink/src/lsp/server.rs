//! The message loop: applies notifications, dispatches requests, and publishes diagnostics.

use crossbeam_channel::{Receiver, TryRecvError, at, never, select_biased};
use lsp_server::{ErrorCode, Notification, Request, RequestId, Response};
use lsp_types::{DidCloseTextDocumentParams, DidOpenTextDocumentParams};
use lsp_types::{LspNotificationMethod, LspRequestMethod, MessageType};
use serde::de::DeserializeOwned;
use serde_json::from_value;
use sklink_ide::{Session, Update, catch_panic};

use super::buffers::Buffers;
use super::capabilities::ClientFeatures;
use super::diagnostics::Diagnostics;
use super::transport::{Incoming, log_warning, send_message, send_notification, show_message};
use super::uris::UriMap;
use super::workspace::Workspace;
use super::{actions, handlers};
use crate::output::drift::messages::format_skipped_check;

pub(super) struct Server {
    features: ClientFeatures,
    buffers: Buffers,
    session: Session,
    /// Has a value while `session` has updates.
    session_signal: Receiver<()>,
    diagnostics: Diagnostics,
    /// The notices of the last search, which are already in the client's log.
    notices: Vec<String>,
    /// The last internal error, so that one which recurs on each keystroke is shown once.
    last_failure: Option<String>,
}

impl Server {
    pub(super) fn new(uris: UriMap, features: ClientFeatures) -> Self {
        let (sender, session_signal) = crossbeam_channel::bounded(1);
        let session = Session::new(uris.root(), move || _ = sender.try_send(()));
        let (diagnostics, notices, last_failure) = Default::default();
        Self { features, buffers: Buffers::new(uris), session, session_signal, diagnostics, notices, last_failure }
    }

    /// Returns true after the `shutdown` request, and false on `exit` or at the end of the input.
    pub(super) fn run_loop(mut self, messages: &Receiver<Incoming>) -> bool {
        while let Some(message) = self.wait_for_message(messages) {
            match message {
                Incoming::Request(request) if request.method == "shutdown" => {
                    send_message(Response::new_ok(request.id, ()));
                    return true;
                }
                Incoming::Request(request) => {
                    let _span = tracing::info_span!("request", method = request.method, id = %request.id).entered();
                    send_message(respond_or_fail(request.id.clone(), || self.handle_request(request)));
                }
                Incoming::Notification(notification) if notification.method == "exit" => break,
                Incoming::Notification(notification) => {
                    let _span = tracing::info_span!("notification", method = notification.method).entered();
                    self.run_guarded(|server| server.handle_notification(notification));
                }
                Incoming::Invalid(message) => message.send_response(),
                Incoming::Response => {}
            }
        }
        false
    }

    /// Publishes updates only while no message is queued, so that a burst of edits is checked once.
    fn wait_for_message(&mut self, messages: &Receiver<Incoming>) -> Option<Incoming> {
        loop {
            match messages.try_recv() {
                Err(TryRecvError::Empty) => self.run_guarded(Self::publish_updates),
                received => return received.ok(),
            }
            select_biased! {
                recv(messages) -> message => return message.ok(),
                recv(self.session_signal) -> _ => {}
                recv(self.session.get_deadline().map_or_else(never, at)) -> _ => {}
            }
        }
    }

    fn run_guarded(&mut self, action: impl FnOnce(&mut Self)) {
        if let Err(message) = catch_panic(|| action(self)) {
            self.report_failure(message);
        }
    }

    fn report_failure(&mut self, message: String) {
        if self.last_failure.as_ref() != Some(&message) {
            show_message(MessageType::Error, format!("sklink's diagnostics may be incomplete: {message}"));
            self.last_failure = Some(message);
        }
    }

    fn publish_updates(&mut self) {
        while let Some(update) = self.session.take_update() {
            let db = self.session.project().map(|project| project.db());
            match update {
                Update::Checked(result) => self.diagnostics.set_check_result(result),
                Update::Searched(result) => {
                    self.diagnostics.set_search_result(&self.buffers, db, &result);
                    let notices: Vec<_> = result.report.skipped_checks.iter().map(format_skipped_check).collect();
                    notices.iter().filter(|notice| !self.notices.contains(notice)).cloned().for_each(log_warning);
                    self.notices = notices;
                }
                Update::Linted(lints) => self.diagnostics.set_project_lints(&self.buffers, db, &lints),
                Update::Failed(message) => {
                    self.report_failure(message);
                    continue;
                }
            }
            for params in self.diagnostics.take_changed(&self.buffers, db) {
                send_notification(LspNotificationMethod::TextDocumentPublishDiagnostics, params);
            }
        }
    }

    fn handle_notification(&mut self, Notification { method, params }: Notification) {
        let buffers = &mut self.buffers;
        let changed_path = match LspNotificationMethod::from(method.as_str()) {
            LspNotificationMethod::TextDocumentDidOpen => {
                from_value(params).map(|params: DidOpenTextDocumentParams| buffers.open_buffer(params.text_document))
            }
            LspNotificationMethod::TextDocumentDidChange => {
                from_value(params).map(|params| buffers.edit_buffer(params))
            }
            LspNotificationMethod::TextDocumentDidClose => from_value(params)
                .map(|params: DidCloseTextDocumentParams| buffers.close_buffer(&params.text_document.uri)),
            _ => Ok(None),
        };
        match changed_path {
            Ok(Some(path)) => self.session.set_buffer(&path, buffers.get_buffer(&path).map(|it| it.text.clone())),
            Ok(None) => {}
            // A notification has no response.
            Err(error) => log_warning(format!("ignored a `{method}` notification with invalid parameters: {error}")),
        }
    }

    fn handle_request(&mut self, request: Request) -> Response {
        let method = request.method.clone();
        let method = LspRequestMethod::from(method.as_str());
        // Edits must be computed from the current files, also if their events have not been delivered yet.
        if matches!(method, LspRequestMethod::TextDocumentRename | LspRequestMethod::CodeActionResolve) {
            self.session.mark_disk_changed();
        }
        self.run_guarded(Self::publish_updates);
        let Some(project) = self.session.project() else { return Response::new_ok(request.id, ()) };
        let workspace = Workspace { buffers: &self.buffers, features: self.features, session: &self.session, project };
        match method {
            LspRequestMethod::TextDocumentCompletion => {
                run_handler(request, |it| Ok(handlers::get_completions(workspace, it)))
            }
            LspRequestMethod::TextDocumentDefinition => {
                run_handler(request, |it| Ok(handlers::find_definitions(workspace, it)))
            }
            LspRequestMethod::TextDocumentReferences => {
                run_handler(request, |it| Ok(handlers::find_references(workspace, it)))
            }
            LspRequestMethod::TextDocumentHover => run_handler(request, |it| Ok(handlers::get_hover(workspace, it))),
            LspRequestMethod::TextDocumentPrepareRename => {
                run_handler(request, |it| Ok(handlers::prepare_rename(workspace, it)))
            }
            LspRequestMethod::TextDocumentRename => run_handler(request, |it| handlers::rename_symbol(workspace, it)),
            LspRequestMethod::TextDocumentCodeAction => {
                run_handler(request, |it| Ok(actions::list_actions(workspace, &self.diagnostics, it)))
            }
            LspRequestMethod::CodeActionResolve => {
                run_handler(request, |it| actions::resolve_action(workspace, &self.diagnostics, it))
            }
            _ => Response::new_err(
                request.id,
                ErrorCode::MethodNotFound as i32,
                format!("unsupported method `{method}`"),
            ),
        }
    }
}

/// Returns the response of `handler`, or an internal error if it panics.
fn respond_or_fail(id: RequestId, handler: impl FnOnce() -> Response) -> Response {
    catch_panic(handler).unwrap_or_else(|message| Response::new_err(id, ErrorCode::InternalError as i32, message))
}

fn run_handler<P: DeserializeOwned, R: serde::Serialize>(
    request: Request,
    handler: impl FnOnce(P) -> anyhow::Result<R>,
) -> Response {
    match from_value(request.params).map(handler) {
        Ok(Ok(result)) => Response::new_ok(request.id, result),
        Ok(Err(rejection)) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, rejection.to_string()),
        Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_fails_one_request_and_the_next_succeeds() {
        let respond = |id: i32, index: usize| {
            let request = Request::new(id.into(), "get".to_owned(), index);
            respond_or_fail(id.into(), || run_handler(request, |index: usize| Ok(["only"][index]))).response_result
        };
        let error = respond(1, 5).unwrap_err();
        assert_eq!(error.code, ErrorCode::InternalError as i32);
        assert!(error.message.contains("index out of bounds"), "{}", error.message);
        assert_eq!(respond(2, 0).unwrap(), "only");
    }
}
