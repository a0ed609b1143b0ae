//! Renames a heading, with the link blocks, fragments and settings that name it.

use std::ops::Range;

use sklink_compiler::{Db, File, find_owner, get_name, parse_outline, paths};
use sklink_syntax::mention::{expand_to_term, find_occurrences};
use sklink_syntax::{Link, Markdown, apply_edits, yaml};

use super::document::list_editions;
use super::draft::Draft;
use super::error::RenameError;
use crate::occurrences::{Form, Occurrence, collect_occurrences};
use crate::symbols::{Symbol, resolve_document};

pub(super) struct SectionRename<'a> {
    file: File,
    index: usize,
    pub(super) old_title: &'a str,
    new_title: String,
    before: &'a Markdown,
    after: Markdown,
    /// The old and the new anchor of each heading.
    anchors: Vec<(String, String)>,
}

fn list_section_links(draft: &Draft) -> Vec<Occurrence> {
    let occurrences = draft.list_pages().into_iter().flat_map(|file| collect_occurrences(draft.db, file));
    occurrences.filter(|it| matches!(it.symbol, Symbol::Section(..)) && it.form != Form::Declaration).collect()
}

/// Updates the links to each heading whose title contains a reference that `draft` edits.
pub(super) fn edit_links_to_edited_headings(draft: &mut Draft) -> Result<(), RenameError> {
    let mut renames = Vec::new();
    for file in draft.list_pages() {
        let (text, before) = (draft.get_text(file), parse_outline(draft.db, file));
        let is_in_heading = |offset| before.find_heading_above(offset).is_some_and(|it| it.range.contains(&offset));
        let edits: Vec<_> = draft.iter_edits(file).filter(|edit| is_in_heading(edit.range.start)).cloned().collect();
        let index =
            edits.first().and_then(|edit| before.headings.iter().position(|it| it.range.contains(&edit.range.start)));
        let Some(index) = index else { continue };
        let Ok(new_text) = apply_edits(text, 0..text.len(), edits) else { continue };
        let after = Markdown::parse_file(&new_text);
        if after.headings.len() == before.headings.len() {
            let old_title = &text[before.headings[index].get_content_range(text)];
            let new_title = new_text[after.headings[index].get_content_range(&new_text)].to_owned();
            let anchors = before.get_heading_anchors().into_iter().zip(after.get_heading_anchors()).collect();
            renames.push(SectionRename { file, index, old_title, new_title, before, after, anchors });
        }
    }
    let links = if renames.is_empty() { Vec::new() } else { list_section_links(draft) };
    renames.iter().try_for_each(|rename| rename.edit_links(draft, &links))
}

impl<'a> SectionRename<'a> {
    /// Returns the rename of the heading `index` of `file`, followed by those of the document's copies.
    pub(super) fn list_renames(
        draft: &mut Draft<'a>,
        file: File,
        index: usize,
        title: &str,
    ) -> Result<Vec<Self>, RenameError> {
        let (db, mut renames) = (draft.db, vec![Self::new(draft, file, index, title)?]);
        let (Some(owner), Some(name)) =
            (find_owner(db, file.path(db)), parse_outline(db, file).get_section_name(index))
        else {
            return Ok(renames);
        };
        let inner_path = paths::make_relative(owner.get_directory(db), file.path(db));
        for edition in list_editions(draft, owner)?.into_iter().skip(1) {
            let copy = db.intern_file(&paths::join_path(edition.get_directory(db), &inner_path));
            if let Ok(index) = parse_outline(db, copy).find_section(&name) {
                renames.push(Self::new(draft, copy, index, title)?);
            }
        }
        Ok(renames)
    }

    fn new(draft: &Draft<'a>, file: File, index: usize, title: &str) -> Result<Self, RenameError> {
        let (text, before) = (draft.get_text(file), parse_outline(draft.db, file));
        let range = before.headings[index].get_content_range(text);
        let after = Markdown::parse_file(&[&text[..range.start], title, &text[range.end..]].concat());
        if title.is_empty() || title.contains(['\n', '\r']) || after.headings.len() != before.headings.len() {
            return Err(RenameError::InvalidHeading);
        }
        let anchors = before.get_heading_anchors().into_iter().zip(after.get_heading_anchors()).collect();
        Ok(Self { file, index, old_title: &text[range], new_title: title.to_owned(), before, after, anchors })
    }

    /// Returns texts of which each file that refers to a heading of this file contains one.
    pub(super) fn list_needles(&self, db: &dyn Db) -> Vec<String> {
        let file_name = paths::get_file_name(self.file.path(db));
        let owner_name = find_owner(db, self.file.path(db)).map(|owner| get_name(db, owner).to_owned());
        let needles = [self.old_title.to_owned(), format!("{file_name}#"), ".md#".to_owned()];
        needles.into_iter().chain(owner_name).collect()
    }

    /// Also updates the links to other headings of the file that the new title would make ambiguous.
    pub(super) fn edit_references(&self, draft: &mut Draft) -> Result<(), RenameError> {
        let text = draft.get_text(self.file);
        draft.edit_declaration(self.file, self.before.headings[self.index].get_content_range(text), &self.new_title);
        self.edit_links(draft, &list_section_links(draft))?;
        draft.list_files().into_iter().try_for_each(|file| self.edit_qualified_titles(draft, file))
    }

