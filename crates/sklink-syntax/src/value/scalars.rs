//! The scalars of a JSON, TOML or YAML text, each with its key path and its range.

use std::ops::Range;

use jsonc_parser::ast::Value as JsonValue;
use jsonc_parser::common::Ranged;
use saphyr_parser::{Event, ScalarStyle};
use toml::de::{DeTable, DeValue};

use crate::{FrontMatter, SyntaxError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// The keys from the root. An array index is a decimal number.
    pub keys: Vec<String>,
    /// Its source, without quotes.
    pub range: Range<usize>,
    /// Its decoded text.
    pub text: String,
    /// The quote character around it.
    pub quote: Option<char>,
    /// Whether it is a YAML block scalar. Its range then excludes the header.
    pub is_block: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DataFormat {
    Json,
    Toml,
    Yaml,
    /// The YAML at the start of a Markdown file.
    FrontMatter,
}

impl DataFormat {
    pub(super) fn from_path(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "json" | "jsonc" | "json5" => Some(Self::Json),
            "toml" => Some(Self::Toml),
            "yaml" | "yml" | "cff" => Some(Self::Yaml),
            "md" | "markdown" | "mdc" => Some(Self::FrontMatter),
            _ => None,
        }
    }
}

/// Returns the scalars of `text` in source order. The extension of `path` names the format; Markdown has the scalars of
/// its front matter.
pub fn list_scalars(path: &str, text: &str) -> Result<Vec<Scalar>, SyntaxError> {
    let mut collector = Collector { text, keys: Vec::new(), scalars: Vec::new() };
    match DataFormat::from_path(path) {
        Some(DataFormat::Json) => {
            let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
                .map_err(|error| SyntaxError::new(error.range().start..error.range().end, error.kind().to_string()))?;
            parsed.value.iter().for_each(|value| collector.visit_json(value));
        }
        Some(DataFormat::Toml) => {
            let table = DeTable::parse(text)
                .map_err(|error| SyntaxError::new(error.span().unwrap_or_default(), error.message().trim()))?;
            collector.visit_toml(&DeValue::Table(table.into_inner()), 0..0);
        }
        Some(DataFormat::Yaml) => collector.visit_yaml(0..text.len())?,
        Some(DataFormat::FrontMatter) => {
            collector.visit_yaml(FrontMatter::find_yaml_range(text).unwrap_or_default())?
        }
        None => return Err(SyntaxError::new(0..0, "only JSON, TOML, YAML and front matter have keys")),
    }
    collector.scalars.sort_by_key(|scalar| scalar.range.start);
    Ok(collector.scalars)
}

struct Collector<'a> {
    text: &'a str,
    keys: Vec<String>,
    scalars: Vec<Scalar>,
}

/// An open YAML collection.
enum Collection {
    Sequence { next_index: usize },
    Mapping { expects_key: bool },
}

