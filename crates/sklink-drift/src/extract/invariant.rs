//! The invariant of `extract` and `split`: every skill and catalog compiles to the same text.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Content, CopyPresence, Database, Db, Document, Edition, Linked, SharedFile};
use sklink_compiler::{iter_all_editions, link_document, link_edition, paths, read_text};
use sklink_project::change::Rejection;
use sklink_project::{Config, Project};
use sklink_syntax::Passages;
use sklink_syntax::tracked_copy::hash_text;

/// Which text a change moves to another compiled file. Its own skill then only has to keep every word in some file.
#[derive(Clone, Copy)]
pub(crate) enum TextMove<'a> {
    None,
    /// A section moves to the new file at `path`.
    Reference {
        path: &'a str,
    },
    /// Subsections of the skill at `entry_path` become catalogs.
    Catalogs {
        entry_path: &'a str,
    },
}

/// Compares the compiled Markdown files of each edition of each document, apart from wrapping and blank lines.
pub(crate) fn check_compiled_text(before: &Project, after: &Project, text_move: TextMove) -> Result<(), Rejection> {
    let (old_db, new_db) = (before.db(), after.db());
    let check_edition = |old_document: Document, (old_edition, new_edition): (Edition, Edition)| {
        let (entry_path, directory) = (old_document.get_path(old_db), old_document.get_directory(old_db));
        let Some(new_document) = new_db.find_document(entry_path) else {
            return Some(Rejection::new(entry_path, "the change would hide this skill"));
        };
        let (old_linked, new_linked) =
            (link_edition(old_db, old_document, old_edition), link_edition(new_db, new_document, new_edition));
        let is_same_as_default = std::ptr::eq(old_linked, link_document(old_db, old_document))
            && std::ptr::eq(new_linked, link_document(new_db, new_document));
        if is_same_as_default && old_edition != Edition::Default {
            return None;
        }
        let (mut old_files, new_files) = (collect_markdown(old_db, old_linked), collect_markdown(new_db, new_linked));
        let changed_name = match text_move {
            TextMove::Reference { path } if let Some(name) = paths::strip_directory(directory, path) => {
                // An identical file may exist already.
                old_files.remove(name);
                find_missing_word(&old_files, &new_files)
            }
            TextMove::Catalogs { entry_path: path } if path == entry_path => find_missing_word(&old_files, &new_files),
            TextMove::None => find_changed_file(&old_files, &new_files, hash_text),
            // Links to the moved headings are redirected, so link targets are not compared.
            _ => find_changed_file(&old_files, &new_files, get_words),
        }?;
        let path = if old_document.is_single_file(old_db) {
            entry_path.to_owned()
        } else {
            paths::join_path(directory, changed_name)
        };
        Some(Rejection::new(path, "the compiled text would change"))
    };
    let check_document = |&document: &Document| {
        iter_all_editions(old_db).zip(iter_all_editions(new_db)).find_map(|editions| check_edition(document, editions))
    };
    Rejection::require_none(old_db.documents().iter().filter_map(check_document))
}

type MarkdownFiles<'a> = BTreeMap<&'a str, &'a str>;

fn collect_markdown<'a>(db: &'a Database, linked: &'a Linked) -> MarkdownFiles<'a> {
    let files = linked.files.iter().filter(|(name, _)| paths::has_markdown_extension(name));
    files.map(|(name, content)| (name.as_str(), get_compiled_text(db, content))).collect()
}

pub(crate) fn get_compiled_text<'a>(db: &'a Database, content: &'a Content) -> &'a str {
    match content {
        Content::Text(text) => text,
        Content::Copy { path, .. } => read_text(db, db.intern_file(path)).map_or("", |decoded| &decoded.text),
    }
}

fn find_changed_file<'a>(
    old_files: &MarkdownFiles<'a>,
    new_files: &MarkdownFiles<'a>,
    normalize: fn(&str) -> String,
) -> Option<&'a str> {
    old_files.keys().chain(new_files.keys()).copied().find(|name| match (old_files.get(name), new_files.get(name)) {
        (Some(old_text), Some(new_text)) => old_text != new_text && normalize(old_text) != normalize(new_text),
        _ => true,
    })
}

/// Finds a file of `old_files` with a word that occurs less often in all of `new_files`.
fn find_missing_word<'a>(old_files: &MarkdownFiles<'a>, new_files: &MarkdownFiles) -> Option<&'a str> {
    let mut counts = FxHashMap::<String, isize>::default();
    let mut add_words = |text: &str, step: isize| {
        let min_count = get_words(text)
            .split_whitespace()
            .map(|word| *counts.entry(word.to_owned()).and_modify(|count| *count += step).or_insert(step))
            .min();
        min_count.unwrap_or_default()
    };
    new_files.values().for_each(|text| _ = add_words(text, 1));
    old_files.iter().find(|(_, text)| add_words(text, -1) < 0).map(|(name, _)| *name)
}

/// Returns the words of `text` without markup and link targets.
fn get_words(text: &str) -> String {
    let passages = Passages::parse_file(text);
    let mut parts = passages.get_all_words().split("](");
    parts.next().into_iter().chain(parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest))).collect()
}

/// Rejects a new `[[shared]]` entry for which `sync` would create or change a copy.
pub(crate) fn check_shared_copies(before: &Project, after: &Project) -> Result<(), Rejection> {
    let declared: FxHashSet<_> = before.list_shared_files().into_iter().map(|file| &file.path).collect();
    let is_synced = |file: &SharedFile| file.presence == CopyPresence::Present && file.locked.is_some();
    let unsynced =
        after.list_shared_files().into_iter().find(|file| !declared.contains(&file.path) && !is_synced(file));
    unsynced
        .map_or(Ok(()), |file| Err(Rejection::new(Config::FILE, format!("{} differs from {}", file.path, file.source))))
}