    fn edit_links(&self, draft: &mut Draft, links: &[Occurrence]) -> Result<(), RenameError> {
        for occurrence in links.iter().cloned() {
            let Occurrence { file, range, symbol: Symbol::Section(source, heading), form } = occurrence else {
                continue;
            };
            match form {
                _ if source != self.file => {}
                Form::Fragment if self.anchors[heading].0 != self.anchors[heading].1 || heading == self.index => {
                    draft.edit_destination(file, range.clone(), &self.anchors[heading].1);
                    self.edit_link_label(draft, file, range.start, heading);
                }
                Form::Value => self.edit_section_field(draft, file, range, heading)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Updates the label of the link whose fragment starts at `offset`, if it is the old title.
    fn edit_link_label(&self, draft: &mut Draft, file: File, offset: usize, heading: usize) {
        let line = draft.get_text(file)[..offset].rsplit('\n').next().unwrap_or_default();
        let label = line.rsplit_once("](").and_then(|(before, _)| before.strip_suffix(self.old_title));
        if let Some(before) = label.filter(|before| before.ends_with('[') && heading == self.index) {
            let start = offset - line.len() + before.len();
            draft.edit_text(file, start..start + self.old_title.len(), &self.new_title);
        }
    }

    fn edit_section_field(
        &self,
        draft: &mut Draft,
        file: File,
        range: Range<usize>,
        heading: usize,
    ) -> Result<(), RenameError> {
        let directive = parse_outline(draft.db, file).find_directive_at(range.start);
        let Some(Ok(Link::Include(include))) = directive.map(|directive| &directive.link) else { return Ok(()) };
        let Some(name) = self.rename_section_name(draft.db, include.section.as_deref().unwrap_or_default(), heading)?
        else {
            return Ok(());
        };
        // The range covers only the first line of the value, so replacing it would leave the other lines behind.
        let first_line = Link::parse_yaml(&format!("include: x\nsection: {}", &draft.get_text(file)[range.clone()]));
        matches!(first_line, Ok(Link::Include(it)) if it.section == include.section)
            .ok_or_else(|| RenameError::MultilineValue { path: file.path(draft.db).to_owned() })?;
        draft.edit_declaration(file, range, yaml::format_scalar(&name));
        Ok(())
    }

    /// Returns the new name of `heading`, or `None` if `name` still selects it.
    fn rename_section_name(&self, db: &dyn Db, name: &str, heading: usize) -> Result<Option<String>, RenameError> {
        let changes_case = heading == self.index && name == self.before.headings[heading].title;
        if self.after.find_section(name) == Ok(heading) && !changes_case {
            return Ok(None);
        }
        let ambiguity =
            || RenameError::AmbiguousHeading { title: self.new_title.clone(), path: self.file.path(db).to_owned() };
        self.after.get_section_name(heading).map(Some).ok_or_else(ambiguity)
    }

    /// Updates `NAME#Section` and `PATH#anchor` outside links: in sklink.toml, in commands and in code spans.
    fn edit_qualified_titles(&self, draft: &mut Draft, file: File) -> Result<(), RenameError> {
        let text = draft.get_text(file);
        for offset in find_occurrences(text, "#").map(|span| span.start) {
            let start = expand_to_term(text, offset..offset).start;
            if start == offset || !self.is_target(draft, file, &text[start..offset]) {
                continue;
            }
            // A title may have spaces only between quotes.
            let quote = text[..start].chars().next_back().filter(|c| matches!(c, '"' | '\'' | '`'));
            let ends_name =
                |c: char| c == '\n' || quote.map_or(!c.is_alphanumeric() && c != '-' && c != '_', |it| c == it);
            let name = text[offset + 1..].split(ends_name).next().unwrap_or_default();
            let new_name = match (self.anchors.iter().find(|(old, _)| old == name), self.before.find_section(name)) {
                (Some((_, anchor)), _) if name != self.old_title => Some(anchor.clone()),
                (_, Ok(heading)) => self.rename_section_name(draft.db, name, heading)?,
                _ => None,
            };
            let is_toml = file.path(draft.db).ends_with(".toml") && quote == Some('"');
            let new_name = new_name.map(|it| if is_toml { it.replace('\\', "\\\\").replace('"', "\\\"") } else { it });
            let fits = |name: &String| {
                is_toml || !name.contains(ends_name) && (quote != Some('"') || !name.contains(['$', '`', '\\']))
            };
            if let Some(new_name) = new_name.filter(fits) {
                draft.edit_text(file, offset + 1..offset + 1 + name.len(), new_name);
            }
        }
        Ok(())
    }

    /// Whether `target`, a name or a path that is written in `file`, denotes the file of the heading.
    fn is_target(&self, draft: &Draft, file: File, target: &str) -> bool {
        let (db, path) = (draft.db, self.file.path(draft.db));
        let (name, inner_path) = target.split_once('/').unwrap_or((target, ""));
        let by_name = resolve_document(db, file, name).map(|document| match inner_path {
            "" => document.get_path(db).to_owned(),
            _ => paths::resolve_path(document.get_directory(db), inner_path),
        });
        let mut candidates =
            paths::iter_ancestors(paths::get_parent(file.path(db))).map(|base| paths::resolve_path(base, target));
        by_name.or_else(|| candidates.find(|it| draft.all_paths.binary_search(it).is_ok())).as_deref() == Some(path)
    }
}
