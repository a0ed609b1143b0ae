//! What a rename at a cursor position applies to.

use std::ops::Range;

use sklink_compiler::{Database, get_name, parse_outline, paths};
use sklink_refactor::{FilePosition, RenameRequest, Symbol, find_occurrence_at, get_file_text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RenameTarget {
    /// The range of the occurrence at the cursor.
    pub range: Range<usize>,
    /// The current name.
    pub name: String,
    /// The request that keeps the current name.
    request: RenameRequest,
}

impl RenameTarget {
    pub fn into_request(mut self, new: &str) -> RenameRequest {
        let (RenameRequest::Document { new_name: name, .. }
        | RenameRequest::Section { new_title: name, .. }
        | RenameRequest::Path { to: name, .. }) = &mut self.request;
        new.clone_into(name);
        self.request
    }
}

/// Returns `None` if there is nothing to rename at `position`.
pub fn find_rename_target(db: &Database, position: FilePosition) -> Option<RenameTarget> {
    let occurrence = find_occurrence_at(db, position)?;
    let create_target =
        |name: &str, request| Some(RenameTarget { range: occurrence.range.clone(), name: name.to_owned(), request });
    let rename_document = |document| {
        let name = get_name(db, document);
        create_target(name, RenameRequest::Document { document, new_name: name.to_owned() })
    };
    match occurrence.symbol {
        Symbol::Document(document) => rename_document(document),
        Symbol::File(file) if let Some(&document) = db.documents().iter().find(|it| it.entry(db) == file) => {
            rename_document(document)
        }
        Symbol::File(file) => {
            let name = paths::get_file_name(file.path(db));
            create_target(name, RenameRequest::Path { from: file.path(db).to_owned(), to: name.to_owned() })
        }
        Symbol::Section(file, index) => {
            let text = get_file_text(db, file);
            let title = &text[parse_outline(db, file).headings[index].get_content_range(text)];
            create_target(title, RenameRequest::Section { file, index, new_title: title.to_owned() })
        }
        Symbol::Axis(_) => None,
    }
}
