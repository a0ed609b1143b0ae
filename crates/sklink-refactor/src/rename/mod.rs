//! Renames a skill, a catalog, a heading or a path, with everything that refers to it.

mod companions;
mod copies;
mod document;
mod draft;
mod error;
mod globs;
mod imports;
mod leftovers;
mod moves;
mod path_references;
mod search;
mod section;
mod settings;
mod shared_files;
mod symlinks;
mod urls;

use sklink_compiler::{Db, Document, File, get_name, paths};
use sklink_project::Project;
use sklink_project::change::{Rejection, VerifiedChange};
use sklink_syntax::name::to_nfc;

use self::document::{DocumentRename, get_root_path};
use self::draft::Draft;
pub use self::error::RenameError;
pub use self::leftovers::{Leftover, LeftoverReason};
use self::search::resolve_symlinks;
use self::section::SectionRename;
use self::settings::SettingsEditor;
use self::urls::OwnUrls;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RenameRequest {
    /// `new_name` is a name or, if it contains a slash, the document's new path in the project.
    Document { document: Document, new_name: String },
    /// `index` is that of a heading of `file`.
    Section { file: File, index: usize, new_title: String },
    /// `from` is a file or a directory. `to` is a new name in the same directory or, with a slash, a path in the project.
    Path { from: String, to: String },
}

#[derive(Debug, Default)]
pub struct Rename {
    pub change: VerifiedChange,
    pub leftovers: Vec<Leftover>,
    /// Consequences that the user may not expect.
    pub notes: Vec<String>,
}

/// Returns the verified change for `request`.
pub fn plan_rename(project: &Project, request: &RenameRequest) -> Result<Rename, RenameError> {
    let _span = tracing::info_span!("plan_rename").entered();
    let (db, mut draft) = (project.db(), Draft::new(project));
    let (word, includes_paths) = match request {
        RenameRequest::Section { file, index, new_title } => {
            (rename_section(&mut draft, *file, *index, &to_nfc(new_title.trim()))?, false)
        }
        RenameRequest::Document { document, new_name } => {
            let (new_name, new_path) = parse_new_name(db, *document, &to_nfc(new_name.trim()))?;
            let rename = DocumentRename::new(&mut draft, *document, &new_name, new_path.as_deref())?;
            update_references(&mut draft, Some(&rename))?;
            let is_renamed = rename.old_name != new_name;
            (if is_renamed { rename.old_name } else { get_root_path(db, *document) }, is_renamed)
        }
        RenameRequest::Path { from, to } => {
            let to = parse_new_path(from, &to_nfc(to.trim()))?;
            if project.file_system().read_link(&project.root().join(from)).is_ok() {
                let reason = format!("it is a symlink; rename {} instead", resolve_symlinks(project, from));
                return Err(Rejection::new(from, reason).into());
            }
            let real_to =
                paths::join_path(&resolve_symlinks(project, paths::get_parent(&to)), paths::get_file_name(&to));
            draft.moves.add_move(&resolve_symlinks(project, from), &real_to);
            update_references(&mut draft, None)?;
            (paths::get_file_name(from), false)
        }
    };
    copies::update_fork_hashes(&mut draft);
    let mut change = draft.to_source_change();
    shared_files::update_copies(&draft, &mut change)?;
    let change = change.verify_with_invariant(project, |before: &Project, after: &Project| {
        check_documents(&draft, before, after).and_then(|()| shared_files::check_copies(&draft, after))
    })?;
    let leftovers =
        if change.is_empty() { Vec::new() } else { leftovers::list_leftovers(&draft, word, includes_paths) };
    Ok(Rename { change, leftovers, notes: draft.notes })
}

/// Returns the new name of `document`, and its new root path if `argument` is a path.
fn parse_new_name(db: &dyn Db, document: Document, argument: &str) -> Result<(String, Option<String>), RenameError> {
    let extension = if document.is_single_file(db) { ".md" } else { "" };
    if !argument.contains('/') {
        return Ok((argument.trim_suffix(extension).to_owned(), None));
    }
    let entry_name = format!("/{}", paths::get_file_name(document.get_path(db)));
    let argument = if document.is_single_file(db) { argument } else { argument.trim_suffix(&entry_name) };
    let path = parse_new_path(get_root_path(db, document), argument)?;
    let has_default_name = document.default_name(db) == get_name(db, document);
    let name =
        if has_default_name { paths::get_file_name(&path).trim_suffix(extension) } else { get_name(db, document) };
    Ok((name.to_owned(), Some(path)))
}

