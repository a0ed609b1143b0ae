//! The `[values]` table of sklink.toml.

use serde::{Deserialize, Deserializer};
use sklink_compiler::{Globs, Kind, ValueDefinition, paths};
use sklink_syntax::SyntaxError;
use sklink_syntax::value::{KeyPath, ValuePattern, is_value_name};

/// One fact that several files state. It has exactly one of `value`, `source` and `count`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ValueConfig {
    /// The value itself.
    #[serde(deserialize_with = "deserialize_value")]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_value"))]
    pub value: Option<String>,
    /// The file that defines it: `FILE#key.path`, or `FILE` for the first match of a pattern.
    pub source: Option<String>,
    /// What to count: `skills`, `catalogs`, `skills:GLOB` of names, or a glob of paths.
    pub count: Option<String>,
    /// Texts that restate the value, with `{}` in its place.
    pub patterns: Vec<String>,
    /// Globs of the files in which `patterns` apply. Defaults to skills' files, Markdown and plugin manifests.
    pub files: Option<Vec<String>>,
    /// Globs of the files in which `patterns` do not apply.
    pub exclude: Vec<String>,
    /// Keys of JSON, TOML, YAML or front matter that hold the value, each as `GLOB#key.path`.
    pub keys: Vec<String>,
}

/// A [`ValueConfig`] with its settings parsed. The lists keep their order.
#[derive(Clone, Debug)]
pub(crate) struct ValueRule {
    pub(crate) name: String,
    pub(crate) origin: ValueOrigin,
    pub(crate) patterns: Vec<ValuePattern>,
    /// `None` for the default files.
    pub(crate) files: Option<Vec<PathGlob>>,
    pub(crate) exclude: Globs,
    pub(crate) keys: Vec<(PathGlob, KeyPath)>,
}

#[derive(Clone, Debug)]
pub(crate) enum ValueOrigin {
    Definition(ValueDefinition),
    /// The number of files and directories that match.
    PathCount(PathGlob),
}

#[derive(Clone, Debug)]
pub(crate) struct PathGlob {
    pub(crate) text: String,
    pub(crate) globs: Globs,
}

/// An invalid setting: its keys below `values.NAME`, and the error.
pub(crate) type SettingError = (Vec<String>, SyntaxError);

impl ValueConfig {
    /// `directory` is that of the configuration file, relative to the project.
    pub(crate) fn parse_rule(&self, name: &str, directory: &str) -> Result<ValueRule, SettingError> {
        if !is_value_name(name) {
            let hint = "start it with a letter, and use letters, digits, `_` and `-`";
            return Err((Vec::new(), create_error(format!("`{name}` cannot be the name of a value"), hint)));
        }
        let patterns = parse_list("patterns", &self.patterns, ValuePattern::parse)?;
        let files = self.files.as_ref().map(|files| parse_list("files", files, parse_glob)).transpose()?;
        if files.as_ref().is_some_and(|files| files.is_empty() || patterns.is_empty()) {
            let hint = "list at least one glob and one pattern such as `Python {}`, or name keys with `keys`";
            return Err((vec!["files".to_owned()], create_error("`files` has no effect", hint)));
        }
        parse_list("exclude", &self.exclude, parse_glob)?;
        Ok(ValueRule {
            name: name.to_owned(),
            origin: self.parse_origin(name, directory, &patterns)?,
            patterns,
            files,
            exclude: Globs::compile(&self.exclude).unwrap_or_default(),
            keys: parse_list("keys", &self.keys, parse_key)?,
        })
    }

    /// The key that defines the value.
    pub fn get_origin_key(&self) -> &'static str {
        match (&self.source, &self.count) {
            (_, Some(_)) => "count",
            (Some(_), None) => "source",
            (None, None) => "value",
        }
    }

    fn parse_origin(
        &self,
        name: &str,
        directory: &str,
        patterns: &[ValuePattern],
    ) -> Result<ValueOrigin, SettingError> {
        let origin = match (&self.value, &self.source, &self.count) {
            (Some(value), None, None)
                if value.trim() != value || value.is_empty() || value.contains(char::is_control) =>
            {
                let hint = "write one line, without spaces at its ends; share longer text with `include`";
                Err(create_error(format!("the value `{name}` is empty, or is not one line of text"), hint))
            }
            (Some(value), None, None) => Ok(ValueOrigin::Definition(ValueDefinition::Constant(Ok(value.clone())))),
            (None, Some(source), None) => parse_source(source, directory, patterns).map(ValueOrigin::Definition),
            (None, None, Some(count)) => parse_count(count),
            _ => Err(create_error(
                format!("the value `{name}` needs exactly one of `value`, `source` and `count`"),
                "for example `value = \"3.14\"`, `source = \"package.json#version\"` or `count = \"skills\"`",
            )),
        };
        origin.map_err(|error| (vec![self.get_origin_key().to_owned()], error))
    }
}

