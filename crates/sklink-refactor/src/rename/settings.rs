//! Updates the names, paths and globs in sklink.toml and in list blocks.

use std::ops::Range;

use sklink_compiler::{Db, File, get_name, parse_outline, paths};
use sklink_project::Config;
use sklink_syntax::{Link, find_field_spans, yaml};
use toml_edit::{Array, Document, Item, TableLike, Value};

use super::document::DocumentRename;
use super::draft::Draft;
use super::error::RenameError;
use super::globs::{GlobSubject, GlobUpdate, update_glob};
use crate::symbols::get_fields_range;

/// What the strings of a key denote.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Names,
    /// A name or a glob of paths, with an optional `#Section`.
    NamesOrPaths,
    Path,
    PathGlobs,
    IgnorePatterns,
    /// Text that must stay as it is, such as the pattern of a value.
    Literal,
}

fn classify_setting(keys: &[&str]) -> Option<Setting> {
    Some(match keys {
        ["drift", "canonical"] | ["shared", "skills"] => Setting::NamesOrPaths,
        ["tool_servers" | "targets", _, "skills"] | ["targets", _, "exclude"] => Setting::Names,
        ["sources" | "catalogs" | "libraries"] | ["shared", "source"] | ["values", _, "source"] => Setting::Path,
        ["plugin", "files", _] | ["targets", _, "plugin", "files", _] => Setting::Path,
        ["drift", "include" | "exclude"] | ["values", _, "files" | "exclude" | "keys"] => Setting::PathGlobs,
        ["exclude"] | ["plugin", "include" | "exclude"] | ["targets", _, "plugin", "include" | "exclude"] => {
            Setting::IgnorePatterns
        }
        ["shared", "destination" | "include" | "header" | "footer"]
        | ["targets", _, "out"]
        | ["out"]
        | ["plugin", "name"]
        | ["targets", _, "plugin", "name"] => Setting::Literal,
        _ => return None,
    })
}

pub(super) struct SettingsEditor<'a> {
    name_subjects: Vec<GlobSubject>,
    other_names: Vec<&'a str>,
    path_subjects: Vec<GlobSubject>,
    other_paths: Vec<String>,
}

impl<'a> SettingsEditor<'a> {
    pub(super) fn new(draft: &Draft<'a>, rename: Option<&DocumentRename>) -> Self {
        let (db, mut name_subjects) = (draft.db, Vec::new());
        if let Some(rename) = rename.filter(|rename| rename.old_name != rename.new_name) {
            let plugin_prefix = rename.document.plugin(db).map(|plugin| format!("{}:", plugin.name));
            name_subjects.extend([String::new()].into_iter().chain(plugin_prefix).map(|prefix| GlobSubject {
                old: format!("{prefix}{}", rename.old_name),
                new: format!("{prefix}{}", rename.new_name),
                inner_paths: vec![String::new()],
            }));
        }
        let create_subject = |(old, new): (&str, &str)| {
            let inner_paths = draft.all_paths.iter().filter_map(|path| paths::strip_directory(old, path));
            GlobSubject {
                old: old.to_owned(),
                new: new.to_owned(),
                inner_paths: inner_paths.map(str::to_owned).collect(),
            }
        };
        let names = db.documents().iter().map(|&document| get_name(db, document));
        Self {
            name_subjects,
            other_names: names.filter(|name| rename.is_none_or(|rename| rename.old_name != *name)).collect(),
            path_subjects: draft.visible_moves.iter_moves().map(create_subject).collect(),
            other_paths: draft
                .all_paths
                .iter()
                .filter(|path| !draft.visible_moves.contains_path(path))
                .cloned()
                .collect(),
        }
    }

    pub(super) fn edit_settings(&self, draft: &mut Draft) -> Result<(), RenameError> {
        let file = draft.db.intern_file(Config::FILE);
        // The project would not have opened if the file were invalid.
        if let Ok(document) = Document::parse(draft.get_text(file)) {
            self.visit_table(draft, file, document.as_table(), &[])?;
        }
        draft.list_pages().into_iter().try_for_each(|file| self.edit_list_blocks(draft, file))
    }

    fn visit_table(
        &self,
        draft: &mut Draft,
        file: File,
        table: &dyn TableLike,
        keys: &[&str],
    ) -> Result<(), RenameError> {
        for (key, item) in table.iter() {
            let keys = [keys, &[key]].concat();
            match item {
                Item::Table(table) => self.visit_table(draft, file, table, &keys)?,
                Item::ArrayOfTables(tables) => {
                    tables.iter().try_for_each(|it| self.visit_table(draft, file, it, &keys))?
                }
                Item::Value(value) => self.visit_value(draft, file, value, &keys, None)?,
                Item::None => {}
            }
        }
        Ok(())
    }

