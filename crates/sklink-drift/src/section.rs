//! A section of a skill that a command moves to another file, and what keeps it from moving.

use std::ops::Range;

use sklink_compiler::{Document, Resolved};
use sklink_compiler::{find_dynamic_text, get_name, lookup_name, parse_outline};
use sklink_syntax::name::{format_name_list, suggest_names};
use sklink_syntax::{Markdown, Passages, SectionError};

use crate::error::Error;
use crate::source_index::{SourceFile, SourceIndex, collect_duplicate_documents};

#[derive(Clone)]
pub(crate) struct Section<'a> {
    pub(crate) sources: &'a SourceIndex<'a>,
    pub(crate) owner: Document,
    pub(crate) source_file: &'a SourceFile<'a>,
    pub(crate) outline: &'a Markdown,
    /// The index of its heading in `outline`.
    pub(crate) index: usize,
    pub(crate) title: &'a str,
    /// The byte offset of its heading.
    pub(crate) start: usize,
    /// The content below the heading, without surrounding blank lines.
    pub(crate) body: Range<usize>,
}

fn create_error(message: String, hint: Option<String>) -> Error {
    Error::Extract(hint.iter().fold(message, |all, hint| format!("{all}; {hint}")))
}

impl<'a> Section<'a> {
    /// Without `section`, finds the section of the document's title.
    pub(crate) fn find_by_name(sources: &'a SourceIndex<'a>, name: &str, section: Option<&str>) -> Result<Self, Error> {
        let db = sources.db;
        let owner = match lookup_name(db, name, None) {
            Resolved::One(owner) if !collect_duplicate_documents(db).contains(&owner) => owner,
            Resolved::Missing => {
                let names = db.documents().iter().map(|&document| get_name(db, document));
                return Err(create_error(format!("there is no skill `{name}`"), suggest_names(name, names)));
            }
            _ => return Err(create_error(format!("several skills are called `{name}`"), None)),
        };
        let source_file = sources.find_file_index(owner.entry(db)).map(|index| &sources.files[index]);
        let source_file = source_file.ok_or_else(|| {
            create_error(format!("{} is generated, excluded or unreadable", owner.get_path(db)), None)
        })?;
        let outline = parse_outline(db, source_file.file);
        let index = match section {
            Some(section) => outline.find_section(section).map_err(|error| match error {
                SectionError::Missing(titles) => create_error(
                    format!("`{name}` has no section `{section}`"),
                    suggest_names(section, titles.iter().map(String::as_str)),
                ),
                SectionError::Ambiguous(all) => create_error(
                    format!("`{name}` has several sections `{section}`"),
                    Some(format!("write one of {}", format_name_list(all))),
                ),
            })?,
            None => outline.find_title(source_file.text).ok_or_else(|| {
                create_error(
                    format!("`{name}` has no title heading"),
                    Some(format!("name a section: `{name}#SECTION`")),
                )
            })?,
        };
        Ok(Self::from_heading(sources, owner, source_file, index))
    }

    fn from_heading(
        sources: &'a SourceIndex<'a>,
        owner: Document,
        source_file: &'a SourceFile<'a>,
        index: usize,
    ) -> Self {
        let outline = parse_outline(sources.db, source_file.file);
        let (heading, end) = (&outline.headings[index], outline.get_section_range(index).end);
        let content = &source_file.text[heading.range.end..end];
        let blank_lines = content[..content.len() - content.trim_start().len()].rfind('\n').map_or(0, |at| at + 1);
        let body_end = heading.range.end + content.trim_end().len();
        let body = body_end.min(heading.range.end + blank_lines)..body_end;
        Self { sources, owner, source_file, outline, index, title: &heading.title, start: heading.range.start, body }
    }

    pub(crate) fn list_subsections(&self) -> Vec<Self> {
        let children = self.outline.iter_subsections(self.index);
        children.map(|index| Self::from_heading(self.sources, self.owner, self.source_file, index)).collect()
    }

    /// Returns why the body cannot move to any file, as a predicate of the section's title.
    pub(crate) fn find_content_problem(&self) -> Option<&'static str> {
        if self.body.is_empty() {
            return Some("is empty");
        }
        self.has_shared_definitions().then_some(
            "defines a link or a footnote that the rest of the file uses; move that definition out of the section first",
        )
    }

    fn has_shared_definitions(&self) -> bool {
        let (text, passages) = (self.source_file.text, self.source_file.passages);
        // Every definition contains this, so most sections need no second parse.
        if !text[self.body.clone()].contains("]:") {
            return false;
        }
        let kept = passages.as_slice().iter().filter(|passage| !self.body.contains(&passage.span().start));
        let rest = Passages::parse_file(&[&text[..self.body.start], &text[self.body.end..]].concat());
        let is_needed = |label: &str| {
            self.outline.footnote_uses.iter().any(|used| used.label == label && !self.body.contains(&used.range.start))
        };
        !kept.map(|passage| passage.hash).eq(rest.as_slice().iter().map(|passage| passage.hash))
            || self
                .outline
                .footnote_definitions
                .iter()
                .any(|note| self.body.contains(&note.range.start) && is_needed(&note.label))
    }

    /// Returns the first command, argument or variable in the body that a host expands only in `SKILL.md`.
    pub(crate) fn find_host_syntax(&self) -> Option<&'a str> {
        let find_variable = || {
            let body = &self.source_file.text[self.body.clone()];
            body[body.find("${CLAUDE_")?..].split_inclusive('}').next()?.lines().next()
        };
        find_dynamic_text(self.sources.db, self.owner, self.body.clone()).or_else(find_variable)
    }
}
