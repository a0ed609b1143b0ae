//! The queries that derive a document's metadata from its front matter.

use std::collections::BTreeMap;

use sklink_syntax::name::{self as names, to_nfc};
use sklink_syntax::yaml::Value;

use crate::parse::{convert_syntax_error, get_read_error, locate_range, parse_front_matter};
use crate::{Binding, Code, Db, Diagnostic, Document, DocumentMetadata, Kind, LinkAttributes};

pub fn get_metadata(db: &dyn Db, document: Document) -> &DocumentMetadata {
    document.cached_metadata(db).unwrap_or_else(|| &parse_metadata(db, document).0)
}

pub fn get_name(db: &dyn Db, document: Document) -> &str {
    document.indexed_name(db)
}

#[salsa::tracked(returns(deref))]
pub fn get_description(db: &dyn Db, document: Document) -> String {
    get_metadata(db, document).description.clone()
}

#[salsa::tracked]
pub fn get_link_attributes(db: &dyn Db, document: Document) -> LinkAttributes {
    get_metadata(db, document).attributes.clone()
}

/// Returns the metadata and the front matter errors.
#[salsa::tracked]
pub(crate) fn parse_metadata(db: &dyn Db, document: Document) -> (DocumentMetadata, Vec<Diagnostic>) {
    let file = document.entry(db);
    let mut metadata = DocumentMetadata { name: document.default_name(db).to_owned(), ..DocumentMetadata::default() };
    let mut errors = Vec::from_iter(get_read_error(db, file));
    match parse_front_matter(db, file) {
        Ok(front) => {
            let mut report_error = |code, key: &str, message: &str, hint: &str| {
                errors.push(
                    Diagnostic::new(code, locate_range(db, file, front.get_key_range(key)), message).with_hint(hint),
                );
            };
            read_fields(&front.fields, document.kind(db), &mut metadata, &mut report_error);
        }
        Err(error) if errors.is_empty() => errors.push(convert_syntax_error(db, file, Code::InvalidFrontMatter, error)),
        Err(_) => {}
    }
    metadata.attributes.broken = !errors.is_empty();
    (metadata, errors)
}

type ErrorReporter<'a> = &'a mut dyn FnMut(Code, &str, &str, &str);

fn read_fields(fields: &Value, kind: Kind, metadata: &mut DocumentMetadata, report_error: ErrorReporter) {
    if let Some(name) =
        fields.get_field("name").and_then(Value::as_text).map(to_nfc).filter(|name| names::is_well_formed(name))
    {
        metadata.name = name.into_owned();
    }
    match fields.get_field("description").map(Value::as_text) {
        Some(Some(text)) if !text.trim().is_empty() => metadata.description = text.trim().to_owned(),
        Some(None) => report_error(
            Code::InvalidFrontMatter,
            "description",
            "`description` must be text",
            "put it in double quotes",
        ),
        _ => {
            let hint = "agents choose by it: add `description:` with what it does and when to use it";
            report_error(
                Code::NoDescription,
                "description",
                &format!("the {} has no description", kind.as_noun()),
                hint,
            );
        }
    }
    metadata.manual = fields.get_field("disable-model-invocation").and_then(Value::as_bool).unwrap_or(false);
    metadata.has_origin = fields.get_field("metadata").is_some_and(|value| {
        ["github-tree-sha", "github-repo", "local-path"].iter().any(|key| value.get_field(key).is_some())
    });
    metadata.internal =
        fields.get_field("metadata").and_then(|value| value.get_field("internal")?.as_bool()).unwrap_or(false);

    // Other tools use these keys in skills with other types, so their types are enforced only in catalogs.
    let mut report_type_mismatch = |key: &str, expected_type: &str, example: &str| {
        if kind == Kind::Catalog && fields.get_field(key).is_some() {
            report_error(
                Code::InvalidFrontMatter,
                key,
                &format!("`{key}` must be {expected_type}"),
                &format!("for example `{key}: {example}`"),
            );
        }
    };
    match fields.get_field("keywords").and_then(parse_string_list) {
        Some(keywords) => metadata.keywords = keywords,
        None => report_type_mismatch("keywords", "a list of words", "[portrait, 초상화]"),
    }
    match fields.get_field("params").and_then(parse_params) {
        Some(params) => metadata.attributes.params = params,
        None => report_type_mismatch("params", "a mapping of names to default texts", "{style: ink}"),
    }
    if kind == Kind::Skill {
        return;
    }
    match fields.get_field("axis").and_then(parse_string_list) {
        Some(axes) => metadata.attributes.axes = axes,
        None => report_type_mismatch("axis", "a list of axes", "[light.setup]"),
    }
    match fields.get_field("composition").and_then(Value::as_text) {
        Some(composition @ ("bundle" | "orthogonal")) => metadata.attributes.bundle = composition == "bundle",
        _ => report_type_mismatch("composition", "`orthogonal` or `bundle`", "bundle"),
    }
    let bindings = match fields.get_field("bindings") {
        Some(Value::List(items)) => items.iter().map(parse_binding).collect(),
        Some(_) => Err("a list".to_owned()),
        None => Ok(Vec::new()),
    };
    match bindings {
        Ok(bindings) => metadata.attributes.bindings = bindings,
        Err(expected_type) => report_type_mismatch(
            "bindings",
            &expected_type,
            "[{target_catalog: acting, sheet_template: faces.png, grid: 4x3}]",
        ),
    }
}

fn parse_string_list(value: &Value) -> Option<Vec<String>> {
    Some(value.as_text_list()?.into_iter().map(|text| to_nfc(text.trim()).into_owned()).collect())
}

fn parse_params(value: &Value) -> Option<BTreeMap<String, Option<String>>> {
    let Value::Map(entries) = value else { return None };
    let default =
        |value: &Value| if *value == Value::Null { Some(None) } else { Some(Some(value.as_text()?.to_owned())) };
    entries.iter().map(|(key, value)| Some((key.clone(), default(value)?))).collect()
}

/// The error completes "`bindings` must be …".
fn parse_binding(value: &Value) -> Result<Binding, String> {
    const KEYS: [&str; 4] = ["target_catalog", "target_axis", "sheet_template", "grid"];
    if let Some((key, _)) = value.as_entries().iter().find(|(key, _)| !KEYS.contains(&key.as_str())) {
        return Err(format!("made of the keys {}, not `{key}`", names::format_name_list(KEYS)));
    }
    let text = |key| value.get_field(key).and_then(Value::as_text).map(|text| to_nfc(text).into_owned());
    let required = |key| text(key).ok_or_else(|| format!("a list of mappings that each have a `{key}`"));
    let grid = |value: &Value| {
        let (columns, rows) = value.as_text()?.split_once(['x', 'X', '×'])?;
        let count = |text: &str| text.trim().parse().ok().filter(|count| *count > 0);
        Some((count(columns)?, count(rows)?))
    };
    Ok(Binding {
        target_catalog: required("target_catalog")?,
        target_axis: text("target_axis"),
        sheet_template: required("sheet_template")?,
        grid: value.get_field("grid").map(|value| grid(value).ok_or("given a `grid` as columns x rows")).transpose()?,
    })
}
