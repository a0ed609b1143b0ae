//! Moves one section out of a skill.

use std::ops::Range;

use sklink_compiler::{parse_outline, paths};
use sklink_project::Project;
use sklink_project::change::{Plan, SourceChange};
use sklink_syntax::{Edit, apply_edits, detect_line_ending, encode_path};

use super::catalog::{CatalogFactory, create_file_stem, reject_ignored_path};
use super::extraction::{ExtractedText, Extraction, NewFile};
use super::invariant::{TextMove, check_compiled_text};
use super::occurrence::find_file_dependency;
use crate::error::Error;
use crate::section::Section;
use crate::source_index::{SourceFile, SourceIndex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    /// A file under the skill's `references/`, which an agent reads only when it gets there.
    #[default]
    Reference,
    /// A catalog, which the skill includes and others can.
    Catalog,
}

/// Moves the section's body and keeps its heading. `name` is the name of the new file.
pub fn plan_section_extraction(
    project: &Project,
    skill: &str,
    section: &str,
    to: Destination,
    name: Option<&str>,
) -> Result<Extraction, Error> {
    let sources = SourceIndex::from_project(project)?;
    let section = Section::find_by_name(&sources, skill, Some(section))?;
    if let Some(reason) = section.find_content_problem() {
        return Err(Error::Extract(format!("`{}` {reason}", section.title)));
    }
    let (target, edit) = match to {
        Destination::Reference => section.move_to_reference(name)?,
        Destination::Catalog => section.move_to_catalog(name)?,
    };
    let mut change = SourceChange::default();
    let saved_bytes = edit.range.len().saturating_sub(edit.text.len());
    change.create_file(&target.path, target.text);
    change.edit_file(&section.source_file.path, [edit]);
    let reference_path = (to == Destination::Reference).then_some(target.path.as_str());
    for source_file in
        sources.files.iter().filter(|file| reference_path.is_some() && paths::has_markdown_extension(&file.path))
    {
        let edits = section.create_redirect_edits(source_file, &target.path);
        if !edits.is_empty() {
            change.edit_file(&source_file.path, edits);
        }
    }
    let text_move = reference_path.map_or(TextMove::None, |path| TextMove::Reference { path });
    let change =
        change.verify_with_invariant(project, |before, after| check_compiled_text(before, after, text_move))?;
    let moved =
        ExtractedText { source_path: target.path, excerpt: section.title.to_owned(), copy_count: 1, saved_bytes };
    Ok(Extraction { plan: Plan { change, copy_count: 1, ..Plan::default() }, moved: vec![moved], skipped_count: 0 })
}

