//! YAML as a tree of text. No other module imports serde_yaml.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::SyntaxError;
use crate::text::{describe_invisible_character, get_line_range, iter_lines, trim_range};

/// The maximum size of the YAML in one front matter or link block.
pub const MAX_BYTES: usize = 64 << 10;
/// The maximum size after alias expansion, with an overhead of 4 bytes per value.
const MAX_EXPANDED: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Null,
    Text(String),
    /// A scalar that YAML resolves to a number or a boolean, in its source form: `1.10` is not `1.1`.
    Literal(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl Value {
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Literal(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.as_text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// A list of strings. A single string is a list of one.
    pub fn as_text_list(&self) -> Option<Vec<&str>> {
        match self {
            Self::List(items) => items.iter().map(Self::as_text).collect(),
            other => other.as_text().map(|text| vec![text]),
        }
    }

    /// The entries of a mapping; none for any other value.
    pub fn as_entries(&self) -> &[(String, Value)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// The value under `key`, unless it is empty.
    pub fn get_field(&self, key: &str) -> Option<&Value> {
        self.as_entries().iter().find(|(name, value)| name == key && *value != Self::Null).map(|(_, value)| value)
    }

    /// The value under `path`, which is one key or several with dots between them.
    pub fn get_nested_field(&self, path: &str) -> Option<&Value> {
        self.get_field(path).or_else(|| {
            let (key, rest) = path.split_once('.')?;
            self.get_field(key)?.get_nested_field(rest)
        })
    }

    pub fn replace_texts(&mut self, replace: &dyn Fn(&str) -> String) {
        match self {
            Self::Text(text) => *text = replace(text),
            Self::List(items) => items.iter_mut().for_each(|item| item.replace_texts(replace)),
            Self::Map(entries) => entries.iter_mut().for_each(|(_, value)| value.replace_texts(replace)),
            Self::Null | Self::Literal(_) => {}
        }
    }

    /// Stores `value` under `path`, whose keys are separated by dots. Any other value on the path becomes a mapping.
    /// A mapping is merged into an existing one.
    pub fn set_path(&mut self, path: &str, value: Value) {
        match path.split_once('.') {
            Some((key, rest)) => self.get_or_insert_field(key).set_path(rest, value),
            None => self.get_or_insert_field(path).merge_value(value),
        }
    }

    /// Removes and returns the value under `path`. A mapping that becomes empty is removed too.
    pub fn remove_path(&mut self, path: &str) -> Option<Value> {
        let Self::Map(entries) = self else { return None };
        if let Some(index) = entries.iter().position(|(key, _)| key == path) {
            return Some(entries.remove(index).1);
        }
        let (parent, rest) = path.split_once('.')?;
        let index = entries.iter().position(|(key, _)| key == parent)?;
        let removed = entries[index].1.remove_path(rest)?;
        if entries[index].1.as_entries().is_empty() {
            entries.remove(index);
        }
        Some(removed)
    }

    fn merge_value(&mut self, value: Value) {
        match value {
            Self::Map(entries) if matches!(self, Self::Map(_)) => {
                entries.into_iter().for_each(|(key, value)| self.get_or_insert_field(&key).merge_value(value));
            }
            value => *self = value,
        }
    }

    fn get_or_insert_field(&mut self, key: &str) -> &mut Value {
        if !matches!(self, Self::Map(_)) {
            *self = Self::Map(Vec::new());
        }
        let Self::Map(entries) = self else { unreachable!("`self` is a mapping") };
        let index = entries.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
            entries.push((key.to_owned(), Self::Null));
            entries.len() - 1
        });
        &mut entries[index].1
    }
}

/// Parses one document. Duplicate keys and alias expansion past `MAX_EXPANDED` are errors.
pub fn parse_document(yaml: &str) -> Result<Value, SyntaxError> {
    if yaml.len() > MAX_BYTES {
        return Err(SyntaxError::new(get_line_range(yaml, 0), format!("the YAML exceeds {} KiB", MAX_BYTES >> 10))
            .with_hint("move long text into the body or a reference file"));
    }
    let has_literal = Cell::new(false);
    let read = |shape| {
        let reader = Reader { shape, budget: &Cell::new(MAX_EXPANDED), has_literal: &has_literal };
        reader.deserialize(serde_yaml::Deserializer::from_str(yaml)).map_err(|error| convert_error(yaml, &error))
    };
    // The parser gives a scalar's source form only when asked for a string, so literals need a second pass.
    let shape = read(None)?;
    if has_literal.get() { read(Some(&shape)) } else { Ok(shape) }
}

/// `text` as a scalar that every YAML version reads as that text.
pub fn quote_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
                let _ = write!(quoted, "\\u{:04x}", u32::from(c));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// `text` as a scalar, in quotes only if a reader of YAML 1.1 or 1.2 could resolve it to another type.
pub fn format_scalar(text: &str) -> String {
    let plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " -_./".contains(c));
    if plain && !is_non_string_scalar(text) { text.to_owned() } else { quote_string(text) }
}

