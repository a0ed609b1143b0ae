//! The fields of a `link` block.

use std::collections::BTreeMap;

use crate::list_block::{List, ListFilter, ListLayout, Truncation, parse_conditions, parse_globs};
use crate::name::{self, to_nfc};
use crate::yaml::Value;
use crate::{SyntaxError, yaml_repair};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Call(Call),
    Include(Include),
    Pick(Pick),
    List(List),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub target: String,
    pub when: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Include {
    pub target: String,
    pub section: Option<String>,
    pub file: Option<String>,
    pub heading: bool,
    pub as_reference: bool,
    pub with: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pick {
    pub axes: Vec<String>,
    pub top: usize,
    pub optional: bool,
}

impl Link {
    /// Each kind with the keys that it takes besides `note`.
    pub const KINDS: [(&str, &[&str]); 4] = [
        ("call", &["when"]),
        ("include", &["section", "file", "heading", "as", "with"]),
        ("pick", &["axis", "top", "optional"]),
        ("list", &["columns", "where", "directory", "exclude", "row", "truncate", "optional"]),
    ];

    /// Parses the YAML inside a block. The error's range is within `source`.
    pub fn parse_yaml(source: &str) -> Result<Self, SyntaxError> {
        let parsed = yaml_repair::parse_with_repairs(source, &["when", "section", "list", "exclude", "row"])?;
        Self::from_fields(&parsed.value, &[]).map_err(|error| SyntaxError { range: 0..source.len(), ..error })
    }

    /// The skill or catalog that the block names.
    pub fn get_target(&self) -> Option<&str> {
        match self {
            Self::Call(Call { target, .. }) | Self::Include(Include { target, .. }) => Some(target),
            Self::Pick(_) | Self::List(_) => None,
        }
    }

    pub(crate) fn from_fields(value: &Value, extra_keys: &[&str]) -> Result<Self, SyntaxError> {
        let keys = || value.as_entries().iter().map(|(key, _)| key.as_str());
        let kinds: Vec<_> = Self::KINDS.iter().filter(|(kind, _)| keys().any(|key| key == *kind)).collect();
        let (kind, own_keys) = match kinds[..] {
            [one] => *one,
            [] => {
                let misspelling = keys().find_map(|key| {
                    Some((key, *name::find_similar_names(key, Self::KINDS.map(|(kind, _)| kind)).first()?))
                });
                return Err(create_error("a link block needs one of `call`, `include`, `pick` or `list`").with_hint(
                    match misspelling {
                        Some((key, kind)) => format!("did you mean `{kind}` for `{key}`?"),
                        None => "for example `include: heavy-jobs`, with a space after the colon".to_owned(),
                    },
                ));
            }
            _ => {
                let kinds = name::format_name_list(kinds.iter().map(|(kind, _)| kind));
                return Err(create_error(format!("a link block must have one kind, but this one has {kinds}"))
                    .with_hint("use one block for each"));
            }
        };
        let allowed = || own_keys.iter().chain(extra_keys).copied().chain(["note"]);
        if let Some(key) = keys().find(|key| *key != kind && !allowed().any(|known| known == *key)) {
            let hint = name::suggest_names(key, allowed());
            return Err(SyntaxError { hint, ..create_error(format!("`{kind}` takes no key `{key}`")) });
        }

        let fields = Fields(value);
        fields.parse_text("note")?;
        if kind == "list" {
            return fields.parse_list().map(Self::List);
        }
        let target = fields.parse_text(kind)?.ok_or_else(|| create_error(format!("`{kind}` has no value")))?;
        match kind {
            "call" => Ok(Self::Call(Call { target, when: fields.parse_text("when")? })),
            "include" => fields.parse_include(target).map(Self::Include),
            _ => fields.parse_pick(&target).map(Self::Pick),
        }
    }
}

fn create_error(message: impl Into<String>) -> SyntaxError {
    SyntaxError::new(0..0, message)
}

struct Fields<'a>(&'a Value);

