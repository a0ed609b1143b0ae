//! The documents that the client has open.

use std::collections::BTreeMap;

use lsp_types::{DidChangeTextDocumentParams, TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::positions::LineIndex;
use super::uris::UriMap;

/// The methods that change a buffer return its path, or `None` if the URI names no file or no open buffer.
pub(super) struct Buffers {
    pub(super) uris: UriMap,
    by_path: BTreeMap<String, Buffer>,
}

pub(super) struct Buffer {
    pub(super) version: i32,
    pub(super) text: String,
}

impl Buffers {
    pub(super) fn new(uris: UriMap) -> Self {
        Self { uris, by_path: BTreeMap::new() }
    }

    pub(super) fn get_buffer(&self, path: &str) -> Option<&Buffer> {
        self.by_path.get(path)
    }

    pub(super) fn open_buffer(&mut self, document: TextDocumentItem) -> Option<String> {
        let path = self.uris.to_path(&document.uri)?;
        self.uris.set_uri(&path, &document.uri);
        self.by_path.insert(path.clone(), Buffer { version: document.version, text: document.text });
        Some(path)
    }

    pub(super) fn edit_buffer(&mut self, params: DidChangeTextDocumentParams) -> Option<String> {
        let path = self.find_open_path(&params.text_document.text_document_identifier.uri)?;
        let buffer = self.by_path.get_mut(&path)?;
        buffer.version = params.text_document.version;
        for change in params.content_changes {
            match change {
                TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => {
                    buffer.text = whole.text;
                }
                TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
                    let span = LineIndex::new(&buffer.text).to_span(part.range);
                    buffer.text.replace_range(span, &part.text);
                }
            }
        }
        Some(path)
    }

    pub(super) fn close_buffer(&mut self, uri: &Uri) -> Option<String> {
        self.by_path.remove_entry(&self.find_open_path(uri)?).map(|(path, _)| path)
    }

    /// Falls back to comparing URIs, because the file's directory may have been deleted.
    fn find_open_path(&self, uri: &Uri) -> Option<String> {
        let path = self.uris.to_path(uri).filter(|path| self.by_path.contains_key(path));
        path.or_else(|| self.by_path.keys().find(|path| self.uris.to_uri(path) == *uri).cloned())
    }
}