/// Whether some YAML version reads this unquoted text as a boolean, a number, a date or null.
pub(crate) fn is_non_string_scalar(text: &str) -> bool {
    let word =
        ["yes", "no", "on", "off", "y", "n", "true", "false", "null"].iter().any(|w| text.eq_ignore_ascii_case(w));
    let digits = text.trim_start_matches(['-', '+', '.']);
    let hex = digits.strip_prefix("0x").is_some_and(|rest| rest.chars().all(|c| c.is_ascii_hexdigit()));
    let number = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || "_.:+-eEobTZ".contains(c));
    word || hex || number
}

pub(crate) const DUPLICATE_KEY: &str = "is defined twice";

fn convert_error(yaml: &str, error: &serde_yaml::Error) -> SyntaxError {
    let full = error.to_string();
    // The parser's line numbers count from the start of the YAML, not of the file.
    let message = full.split(" at line ").next().unwrap_or(&full);
    let line = get_line_range(yaml, error.location().map_or(0, |location| location.index()).min(yaml.trim_end().len()));
    if message.ends_with(DUPLICATE_KEY) {
        let key = format!("{}:", message.rsplit('`').nth(1).unwrap_or_default());
        let second =
            iter_lines(yaml).filter(|(at, text)| *at >= line.start && text.trim_start().starts_with(&key)).nth(1);
        let line = second.map_or(line, |(at, _)| get_line_range(yaml, at));
        return SyntaxError::new(trim_range(yaml, line), message)
            .with_hint("hosts differ in which value they use; remove one");
    }
    if yaml[line.clone()].trim_start_matches(' ').starts_with('\t') {
        return SyntaxError::new(line, "a tab indents this line, which YAML forbids").with_hint("indent with spaces");
    }
    let invisible_hint = describe_invisible_character(yaml);
    let hint = if let Some(invisible_hint) = &invisible_hint {
        invisible_hint
    } else if message.contains("aliases") || message.contains("limit exceeded") {
        "replace the aliases with their values, and reduce the nesting"
    } else {
        "check the indentation, and put the whole value in double quotes if it contains `: `, `#` or quotes"
    };
    SyntaxError::new(trim_range(yaml, line), format!("invalid YAML: {message}")).with_hint(hint)
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    shape: Option<&'a Value>,
    budget: &'a Cell<usize>,
    has_literal: &'a Cell<bool>,
}

impl Reader<'_> {
    fn consume_budget<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        let remaining = self.budget.get().checked_sub(bytes + 4);
        self.budget
            .set(remaining.ok_or_else(|| E::custom(format!("aliases expand to over {} MiB", MAX_EXPANDED >> 20)))?);
        Ok(())
    }

    fn get_child_reader(self, index: usize) -> Self {
        let shape = match self.shape {
            Some(Value::List(items)) => items.get(index),
            Some(Value::Map(entries)) => entries.get(index).map(|(_, value)| value),
            _ => None,
        };
        Self { shape, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.consume_budget(0)?;
        match self.shape {
            Some(Value::Literal(_)) => de::Deserialize::deserialize(deserializer).map(Value::Literal),
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! literals {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E>(self, _: $kind) -> Result<Value, E> {
            self.has_literal.set(true);
            Ok(Value::Literal(String::new()))
        }
    )*};
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value without a `!` tag")
    }

    literals!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.consume_budget(text.len())?;
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.get_child_reader(items.len()))? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = access.next_key::<String>()? {
            self.consume_budget(key.len())?;
            let value = access.next_value_seed(self.get_child_reader(entries.len()))?;
            entries.push((key, value));
        }
        let mut seen = HashSet::new();
        if let Some((key, _)) = entries.iter().find(|(key, _)| !seen.insert(key)) {
            return Err(de::Error::custom(format!("the key `{key}` {DUPLICATE_KEY}")));
        }
        Ok(Value::Map(entries))
    }
}
