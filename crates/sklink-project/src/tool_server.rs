//! The `[tool_servers.NAME]` tables of `sklink.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::time::Duration;

use serde::Deserialize;

/// An MCP server on stdio whose tools are scoped to skills. Only `sklink serve --tool-servers` starts one.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ToolServer {
    /// A program on `PATH`, or a path relative to the project. It is not passed to a shell.
    pub command: String,
    /// The program's arguments.
    #[serde(default)]
    pub args: Vec<String>,
    /// Added to the inherited environment.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// The skills that enable its tools.
    pub skills: Vec<String>,
    /// The tools to expose; all by default.
    pub tools: Option<Vec<String>>,
    /// The timeout for startup and for each request, in seconds.
    pub timeout_seconds: Option<NonZeroU16>,
}

impl ToolServer {
    /// The timeout for startup and for each call. The default is below the 60 seconds that many hosts allow.
    pub fn get_timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(45, |seconds| seconds.get().into()))
    }
}