impl Section<'_> {
    fn move_to_catalog(&self, name: Option<&str>) -> Result<(NewFile, Edit), Error> {
        let text = self.source_file.text[self.body.clone()].replace("\r\n", "\n");
        if let Some(reason) = find_file_dependency(self.sources, self.source_file, &self.body, &text) {
            return Err(Error::Extract(format!("{reason}; move it with `--to reference`")));
        }
        self.reject_declared_source(|declared| {
            self.body.contains(&declared.start) && declared.start > self.body.start
        })?;
        let description = format!(
            "The section \"{}\", first written for {}.",
            self.title,
            sklink_compiler::get_name(self.sources.db, self.owner)
        );
        let (catalog, address) = CatalogFactory::new(self.sources).create_catalog(
            name,
            self.title,
            &description,
            &text,
            self.owner.get_path(self.sources.db),
        )?;
        Ok((
            catalog,
            Edit::new(
                self.body.clone(),
                address.format_link_block().replace('\n', detect_line_ending(self.source_file.text)),
            ),
        ))
    }

    fn move_to_reference(&self, name: Option<&str>) -> Result<(NewFile, Edit), Error> {
        self.reject_declared_source(|declared| declared.start >= self.start && declared.start < self.body.end)?;
        let (db, text) = (self.sources.db, self.source_file.text);
        if self.owner.is_single_file(db) {
            let message = "a catalog of one file has no directory for a reference; use `--to catalog`";
            return Err(Error::Extract(message.to_owned()));
        }
        if let Some(live) = self.find_host_syntax() {
            let title = self.title;
            return Err(Error::Extract(format!("`{title}` contains {live}, which a host fills in only in SKILL.md")));
        }
        let file = format!("references/{}.md", create_file_stem(name.unwrap_or(self.title)));

        // The text moves into a subdirectory, so its relative links need a `../` prefix.
        let moved = self.outline.extract_excerpt(text, self.start..self.body.end);
        let is_tracked = |at: usize| moved.outline.find_directive_at(at).is_some();
        let link_edits =
            moved.outline.references.iter().filter(|link| !is_tracked(link.range.start)).filter_map(|link| {
                let prefix = match link.decode_fragment().filter(|_| link.decode_path().is_empty()) {
                    Some(fragment) if self.contains_heading(&fragment) => return None,
                    Some(_) => format!("../{}", paths::get_file_name(self.owner.get_path(db))),
                    None if link.target.starts_with(['/', '$', '{']) => return None,
                    None => "../".to_owned(),
                };
                Some(Edit::new(link.range.start..link.range.start, prefix))
            });
        let after = apply_edits(&moved.text, 0..moved.text.len(), link_edits.collect())
            .map_err(|error| Error::Extract(error.to_string()))?
            + "\n";
        let reference = NewFile {
            path: paths::join_path(self.owner.get_directory(db), &file),
            text: after.replace('\n', detect_line_ending(text)),
        };
        if self.sources.find_file(&reference.path).is_some_and(|source_file| source_file.text != reference.text) {
            return Err(Error::Extract(format!("{} exists; choose another `--name`", reference.path)));
        }
        reject_ignored_path(self.sources, &reference.path, self.owner.get_path(db))?;
        let title = self.title.replace('[', "\\[").replace(']', "\\]");
        let pointer = format!("Read [{title}]({}) before you go on.", encode_path(&file));
        Ok((reference, Edit::new(self.body.clone(), pointer)))
    }

    /// Whether a link's fragment names a heading that moves.
    fn contains_heading(&self, fragment: &str) -> bool {
        self.outline
            .find_heading_by_anchor(fragment)
            .is_some_and(|index| self.body.contains(&self.outline.headings[index].range.start))
    }

    /// The edits that redirect links in `source_file` from the moved headings to `target`.
    fn create_redirect_edits(&self, source_file: &SourceFile, target: &str) -> Vec<Edit> {
        let (db, is_own) = (self.sources.db, source_file.file == self.source_file.file);
        let (directory, outline) = (paths::get_parent(source_file.file.path(db)), parse_outline(db, source_file.file));
        let is_retained = |at: usize| !(is_own && self.body.contains(&at) || outline.find_directive_at(at).is_some());
        let targets_this_file =
            |path: &str| is_own && path.is_empty() || paths::resolve_path(directory, path) == self.owner.get_path(db);
        let links = outline
            .references
            .iter()
            .filter(|link| is_retained(link.range.start) && targets_this_file(&link.decode_path()));
        links
            .filter(|link| link.decode_fragment().is_some_and(|fragment| self.contains_heading(&fragment)))
            .map(|link| {
                Edit::new(link.range.clone(), encode_path(&paths::make_relative(directory, target)) + link.get_suffix())
            })
            .collect()
    }

    fn reject_declared_source(&self, is_lost: impl Fn(&Range<usize>) -> bool) -> Result<(), Error> {
        if self.source_file.declared.iter().any(is_lost) {
            let message = format!(
                "`{}` or a part of it is a declared source, which would be lost; change what names it first",
                self.title
            );
            return Err(Error::Extract(message));
        }
        Ok(())
    }
}
