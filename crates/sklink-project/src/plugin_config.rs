//! The `[plugin]` table of sklink.toml, and its overrides in `[targets.NAME.plugin]`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The manifest and the files of plugin output. The manifest's keys apply to the plugin at the root of the output.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PluginConfig {
    /// The plugin's name. Required if the project has no plugin manifest.
    name: Option<String>,
    /// Hosts update an installed plugin when its version changes.
    version: Option<String>,
    /// What a marketplace shows.
    description: Option<String>,
    /// A name, or a table with `name`, `email` and `url`.
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_author"))]
    author: Option<Author>,
    /// A URL.
    homepage: Option<String>,
    /// The URL of the sources.
    repository: Option<String>,
    /// An SPDX identifier.
    license: Option<String>,
    /// Search terms for a marketplace.
    keywords: Option<Vec<String>>,
    /// The form of the manifests, hooks and MCP configuration. Defaults to that of the target's host.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(schema_with = "crate::config_schema::describe_plugin_format"))]
    pub(crate) format: Option<PluginFormat>,
    /// Further files to ship, as `.gitignore` patterns.
    #[serde(skip_serializing)]
    pub(crate) include: Vec<String>,
    /// Files not to ship, as `.gitignore` patterns.
    #[serde(skip_serializing)]
    pub(crate) exclude: Vec<String>,
    /// Files or directories to ship at another path: each path in the output, with its source.
    #[serde(skip_serializing)]
    pub(crate) files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a name, or a table with `name`, `email` and `url`")]
enum Author {
    Name(String),
    Details { name: String, email: Option<String>, url: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PluginFormat {
    Claude,
    Codex,
    Cursor,
    AgentPlugins,
}

impl PluginConfig {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns the manifest's keys that are set.
    pub(crate) fn to_metadata(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut metadata)) = serde_json::to_value(self) else { unreachable!("a struct is an object") };
        metadata.retain(|_, value| !value.is_null());
        metadata
    }
}

impl PluginFormat {
    pub(crate) const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Cursor, Self::AgentPlugins];

    pub(crate) fn get_display_name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::AgentPlugins => "Agent Plugins",
        }
    }

    /// Relative to the plugin.
    pub(crate) fn get_manifest_path(self) -> &'static str {
        match self {
            Self::Claude => ".claude-plugin/plugin.json",
            Self::Codex => ".codex-plugin/plugin.json",
            Self::Cursor => ".cursor-plugin/plugin.json",
            Self::AgentPlugins => "plugin.json",
        }
    }

    /// Agent Plugins specifies no marketplace, so it gets the one from which Codex installs it.
    pub(crate) fn get_marketplace_path(self) -> &'static str {
        match self {
            Self::Claude => ".claude-plugin/marketplace.json",
            Self::Cursor => ".cursor-plugin/marketplace.json",
            Self::Codex | Self::AgentPlugins => ".agents/plugins/marketplace.json",
        }
    }

    /// The MCP configuration that a host reads if the manifest names none.
    pub(crate) fn get_mcp_path(self) -> &'static str {
        match self {
            Self::Claude | Self::Codex => ".mcp.json",
            Self::Cursor | Self::AgentPlugins => "mcp.json",
        }
    }
}
