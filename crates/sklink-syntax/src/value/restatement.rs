//! Finds where a text states a value, and the replacement that updates it without breaking the file's syntax.

use std::cell::OnceCell;
use std::ops::Range;

use super::key_path::KeyPath;
use super::pattern::ValuePattern;
use super::scalars::{DataFormat, Scalar, list_scalars};
use super::shape::{ValueShape, strip_version_prefix};
use crate::text::get_line_range;
use crate::{Edit, SyntaxError, apply_outermost_edits, yaml};

/// Exempts its line from every pattern, or the next line if it stands in a comment of its own.
pub const KEEP_MARKER: &str = "sklink:keep";

/// The tables in which a manifest states its own version. `*` is an array index.
const OWN_VERSION_TABLES: [&str; 9] =
    ["", "info", "metadata", "package", "plugin", "plugins.*", "project", "tool.poetry", "workspace.package"];
/// A key that ends in one of these holds other packages.
const DEPENDENCY_TABLES: [&str; 6] = ["dependencies", "deps", "engines", "overrides", "requires", "resolutions"];

/// A token or a scalar that states a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restatement {
    pub range: Range<usize>,
    /// The source text that updates it. `None` if it agrees with the value.
    pub replacement: Option<String>,
}

impl Restatement {
    /// Returns the edit that updates it, if it is stale.
    pub fn to_edit(&self) -> Option<Edit> {
        self.replacement.as_ref().map(|text| Edit::new(self.range.clone(), text))
    }
}

/// The text of one file, in which values are searched.
pub struct ValueText<'a> {
    path: &'a str,
    text: &'a str,
    format: Option<DataFormat>,
    /// Parsed on first use, since most files match no pattern.
    scalars: OnceCell<Result<Vec<Scalar>, SyntaxError>>,
    has_own_version: OnceCell<bool>,
}

