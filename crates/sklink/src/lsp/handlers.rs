//! The requests at a cursor position: completion, navigation and rename.

use anyhow::Result;
use lsp_types::{CompletionItem, CompletionItemKind, CompletionParams, Documentation, TextEdit};
use lsp_types::{DefinitionParams, Hover, HoverParams, Location, MarkupContent, MarkupKind, ReferenceParams};
use lsp_types::{PrepareRenameParams, PrepareRenamePlaceholder, RenameParams, WorkspaceEdit};
use sklink_ide::{Candidate, CandidateKind, Completions, find_rename_target, get_file_text};
use sklink_refactor::{RenameError, plan_rename};

use super::transport::log_warning;
use super::workspace::Workspace;

pub(super) fn get_completions(workspace: Workspace, params: CompletionParams) -> Option<Vec<CompletionItem>> {
    let position = workspace.to_file_position(&params.text_document_position_params)?;
    let Completions { range, candidates } = sklink_ide::get_completions(workspace.db(), position)?;
    // Clients filter the items by the replaced text, which may start with a quote.
    let replaced_text = &get_file_text(workspace.db(), position.file)[range.clone()];
    let quote = &replaced_text[..usize::from(replaced_text.starts_with(['"', '\'']))];
    let range = workspace.to_lsp_range(position.file, &range);
    let to_item = |candidate: Candidate| CompletionItem {
        kind: Some(match candidate.kind {
            CandidateKind::Keyword => CompletionItemKind::Keyword,
            CandidateKind::Document => CompletionItemKind::Module,
            CandidateKind::File => CompletionItemKind::File,
            CandidateKind::Section => CompletionItemKind::Reference,
            CandidateKind::Axis => CompletionItemKind::EnumMember,
        }),
        documentation: candidate.documentation.map(Documentation::String),
        filter_text: Some(format!("{quote}{}", candidate.label)),
        text_edit: Some(TextEdit::new(range, candidate.insert_text).into()),
        label: candidate.label,
        ..CompletionItem::default()
    };
    Some(candidates.into_iter().map(to_item).collect())
}

pub(super) fn find_definitions(workspace: Workspace, params: DefinitionParams) -> Option<Vec<Location>> {
    let position = workspace.to_file_position(&params.text_document_position_params)?;
    Some(workspace.to_locations(sklink_ide::find_definitions(workspace.db(), position)?))
}

pub(super) fn find_references(workspace: Workspace, params: ReferenceParams) -> Option<Vec<Location>> {
    let position = workspace.to_file_position(&params.text_document_position_params)?;
    let references = sklink_ide::find_references(workspace.project, position, params.context.include_declaration);
    Some(workspace.to_locations(references))
}

pub(super) fn get_hover(workspace: Workspace, params: HoverParams) -> Option<Hover> {
    let position = workspace.to_file_position(&params.text_document_position_params)?;
    let hover = sklink_ide::get_hover(workspace.db(), position)?;
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: hover.markdown }.into();
    Some(Hover { contents, range: Some(workspace.to_lsp_range(position.file, &hover.range)) })
}

pub(super) fn prepare_rename(workspace: Workspace, params: PrepareRenameParams) -> Option<PrepareRenamePlaceholder> {
    let position = workspace.to_file_position(&params.text_document_position_params)?;
    let target = find_rename_target(workspace.db(), position)?;
    Some(PrepareRenamePlaceholder {
        range: workspace.to_lsp_range(position.file, &target.range),
        placeholder: target.name,
    })
}

pub(super) fn rename_symbol(workspace: Workspace, params: RenameParams) -> Result<WorkspaceEdit> {
    let position = workspace.to_file_position(&params.text_document_position_params);
    let target = position.and_then(|position| find_rename_target(workspace.db(), position));
    let request = target.ok_or(RenameError::UnsupportedSymbol)?.into_request(&params.new_name);
    let rename = plan_rename(workspace.project, &request)?;
    let edit = workspace.to_workspace_edit(&rename.change)?;
    rename.notes.into_iter().for_each(log_warning);
    for leftover in rename.leftovers {
        let position = leftover.line.map_or_default(|line| format!(":{line}: {}", leftover.excerpt));
        log_warning(format!("the rename left {}{position}", leftover.new_path));
    }
    Ok(edit)
}
