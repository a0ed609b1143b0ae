//! The `[targets.NAME]` tables of `sklink.toml`.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use sklink_compiler::{FrontMatterRules, Host, Layout};
use sklink_syntax::yaml::Value;

/// One edition of the skills, and the directory to build it into.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TargetConfig {
    /// The host whose profile applies. Defaults to the target's name, if that is a host.
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_target_host"))]
    pub host: Option<Host>,
    /// The directory to build into. Defaults to the host's skills directory in the flat layout, else to `dist/NAME`.
    pub out: Option<String>,
    /// Defaults to the project's `layout`.
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_layout"))]
    pub layout: Option<Layout>,
    /// Globs of the skills to build: of names, or of directories if they contain `/`. Defaults to every skill.
    pub skills: Option<Vec<String>>,
    /// Globs of the skills to leave out.
    pub exclude: Vec<String>,
    /// The text for each `{{name}}`, which overrides `[values]`.
    #[serde(deserialize_with = "deserialize_scalars")]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_scalars"))]
    pub values: BTreeMap<String, String>,
    /// Literal replacements in Markdown, applied in one pass. The longest match wins.
    pub replace: BTreeMap<String, String>,
    /// Changes to each skill's front matter.
    pub front_matter: FrontMatterConfig,
    /// Overrides and extends `[plugin]`.
    pub plugin: crate::PluginConfig,
}

/// Applied in the order `rename`, `drop`, `set`. A dot in a key descends into a mapping, as in `metadata.version`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FrontMatterConfig {
    /// The new key for each old one.
    pub rename: BTreeMap<String, String>,
    /// The keys to remove.
    pub drop: Vec<String>,
    /// The keys to add or overwrite. A table is merged into an existing mapping.
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_table"))]
    pub set: toml::Table,
}

impl TargetConfig {
    /// Returns the keys that hold globs of skills, each with its globs.
    pub(crate) fn list_patterns(&self) -> [(&'static str, &[String]); 2] {
        [("skills", self.skills.as_deref().unwrap_or_default()), ("exclude", &self.exclude)]
    }
}

impl FrontMatterConfig {
    pub(crate) fn to_rules(&self) -> FrontMatterRules {
        let set = self.set.iter().map(|(key, value)| (key.clone(), convert_to_yaml(value))).collect();
        FrontMatterRules { rename: self.rename.clone(), drop: self.drop.clone(), set }
    }
}

fn convert_to_yaml(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => Value::Text(text.clone()),
        toml::Value::Datetime(date) => Value::Text(date.to_string()),
        toml::Value::Array(items) => Value::List(items.iter().map(convert_to_yaml).collect()),
        toml::Value::Table(table) => {
            Value::Map(table.iter().map(|(key, it)| (key.clone(), convert_to_yaml(it))).collect())
        }
        toml::Value::Integer(number) => Value::Literal(number.to_string()),
        toml::Value::Float(number) => Value::Literal(format!("{number:?}")),
        toml::Value::Boolean(flag) => Value::Literal(flag.to_string()),
    }
}

pub(crate) fn deserialize_directory_hosts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Host>, D::Error> {
    let parse_host = |name: String| {
        Host::from_name(&name).filter(|host| Host::DIRECTORY_HOSTS.contains(host)).ok_or_else(|| {
            let hint = Host::from_name(&name).map_or_default(|_| format!("; for this host, add `[targets.{name}]`"));
            D::Error::custom(format!("unknown variant `{name}`, expected `claude` or `agents`{hint}"))
        })
    };
    Vec::<String>::deserialize(deserializer)?.into_iter().map(parse_host).collect()
}

fn deserialize_scalars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    // A float is excluded, since `3.10` would become `3.1`.
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string, an integer or a boolean; put any other value in quotes")]
    enum Scalar {
        Text(String),
        Integer(i64),
        Boolean(bool),
    }
    let format_scalar = |scalar| match scalar {
        Scalar::Text(text) => text,
        Scalar::Integer(number) => number.to_string(),
        Scalar::Boolean(flag) => flag.to_string(),
    };
    let table = BTreeMap::<String, Scalar>::deserialize(deserializer)?;
    Ok(table.into_iter().map(|(name, scalar)| (name, format_scalar(scalar))).collect())
}
