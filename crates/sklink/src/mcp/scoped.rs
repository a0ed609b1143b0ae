//! Skill-scoped tools from other MCP servers.
//!
//! A tool list may not change with what a client has done. So an activation gives the tools' schemas, and one fixed
//! tool calls them.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, ensure};
use camino::Utf8Path;
use rmcp::model::{CallToolResult, JsonObject, Tool};
use serde::Deserialize;
use serde_json::{Value, json};
use sklink_project::ToolServer;
use sklink_runtime::tools::{ACTIVATE_SKILL, ToolSpec};
use sklink_runtime::{Error, Runtime};
use sklink_syntax::name::{format_name_list, suggest_names};

use super::tool_server::ToolServerProcess;

pub(super) const CALL_SKILL_TOOL: &str = "call_skill_tool";

/// The declarations as they were at the start. No later edit, and nothing in a skill, adds a command.
pub(crate) struct ScopedTools {
    children: Vec<ToolServerProcess>,
    /// Each skill's servers, as indices into `children`.
    scopes: BTreeMap<String, Vec<usize>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Call {
    pub(super) skill_name: String,
    tool: String,
    arguments: Option<JsonObject>,
}

impl Call {
    pub(super) fn from_arguments(arguments: JsonObject) -> Result<Self, Error> {
        serde_json::from_value(Value::Object(arguments)).map_err(|error| {
            Error::Arguments(format!(
                "`{CALL_SKILL_TOOL}` takes `skill_name`, `tool` and `arguments`, an object: {error}"
            ))
        })
    }
}

impl ScopedTools {
    /// Starts nothing yet.
    pub(crate) fn new(
        declared: &BTreeMap<String, ToolServer>,
        root: &Utf8Path,
        runtime: &Runtime,
    ) -> anyhow::Result<Self> {
        ensure!(!declared.is_empty(), "`--tool-servers` needs a `[tool_servers.NAME]` table in sklink.toml");
        let mut scopes = BTreeMap::<_, Vec<_>>::new();
        for (index, (name, server)) in declared.iter().enumerate() {
            ensure!(!server.skills.is_empty(), "`tool_servers.{name}.skills` in sklink.toml names no skill");
            for skill in &server.skills {
                let skill =
                    runtime.skill(skill).with_context(|| format!("`tool_servers.{name}.skills` in sklink.toml"))?;
                let scope = scopes.entry(skill.name).or_default();
                scope.push(index);
                scope.dedup();
            }
        }
        Ok(Self {
            children: declared.iter().map(|(name, server)| ToolServerProcess::new(name, server, root)).collect(),
            scopes,
        })
    }

    pub(super) fn create_spec() -> ToolSpec {
        ToolSpec::new(CALL_SKILL_TOOL, format!("Calls a tool that `{ACTIVATE_SKILL}` gave with a skill."))
            .required("skill_name", json!({"type": "string"}))
            .required("tool", json!({"type": "string"}))
            .optional("arguments", json!({"type": "object", "description": "As the tool's inputSchema says."}))
    }

    /// The tool schemas that an activation of `skill` appends. A failed server omits only its own tools.
    pub(super) async fn describe_tools(&self, skill: &str) -> String {
        let (offered, failures) = list_scoped_tools(self.iter_skill_servers(skill)).await;
        let mut text = String::new();
        if !offered.is_empty() {
            let _ = write!(text, "\n\nTools of `{skill}`, to call through `{CALL_SKILL_TOOL}`:");
        }
        for ScopedTool { name, tool, .. } in offered {
            let _ = write!(
                text,
                "\n{}",
                json!({"tool": name, "description": tool.description, "inputSchema": tool.input_schema})
            );
        }
        for failure in failures {
            let _ = write!(text, "\n\nSome tools of `{skill}` are missing: {failure}. Activate it again to retry.");
        }
        text
    }

    /// `call.skill_name` is the skill's own name. The tool's is `server/tool`, or `tool` where that is unambiguous.
    pub(super) async fn call_tool(
        &self,
        call: Call,
        cancelled: impl Future<Output = ()>,
    ) -> Result<CallToolResult, Error> {
        let Call { skill_name, tool: requested_tool, arguments } = call;
        let is_named = |child: &&ToolServerProcess| {
            requested_tool.strip_prefix(&child.name).is_some_and(|rest| rest.starts_with('/'))
        };
        let named = self.iter_skill_servers(&skill_name).find(is_named);
        let candidates =
            self.iter_skill_servers(&skill_name).filter(|child| named.is_none_or(|named| named.name == child.name));
        let (offered, failures) = list_scoped_tools(candidates).await;
        // An unavailable server may have a tool of that name too, so do not fall back to another server.
        if let Some(failure) = failures.into_iter().next() {
            return Err(failure);
        }
        let matches: Vec<_> =
            offered.iter().filter(|it| it.name == requested_tool || it.tool.name == requested_tool).collect();
        let hint = match matches[..] {
            [ScopedTool { child, tool, .. }] => {
                return tokio::select! {
                    result = child.call_tool(&tool.name, arguments.unwrap_or_default()) => result,
                    () = cancelled => Err(Error::ToolFailed("the call was cancelled".into())),
                };
            }
            [] if offered.is_empty() => format!("the skill `{skill_name}` has no tools"),
            [] => suggest_names(&requested_tool, offered.iter().map(|it| it.name.as_str()))
                .unwrap_or_else(|| format!("`{ACTIVATE_SKILL}` lists the tools of `{skill_name}`")),
            _ => format!(
                "several servers have one, so write one of {}",
                format_name_list(matches.iter().map(|it| &it.name))
            ),
        };
        Err(Error::UnknownTool { name: requested_tool, hint })
    }

    pub(super) async fn stop_servers(&self) {
        futures::future::join_all(self.children.iter().map(ToolServerProcess::stop_process)).await;
    }

    fn iter_skill_servers(&self, skill: &str) -> impl Iterator<Item = &ToolServerProcess> + use<'_> {
        self.scopes.get(skill).into_iter().flatten().map(|&index| &self.children[index])
    }
}

struct ScopedTool<'a> {
    /// `server/tool`.
    name: String,
    child: &'a ToolServerProcess,
    tool: Tool,
}

fn list_scoped_tools<'a>(
    children: impl Iterator<Item = &'a ToolServerProcess>,
) -> impl Future<Output = (Vec<ScopedTool<'a>>, Vec<Error>)> {
    let children: Vec<_> = children.collect();
    let responses = futures::future::join_all(children.iter().map(|&child| child.list_tools()));
    async move {
        let (mut offered, mut failures) = (Vec::new(), Vec::new());
        for (response, child) in responses.await.into_iter().zip(children) {
            let offer = |tool: Tool| ScopedTool { name: format!("{}/{}", child.name, tool.name), child, tool };
            match response {
                Ok(tools) => offered.extend(tools.into_iter().map(offer)),
                Err(failure) => failures.push(failure),
            }
        }
        (offered, failures)
    }
}
