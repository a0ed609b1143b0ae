//! The edits and moves of a rename, while they are collected.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use sklink_compiler::{Database, Db, File, find_owner, parse_outline};
use sklink_project::change::{SourceChange, SymlinkChange};
use sklink_project::{Config, OtherPaths, Project};
use sklink_syntax::Edit;

use super::moves::Moves;
use super::search::{Access, SearchResult, search_files};
use crate::files::{get_file_text, is_page};

const HISTORY_TITLES: [&str; 6] =
    ["change log", "changelog", "release history", "release notes", "revision history", "version history"];

/// The first pass that claims a range decides its text, so the passes run from the most exact to the least.
pub(super) struct Draft<'a> {
    pub(super) project: &'a Project,
    pub(super) db: &'a Database,
    /// Every file of the project, sorted.
    pub(super) all_paths: Vec<String>,
    pub(super) symlink_paths: Vec<String>,
    pub(super) search: SearchResult,
    pub(super) moves: Moves,
    /// `moves`, and what they amount to for the paths that lead through symlinks.
    pub(super) visible_moves: Moves,
    pub(super) symlinks: Vec<SymlinkChange>,
    /// Consequences that the user may not expect.
    pub(super) notes: Vec<String>,
    /// The imports that may name a moved script, and that are not updated.
    pub(super) unresolved_imports: Vec<(File, Range<usize>)>,
    access: FxHashMap<File, Access>,
    /// The claimed ranges of each file, by their start. The text of a claim may equal the old text.
    claims: FxHashMap<File, BTreeMap<usize, Edit>>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        let (db, OtherPaths { files: mut all_paths, symlinks: mut symlink_paths }) =
            (project.db(), project.list_other_paths());
        for document in db.documents() {
            all_paths.push(document.get_path(db).to_owned());
            all_paths.extend(document.resources(db).iter().map(|resource| resource.path.clone()));
        }
        all_paths.extend(db.source().exists(Config::FILE).then(|| Config::FILE.to_owned()));
        symlink_paths.extend(project.iter_symlinks().map(str::to_owned));
        all_paths.sort_unstable();
        all_paths.dedup();
        let (search, moves, visible_moves, symlinks, notes, unresolved_imports, access, claims) = Default::default();
        Self {
            project,
            db,
            all_paths,
            symlink_paths,
            search,
            moves,
            visible_moves,
            symlinks,
            notes,
            unresolved_imports,
            access,
            claims,
        }
    }

    /// Selects the files for the passes: those that are moved, contain one of `needles`, or may have a list block.
    pub(super) fn select_files(&mut self, needles: &[String]) {
        let is_relevant = |path: &str, text: &str| {
            let contains = |needle: &str| memchr::memmem::find(text.as_bytes(), needle.as_bytes()).is_some();
            self.visible_moves.contains_path(path)
                || needles.iter().any(|needle| contains(needle))
                || is_page(path) && contains("list:") && contains("link")
        };
        self.search = search_files(self.project, &self.all_paths, is_relevant);
        self.access = self.search.files.iter().cloned().collect();
    }

    /// Returns what `path` is called after the rename.
    pub(super) fn map_path(&self, path: &str) -> String {
        self.visible_moves.map_path(path)
    }

    pub(super) fn list_files(&self) -> Vec<File> {
        self.search.files.iter().map(|(file, _)| *file).collect()
    }

    pub(super) fn list_pages(&self) -> Vec<File> {
        self.list_files().into_iter().filter(|file| is_page(file.path(self.db))).collect()
    }

    pub(super) fn get_text(&self, file: File) -> &'a str {
        get_file_text(self.db, file)
    }

    /// Returns how the text at `offset` may be changed. A changelog can also be a section.
    pub(super) fn get_access(&self, file: File, offset: usize) -> Access {
        let is_in_history_section = || {
            let outline = parse_outline(self.db, file);
            outline.iter_sections().any(|(index, heading)| {
                HISTORY_TITLES.iter().any(|title| heading.title.eq_ignore_ascii_case(title))
                    && heading.level > 1
                    && (heading.range.end..outline.get_section_range(index).end).contains(&offset)
            })
        };
        match self.access.get(&file) {
            Some(Access::Editable) if is_page(file.path(self.db)) && is_in_history_section() => Access::History,
            access => access.cloned().unwrap_or(Access::Editable),
        }
    }

    /// Replaces `range`, unless it is claimed, read-only or history.
    pub(super) fn edit_text(&mut self, file: File, range: Range<usize>, text: impl Into<String>) {
        if self.get_access(file, range.start) == Access::Editable {
            self.claim_range(file, Edit::new(range, text));
        }
    }

    /// Like [`Draft::edit_text`] for the target of a Markdown link, which must resolve in a document's history too.
    pub(super) fn edit_destination(&mut self, file: File, range: Range<usize>, text: impl Into<String>) {
        match find_owner(self.db, file.path(self.db)) {
            Some(_) => self.edit_declaration(file, range, text),
            None => self.edit_text(file, range, text),
        }
    }

    /// Like [`Draft::edit_text`] for text that sklink itself reads, which is never history.
    pub(super) fn edit_declaration(&mut self, file: File, range: Range<usize>, text: impl Into<String>) {
        if !matches!(self.access.get(&file), Some(Access::ReadOnly(_))) {
            self.claim_range(file, Edit::new(range, text));
        }
    }

    /// Protects `range` from later passes, and from being reported as left.
    pub(super) fn keep_text(&mut self, file: File, range: Range<usize>) {
        self.claim_range(file, Edit::new(range.clone(), &self.get_text(file)[range]));
    }

    fn claim_range(&mut self, file: File, edit: Edit) {
        if !self.is_claimed(file, &edit.range) {
            self.claims.entry(file).or_default().insert(edit.range.start, edit);
        }
    }

    pub(super) fn release_range(&mut self, file: File, range: Range<usize>) {
        self.claims.entry(file).or_default().extract_if(range, |_, _| true).for_each(drop);
    }

    pub(super) fn is_claimed(&self, file: File, range: &Range<usize>) -> bool {
        let previous =
            self.claims.get(&file).and_then(|claims| claims.range(..range.end.max(range.start + 1)).next_back());
        previous.is_some_and(|(start, edit)| edit.range.end > range.start || *start == range.start)
    }

    /// Yields the edits that change the text of `file`, in order.
    pub(super) fn iter_edits(&self, file: File) -> impl Iterator<Item = &Edit> {
        let edits = self.claims.get(&file).into_iter().flat_map(BTreeMap::values);
        edits.filter(move |edit| self.get_text(file)[edit.range.clone()] != edit.text)
    }

    pub(super) fn to_source_change(&self) -> SourceChange {
        let mut change = SourceChange::default();
        for &file in self.claims.keys().filter(|&&file| self.iter_edits(file).next().is_some()) {
            change.edit_file(file.path(self.db), self.iter_edits(file).cloned());
        }
        self.moves.iter_moves().for_each(|(from, to)| change.move_path(from, to));
        self.symlinks.iter().for_each(|symlink| change.replace_symlink(symlink.clone()));
        change
    }
}
