//! Renames a skill or a catalog: its directory, its editions for hosts, and the links and mentions of its name.

use std::ops::Range;

use sklink_compiler::{Db, Document, File, Layout, Library, Mention, MentionKind, Resolved, paths};
use sklink_compiler::{find_mentions, get_name, get_original, is_frozen_path, lookup_link_target};
use sklink_project::change::{Rejection, check_writable};
use sklink_syntax::name::{is_well_formed, to_slug};
use sklink_syntax::{FrontMatter, find_field_spans, yaml};

use super::companions::{get_command_path, is_wrapper, list_companions};
use super::draft::Draft;
use super::error::RenameError;
use super::search::resolve_symlinks;
use super::urls::OwnUrls;
use crate::occurrences::{Form, collect_occurrences};
use crate::symbols::Symbol;

pub(super) struct DocumentRename<'a> {
    pub(super) document: Document,
    pub(super) old_name: &'a str,
    pub(super) new_name: String,
    /// The document, and its copies in host directories and plugins that sklink may change.
    editions: Vec<Document>,
    /// The paths outside the document that are named after it.
    companion_paths: Vec<String>,
}

/// Returns `document` and its copies. A copy that must not change is noted.
pub(super) fn list_editions(draft: &mut Draft, document: Document) -> Result<Vec<Document>, Rejection> {
    let (db, path) = (draft.db, document.get_path(draft.db));
    check_writable(draft.project, path).map_err(|reason| Rejection::new(path, reason))?;
    let (original, mut editions) = (get_original(db, document), vec![document]);
    for &other in db.documents().iter().filter(|&&other| get_name(db, other) == get_name(db, document)) {
        match check_writable(draft.project, other.get_path(db)) {
            _ if other == document || get_original(db, other) != original => {}
            Ok(()) => editions.push(other),
            Err(reason) => draft.notes.push(format!("{} is unchanged: {reason}", other.get_path(db))),
        }
    }
    Ok(editions)
}

/// Returns the directory of `document`, or its only file.
pub(super) fn get_root_path(db: &dyn Db, document: Document) -> &str {
    if document.is_single_file(db) { document.get_path(db) } else { document.get_directory(db) }
}

impl<'a> DocumentRename<'a> {
    /// Adds the moves to `draft`. `new_path` is the new root path of `document`, if the user gave one.
    pub(super) fn new(
        draft: &mut Draft<'a>,
        document: Document,
        new_name: &str,
        new_path: Option<&str>,
    ) -> Result<Self, RenameError> {
        let (db, old_name) = (draft.db, get_name(draft.db, document));
        let editions = list_editions(draft, document)?;
        let mut rename =
            Self { document, old_name, new_name: new_name.to_owned(), editions, companion_paths: Vec::new() };
        if new_name != old_name {
            rename.check_new_name(draft)?;
            rename.companion_paths = list_companions(draft, &rename.editions);
        }
        for &edition in &rename.editions {
            let (path, is_named) =
                (get_root_path(db, edition), edition.default_name(db).eq_ignore_ascii_case(old_name));
            let file_name = if edition.is_single_file(db) { format!("{new_name}.md") } else { new_name.to_owned() };
            let real_path = resolve_symlinks(draft.project, path);
            let is_symlink = draft.project.file_system().read_link(&draft.project.root().join(path)).is_ok();
            match new_path.filter(|_| edition == document) {
                Some(new_path) if is_symlink => {
                    return Err(Rejection::new(
                        path,
                        format!("it is a symlink; move {real_path} to {new_path} instead"),
                    )
                    .into());
                }
                Some(new_path) => draft.moves.add_move(&real_path, new_path),
                // Renaming a document to its own name makes its directory match.
                None if path.is_empty() || !is_named && (new_name != old_name || edition != document) => {}
                None if paths::get_file_name(&real_path) != paths::get_file_name(path) => {
                    let reason =
                        format!("it is a symlink to {real_path}, which has another name; rename the symlink first");
                    return Err(Rejection::new(path, reason).into());
                }
                None => draft.moves.add_move(&real_path, &paths::join_path(paths::get_parent(&real_path), &file_name)),
            }
        }
        for path in &rename.companion_paths {
            let file_name = paths::get_file_name(path).replacen(old_name, new_name, 1);
            let new_path = paths::join_path(paths::get_parent(path), &file_name);
            // An existing file keeps its content, and the companion is listed as left.
            if !db.source().exists(&new_path) {
                draft.moves.add_move(path, &new_path);
            }
        }
        Ok(rename)
    }

    fn check_new_name(&self, draft: &Draft) -> Result<(), RenameError> {
        let (db, name) = (draft.db, &self.new_name);
        if !is_well_formed(name) {
            let example =
                Some(to_slug(name)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| self.old_name.to_owned());
            return Err(RenameError::InvalidName { example });
        }
        let shares_namespace = |other: &Document| match (self.document.plugin(db), other.plugin(db)) {
            (Some(own), Some(theirs)) => own.name == theirs.name || Library::get(db).layout(db) == Layout::Flat,
            _ => true,
        };
        let others = match lookup_link_target(db, name, None) {
            Resolved::One(other) if other.is_library(db) => vec![other],
            _ => {
                db.documents().iter().copied().filter(|&it| get_name(db, it) == name).filter(shares_namespace).collect()
            }
        };
        let command_path = Some(get_command_path(db, self.document, name)).filter(|path| db.source().exists(path));
        // A command that already has the new name and starts this skill is its wrapper.
        let command_path = command_path.filter(|path| !is_wrapper(draft, path, &self.editions));
        let path = others.first().map(|other| other.get_path(db).to_owned()).or(command_path);
        path.map_or(Ok(()), |path| Err(RenameError::DuplicateName { name: name.clone(), path }))
    }