fn create_error(message: impl Into<String>, hint: &str) -> SyntaxError {
    SyntaxError::new(0..0, message).with_hint(hint)
}

fn parse_list<T>(
    key: &str,
    items: &[String],
    parse: impl Fn(&str) -> Result<T, SyntaxError>,
) -> Result<Vec<T>, SettingError> {
    let parse_item =
        |(index, item): (usize, &String)| parse(item).map_err(|error| (vec![key.to_owned(), index.to_string()], error));
    items.iter().enumerate().map(parse_item).collect()
}

fn resolve_project_path(written: &str) -> Result<String, SyntaxError> {
    let path = paths::resolve_path("", &written.replace('\\', "/"));
    if written.starts_with(['/', '\\']) || written.get(1..2) == Some(":") || paths::escapes_base(&path) {
        return Err(create_error(format!("`{written}` is outside the project"), "write paths from the project's root"));
    }
    Ok(path)
}

fn parse_glob(written: &str) -> Result<PathGlob, SyntaxError> {
    let text = Some(resolve_project_path(written)?).filter(|text| !text.is_empty()).unwrap_or_else(|| "**".to_owned());
    let globs =
        Globs::compile([&text]).map_err(|message| create_error(message, "write a glob such as `docs/**/*.md`"))?;
    Ok(PathGlob { text, globs })
}

fn parse_key(written: &str) -> Result<(PathGlob, KeyPath), SyntaxError> {
    let (glob, key_path) = written.split_once('#').filter(|(glob, _)| !glob.is_empty()).ok_or_else(|| {
        create_error(format!("`{written}` does not name a file and a key"), "for example `package.json#version`")
    })?;
    Ok((parse_glob(glob)?, KeyPath::parse(key_path)?))
}

fn parse_source(source: &str, directory: &str, patterns: &[ValuePattern]) -> Result<ValueDefinition, SyntaxError> {
    let (file, key_path) = source.split_once('#').map_or((source, None), |(file, key_path)| (file, Some(key_path)));
    let path = paths::join_path(directory, &resolve_project_path(file)?);
    Ok(match key_path {
        Some(key_path) => ValueDefinition::Key { path, key_path: KeyPath::parse(key_path)? },
        None => ValueDefinition::FirstMatch { path, patterns: patterns.to_vec() },
    })
}

fn parse_count(count: &str) -> Result<ValueOrigin, SyntaxError> {
    let (subject, glob) = count.split_once(':').unwrap_or((count, "*"));
    let kind = match subject {
        "skills" => Kind::Skill,
        "catalogs" => Kind::Catalog,
        _ if count.contains(['*', '?', '[', '{']) => return parse_glob(count).map(ValueOrigin::PathCount),
        _ => {
            let hint = "write `skills`, `catalogs`, `skills:review-*`, or a glob of paths such as `agents/*.md`";
            return Err(create_error(format!("`{count}` cannot be counted"), hint));
        }
    };
    Ok(ValueOrigin::Definition(ValueDefinition::DocumentCount { kind, glob: glob.to_owned() }))
}

fn deserialize_value<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    // A float is rejected, since TOML reads `3.10` as 3.1.
    #[serde(untagged, expecting = "expected text or an integer; put a version in quotes, as in `value = \"3.10\"`")]
    enum Scalar {
        Text(String),
        Integer(i64),
        Boolean(bool),
    }
    Ok(Some(match Scalar::deserialize(deserializer)? {
        Scalar::Text(text) => text,
        Scalar::Integer(integer) => integer.to_string(),
        Scalar::Boolean(boolean) => boolean.to_string(),
    }))
}