/// A final slash names the directory into which `from` moves.
fn parse_new_path(from: &str, argument: &str) -> Result<String, RenameError> {
    let path = match argument {
        _ if argument.ends_with('/') => paths::resolve_path(argument, paths::get_file_name(from)),
        _ if argument.contains('/') => paths::resolve_path("", argument),
        _ => paths::resolve_path(paths::get_parent(from), argument),
    };
    let is_invalid = matches!(paths::get_file_name(argument), "." | "..")
        || argument.is_empty()
        || argument.starts_with('/')
        || argument.contains(|c: char| c.is_control() || "\\:*?\"<>|".contains(c))
        || paths::escapes_base(&path);
    if is_invalid { Err(RenameError::InvalidPath { path: argument.to_owned() }) } else { Ok(path) }
}

/// Returns the old title.
fn rename_section<'a>(draft: &mut Draft<'a>, file: File, index: usize, title: &str) -> Result<&'a str, RenameError> {
    let renames = SectionRename::list_renames(draft, file, index, title)?;
    let needles = renames[0].list_needles(draft.db);
    draft.select_files(&needles);
    let copies = copies::protect_copies(draft, &needles);
    renames.iter().try_for_each(|rename| rename.edit_references(draft))?;
    copies::refresh_copies(draft, &copies)?;
    Ok(renames[0].old_title)
}

/// Updates what refers to the moves of `draft`, and to the old name of `rename`.
fn update_references(draft: &mut Draft, rename: Option<&DocumentRename>) -> Result<(), RenameError> {
    let exists = |&(from, to): &(&str, &str)| draft.db.source().exists(to) && from.to_lowercase() != to.to_lowercase();
    if let Some((from, to)) = draft.moves.iter_moves().find(exists) {
        return Err(RenameError::PathExists { from: from.to_owned(), to: to.to_owned() });
    }
    shared_files::move_copies(draft);
    symlinks::update_symlinks(draft);
    let moved_names = draft.moves.iter_moves().map(|(from, _)| paths::get_file_name(from));
    let mut needles: Vec<_> = moved_names.chain(rename.map(|it| it.old_name)).map(str::to_owned).collect();
    needles.extend(draft.moves.iter_moves().filter_map(|(from, _)| imports::get_module_name(from)).map(str::to_owned));
    // A link may have the name with percent escapes.
    if needles.iter().any(|needle| !needle.is_ascii() || sklink_syntax::encode_path(needle) != *needle) {
        needles.push("%".to_owned());
    }
    needles.dedup();
    draft.select_files(&needles);

    let (copies, urls) = (copies::protect_copies(draft, &needles), OwnUrls::new(draft.project));
    SettingsEditor::new(draft, rename).edit_settings(draft)?;
    rename.iter().try_for_each(|rename| rename.edit_declarations(draft))?;
    path_references::edit_paths(draft, &urls);
    rename.iter().for_each(|rename| rename.edit_mentions(draft, &urls));
    draft.unresolved_imports = imports::edit_imports(draft);
    section::edit_links_to_edited_headings(draft)?;
    Ok(copies::refresh_copies(draft, &copies)?)
}

/// The invariant of a rename: every document, and every file that stays in one, is still a source. An ignore rule or a
/// pattern of `exclude` may match only one of the two names.
fn check_documents(draft: &Draft, before: &Project, after: &Project) -> Result<(), Rejection> {
    let (old_db, new_db) = (before.db(), after.db());
    for old in old_db.documents().iter().filter(|old| draft.visible_moves.contains_path(old.get_path(old_db))) {
        let (old_path, new_path) = (old.get_path(old_db), draft.map_path(old.get_path(old_db)));
        let reason = match new_db.find_document(&new_path) {
            None => format!("{new_path} would be no source: it is ignored, excluded or outside the sources"),
            Some(new) if new.ignored_paths(new_db) != old.ignored_paths(old_db) => {
                format!("git would ignore other files in {}; update .gitignore first", paths::get_parent(&new_path))
            }
            Some(_) => continue,
        };
        return Err(Rejection::new(old_path, reason));
    }
    let is_lost = |(from, to): &(&str, &str)| before.is_ignored(from) == Ok(false) && after.is_ignored(to) == Ok(true);
    let lost = draft.moves.iter_moves().find(is_lost);
    lost.map_or(Ok(()), |(from, to)| Err(Rejection::new(from, format!("git would ignore {to}"))))
}
