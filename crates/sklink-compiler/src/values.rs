//! The definitions of `[values]` as an input, and the queries that resolve a value.

use std::collections::BTreeMap;
use std::ops::Range;

use sklink_syntax::value::{KeyPath, ValuePattern, ValueText, find_placeholders};
use sklink_syntax::{Edit, apply_outermost_edits};

use crate::parse::get_content;
use crate::{Db, Document, File, FileRange, Globs, Kind, Library, NameStatus};
use crate::{find_owner, get_link_attributes, get_name, get_name_status, parse_outline, paths, read_text};

/// The definitions of the project, under the empty path, and of each library under its directory.
pub type ValueScopes = BTreeMap<String, BTreeMap<String, ValueDefinition>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueDefinition {
    /// A text or an error that needs no query.
    Constant(Result<String, ValueError>),
    /// The first scalar at `key_path` in the file at `path`.
    Key { path: String, key_path: KeyPath },
    /// The first token that one of `patterns` matches in the file at `path`. Without patterns, the file's only line.
    FirstMatch { path: String, patterns: Vec<ValuePattern> },
    /// The number of documents of `kind` whose names match `glob`.
    DocumentCount { kind: Kind, glob: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResolvedValue {
    pub text: String,
    /// Where a file states it, if it has a `source`.
    pub source: Option<FileRange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueError {
    pub message: String,
    pub hint: String,
}

impl ValueError {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }
}

#[salsa::input(singleton, debug)]
pub(crate) struct ValueSettings {
    pub(crate) scopes: ValueScopes,
}

/// Returns the definitions of every scope.
pub fn get_value_scopes(db: &dyn Db) -> &ValueScopes {
    ValueSettings::get(db).scopes(db)
}

/// Returns the directory of the innermost scope that contains `file` and declares `name`.
pub fn find_value_scope<'db>(db: &'db dyn Db, file: File, name: &str) -> Option<&'db str> {
    let is_visible =
        |directory: &str| directory.is_empty() || paths::strip_directory(directory, file.path(db)).is_some();
    let mut scopes = get_value_scopes(db).iter().rev();
    scopes.find(|(directory, values)| values.contains_key(name) && is_visible(directory)).map(|(it, _)| it.as_str())
}

/// Returns the text of the value `name` for a placeholder in `file`, or `None` if it is not declared.
///
/// The result has no offsets, so it is unchanged by an edit to another part of the value's source.
#[salsa::tracked(returns(as_ref))]
pub fn lookup_value(db: &dyn Db, file: File, name: String) -> Option<Result<String, ValueError>> {
    let directory = find_value_scope(db, file, &name)?.to_owned();
    Some(resolve_value(db, directory, name).map(|value| value.text.clone()).map_err(ValueError::clone))
}

/// Returns the placeholders in `file` that a build fills with a value: the range, the name and the scope of each.
pub fn find_value_placeholders(db: &dyn Db, file: File) -> impl Iterator<Item = (Range<usize>, &str, &str)> {
    find_placeholders(get_content(db, file), 0).filter_map(move |(range, name)| {
        let (scope, owner) = (find_value_scope(db, file, name)?, find_owner(db, file.path(db)));
        let is_filled = if range.start < parse_outline(db, file).body.start {
            owner.is_none_or(|owner| owner.entry(db) == file)
        } else {
            owner.is_none_or(|owner| !get_link_attributes(db, owner).params.contains_key(name))
        };
        is_filled.then_some((range, name, scope))
    })
}

/// Returns `text`, which is from `file`, with each declared value in place of its placeholder.
pub fn fill_values(db: &dyn Db, file: File, text: &str) -> String {
    fill_placeholders(text, |name| lookup_value(db, file, name.to_owned())?.as_deref().ok())
}

pub(crate) fn fill_placeholders<'a>(text: &str, mut get_text: impl FnMut(&str) -> Option<&'a str>) -> String {
    let edits = find_placeholders(text, 0).filter_map(|(range, name)| Some(Edit::new(range, get_text(name)?)));
    apply_outermost_edits(text, 0..text.len(), edits.collect())
}

