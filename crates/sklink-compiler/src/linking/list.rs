//! `list`: a table of skills, or one line for each.

use sklink_syntax::{
    Edit, List, ListCell, ListLayout, apply_outermost_edits, encode_path, escape_inline_text, split_template,
};

use super::expand::collapse_whitespace;
use super::link_diagnostic::LinkDiagnostic;
use super::linker::Linker;
use super::page::Origin;
use crate::{Code, ListedSkill, SelectionError, SkillSelector, get_name, paths};

/// One skill of a list, as it appears in the text of `origin`.
#[derive(Clone, Copy)]
struct Row<'a> {
    list: &'a List,
    selector: &'a SkillSelector,
    origin: &'a Origin<'a>,
    skill: &'a ListedSkill,
}

impl Linker<'_> {
    pub(super) fn expand_list(&mut self, origin: &Origin, list: &List) -> Option<String> {
        let selector = SkillSelector::new(self.db, list, origin.page.file, self.host);
        let mut skills: Vec<_> = match self.tracker.select_skills(&selector) {
            Ok(skills) => skills.iter().filter(|skill| Some(skill.document) != self.host).collect(),
            Err(error) => return self.fail_with(convert_selection_error(error)),
        };
        let has_match = !skills.is_empty();
        skills.retain(|skill| self.is_in_edition(skill.document));
        if skills.is_empty() {
            return if list.optional || has_match {
                Some(String::new())
            } else {
                self.fail_with(create_empty_list_error(&selector))
            };
        }
        let format_table_row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let mut lines = Vec::new();
        if let ListLayout::Table(columns) = &list.layout {
            lines
                .push(format_table_row(columns.iter().map(|(it, _)| escape_pipes(&collapse_whitespace(it))).collect()));
            lines.push(format_table_row(vec!["---".to_owned(); columns.len()]));
        }
        for skill in skills {
            let row = Row { list, selector: &selector, origin, skill };
            let line = match &list.layout {
                ListLayout::Rows(template) => self.fill_template(row, template),
                ListLayout::Table(columns) => format_table_row(
                    columns.iter().map(|(_, cell)| escape_pipes(&self.format_cell(row, cell))).collect(),
                ),
            };
            self.add_expanded_bytes(line.len())?;
            lines.push(line);
        }
        Some(lines.join("\n").trim_end().to_owned())
    }

    fn format_cell(&mut self, row: Row, cell: &ListCell) -> String {
        match cell {
            // A compiled skill is installed alone, so only a file outside every skill links to them.
            ListCell::Key(key) if key == "name" && self.host.is_none() => self.fill_template(row, "[{name}]({path})"),
            ListCell::Key(key) if key == "name" => format!("`{}`", row.skill.name.replace('`', "'")),
            ListCell::Key(key) => self.format_field(row, key),
            ListCell::Template(template) => collapse_whitespace(&self.fill_template(row, template)),
        }
    }

    fn fill_template(&mut self, row: Row, template: &str) -> String {
        let mut text = String::new();
        for (literal, key) in split_template(template) {
            text.push_str(literal);
            text.extend(key.map(|key| self.format_field(row, key)));
        }
        text
    }

    fn format_field(&mut self, Row { list, selector, origin, skill }: Row, key: &str) -> String {
        let (db, document) = (self.db, skill.document);
        let format_path = |path| encode_path(&paths::make_relative(paths::get_parent(origin.page.file.path(db)), path));
        match key {
            "name" if self.host.is_none() => escape_inline_text(get_name(db, document)),
            "name" => escape_inline_text(&skill.name),
            "plugin" => document.plugin(db).map_or_default(|plugin| escape_inline_text(&plugin.name)),
            "path" => format_path(document.get_path(db)),
            "directory" => format_path(document.get_directory(db)),
            _ => {
                let field = selector.keys.iter().position(|it| it == key).map_or("", |index| &skill.fields[index]);
                let text = collapse_whitespace(&self.fill_values(document.entry(db), field));
                let text = escape_inline_text(&list.truncation.map(|it| it.truncate_text(&text)).unwrap_or(text));
                if self.host.is_some() { escape_arguments(&text) } else { text }
            }
        }
    }
}

/// A table's parser removes one backslash before each pipe, also inside a code span.
fn escape_pipes(cell: &str) -> String {
    cell.replace('|', "\\|")
}

/// Claude Code replaces `$1` and `$ARGUMENTS` in a skill with what the user typed.
fn escape_arguments(text: &str) -> String {
    let is_argument = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) || rest.starts_with("ARGUMENTS");
    let offsets = text.match_indices('$').map(|(offset, _)| offset).filter(|offset| is_argument(&text[offset + 1..]));
    apply_outermost_edits(text, 0..text.len(), offsets.map(|offset| Edit::new(offset..offset + 1, "\\$")).collect())
}

fn convert_selection_error(error: &SelectionError) -> LinkDiagnostic {
    match error {
        SelectionError::InvalidGlob(message) => LinkDiagnostic::new(Code::MalformedLink, message)
            .with_hint("write a glob of skill names, such as `review-*`".to_owned()),
        SelectionError::BrokenSkill(path) => {
            LinkDiagnostic::new(Code::BrokenTarget, format!("the skills cannot be listed, since {path} has an error"))
                .with_hint("fix its front matter first".to_owned())
        }
    }
}

fn create_empty_list_error(selector: &SkillSelector) -> LinkDiagnostic {
    let globs = sklink_syntax::name::format_name_list(&selector.filter.globs);
    let directory = selector.directory.as_ref().map_or_default(|directory| format!(" in `{directory}`"));
    let conditions = if selector.filter.conditions.is_empty() { "" } else { " and `where`" };
    LinkDiagnostic::new(Code::MissingTarget, format!("no listed skill{directory} matches {globs}{conditions}"))
        .with_hint(selector.directory.as_ref().map(|_| "`directory` is relative to this file".to_owned()))
        .with_hint("a list omits internal skills and libraries, and manual-only skills in text for a model".to_owned())
        .with_hint("add `optional: true` if the list may be empty".to_owned())
}
