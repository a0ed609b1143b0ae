//! The names of all documents and of their directories, for searching a text in one pass.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::FxHashMap;
use sklink_syntax::mention::{NameContext, find_occurrences, is_whole_token};

use crate::names::{get_scope, index_plugins, resolve_name};
use crate::parse::get_content;
use crate::{Db, Document, File, Library, Resolved, find_owner, get_name, iter_pages, paths};

pub(super) struct NameIndex {
    /// `None` if the names exceed the automaton's limit of 2^31 states.
    automaton: Option<AhoCorasick>,
    /// The documents with each name, or with a directory of that name.
    documents: FxHashMap<String, Vec<Document>>,
}

#[salsa::tracked(no_eq)]
pub(super) fn index_document_names(db: &dyn Db) -> NameIndex {
    let mut documents = FxHashMap::<_, Vec<_>>::default();
    for &document in Library::get(db).documents(db) {
        let (name, directory_name) = (get_name(db, document), paths::get_file_name(document.get_directory(db)));
        documents.entry(name.to_owned()).or_default().push(document);
        if directory_name != name && !document.is_single_file(db) {
            documents.entry(directory_name.to_owned()).or_default().push(document);
        }
    }
    documents.remove("");
    let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(documents.keys()).ok();
    NameIndex { automaton, documents }
}

impl NameIndex {
    /// Yields each name in `text` that is not a part of a longer identifier.
    pub(super) fn find_names<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let matches = self.automaton.iter().flat_map(move |automaton| automaton.find_iter(text));
        matches
            .map(|found| found.range())
            .filter(move |span| is_whole_token(text, span.clone()) || is_between_underscores(text, span))
    }

    pub(super) fn get_documents(&self, name: &str) -> &[Document] {
        self.documents.get(name).map_or_default(Vec::as_slice)
    }
}

/// Whether `span` is written as `__name__`, which is bold in Markdown.
pub(super) fn is_between_underscores(text: &str, span: &Range<usize>) -> bool {
    text[..span.start].ends_with("__")
        && text[span.end..].starts_with("__")
        && is_whole_token(text, span.start - 2..span.end + 2)
}

/// Resolves `name` or `plugin:name` in the scope of the document or the plugin that contains `file`.
pub(super) fn resolve_name_in_file(db: &dyn Db, name: &str, file: File) -> Option<Document> {
    let path = file.path(db);
    let plugin_directories = || index_plugins(db).values().map(|plugin| plugin.directory.as_str());
    let scope = match find_owner(db, path) {
        Some(owner) => get_scope(db, owner),
        None => plugin_directories().filter(|it| paths::strip_directory(it, path).is_some()).max_by_key(|it| it.len()),
    };
    match resolve_name(db, name.to_owned(), scope.map(str::to_owned)) {
        Resolved::Missing => None,
        Resolved::One(document) => Some(*document),
        Resolved::Several(documents) => {
            find_unique_maximum(documents, |document| paths::count_common_components(document.get_path(db), path))
        }
    }
}

/// Returns the document with the highest score, unless several have it.
pub(super) fn find_unique_maximum(documents: &[Document], get_score: impl Fn(Document) -> usize) -> Option<Document> {
    let maximum = documents.iter().map(|&document| get_score(document)).max()?;
    let mut best = documents.iter().copied().filter(|&document| get_score(document) == maximum);
    best.next().filter(|_| best.next().is_none())
}

/// Whether the name of `document` is unlikely to mean anything else: it has several words, and is not also the name of
/// a plugin or of the package that the document covers.
#[salsa::tracked(returns(copy))]
pub fn has_distinctive_name(db: &dyn Db, document: Document) -> bool {
    let name = get_name(db, document);
    name.contains(['-', '_', ':'])
        && !index_plugins(db).contains_key(name)
        && !iter_pages(db, document).any(|page| has_package_use(get_content(db, page.file), name))
}

/// Whether `document` says that the host has a command of its name, so that `/name` may mean either.
#[salsa::tracked(returns(copy))]
pub(super) fn shadows_built_in_command(db: &dyn Db, document: Document) -> bool {
    let (text, name) = (get_content(db, document.entry(db)), get_name(db, document));
    find_occurrences(text, name).any(|span| NameContext::new(text, span).is_built_in_command())
}

pub(super) fn has_package_use(text: &str, name: &str) -> bool {
    find_occurrences(text, name).any(|span| NameContext::new(text, span).is_package())
}
