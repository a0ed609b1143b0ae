//! `sklink.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::Arc;

use camino::Utf8Path;
use serde::{Deserialize, Deserializer};
use sklink_compiler::{Code, Diagnostic, Host, Layout, Lints, Location, hash_value};
use sklink_syntax::{LineIndex, describe_invisible_character};
use toml::de::{DeTable, DeValue};

use crate::file_system::FileSystem;
use crate::value_config::{ValueConfig, ValueRule};

/// The configuration of sklink. Every key is optional, and paths are relative to the project.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The directories that contain skills. Defaults to `skills`, or to the project root if that does not exist.
    #[serde(deserialize_with = "deserialize_optional_paths")]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_paths"))]
    pub sources: Option<Vec<String>>,
    /// The directories that contain catalogs. Defaults to `catalogs`.
    #[serde(deserialize_with = "deserialize_optional_paths")]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_paths"))]
    pub catalogs: Option<Vec<String>>,
    /// Paths to exclude from the sources, as `.gitignore` patterns.
    pub exclude: Vec<String>,
    /// The directories to build into. Defaults to `dist/skills`, or to `dist` in the other layouts.
    #[serde(deserialize_with = "deserialize_paths")]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_paths"))]
    pub out: Vec<String>,
    /// The hosts whose directories to build into, and whose budgets to check.
    #[serde(deserialize_with = "crate::target_config::deserialize_directory_hosts")]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_hosts"))]
    pub hosts: Vec<Host>,
    /// `flat` gives each name one directory. `mirror` keeps the source's paths and plugin files. `plugin` builds one plugin.
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_layout"))]
    pub layout: Layout,
    /// The editions to build, by name.
    pub targets: BTreeMap<String, crate::TargetConfig>,
    /// The level of each lint, by its code or its name. `sklink explain` lists them.
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_lints"))]
    pub lints: Lints,
    /// The manifest and the files of plugin output.
    pub plugin: crate::PluginConfig,
    /// How skills and catalogs are ranked.
    pub search: crate::SearchConfig,
    /// Which files drift reads, and which are declared sources.
    pub drift: crate::drift_config::DriftConfig,
    /// MCP servers whose tools belong to some skills, by name.
    pub tool_servers: BTreeMap<String, crate::ToolServer>,
    /// Files and directories that are copied into skills.
    pub shared: Vec<crate::SharedEntry>,
    /// Facts such as a version or a count, each with the places that restate it, by name.
    pub values: BTreeMap<String, ValueConfig>,
    /// Directories whose skills and catalogs are link targets only: never built, linted or rewritten.
    #[serde(deserialize_with = "deserialize_paths")]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_paths"))]
    pub libraries: Vec<String>,
    #[serde(skip)]
    text: Arc<str>,
    #[serde(skip)]
    pub(crate) digest_without_values: u64,
}

impl Config {
    pub const FILE: &str = "sklink.toml";

    pub fn parse_toml(text: &str) -> Result<Self, Diagnostic> {
        let config = Self::deserialize_toml(text)?;
        let mut settings: toml::Table = toml::from_str(text).unwrap_or_default();
        settings.remove("values");
        let digest_without_values = hash_value(&settings.to_string());
        Ok(Self { digest_without_values, ..config })
    }

    /// Validates the entries of `values`. `directory` is that of the configuration file, relative to the project.
    pub(crate) fn parse_value_rules(&self, directory: &str) -> Result<Vec<ValueRule>, Diagnostic> {
        let parse_rule = |(name, value): (&String, &ValueConfig)| {
            value.parse_rule(name, directory).map_err(|(keys, error)| {
                let keys: Vec<_> = ["values", name].into_iter().chain(keys.iter().map(String::as_str)).collect();
                self.create_error_at(&keys, error.message).with_hints(error.hint)
            })
        };
        self.values.iter().map(parse_rule).collect()
    }

    fn deserialize_toml(text: &str) -> Result<Self, Diagnostic> {
        toml::from_str(text).map(|config| Self { text: text.into(), ..config }).map_err(|error| {
            let location = match error.span() {
                Some(span) => Location::new(Self::FILE, &LineIndex::new(text), span),
                None => Location::from_path(Self::FILE),
            };
            let line = text.lines().nth(location.start_line - 1).unwrap_or_default();
            let hint = if line.contains(['“', '”', '‘', '’']) {
                Some("TOML needs straight quotes".to_owned())
            } else if error.message().ends_with("expected a sequence") {
                let is_table = line.trim_start().starts_with('[');
                Some(
                    if is_table { "write the header in double brackets" } else { "write a list in brackets" }
                        .to_owned(),
                )
            } else {
                describe_invisible_character(line)
                    .or_else(|| line.contains('\\').then(|| "write paths with `/`".to_owned()))
            };
            Diagnostic::new(Code::InvalidConfiguration, location, error.message().trim()).with_hints(hint)
        })
    }

    /// Returns the text of `sklink.toml` in `root`, or an empty string if the file does not exist.
    pub(crate) fn read_text(file_system: &dyn FileSystem, root: &Utf8Path) -> Result<String, Diagnostic> {
        match file_system.read_file(&root.join(Self::FILE)).map(|bytes| sklink_syntax::decode_text(&bytes)) {
            Ok(decoded) if decoded.invalid_at.is_none() => Ok(decoded.text),
            Ok(_) => Err(Self::create_error("the file is not valid UTF-8").with_hint("save it as UTF-8")),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
            Err(error) => Err(Self::create_error(format!("cannot read the file: {error}"))),
        }
    }

    pub fn create_error(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::InvalidConfiguration, Location::from_path(Self::FILE), message)
    }

    /// The text that this configuration was parsed from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Locates the value at `keys`, in which an array index is a decimal string, or else its deepest existing parent.
    pub fn locate_key(&self, keys: &[&str]) -> Location {
        let Ok(table) = DeTable::parse(&self.text) else { return Location::from_path(Self::FILE) };
        let root = DeValue::Table(table.into_inner());
        let (mut value, mut span) = (&root, None);
        for key in keys {
            let Some(child) = value.get(*key).or_else(|| value.get(key.parse::<usize>().ok()?)) else { break };
            (value, span) = (child.get_ref(), Some(child.span()));
        }
        span.map_or(Location::from_path(Self::FILE), |span| {
            Location::new(Self::FILE, &LineIndex::new(&self.text), span)
        })
    }

    /// Creates an error at the location that [`Config::locate_key`] returns for `keys`.
    pub fn create_error_at(&self, keys: &[&str], message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::InvalidConfiguration, self.locate_key(keys), message)
    }

    /// The output directory used when none is configured.
    pub fn get_default_output(&self) -> &'static str {
        match self.layout {
            Layout::Flat => "dist/skills",
            Layout::Mirror | Layout::Plugin => "dist",
        }
    }
}

fn deserialize_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a path or a list of paths")]
    enum Paths {
        One(String),
        Many(Vec<String>),
    }
    let paths = match Paths::deserialize(deserializer)? {
        Paths::One(path) => vec![path],
        Paths::Many(paths) => paths,
    };
    Ok(paths.iter().map(|path| path.replace('\\', "/")).collect())
}

fn deserialize_optional_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    deserialize_paths(deserializer).map(Some)
}
