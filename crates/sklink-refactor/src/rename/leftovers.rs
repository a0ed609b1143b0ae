//! Lists the occurrences of an old name that a rename leaves for the user to judge.

use std::collections::BTreeSet;

use sklink_compiler::{locate_range, paths};
use sklink_syntax::mention::{find_line_span, find_occurrences};

use super::draft::Draft;
use super::search::Access;

/// The number of bytes on each side of an occurrence that its excerpt has.
const EXCERPT_RADIUS: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leftover {
    pub reason: LeftoverReason,
    /// As it is before the rename.
    pub path: String,
    pub new_path: String,
    /// `None` for a file or a directory as a whole.
    pub line: Option<usize>,
    pub excerpt: String,
}

/// In the order of how likely the user has to act.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftoverReason {
    /// The file could not be searched, with the cause.
    Unread(String),
    /// The file must not be changed, with the cause.
    ReadOnly(String),
    /// Another file or directory has the old name.
    SameName,
    /// Nothing shows that the word refers to what is renamed.
    Uncertain,
    History,
}

/// Returns the lines that still contain `word`. With `includes_paths`, also the paths that are named after it.
pub(super) fn list_leftovers(draft: &Draft, word: &str, includes_paths: bool) -> Vec<Leftover> {
    let create_leftover = |reason, path: &str, line, excerpt: &str| Leftover {
        reason,
        path: path.to_owned(),
        new_path: draft.map_path(path),
        line,
        excerpt: excerpt.to_owned(),
    };
    let unread_files = draft.search.unread_files.iter();
    let mut leftovers: Vec<_> = unread_files
        .map(|(path, cause)| create_leftover(LeftoverReason::Unread(cause.clone()), path, None, ""))
        .collect();
    let ancestors = draft
        .all_paths
        .iter()
        .filter(|path| includes_paths && path.contains(word))
        .flat_map(|it| paths::iter_ancestors(it));
    let is_namesake = |path: &&str| {
        paths::get_file_name(path).split('.').next() == Some(word)
            && paths::get_file_name(&draft.map_path(path)) == paths::get_file_name(path)
    };
    let namesakes: BTreeSet<_> = ancestors.filter(is_namesake).collect();
    leftovers.extend(namesakes.into_iter().map(|path| create_leftover(LeftoverReason::SameName, path, None, "")));

    for file in draft.list_files() {
        let (text, mut previous_line) = (draft.get_text(file), None);
        let imports =
            draft.unresolved_imports.iter().filter(|(importer, _)| *importer == file).map(|(_, span)| span.clone());
        for span in find_occurrences(text, word).chain(imports).filter(|span| !draft.is_claimed(file, span)) {
            let line = Some(locate_range(draft.db, file, span.clone()).start_line);
            if std::mem::replace(&mut previous_line, line) == line {
                continue;
            }
            let reason = match draft.get_access(file, span.start) {
                Access::Editable => LeftoverReason::Uncertain,
                Access::History => LeftoverReason::History,
                Access::ReadOnly(cause) => LeftoverReason::ReadOnly(cause),
            };
            let line_span = find_line_span(text, span.start);
            let start = text.ceil_char_boundary(span.start.saturating_sub(EXCERPT_RADIUS)).max(line_span.start);
            let end = text.floor_char_boundary(span.end + EXCERPT_RADIUS).min(line_span.end);
            leftovers.push(create_leftover(reason, file.path(draft.db), line, &text[start..end]));
        }
    }
    leftovers.sort();
    leftovers
}
