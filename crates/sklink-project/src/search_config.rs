//! The `[search]` table of `sklink.toml`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SearchConfig {
    /// Enables embedding similarity in addition to keyword ranking.
    pub semantic: Option<bool>,
    /// A Hugging Face id, or a directory relative to the project.
    pub model: Option<String>,
}

impl SearchConfig {
    /// Setting `model` enables semantic search unless `semantic` is false.
    pub fn is_semantic(&self) -> bool {
        self.semantic.unwrap_or(self.model.is_some())
    }
}