impl<'a> ValueText<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        let (scalars, has_own_version) = Default::default();
        Self { path, text, format: DataFormat::from_path(path), scalars, has_own_version }
    }

    /// Returns the first scalar at `key_path`.
    pub fn find_first_scalar(&self, key_path: &KeyPath) -> Result<Option<&Scalar>, &SyntaxError> {
        Ok(key_path.select_scalars(self.get_scalars()?).first().copied())
    }

    /// Returns the range and the decoded text of the first token, of any shape, that one of `patterns` matches.
    pub fn find_first_token(&self, patterns: &[ValuePattern]) -> Option<(Range<usize>, &str)> {
        // "Python scripts" may precede "Python 3.14", so a more specific shape wins over an earlier match.
        let range = ValueShape::list_source_shapes().iter().find_map(|shape| {
            let tokens = patterns.iter().flat_map(|pattern| self.find_tokens(pattern, shape));
            tokens.min_by_key(|token| token.start)
        })?;
        let scalar = self.find_enclosing_scalar(&range).filter(|scalar| scalar.range == range);
        Some((range.clone(), scalar.map_or(&self.text[range], |scalar| &scalar.text)))
    }

    /// Returns the tokens of the shape of `value` that `pattern` matches.
    pub fn match_pattern(&self, pattern: &ValuePattern, value: &str) -> Vec<Restatement> {
        let shape = ValueShape::from_value(value);
        let create_restatement = |range: Range<usize>| {
            let scalar = self.find_enclosing_scalar(&range);
            let token = scalar.filter(|scalar| scalar.range == range).map_or(&self.text[range.clone()], |it| &it.text);
            let replacement = shape.format_replacement(token, value).map(|text| self.encode_text(scalar, &range, text));
            Restatement { replacement: replacement.filter(|text| *text != self.text[range.clone()]), range }
        };
        self.find_tokens(pattern, &shape).map(create_restatement).collect()
    }

    /// Whether `pattern` matches with the placeholder of the value `name` as its token.
    pub fn matches_placeholder(&self, pattern: &ValuePattern, name: &str) -> bool {
        self.format == Some(DataFormat::FrontMatter) && pattern.matches_placeholder(self.text, name)
    }

    /// Returns the scalars at `key_path`, each of which must equal `value`. A version keeps its own `v`, or its lack of one.
    pub fn match_key_path(&self, key_path: &KeyPath, value: &str) -> Result<Vec<Restatement>, &SyntaxError> {
        let is_version = |text: &str| matches!(ValueShape::from_value(text), ValueShape::Version { .. });
        let create_restatement = |scalar: &Scalar| {
            let expected = if is_version(value) && is_version(&scalar.text) {
                let prefix_length = scalar.text.len() - strip_version_prefix(&scalar.text).len();
                [&scalar.text[..prefix_length], strip_version_prefix(value)].concat()
            } else {
                value.to_owned()
            };
            let replacement =
                (scalar.text != expected).then(|| self.encode_text(Some(scalar), &scalar.range, expected));
            Restatement { range: scalar.range.clone(), replacement }
        };
        Ok(key_path.select_scalars(self.get_scalars()?).into_iter().map(create_restatement).collect())
    }

    /// Fails with the reason if `edits` would break the syntax of the text, or change its structure.
    pub fn check_edits(&self, edits: Vec<Edit>) -> Result<(), String> {
        let Ok(old_scalars) = self.get_scalars() else { return Ok(()) };
        let starts_comment = |edit: &Edit| {
            let is_inside_plain = |it: &Scalar| it.quote.is_none() && it.range != edit.range && !it.is_block;
            self.is_yaml()
                && edit.text.contains(" #")
                && self.find_enclosing_scalar(&edit.range).is_some_and(is_inside_plain)
        };
        if edits.iter().any(starts_comment) {
            return Err("the `#` of the value would start a comment; put this YAML text in quotes".to_owned());
        }
        let new_text = apply_outermost_edits(self.text, 0..self.text.len(), edits);
        let new_scalars = list_scalars(self.path, &new_text)
            .map_err(|error| format!("the value would break the syntax of the file ({})", error.message))?;
        if !old_scalars.iter().map(|scalar| scalar.keys.len()).eq(new_scalars.iter().map(|scalar| scalar.keys.len())) {
            return Err("the value would change the structure of the file".to_owned());
        }
        let is_truncated = |(old, new): &(&Scalar, &Scalar)| {
            old.text != new.text && new.quote.is_none() && !self.is_yaml() && has_trailing_zero(&new.text)
        };
        match old_scalars.iter().zip(&new_scalars).find(is_truncated) {
            Some((_, new)) => Err(format!("`{}` would be read as a number, which has no trailing zero", new.text)),
            None => Ok(()),
        }
    }

    fn is_yaml(&self) -> bool {
        matches!(self.format, Some(DataFormat::Yaml | DataFormat::FrontMatter))
    }

    fn get_scalars(&self) -> Result<&[Scalar], &SyntaxError> {
        self.scalars.get_or_init(|| list_scalars(self.path, self.text)).as_deref()
    }

    fn find_enclosing_scalar(&self, range: &Range<usize>) -> Option<&Scalar> {
        let scalars = self.get_scalars().ok()?;
        let index = scalars.partition_point(|scalar| scalar.range.start <= range.start).checked_sub(1)?;
        Some(&scalars[index]).filter(|scalar| range.end <= scalar.range.end)
    }

    fn find_tokens(&self, pattern: &ValuePattern, shape: &ValueShape) -> impl Iterator<Item = Range<usize>> {
        let tokens = pattern.find_tokens(self.text, shape, self.format == Some(DataFormat::FrontMatter));
        let has_marker = !tokens.is_empty() && self.text.contains(KEEP_MARKER);
        tokens.into_iter().filter(move |token| {
            !(has_marker && self.is_kept(token.start) || self.is_dependency_version(token, pattern))
        })
    }

    fn is_kept(&self, offset: usize) -> bool {
        let line = get_line_range(self.text, offset);
        let previous_line = self.text[..line.start].lines().next_back().unwrap_or_default();
        self.text[line].contains(KEEP_MARKER)
            || previous_line.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(KEEP_MARKER)
    }

    /// Whether `token` is the `version` of something other than the manifest itself, which `pattern` does not name.
    fn is_dependency_version(&self, token: &Range<usize>, pattern: &ValuePattern) -> bool {
        let Some(scalar) = self.find_enclosing_scalar(token) else { return false };
        let [tables @ .., key] = &scalar.keys[..] else { return false };
        if key != "version" || !pattern.contains_word(key) {
            return false;
        } else if is_own_version(scalar) {
            // A marketplace's plugin with an object as its `source` is in another repository.
            let is_remote_source =
                |other: &Scalar| matches!(other.keys.strip_prefix(tables), Some([source, _]) if source == "source");
            return tables.first().is_some_and(|table| table == "plugins")
                && self.get_scalars().unwrap_or_default().iter().any(is_remote_source);
        }
        let is_dependency_table =
            |table: &String| DEPENDENCY_TABLES.iter().any(|suffix| table.to_ascii_lowercase().ends_with(suffix));
        let has_own_version = || self.get_scalars().unwrap_or_default().iter().any(is_own_version);
        tables.last().is_some_and(|name| !pattern.contains_word(name))
            && (tables.iter().any(is_dependency_table) || *self.has_own_version.get_or_init(has_own_version))
    }

    /// Returns `text` as the source of `range`, which is in `scalar`.
    fn encode_text(&self, scalar: Option<&Scalar>, range: &Range<usize>, text: String) -> String {
        let Some(scalar) = scalar else { return text };
        match scalar.quote {
            // The escapes that this writes are common to the three formats.
            Some('"') => yaml::quote_string(&text).strip_circumfix('"', '"').unwrap_or_default().to_owned(),
            Some(_) if self.is_yaml() => text.replace('\'', "''"),
            None if self.is_yaml() && scalar.range == *range && !scalar.is_block => {
                let is_same_text = yaml::parse_document(&format!("[{text}]"))
                    .is_ok_and(|list| list.as_text_list().is_some_and(|items| items == [text.as_str()]));
                let is_number_or_boolean = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
                let changes_type = is_number_or_boolean(&text) && !is_number_or_boolean(&scalar.text);
                if is_same_text && !changes_type && !has_trailing_zero(&text) {
                    text
                } else {
                    yaml::quote_string(&text)
                }
            }
            _ => text,
        }
    }
}

fn is_own_version(scalar: &Scalar) -> bool {
    let [tables @ .., key] = &scalar.keys[..] else { return false };
    let tables = tables.iter().map(|table| if table.parse::<usize>().is_ok() { "*" } else { table });
    key == "version" && OWN_VERSION_TABLES.contains(&tables.collect::<Vec<_>>().join(".").as_str())
}

/// Whether `text` is a decimal such as `3.10`, which a parser reads as 3.1.
fn has_trailing_zero(text: &str) -> bool {
    text.parse::<f64>().is_ok() && text.split_once('.').is_some_and(|(_, it)| it.len() > 1 && it.ends_with('0'))
}