impl Collector<'_> {
    /// `decoded` is `None` for a scalar whose text is its source.
    fn add_scalar(&mut self, range: Range<usize>, decoded: Option<&str>) {
        let source = &self.text[range.clone()];
        let quote = source.chars().next().filter(|c| matches!(c, '"' | '\'') && source.len() >= 2);
        let is_multiline = source.len() >= 6 && (source.starts_with("\"\"\"") || source.starts_with("'''"));
        let quote_length = if is_multiline { 3 } else { usize::from(quote.is_some()) };
        let (keys, text) = (self.keys.clone(), decoded.unwrap_or(source).to_owned());
        self.scalars.push(Scalar {
            keys,
            range: range.start + quote_length..range.end - quote_length,
            text,
            quote,
            is_block: false,
        });
    }

    fn visit_child(&mut self, key: impl ToString, visit: impl FnOnce(&mut Self)) {
        self.keys.push(key.to_string());
        visit(self);
        self.keys.pop();
    }

    fn visit_json(&mut self, value: &JsonValue) {
        match value {
            JsonValue::Object(object) => {
                for property in &object.properties {
                    self.visit_child(property.name.as_str(), |this| this.visit_json(&property.value));
                }
            }
            JsonValue::Array(array) => {
                for (index, element) in array.elements.iter().enumerate() {
                    self.visit_child(index, |this| this.visit_json(element));
                }
            }
            JsonValue::StringLit(string) => self.add_scalar(value.start()..value.end(), Some(&string.value)),
            _ => self.add_scalar(value.start()..value.end(), None),
        }
    }

    fn visit_toml(&mut self, value: &DeValue, range: Range<usize>) {
        match value {
            DeValue::Table(table) => {
                for (key, child) in table {
                    self.visit_child(key.get_ref(), |this| this.visit_toml(child.get_ref(), child.span()));
                }
            }
            DeValue::Array(array) => {
                for (index, child) in array.iter().enumerate() {
                    self.visit_child(index, |this| this.visit_toml(child.get_ref(), child.span()));
                }
            }
            DeValue::String(string) => self.add_scalar(range, Some(string)),
            _ => self.add_scalar(range, None),
        }
    }

    fn visit_yaml(&mut self, within: Range<usize>) -> Result<(), SyntaxError> {
        let yaml = &self.text[within.clone()];
        // The parser counts characters.
        let offsets: Vec<_> = yaml.char_indices().map(|(offset, _)| within.start + offset).collect();
        let to_offset = |marker: &saphyr_parser::Marker| offsets.get(marker.index()).copied().unwrap_or(within.end);
        let mut collections = Vec::new();
        for event in saphyr_parser::Parser::new_from_str(yaml) {
            let (event, span) = event.map_err(|error| {
                SyntaxError::new(to_offset(error.marker())..to_offset(error.marker()), error.info())
            })?;
            let key = match &event {
                Event::SequenceEnd | Event::MappingEnd => {
                    collections.pop();
                    self.keys.pop();
                    continue;
                }
                Event::Scalar(text, ..) => text.as_ref(),
                Event::Alias(_) | Event::SequenceStart(..) | Event::MappingStart(..) => "",
                _ => continue,
            };
            let mut is_key = false;
            match (collections.last_mut(), self.keys.last_mut()) {
                (Some(Collection::Sequence { next_index }), Some(current_key)) => {
                    *current_key = next_index.to_string();
                    *next_index += 1;
                }
                (Some(Collection::Mapping { expects_key }), Some(current_key)) => {
                    is_key = std::mem::replace(expects_key, !*expects_key);
                    if is_key {
                        key.clone_into(current_key);
                    }
                }
                _ => {}
            }
            match &event {
                Event::SequenceStart(..) => collections.push(Collection::Sequence { next_index: 0 }),
                Event::MappingStart(..) => collections.push(Collection::Mapping { expects_key: true }),
                Event::Scalar(text, style, ..) if !is_key => {
                    let range = to_offset(&span.start)..to_offset(&span.end);
                    self.add_yaml_scalar(range, text, *style);
                }
                _ => {}
            }
            self.keys.resize(collections.len(), String::new());
        }
        Ok(())
    }

    fn add_yaml_scalar(&mut self, range: Range<usize>, decoded: &str, style: ScalarStyle) {
        let source = &self.text[range.clone()];
        match style {
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => self.add_scalar(range, Some(decoded)),
            // An omitted value has the span of another token.
            ScalarStyle::Plain if !decoded.starts_with(source.chars().next().unwrap_or('\0')) => {}
            _ => {
                let is_block = style != ScalarStyle::Plain;
                let content =
                    if is_block { source.split_once('\n').map_or("", |it| it.1) } else { source }.trim_start();
                let (start, text) = (range.end - content.len(), decoded.trim_end().to_owned());
                let range = start..start + content.trim_end().len();
                self.scalars.push(Scalar { keys: self.keys.clone(), range, text, quote: None, is_block });
            }
        }
    }
}