    /// Updates the `name` fields and the link blocks.
    pub(super) fn edit_declarations(&self, draft: &mut Draft) -> Result<(), RenameError> {
        let db = draft.db;
        for file in self.companion_paths.iter().map(|path| db.intern_file(path)) {
            if let Some(range) = self.find_name_field(draft, file).filter(|_| draft.moves.contains_path(file.path(db)))
            {
                draft.edit_declaration(file, range, yaml::format_scalar(&self.new_name));
            }
        }
        for occurrence in draft.list_pages().into_iter().flat_map(|file| collect_occurrences(db, file)) {
            let (Symbol::Document(target), Form::Value | Form::Declaration) = (&occurrence.symbol, occurrence.form)
            else {
                continue;
            };
            let (file, range, text) = (occurrence.file, occurrence.range, draft.get_text(occurrence.file));
            let (value, is_declaration) = (&text[range.clone()], occurrence.form == Form::Declaration);
            if !self.editions.contains(target) || self.new_name == self.old_name {
                draft.keep_text(file, range);
                continue;
            }
            // A name has no white space, so its value is on one line. `name:` without a value declares the default name.
            if value.starts_with(['|', '>']) || value.is_empty() && !is_declaration {
                return Err(RenameError::MultilineValue { path: file.path(db).to_owned() });
            }
            let plugin = value
                .trim_matches(['"', '\''])
                .strip_suffix(self.old_name)
                .filter(|it| it.ends_with(':') && !is_declaration);
            let separator = if text[..range.start].ends_with(':') && is_declaration { " " } else { "" };
            let scalar = yaml::format_scalar(&format!("{}{}", plugin.unwrap_or_default(), self.new_name));
            draft.edit_declaration(file, range, format!("{separator}{scalar}"));
        }
        Ok(())
    }

    /// Returns the value of `name` in the front matter of `file`, if it is the old name.
    fn find_name_field(&self, draft: &Draft, file: File) -> Option<Range<usize>> {
        let text = draft.get_text(file);
        let fields = find_field_spans(text, 0..FrontMatter::find_body_start(text));
        let field = fields.into_iter().find(|field| !field.nested && &text[field.key.clone()] == "name")?;
        Some(field.value).filter(|value| text[value.clone()].trim_matches(['"', '\'']) == self.old_name)
    }

    pub(super) fn edit_mentions(&self, draft: &mut Draft, urls: &OwnUrls) {
        let (db, namesakes) = (draft.db, self.list_namesakes(draft));
        for file in draft.list_files() {
            let text = draft.get_text(file);
            for Mention { range, target, kind } in find_mentions(db, file) {
                let (word, directory) = (&text[range.clone()], target.get_directory(db));
                let is_directory = word == paths::get_file_name(directory) && !target.is_single_file(db);
                // An agent is named as `plugin:name` too, but never after `/` or `$`.
                let is_qualified = text[..range.start].ends_with(':');
                match kind {
                    _ if !self.editions.contains(target) => {}
                    MentionKind::Url if !urls.is_skill_page(text, range.start) => {}
                    MentionKind::Directory(_) if is_directory => {
                        let new_directory = draft.map_path(directory);
                        draft.edit_text(file, range.clone(), paths::get_file_name(&new_directory));
                    }
                    _ if word != self.old_name
                        || namesakes.iter().any(|it| self.may_denote(db, it, file, kind, is_qualified)) => {}
                    _ => draft.edit_text(file, range.clone(), &self.new_name),
                }
            }
        }
    }

    /// Lists the agents, the commands and the test fixtures that have the old name too.
    fn list_namesakes(&self, draft: &Draft) -> Vec<String> {
        let suffixes = ["agents", "commands"].map(|directory| format!("/{directory}/{}.md", self.old_name));
        let is_prompt = |path: &&String| suffixes.iter().any(|it| path.ends_with(it) || **path == it[1..]);
        let is_fixture = |file: &File| {
            is_frozen_path(file.path(draft.db), "")
                && !self.editions.iter().any(|edition| edition.entry(draft.db) == *file)
                && self.find_name_field(draft, *file).is_some()
        };
        let fixtures = draft.list_pages().into_iter().filter(is_fixture).map(|file| file.path(draft.db).to_owned());
        let prompts = draft.all_paths.iter().filter(is_prompt).filter(|path| !draft.moves.contains_path(path));
        prompts.cloned().chain(fixtures).collect()
    }

    /// Whether a mention in `file` may denote the namesake at `path`, because that is at least as near as the document.
    fn may_denote(&self, db: &dyn Db, path: &str, file: File, kind: &MentionKind, is_qualified: bool) -> bool {
        let [to_namesake, to_document] =
            [path, self.document.get_path(db)].map(|it| paths::count_common_components(it, file.path(db)));
        let is_agent = paths::get_file_name(paths::get_parent(path)) == "agents";
        match kind {
            _ if is_frozen_path(path, "") => to_namesake > to_document && !matches!(kind, MentionKind::Directory(_)),
            MentionKind::Directory(_) | MentionKind::Url | MentionKind::Skill => false,
            MentionKind::Invocation if is_agent && !is_qualified => false,
            _ => to_namesake >= to_document,
        }
    }
}
