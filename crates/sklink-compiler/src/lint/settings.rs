//! The `[lints]` table of sklink.toml.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

use regex::Regex;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::Code;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Lints {
    #[serde(flatten)]
    levels: BTreeMap<&'static str, Level>,
    /// The context window that listing budgets are a share of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<NonZeroU32>,
    /// Keyed by the label of each pattern.
    pub(super) physical_ids: BTreeMap<String, Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[serde(alias = "allow")]
    Off,
    #[serde(alias = "warn")]
    Warning,
    #[serde(alias = "deny")]
    Error,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Lints {
    pub fn get_level(&self, code: Code) -> Level {
        self.levels.get(code.get_id()).copied().unwrap_or(match code {
            _ if code.get_severity() == crate::Severity::Error => Level::Error,
            // These two are heuristics whose precision is below 90%.
            Code::LongBody | Code::AccidentalArgument => Level::Off,
            _ => Level::Warning,
        })
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Pattern(pub(super) Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        match Regex::new(&pattern) {
            // TOML reads "\b" as a backspace, and the pattern would silently match nothing.
            Ok(_) if pattern.contains('\u{8}') => {
                Err("`\\b` in double quotes is a backspace; use single quotes".to_owned())
            }
            Ok(regex) if regex.is_match("") => Err("the pattern matches the empty text".to_owned()),
            Ok(regex) => Ok(Self(regex)),
            Err(error) => Err(error.to_string()),
        }
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
enum Key {
    ContextTokens,
    PhysicalIds,
    Lint(Code),
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        match key.as_str() {
            "context_tokens" => Ok(Self::ContextTokens),
            "physical_ids" => Ok(Self::PhysicalIds),
            _ => Code::parse_lint(&key).map(Self::Lint).map_err(|error| {
                format!("{error}\n`[lints]` takes levels of lints, `context_tokens` and `physical_ids`")
            }),
        }
    }
}

// Implemented manually, since `flatten` loses the line number of an error.
impl<'de> Deserialize<'de> for Lints {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Lints {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table of lint levels")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Self, A::Error> {
        while let Some(key) = table.next_key()? {
            match key {
                Key::ContextTokens => self.context_tokens = Some(table.next_value()?),
                Key::PhysicalIds => self.physical_ids = table.next_value()?,
                Key::Lint(code) => {
                    if self.levels.insert(code.get_id(), table.next_value()?).is_some() {
                        return Err(de::Error::custom(format!(
                            "`{}` and `{}` name the same lint",
                            code.get_id(),
                            code.get_name()
                        )));
                    }
                }
            }
        }
        Ok(self)
    }
}
