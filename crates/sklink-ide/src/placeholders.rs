//! The placeholders of values, for hover, navigation and completion.

use std::ops::Range;

use sklink_compiler::{
    Database, Db, find_owner, find_value_placeholders, find_value_scope, get_value_scopes, paths, resolve_value,
};
use sklink_project::Config;

use sklink_refactor::{FilePosition, FileSpan, get_file_text};

pub(crate) struct Placeholder<'db> {
    pub(crate) range: Range<usize>,
    pub(crate) name: &'db str,
    /// The directory of the sklink.toml that declares the value.
    scope: &'db str,
}

/// Returns the placeholder at `position`, if a build fills it with a value.
pub(crate) fn find_placeholder_at(
    db: &Database,
    FilePosition { file, offset }: FilePosition,
) -> Option<Placeholder<'_>> {
    let (range, name, scope) = find_value_placeholders(db, file).find(|(range, ..)| range.contains(&offset))?;
    Some(Placeholder { range, name, scope })
}

/// Returns the range of the name after the `{{` before `position`, and a placeholder for each value.
pub(crate) fn find_partial_placeholder(
    db: &Database,
    FilePosition { file, offset }: FilePosition,
) -> Option<(Range<usize>, Vec<Placeholder<'_>>)> {
    let (text, is_name_character) = (get_file_text(db, file), |c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
    let start = text[..offset].trim_end_matches(is_name_character).len();
    let range = start..text.len() - text[offset..].trim_start_matches(is_name_character).len();
    (text[..start].ends_with("{{") && find_owner(db, file.path(db)).is_some()).then_some(())?;
    let declared = get_value_scopes(db).iter().flat_map(|(scope, values)| values.keys().map(move |name| (scope, name)));
    let visible = declared.filter(|(scope, name)| find_value_scope(db, file, name) == Some(scope));
    let values: Vec<_> = visible.map(|(scope, name)| Placeholder { range: range.clone(), name, scope }).collect();
    (!values.is_empty()).then_some((range, values))
}

impl Placeholder<'_> {
    pub(crate) fn describe_value(&self, db: &Database) -> String {
        match resolve_value(db, self.scope.to_owned(), self.name.to_owned()) {
            Ok(value) => format!("**{}** (value)\n\n    {}", self.name, value.text),
            Err(error) => format!("**{}** (value)\n\n{}", self.name, error.message),
        }
    }

    /// Returns the token in the value's source, or else its entry in sklink.toml.
    pub(crate) fn locate_definition(&self, db: &Database) -> Option<FileSpan> {
        let value = resolve_value(db, self.scope.to_owned(), self.name.to_owned()).ok();
        if let Some(source) = value.and_then(|value| value.source.clone()) {
            return Some(FileSpan { file: source.file, range: source.range });
        }
        let file = db.intern_file(&paths::join_path(self.scope, Config::FILE));
        let (start, end) = Config::parse_toml(get_file_text(db, file)).ok()?.locate_key(&["values", self.name]).span?;
        Some(FileSpan { file, range: start..end })
    }
}