/// Resolves the value `name` of the scope at `directory`.
#[salsa::tracked(returns(as_ref))]
pub fn resolve_value(db: &dyn Db, directory: String, name: String) -> Result<ResolvedValue, ValueError> {
    let without_source = |text| ResolvedValue { text, source: None };
    match get_value_scopes(db).get(&directory).and_then(|values| values.get(&name)) {
        None => Err(ValueError::new(format!("no value is named `{name}`"), "declare it under `[values]`")),
        Some(ValueDefinition::Constant(text)) => text.clone().map(without_source),
        Some(ValueDefinition::DocumentCount { kind, glob }) => {
            count_documents(db, &directory, *kind, glob).map(|count| without_source(count.to_string()))
        }
        Some(ValueDefinition::Key { path, key_path }) => {
            read_source(db, path, |text| match ValueText::new(path, text).find_first_scalar(key_path) {
                Ok(Some(scalar)) => Ok((scalar.range.clone(), scalar.text.clone())),
                Ok(None) => Err(ValueError::new(
                    format!("{path} has no text or number at this key"),
                    "write the keys from the top of the file, as in `metadata.version`",
                )),
                Err(error) => Err(ValueError::new(
                    format!("cannot parse {path}: {}", error.message),
                    "correct the file, or find the value with `patterns` and no `#key`",
                )),
            })
        }
        Some(ValueDefinition::FirstMatch { path, patterns }) => read_source(db, path, |text| {
            let line = text.trim();
            let is_single_token = !line.contains(char::is_whitespace) && !line.contains(['{', '=']);
            match ValueText::new(path, text).find_first_token(patterns) {
                Some((range, token)) => Ok((range, token.to_owned())),
                // A `VERSION` or `.python-version` file.
                None if let Some(range) = text.substr_range(line).filter(|_| is_single_token) => {
                    Ok((range.into(), line.to_owned()))
                }
                None => Err(ValueError::new(
                    format!("no pattern of the value matches in {path}"),
                    format!("add a pattern for that file, or name a key as in `source = \"{path}#version\"`"),
                )),
            }
        }),
    }
}

fn read_source(
    db: &dyn Db,
    path: &str,
    find_token: impl FnOnce(&str) -> Result<(Range<usize>, String), ValueError>,
) -> Result<ResolvedValue, ValueError> {
    let file = db.intern_file(path);
    let decoded = read_text(db, file).map_err(|error| {
        let message = format!("{path}: {}", error.to_diagnostic(path).message);
        ValueError::new(message, "name one file, from the project's root and without wildcards")
    })?;
    let (range, text) = find_token(&decoded.text)?;
    if text.trim().is_empty() || text.contains(['\n', '\r', '\u{fffd}']) {
        return Err(ValueError::new(format!("the value in {path} is not one line of text"), "correct that file"));
    }
    Ok(ResolvedValue { text, source: Some(FileRange { file, range }) })
}

/// Counts the sources of the scope at `directory`. Identical copies and a host's editions count once.
pub fn count_documents(db: &dyn Db, directory: &str, kind: Kind, glob: &str) -> Result<usize, ValueError> {
    let hint = format!("write a glob of names after the colon, as in `count = \"{}s:review-*\"`", kind.as_noun());
    let globs = Globs::compile([glob]).map_err(|message| ValueError::new(message, &hint))?;
    let library = Library::get(db);
    let documents = if directory.is_empty() { library.documents(db) } else { library.library_documents(db) };
    let is_counted = |&&document: &&Document| {
        document.kind(db) == kind
            && !document.is_host_only(db)
            && (directory.is_empty() || paths::strip_directory(directory, document.get_path(db)).is_some())
            && globs.is_match(get_name(db, document))
            && !matches!(get_name_status(db, document), NameStatus::DuplicateOf(_) | NameStatus::MirrorOf(_))
    };
    match documents.iter().filter(is_counted).count() {
        0 => Err(ValueError::new(format!("no {} has a name that matches `{glob}`", kind.as_noun()), hint)),
        count => Ok(count),
    }
}