    fn visit_value(
        &self,
        draft: &mut Draft,
        file: File,
        value: &Value,
        keys: &[&str],
        array: Option<&Array>,
    ) -> Result<(), RenameError> {
        match (value, value.span(), classify_setting(keys)) {
            (Value::Array(items), ..) => {
                items.iter().try_for_each(|item| self.visit_value(draft, file, item, keys, Some(items)))
            }
            (Value::InlineTable(table), ..) => self.visit_table(draft, file, table, keys),
            (Value::String(text), Some(range), Some(setting)) => {
                let (pattern, fragment) = text.value().split_at(text.value().find('#').unwrap_or(text.value().len()));
                let mut patterns = self.update_pattern(draft, file, pattern, setting)?;
                // An item that is the old name becomes the new name by itself.
                let is_listed =
                    |name: &str| array.is_some_and(|items| items.iter().any(|item| item.as_str() == Some(name)));
                patterns
                    .extract_if(1.., |new| self.name_subjects.iter().any(|it| it.new == *new && is_listed(&it.old)))
                    .for_each(drop);
                if patterns == [pattern] {
                    draft.keep_text(file, range);
                    return Ok(());
                }
                let is_literal_string = draft.get_text(file)[range.clone()].starts_with('\'');
                let format_string = |pattern: &String| match format!("{pattern}{fragment}") {
                    text if is_literal_string && !text.contains('\'') => format!("'{text}'"),
                    text => Value::from(text).to_string(),
                };
                let list = patterns.iter().map(format_string).collect::<Vec<_>>().join(", ");
                draft.edit_declaration(
                    file,
                    range,
                    if array.is_some() || patterns.len() == 1 { list } else { format!("[{list}]") },
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Returns the patterns that select, after the rename, what `pattern` selects now.
    fn update_pattern(
        &self,
        draft: &mut Draft,
        file: File,
        pattern: &str,
        setting: Setting,
    ) -> Result<Vec<String>, RenameError> {
        let other_paths = || self.other_paths.iter().map(String::as_str).collect();
        let (subjects, others) = match setting {
            Setting::Literal => return Ok(vec![pattern.to_owned()]),
            Setting::Path => {
                let path = paths::resolve_path("", pattern);
                return Ok(vec![if draft.visible_moves.contains_path(&path) {
                    draft.map_path(&path)
                } else {
                    pattern.to_owned()
                }]);
            }
            Setting::NamesOrPaths if !pattern.contains(['/', '.']) => (&self.name_subjects, self.other_names.clone()),
            Setting::Names if !pattern.contains('/') => (&self.name_subjects, self.other_names.clone()),
            _ => (&self.path_subjects, other_paths()),
        };
        let (mut patterns, path) = (vec![pattern.to_owned()], file.path(draft.db));
        for subject in subjects.iter().filter(|subject| subject.old.contains(':') == pattern.contains(':')) {
            match update_glob(pattern, subject, &others, setting == Setting::IgnorePatterns) {
                GlobUpdate::Unchanged => {}
                GlobUpdate::StartsMatching => {
                    draft.notes.push(format!("`{pattern}` in {path} matches `{}` too", subject.new))
                }
                GlobUpdate::Replace(replacement) if patterns[0] == pattern => patterns[0] = replacement,
                GlobUpdate::Replace(addition) | GlobUpdate::Append(addition) => patterns.push(addition),
                GlobUpdate::Impossible => {
                    return Err(RenameError::UnmatchedGlob {
                        glob: pattern.to_owned(),
                        path: path.to_owned(),
                        new: subject.new.clone(),
                    });
                }
            }
        }
        Ok(patterns)
    }

    fn edit_list_blocks(&self, draft: &mut Draft, file: File) -> Result<(), RenameError> {
        let text = draft.get_text(file);
        for directive in &parse_outline(draft.db, file).directives {
            let Ok(Link::List(list)) = &directive.link else { continue };
            for field in find_field_spans(text, get_fields_range(directive)).into_iter().filter(|field| !field.nested) {
                match &text[field.key] {
                    "list" => self.edit_glob_field(draft, file, field.value, &list.filter.globs)?,
                    "exclude" => self.edit_glob_field(draft, file, field.value, &list.filter.excluded_globs)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn edit_glob_field(
        &self,
        draft: &mut Draft,
        file: File,
        range: Range<usize>,
        globs: &[String],
    ) -> Result<(), RenameError> {
        let updates = globs.iter().map(|glob| self.update_pattern(draft, file, glob, Setting::Names));
        let new_globs = updates.collect::<Result<Vec<_>, _>>()?.concat();
        let value = &draft.get_text(file)[range.clone()];
        if new_globs == globs {
            return Ok(());
        } else if value.is_empty() || value.starts_with('[') != value.ends_with(']') {
            return Err(RenameError::MultilineValue { path: file.path(draft.db).to_owned() });
        }
        let list = new_globs.iter().map(|glob| yaml::format_scalar(glob)).collect::<Vec<_>>().join(", ");
        draft.edit_declaration(
            file,
            range,
            if new_globs.len() == 1 && !value.starts_with('[') { list } else { format!("[{list}]") },
        );
        Ok(())
    }
}
