//! The queries over one file.

use std::io;
use std::ops::Range;

use sklink_syntax::{Edit, FrontMatter, LineIndex, Markdown, SyntaxError, apply_outermost_edits};

use crate::{Code, Db, Diagnostic, Digest, File, Library, Location, limits};

pub use sklink_syntax::Decoded as Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    TooLarge,
    Failed(String),
}

impl ReadError {
    pub fn to_diagnostic(&self, path: &str) -> Diagnostic {
        match self {
            Self::TooLarge => {
                let message =
                    format!("the file is over {} MiB, the limit for Markdown", limits::MAX_MARKDOWN_BYTES >> 20);
                Diagnostic::new(Code::OverLimit, Location::from_path(path), message)
                    .with_hint("split it, or give it another extension to have it shipped unread")
            }
            Self::Failed(cause) => {
                Diagnostic::new(Code::Unreadable, Location::from_path(path), format!("cannot read the file: {cause}"))
            }
        }
    }
}

#[salsa::tracked(returns(as_ref))]
pub fn read_text(db: &dyn Db, file: File) -> Result<Text, ReadError> {
    if let Some((source, _)) = file.view(db) {
        let stored = read_text(db, *source).map_err(Clone::clone)?;
        let edits = list_removed_ranges(db, file).iter().map(|range| Edit::new(range.clone(), ""));
        let text = apply_outermost_edits(&stored.text, 0..stored.text.len(), edits.collect());
        return Ok(Text { text, transcoded: true, invalid_at: stored.invalid_at.map(|_| 0) });
    }
    file.revision(db);
    match db.source().read(file.path(db), limits::MAX_MARKDOWN_BYTES) {
        Ok(bytes) => Ok(sklink_syntax::decode_text(&bytes)),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(ReadError::TooLarge),
        Err(error) => {
            db.mark_read_failed(file.path(db));
            Err(ReadError::Failed(error.to_string()))
        }
    }
}

/// The ranges of its source that `view` lacks.
#[salsa::tracked(returns(deref))]
fn list_removed_ranges(db: &dyn Db, view: File) -> Vec<Range<usize>> {
    view.view(db).map_or_default(|(source, names)| {
        let is_match = |name: &str| names.iter().any(|own| own == name);
        parse_outline(db, *source).conditions.list_removed_ranges(get_content(db, *source), &is_match)
    })
}

/// The text of a file; empty if it cannot be read.
pub(crate) fn get_content(db: &dyn Db, file: File) -> &str {
    read_text(db, file).map_or("", |text| &text.text)
}

#[salsa::tracked(returns(copy))]
pub fn get_digest(db: &dyn Db, file: File) -> Option<Digest> {
    file.revision(db);
    read_digest(db, file.path(db))
}

/// Returns the digest of `path` without memoizing it.
pub(crate) fn read_digest(db: &dyn Db, path: &str) -> Option<Digest> {
    db.source().digest(path).inspect_err(|_| db.mark_read_failed(path)).ok()
}

/// Takes a path instead of a [`File`], since handles are never freed and each keystroke in a link produces a new path.
pub(crate) fn check_path_exists(db: &dyn Db, path: &str) -> bool {
    query_path_exists(db, Library::get(db), path.to_owned())
}

#[salsa::tracked(returns(copy))]
fn query_path_exists(db: &dyn Db, library: Library, path: String) -> bool {
    library.path_revision(db);
    db.source().exists(&path)
}

#[salsa::tracked(returns(as_ref))]
pub fn parse_front_matter(db: &dyn Db, file: File) -> Result<FrontMatter, SyntaxError> {
    FrontMatter::parse_file(get_content(db, file))
}

/// A file's headings, link blocks and references, with their positions.
#[salsa::tracked]
pub fn parse_outline(db: &dyn Db, file: File) -> Markdown {
    Markdown::parse_file(get_content(db, file))
}

/// Whether a file's text was read without loss.
#[salsa::tracked(returns(copy))]
pub(crate) fn is_valid_utf8(db: &dyn Db, file: File) -> bool {
    read_text(db, file).is_ok_and(|text| text.invalid_at.is_none())
}

#[salsa::tracked]
fn build_line_index(db: &dyn Db, file: File) -> LineIndex {
    LineIndex::new(get_content(db, file))
}

/// The lines of a byte range. A range of a view is located in its source.
pub fn locate_range(db: &dyn Db, file: File, range: Range<usize>) -> Location {
    if let Some((source, _)) = file.view(db) {
        let skip_removal =
            |offset, removed: &Range<usize>| if removed.start <= offset { offset + removed.len() } else { offset };
        let to_source = |offset| list_removed_ranges(db, file).iter().fold(offset, skip_removal);
        let end = if range.is_empty() { to_source(range.end) } else { to_source(range.end - 1) + 1 };
        return locate_range(db, *source, to_source(range.start)..end);
    }
    Location::new(file.path(db), build_line_index(db, file), range)
}

pub(crate) fn convert_syntax_error(db: &dyn Db, file: File, code: Code, error: &SyntaxError) -> Diagnostic {
    Diagnostic::new(code, locate_range(db, file, error.range.clone()), &error.message).with_hints(error.hint.clone())
}

/// Returns the read or decoding error of `file`, if any.
pub(crate) fn get_read_error(db: &dyn Db, file: File) -> Option<Diagnostic> {
    match read_text(db, file) {
        Err(error) => Some(error.to_diagnostic(file.path(db))),
        Ok(text) => text.invalid_at.map(|offset| {
            let location = locate_range(db, file, offset..offset + '\u{fffd}'.len_utf8());
            Diagnostic::new(Code::Unreadable, location, "the file is not valid UTF-8, and its encoding cannot be told")
                .with_hint("save it as UTF-8")
        }),
    }
}
