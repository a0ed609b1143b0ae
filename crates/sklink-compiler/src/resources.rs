//! Finding the files of a document.

use sklink_syntax::name::to_nfc;

use crate::{Db, Document, File, Resource, paths};

/// A Markdown file of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page<'db> {
    /// Its path in the document's directory.
    pub name: &'db str,
    pub file: File,
}

/// What a path names in a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target<'db> {
    Entry,
    File(&'db Resource),
    /// A directory's name and everything in it.
    Directory(&'db str, &'db [Resource]),
}

/// Whether a resource is compiled. A nested `SKILL.md` is a sample and is copied unchanged.
pub fn is_markdown(path: &str) -> bool {
    paths::has_markdown_extension(path) && !paths::get_file_name(path).eq_ignore_ascii_case("SKILL.md")
}

/// The entry, and then the Markdown resources.
pub fn iter_pages(db: &dyn Db, document: Document) -> impl Iterator<Item = Page<'_>> {
    let resources = document.resources(db).iter().filter(|resource| is_markdown(&resource.name));
    std::iter::once(get_entry_page(db, document))
        .chain(resources.map(|resource| Page { name: &resource.name, file: db.intern_file(&resource.path) }))
}

pub(crate) fn get_entry_page(db: &dyn Db, document: Document) -> Page<'_> {
    Page { name: paths::get_file_name(document.get_path(db)), file: document.entry(db) }
}

/// Returns the page of `target`, which is in `owner`, if it is Markdown.
pub(crate) fn get_markdown_page<'db>(db: &'db dyn Db, owner: Document, target: Target<'db>) -> Option<Page<'db>> {
    match target {
        Target::Entry => Some(get_entry_page(db, owner)),
        Target::File(resource) if is_markdown(&resource.name) => {
            Some(Page { name: &resource.name, file: db.intern_file(&resource.path) })
        }
        _ => None,
    }
}

/// Resolves a path written in the directory `from` of a document. Authors write paths from the file and from the skill's
/// root alike, so both bases are tried.
pub fn find_target<'db>(db: &'db dyn Db, document: Document, from: &str, written: &str) -> Option<Target<'db>> {
    if written.starts_with('/') {
        return None;
    }
    let find = |base: &str| {
        let mut name = paths::resolve_path(base, &to_nfc(written));
        if paths::escapes_base(&name) {
            // The path may re-enter the directory, as `../this-skill/notes.md` does.
            let directory = to_nfc(document.get_directory(db));
            name = paths::strip_directory(&directory, &paths::resolve_path(&directory, &name))?.to_owned();
        }
        find_by_name(db, document, &name)
    };
    find(from).or_else(|| if from.is_empty() || written.starts_with("..") { None } else { find("") })
}

fn find_by_name<'db>(db: &'db dyn Db, document: Document, name: &str) -> Option<Target<'db>> {
    if name == paths::get_file_name(document.get_path(db)) {
        return Some(Target::Entry);
    }
    let resources = document.resources(db);
    if let Ok(index) = resources.binary_search_by(|resource| resource.name.as_str().cmp(name)) {
        return Some(Target::File(&resources[index]));
    }
    let inside = get_directory_resources(resources, name);
    inside.first().map(|first| Target::Directory(&first.name[..name.len()], inside))
}

/// The resources in a directory, at any depth.
pub(crate) fn get_directory_resources<'db>(resources: &'db [Resource], name: &str) -> &'db [Resource] {
    let prefix = if name.is_empty() { String::new() } else { format!("{name}/") };
    let rest = &resources[resources.partition_point(|resource| resource.name < prefix)..];
    &rest[..rest.partition_point(|resource| resource.name.starts_with(&prefix))]
}
