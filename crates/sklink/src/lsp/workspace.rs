//! Converts between the protocol's positions and edits and those of `sklink_ide`.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use lsp_types::{CreateFile, TextDocumentIdentifier, TextDocumentPositionParams, WorkspaceEdit};
use lsp_types::{DocumentChange, Location, OptionalVersionedTextDocumentIdentifier, RenameFile, TextDocumentEdit};
use sklink_compiler::{Database, Db, File};
use sklink_ide::{FilePosition, FileSpan, Session, get_file_text, is_page};
use sklink_project::Project;
use sklink_project::change::{SourceChange, VerifiedChange};

use super::buffers::Buffers;
use super::capabilities::ClientFeatures;
use super::positions::LineIndex;

/// The state from which a request is answered.
#[derive(Clone, Copy)]
pub(super) struct Workspace<'a> {
    pub(super) buffers: &'a Buffers,
    pub(super) features: ClientFeatures,
    pub(super) session: &'a Session,
    pub(super) project: &'a Project,
}

impl<'a> Workspace<'a> {
    pub(super) fn db(self) -> &'a Database {
        self.project.db()
    }

    /// Returns `None` unless `params` names a Markdown file.
    pub(super) fn to_file_position(self, params: &TextDocumentPositionParams) -> Option<FilePosition> {
        let path = self.buffers.uris.to_path(&params.text_document.uri).filter(|path| is_page(path))?;
        let file = self.db().intern_file(&path);
        Some(FilePosition { file, offset: LineIndex::new(get_file_text(self.db(), file)).to_offset(params.position) })
    }

    pub(super) fn to_lsp_range(self, file: File, range: &Range<usize>) -> lsp_types::Range {
        LineIndex::new(get_file_text(self.db(), file)).to_lsp_range(range)
    }

    pub(super) fn to_locations(self, spans: Vec<FileSpan>) -> Vec<Location> {
        let (db, mut line_indexes) = (self.db(), HashMap::new());
        let to_location = |FileSpan { file, range }| {
            let lines = line_indexes.entry(file).or_insert_with(|| LineIndex::new(get_file_text(db, file)));
            Location::new(self.buffers.uris.to_uri(file.path(db)), lines.to_lsp_range(&range))
        };
        spans.into_iter().map(to_location).collect()
    }

    /// Verifies `change`, and returns it as an edit for the client. The server itself writes no source.
    pub(super) fn to_verified_edit(self, change: SourceChange) -> Result<WorkspaceEdit> {
        self.to_workspace_edit(&change.verify(self.project)?)
    }

    pub(super) fn to_workspace_edit(self, change: &VerifiedChange) -> Result<WorkspaceEdit> {
        let uris = &self.buffers.uris;
        if let Some(symlink) = change.symlinks.first() {
            bail!("an editor cannot change the symlink {}; run `sklink rename` instead", symlink.from);
        }
        let mut creations = Vec::<DocumentChange>::new();
        for file in change.files.iter().filter(|file| file.before.is_none()) {
            ensure!(self.features.can_create_files, "this editor cannot create {}", file.path);
            creations.push(CreateFile::new(uris.to_uri(&file.path), None, None).into());
        }
        if let Some((from, _)) = change.moves.first() {
            ensure!(self.features.can_rename_files, "this editor cannot rename {from}, which must have the same name");
        }
        let files = change.files.iter().map(|file| {
            let lines = LineIndex::new(file.before.as_deref().unwrap_or_default());
            (&file.path, file.edits.iter().map(|edit| lines.to_text_edit(edit.clone())).collect::<Vec<_>>())
        });
        if !self.features.has_versioned_edits {
            let changes = files.map(|(path, edits)| (uris.to_uri(path), edits)).collect();
            return Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() });
        }
        let text_edits = files.map(|(path, edits)| {
            let text_document = OptionalVersionedTextDocumentIdentifier {
                version: self.buffers.get_buffer(path).map(|buffer| buffer.version),
                text_document_identifier: TextDocumentIdentifier::new(uris.to_uri(path)),
            };
            DocumentChange::from(TextDocumentEdit { text_document, edits: edits.into_iter().map(Into::into).collect() })
        });
        let rename = change
            .moves
            .iter()
            .map(|(from, to)| RenameFile::new(uris.to_uri(from), uris.to_uri(to), None, None).into());
        Ok(WorkspaceEdit {
            document_changes: Some(creations.into_iter().chain(text_edits).chain(rename).collect()),
            ..WorkspaceEdit::default()
        })
    }
}
