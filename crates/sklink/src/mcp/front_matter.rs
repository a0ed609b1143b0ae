//! A skill's front matter as JSON. Hosts compare it with their own reading of the file, by YAML 1.2's core schema.

use rmcp::model::SkillFrontmatter;
use serde_json::{Number, Value as Json};
use sklink_syntax::FrontMatter;
use sklink_syntax::yaml::Value;

pub(super) fn parse_front_matter(skill_file: &str) -> Result<SkillFrontmatter, String> {
    let front = FrontMatter::parse_file(skill_file).map_err(|error| error.message)?;
    serde_json::from_value(to_json(&front.fields)).map_err(|error| error.to_string())
}

/// Why the official clients would reject `front`, and the fix. One client then rejects the whole list.
pub(super) fn find_client_incompatibility(front: &SkillFrontmatter) -> Option<String> {
    let is_text_up_to = |text: &str, max_chars| (1..=max_chars).contains(&text.chars().count());
    let is_invalid = |key, is_valid: &dyn Fn(&Json) -> bool| front.extra.get(key).is_some_and(|value| !is_valid(value));
    if !front.name.is_ascii() {
        Some("clients take only ASCII names".into())
    } else if !is_text_up_to(&front.description, 1_024) {
        Some("clients take a `description` of at most 1,024 characters".into())
    } else if is_invalid("compatibility", &|value| value.as_str().is_some_and(|text| is_text_up_to(text, 500))) {
        Some("clients take `compatibility` only as a text of at most 500 characters".into())
    } else if is_invalid("metadata", &Json::is_object) {
        Some("clients take `metadata` only as a mapping".into())
    } else {
        let (key, value) = front.extra.get("metadata")?.as_object()?.iter().find(|(_, value)| !value.is_string())?;
        let remedy = if value.is_object() || value.is_array() { "write it as one text" } else { "put it in quotes" };
        Some(format!("clients take only texts under `metadata`, and `{key}` is none: {remedy}"))
    }
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Text(text) => text.as_str().into(),
        Value::Literal(literal) => parse_scalar(literal).unwrap_or_else(|| literal.as_str().into()),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), to_json(value))).collect(),
    }
}

fn parse_scalar(literal: &str) -> Option<Json> {
    let integer = |prefix, radix| i64::from_str_radix(literal.strip_prefix(prefix)?, radix).ok();
    let flag = literal.to_ascii_lowercase().parse().ok().map(Json::Bool);
    flag.or_else(|| integer("", 10).or(integer("0x", 16)).or(integer("0o", 8)).map(Json::from))
        .or_else(|| Number::from_f64(literal.parse().ok()?).map(Json::Number))
}
