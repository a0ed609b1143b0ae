//! The `[drift]` table of sklink.toml.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct DriftConfig {
    /// Globs of further files to read.
    pub include: Vec<String>,
    /// Globs of files to leave out.
    pub exclude: Vec<String>,
    /// Declared sources: a skill's name or a glob, with `#Section` for one section.
    pub canonical: Vec<String>,
}
