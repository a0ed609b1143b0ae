//! Code actions. Verifying an edit checks the whole project, so it waits for `codeAction/resolve` if the client has that.

use anyhow::{Context, Result};
use lsp_types::{CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams, Range, Uri};
use lsp_types::{TextDocumentIdentifier, TextDocumentPositionParams, WorkspaceEdit};
use serde::{Deserialize, Serialize};
use sklink_drift::{SplitRequest, find_splittable_section, plan_split};
use sklink_ide::{Problem, QuickFix, list_quick_fixes};

use super::converter::Converter;
use super::diagnostics::Diagnostics;
use super::transport::log_warning;
use super::workspace::Workspace;

/// Identifies the problem or the heading of an unresolved action.
#[derive(Serialize, Deserialize)]
struct ActionData {
    uri: Uri,
    range: Range,
}

pub(super) fn list_actions(
    workspace: Workspace,
    diagnostics: &Diagnostics,
    params: CodeActionParams,
) -> Vec<CodeAction> {
    let accepts_any = |kinds: &[CodeActionKind]| {
        let is_accepted = |kind: &CodeActionKind| *kind == CodeActionKind::Empty || kinds.contains(kind);
        params.context.only.as_ref().is_none_or(|only| only.iter().any(is_accepted))
    };
    let (uri, mut actions) = (&params.text_document.uri, Vec::new());
    if accepts_any(&[CodeActionKind::QuickFix]) {
        for (diagnostic, fix) in find_fixes(workspace, diagnostics, uri, params.range) {
            let data = ActionData { uri: uri.clone(), range: diagnostic.range };
            let action = CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![diagnostic]),
                is_preferred: Some(fix.is_preferred),
                ..CodeAction::default()
            };
            actions.extend(complete_action(workspace, action, data, || workspace.to_verified_edit(fix.change)));
        }
    }
    if accepts_any(&[CodeActionKind::Refactor, CodeActionKind::RefactorExtract])
        && let data = (ActionData { uri: uri.clone(), range: params.range })
        && let Some((title, request)) = find_split(workspace, &data)
    {
        let action = CodeAction { title, kind: Some(CodeActionKind::RefactorExtract), ..CodeAction::default() };
        actions.extend(complete_action(workspace, action, data, || create_split_edit(workspace, &request)));
    }
    actions
}

/// Adds `data` to `action` if the client resolves actions, and otherwise the edit, or the reason why there is none.
fn complete_action(
    workspace: Workspace,
    action: CodeAction,
    data: ActionData,
    create_edit: impl FnOnce() -> Result<WorkspaceEdit>,
) -> Option<CodeAction> {
    if workspace.features.can_resolve_actions {
        return Some(CodeAction { data: serde_json::to_value(data).ok(), ..action });
    }
    match create_edit() {
        Ok(edit) => Some(CodeAction { edit: Some(edit), ..action }),
        Err(rejection) if workspace.features.can_disable_actions => {
            Some(CodeAction { disabled: Some(CodeActionDisabled { reason: rejection.to_string() }), ..action })
        }
        Err(rejection) => {
            log_warning(format!("the action \"{}\" is not offered: {rejection}", action.title));
            None
        }
    }
}

pub(super) fn resolve_action(
    workspace: Workspace,
    diagnostics: &Diagnostics,
    action: CodeAction,
) -> Result<CodeAction> {
    const OUTDATED_MESSAGE: &str = "the text has changed since this action was offered";
    let Some(data) = action.data.clone() else { return Ok(action) };
    let data: ActionData = serde_json::from_value(data)?;
    let edit = if action.kind == Some(CodeActionKind::RefactorExtract) {
        let split = find_split(workspace, &data).filter(|(title, _)| *title == action.title);
        create_split_edit(workspace, &split.context(OUTDATED_MESSAGE)?.1)?
    } else {
        let mut fixes = find_fixes(workspace, diagnostics, &data.uri, data.range).into_iter();
        let fix = fixes.find(|(diagnostic, fix)| diagnostic.range == data.range && fix.title == action.title);
        workspace.to_verified_edit(fix.context(OUTDATED_MESSAGE)?.1.change)?
    };
    Ok(CodeAction { edit: Some(edit), ..action })
}

/// Returns the title and the request of the action that splits the section whose heading is at `data`.
fn find_split(workspace: Workspace, data: &ActionData) -> Option<(String, SplitRequest)> {
    let params = TextDocumentPositionParams::new(TextDocumentIdentifier::new(data.uri.clone()), data.range.start);
    let position = workspace.to_file_position(&params).filter(|_| workspace.features.can_create_files)?;
    let request = find_splittable_section(workspace.project, position.file, position.offset)?;
    Some((format!("Split \"{}\" into catalogs", request.section.as_ref()?), request))
}

fn create_split_edit(workspace: Workspace, request: &SplitRequest) -> Result<WorkspaceEdit> {
    let plan = plan_split(workspace.project, request)?.plan;
    for refusal in &plan.refusals {
        log_warning(format!("left {}:{}: {}", refusal.path, refusal.line, refusal.reason));
    }
    workspace.to_workspace_edit(&plan.change)
}

/// Returns the fixes of the problems on the lines of `range`, each with its problem.
fn find_fixes(
    workspace: Workspace,
    diagnostics: &Diagnostics,
    uri: &Uri,
    range: Range,
) -> Vec<(lsp_types::Diagnostic, QuickFix)> {
    let Some(path) = workspace.buffers.uris.to_path(uri) else { return Vec::new() };
    let shares_line = |diagnostic: &lsp_types::Diagnostic| {
        diagnostic.range.start.line <= range.end.line && range.start.line <= diagnostic.range.end.line
    };
    // Clients ask at each cursor move, so the search runs only on a line for which it has reported something.
    let has_search_problem = diagnostics.iter_background_diagnostics(&path).any(shares_line);
    let search_result = has_search_problem.then(|| workspace.session.run_search()).flatten();
    let checked = diagnostics.get_check_diagnostics(&path).iter().map(Problem::Diagnostic);
    let searched = search_result.iter().flat_map(|result| result.iter_problems()).filter(|it| it.get_path() == path);

    let (mut converter, mut fixes) = (Converter::new(&workspace.buffers.uris, Some(workspace.db())), Vec::new());
    for problem in checked.chain(searched) {
        let diagnostic = converter.convert_problem(problem);
        if shares_line(&diagnostic) {
            fixes.extend(list_quick_fixes(workspace.project, problem).into_iter().map(|fix| (diagnostic.clone(), fix)));
        }
    }
    fixes
}
