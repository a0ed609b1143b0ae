//! What the server offers, and which optional features of the protocol the client supports.

use lsp_types::{ClientCapabilities, CodeActionKind, CodeActionOptions, CompletionOptions, RenameOptions};
use lsp_types::{ResourceOperationKind, ServerCapabilities, TextDocumentSyncKind, TextDocumentSyncOptions};

#[derive(Clone, Copy)]
pub(super) struct ClientFeatures {
    pub(super) has_versioned_edits: bool,
    pub(super) can_create_files: bool,
    pub(super) can_rename_files: bool,
    pub(super) can_resolve_actions: bool,
    pub(super) can_disable_actions: bool,
}

impl ClientFeatures {
    pub(super) fn from_capabilities(client: &ClientCapabilities) -> Self {
        let edits = client.workspace.as_ref().and_then(|workspace| workspace.workspace_edit.as_ref());
        let operations = edits.and_then(|edits| edits.resource_operations.as_deref()).unwrap_or_default();
        let can_rename_files = operations.contains(&ResourceOperationKind::Rename);
        let can_create_files = operations.contains(&ResourceOperationKind::Create);
        let actions = client.text_document.as_ref().and_then(|document| document.code_action.as_ref());
        let resolve_support =
            actions.and_then(|it| it.resolve_support.as_ref().filter(|_| it.data_support == Some(true)));
        Self {
            has_versioned_edits: can_create_files
                || can_rename_files
                || edits.is_some_and(|edits| edits.document_changes == Some(true)),
            can_create_files,
            can_rename_files,
            can_resolve_actions: resolve_support.is_some_and(|it| it.properties.iter().any(|name| name == "edit")),
            can_disable_actions: actions.is_some_and(|actions| actions.disabled_support == Some(true)),
        }
    }

    pub(super) fn get_server_capabilities(self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::Incremental),
            ..TextDocumentSyncOptions::default()
        };
        let trigger_characters = Some([":", " ", "["].map(str::to_owned).into());
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QuickFix, CodeActionKind::RefactorExtract]),
            resolve_provider: Some(true),
            ..CodeActionOptions::default()
        };
        ServerCapabilities {
            text_document_sync: Some(sync.into()),
            completion_provider: Some(CompletionOptions { trigger_characters, ..CompletionOptions::default() }),
            definition_provider: Some(true.into()),
            references_provider: Some(true.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(if self.can_resolve_actions { actions.into() } else { true.into() }),
            rename_provider: Some(RenameOptions { prepare_provider: Some(true), ..RenameOptions::default() }.into()),
            ..ServerCapabilities::default()
        }
    }
}
