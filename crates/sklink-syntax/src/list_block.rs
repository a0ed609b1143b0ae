//! The fields of a `list` block.

use serde::{Deserialize, Serialize};

use crate::name::to_nfc;
use crate::yaml::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct List {
    pub filter: ListFilter,
    /// The directory that contains the skills, relative to the file of the block.
    pub directory: Option<String>,
    pub layout: ListLayout,
    pub truncation: Option<Truncation>,
    /// A list without skills is no error.
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ListFilter {
    /// Globs of names.
    pub globs: Vec<String>,
    pub excluded_globs: Vec<String>,
    /// Each front matter key with the values that it may have.
    pub conditions: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ListLayout {
    /// The header and the cell of each column.
    Table(Vec<(String, ListCell)>),
    /// The template of each line.
    Rows(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ListCell {
    Key(String),
    /// Markdown in which `{key}` stands for a field.
    Template(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Truncation {
    Characters(usize),
    FirstSentence,
}

impl ListLayout {
    /// Returns the keys of the fields that the layout shows.
    pub fn list_keys(&self) -> Vec<&str> {
        fn list_template_keys(template: &str) -> Vec<&str> {
            split_template(template).filter_map(|(_, key)| key).collect()
        }
        match self {
            Self::Rows(template) => list_template_keys(template),
            Self::Table(columns) => columns
                .iter()
                .flat_map(|(_, cell)| match cell {
                    ListCell::Key(key) => vec![key.as_str()],
                    ListCell::Template(template) => list_template_keys(template),
                })
                .collect(),
        }
    }

    /// Parses `columns`: a list of keys, which starts with `name` unless it has that key, or a mapping from headers.
    pub(crate) fn parse_columns(value: &Value) -> Option<Self> {
        let Value::Map(entries) = value else {
            let keys = value.as_text_list().filter(|keys| !keys.is_empty() && keys.iter().all(|key| is_field_key(key)));
            return keys.map(Self::from_keys);
        };
        let parse_column = |(header, cell): &(String, Value)| {
            let text = cell.as_text()?.trim().to_owned();
            let cell = if has_template_key(&text) { ListCell::Template(text) } else { ListCell::Key(text) };
            Some((header.clone(), cell))
        };
        entries.iter().map(parse_column).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()).map(Self::Table)
    }

    pub(crate) fn from_keys(mut keys: Vec<&str>) -> Self {
        if !keys.contains(&"name") {
            keys.insert(0, "name");
        }
        let create_column = |key: &str| {
            let mut characters = if key == "name" { "skill" } else { key.trim_prefix("metadata.") }.chars();
            let initial = characters.next().into_iter().flat_map(char::to_uppercase);
            (initial.chain(characters).collect(), ListCell::Key(key.to_owned()))
        };
        Self::Table(keys.into_iter().map(create_column).collect())
    }

    pub(crate) fn parse_row(value: &Value) -> Option<Self> {
        value.as_text().filter(|text| has_template_key(text)).map(|text| Self::Rows(text.to_owned()))
    }
}

impl Truncation {
    pub(crate) fn parse(value: &Value) -> Option<Self> {
        match value.as_text()? {
            "sentence" => Some(Self::FirstSentence),
            count => count.parse().ok().filter(|&count| count > 0).map(Self::Characters),
        }
    }

    /// Shortens `text`, which has single spaces between its words.
    pub fn truncate_text(self, text: &str) -> String {
        match self {
            Self::Characters(limit) => match text.char_indices().nth(limit) {
                Some((end, _)) => format!("{}...", &text[..text[..end].rfind(' ').unwrap_or(end)]),
                None => text.to_owned(),
            },
            Self::FirstSentence => {
                let is_sentence_end = |&(offset, mark): &(usize, &str)| {
                    let next_word = text[offset + mark.len()..].strip_prefix(' ');
                    let is_abbreviation = ["e.g", "i.e", " vs"].iter().any(|it| text[..offset].ends_with(it));
                    mark == "。" || next_word.is_some_and(|it| !it.starts_with(char::is_lowercase)) && !is_abbreviation
                };
                let end = text.match_indices(['.', '!', '?', '。']).find(is_sentence_end);
                end.map_or(text, |(offset, mark)| &text[..offset + mark.len()]).to_owned()
            }
        }
    }
}

/// Splits `template` into pairs of literal text and the `{key}` that follows it.
pub fn split_template(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    template.split_inclusive('}').map(|part| {
        let split = part.strip_suffix('}').and_then(|part| part.rsplit_once('{'));
        split.filter(|(_, key)| is_field_key(key)).map_or((part, None), |(literal, key)| (literal, Some(key)))
    })
}

fn has_template_key(text: &str) -> bool {
    split_template(text).any(|(_, key)| key.is_some())
}

fn is_field_key(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
}

/// Parses a glob or a non-empty list of globs.
pub(crate) fn parse_globs(value: &Value) -> Option<Vec<String>> {
    let globs: Vec<_> = value.as_text_list()?.iter().map(|glob| to_nfc(glob.trim()).into_owned()).collect();
    (!globs.is_empty() && globs.iter().all(|glob| !glob.is_empty())).then_some(globs)
}

/// Parses `where`. A nested mapping stands for keys with dots between them.
pub(crate) fn parse_conditions(value: &Value) -> Option<Vec<(String, Vec<String>)>> {
    let Value::Map(entries) = value else { return None };
    let mut conditions = Vec::new();
    for (key, value) in entries {
        match parse_conditions(value) {
            Some(nested) => conditions.extend(nested.into_iter().map(|(inner, it)| (format!("{key}.{inner}"), it))),
            None => conditions.push((key.clone(), value.as_text_list()?.into_iter().map(str::to_owned).collect())),
        }
    }
    Some(conditions)
}
