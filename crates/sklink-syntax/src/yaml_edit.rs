//! Changes to a YAML mapping that keep the bytes of its other entries.

use crate::text::iter_lines;
use crate::yaml::{self, Value};
use crate::yaml_repair::get_key_length;

/// Returns the text of the mapping `new`, given the `source` of the mapping `old`. If edits to single entries cannot
/// produce it, as in flow style or with a removed anchor, every entry is serialized again, without comments.
pub fn rewrite_mapping(source: &str, old: &Value, new: &Value, newline: &str) -> String {
    let is_equivalent = |text: &String| {
        yaml::parse_document(text).is_ok_and(|parsed| {
            let entries = parsed.as_entries();
            entries.len() == new.as_entries().len() && new.as_entries().iter().all(|entry| entries.contains(entry))
        })
    };
    Some(edit_entries(source, old, new, newline))
        .filter(is_equivalent)
        .unwrap_or_else(|| new.as_entries().iter().map(|(key, value)| format_entry(key, value, "", newline)).collect())
}

fn edit_entries(source: &str, old: &Value, new: &Value, newline: &str) -> String {
    let find_value = |mapping: &'_ Value, key: &str| mapping.as_entries().iter().position(|(name, _)| name == key);
    let (mut result, mut is_replaced, mut pending) = (String::new(), false, String::new());
    for (_, line) in iter_lines(source) {
        // A blank line or an unindented comment belongs to the entry only if the entry continues after it.
        if line.trim().is_empty() || line.starts_with('#') {
            pending.push_str(line);
            continue;
        }
        let key = parse_key(line);
        if key.is_some() || !is_replaced {
            result.push_str(&pending);
        }
        pending.clear();
        if let Some(key) = key {
            let old_entry = find_value(old, key).map(|index| &old.as_entries()[index]);
            let new_entry = find_value(new, key).map(|index| &new.as_entries()[index]);
            is_replaced = old_entry != new_entry;
            result.extend(new_entry.filter(|_| is_replaced).map(|(key, value)| format_entry(key, value, "", newline)));
        }
        if !is_replaced {
            result.push_str(line);
        }
    }
    result.push_str(&pending);
    if !result.is_empty() && !result.ends_with('\n') {
        result.push_str(newline);
    }
    let added = new.as_entries().iter().filter(|(key, _)| find_value(old, key).is_none());
    result.extend(added.map(|(key, value)| format_entry(key, value, "", newline)));
    result
}

/// Returns the top-level key that `line` starts with.
fn parse_key(line: &str) -> Option<&str> {
    match line.chars().next()? {
        quote @ ('"' | '\'') => Some(line[1..].split_once(quote)?.0),
        _ => Some(&line[..get_key_length(line)?]),
    }
}

/// Serializes in block style, since the specification's validator rejects flow style.
fn format_entry(key: &str, value: &Value, indentation: &str, newline: &str) -> String {
    let (key, inner) = (yaml::format_scalar(key), format!("{indentation}  "));
    let block: String = match value {
        Value::Map(entries) => entries.iter().map(|(key, value)| format_entry(key, value, &inner, newline)).collect(),
        Value::List(items) => items.iter().map(|item| format!("{inner}- {}{newline}", format_inline(item))).collect(),
        _ => String::new(),
    };
    if block.is_empty() {
        format!("{indentation}{key}: {}{newline}", format_inline(value))
    } else {
        format!("{indentation}{key}:{newline}{block}")
    }
}

fn format_inline(value: &Value) -> String {
    if let Value::Text(text) = value { yaml::format_scalar(text) } else { format_flow_value(value) }
}

pub(crate) fn format_flow_value(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Text(text) => yaml::quote_string(text),
        Value::Literal(text) => text.clone(),
        Value::List(items) => format!("[{}]", items.iter().map(format_flow_value).collect::<Vec<_>>().join(", ")),
        Value::Map(entries) => {
            let entries =
                entries.iter().map(|(key, value)| format!("{}: {}", yaml::quote_string(key), format_flow_value(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}