impl Fields<'_> {
    /// A key that is present must have a value of the `expected` type: an empty `section` must not select the whole file.
    fn parse_field<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, SyntaxError> {
        let entry = self.0.as_entries().iter().find(|(name, _)| name == key);
        entry
            .map(|(_, value)| convert(value).ok_or_else(|| create_error(format!("`{key}` must be {expected}"))))
            .transpose()
    }

    fn parse_text(&self, key: &str) -> Result<Option<String>, SyntaxError> {
        let text = |value: &Value| Some(to_nfc(value.as_text()?.trim()).into_owned()).filter(|text| !text.is_empty());
        self.parse_field(key, "text", text)
            .map_err(|error| error.with_hint("give it a value, in quotes if it has `[` or `{`"))
    }

    fn parse_flag(&self, key: &str) -> Result<bool, SyntaxError> {
        Ok(self.parse_field(key, "true or false", Value::as_bool)?.unwrap_or(false))
    }

    fn parse_include(&self, target: String) -> Result<Include, SyntaxError> {
        let form = |value: &Value| ["inline", "reference"].iter().position(|form| value.as_text() == Some(form));
        let values = |value: &Value| {
            let pair = |(key, value): &(String, Value)| Some((key.clone(), value.as_text()?.to_owned()));
            matches!(value, Value::Map(_)).then(|| value.as_entries().iter().map(pair).collect())?
        };
        Ok(Include {
            target,
            section: self.parse_text("section")?,
            file: self.parse_text("file")?,
            heading: self.parse_flag("heading")?,
            as_reference: self.parse_field("as", "`reference` or `inline`", form)? == Some(1),
            with: self
                .parse_field("with", "a mapping of names to text, like `{style: ink}`", values)?
                .unwrap_or_default(),
        })
    }

    fn parse_list(&self) -> Result<List, SyntaxError> {
        let parse_glob_field = |key| {
            let globs = self.parse_field(key, "a glob of skill names, or a list of them", parse_globs);
            globs
                .map(Option::unwrap_or_default)
                .map_err(|error| error.with_hint(format!("for example `{key}: \"review-*\"`")))
        };
        let columns = self.parse_field(
            "columns",
            "a list of front matter keys, or a mapping of headers to keys",
            ListLayout::parse_columns,
        )?;
        let row =
            self.parse_field("row", "a quoted template, like `\"- {name}: {description}\"`", ListLayout::parse_row)?;
        if columns.is_some() && row.is_some() {
            return Err(create_error("`list` takes `columns` or `row`, not both")
                .with_hint("`columns` makes a table, and `row` one line for each skill"));
        }
        Ok(List {
            filter: ListFilter {
                globs: parse_glob_field("list")?,
                excluded_globs: parse_glob_field("exclude")?,
                conditions: self
                    .parse_field(
                        "where",
                        "a mapping of front matter keys to values, like `{license: MIT}`",
                        parse_conditions,
                    )?
                    .unwrap_or_default(),
            },
            directory: self.parse_text("directory")?,
            layout: columns.or(row).unwrap_or_else(|| ListLayout::from_keys(vec!["description"])),
            truncation: self.parse_field("truncate", "a number of characters, or `sentence`", Truncation::parse)?,
            optional: self.parse_flag("optional")?,
        })
    }

    fn parse_pick(&self, target: &str) -> Result<Pick, SyntaxError> {
        if target != "catalog" {
            return Err(create_error(format!("`pick` must be `catalog`, not `{target}`"))
                .with_hint("choose the catalogs with `axis`, or name one with `include`"));
        }
        let axes = |value: &Value| {
            let axes: Vec<_> = value.as_text_list()?.iter().map(|axis| to_nfc(axis.trim()).into_owned()).collect();
            (!axes.is_empty() && axes.iter().all(|axis| !axis.is_empty())).then_some(axes)
        };
        let count = |value: &Value| value.as_text()?.parse().ok().filter(|top| *top > 0);
        Ok(Pick {
            axes: self
                .parse_field("axis", "a list of one or more axes", axes)?
                .ok_or_else(|| create_error("`pick` needs `axis`").with_hint("for example `axis: [light.setup]`"))?,
            top: self.parse_field("top", "a positive integer", count)?.unwrap_or(1),
            optional: self.parse_flag("optional")?,
        })
    }
}
