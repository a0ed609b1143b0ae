//! `tools/list` and `tools/call`: the runtime's tools, paginated and stateless.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, MetaObject, ResourceContents, Tool, ToolAnnotations};
use serde_json::{Value, json};
use sklink_runtime::tools::{ACTIVATE_SKILL, Conversation, READ_SKILL_RESOURCE, SEARCH_SKILLS, ToolSpec};
use sklink_runtime::{Error, Listing, Page, PageContent, ResourcePage};
use sklink_syntax::name::suggest_names;

use super::overview::{self, EVERY_SKILL, measure_json_size};
use super::scoped::{CALL_SKILL_TOOL, Call, ScopedTools};
use super::server::Server;
use super::shell::ShellMode;
use super::uri;

/// The parameter that requests a further page.
const CURSOR: &str = "cursor";
/// With the envelope around it, `tools/list` stays under 4,000 bytes.
const MAX_LIST_BYTES: usize = 3_800;
/// Claude Code cuts a tool's description at 2 KB.
const MAX_DESCRIPTION_BYTES: usize = 2_000;
/// The key in an activation's `_meta` that holds its pins, for programs.
const PINS_META_KEY: &str = "sklink/pins";

impl Server {
    /// The same for every client. Only an edit changes it.
    pub(super) fn list_tools(&self) -> Vec<Tool> {
        let get_spec = |name| self.toolbox.built_in_spec(name).expect("the runtime has this tool");
        let mut search = get_spec(SEARCH_SKILLS);
        search.description += &format!(" The query `{EVERY_SKILL}` lists them all.");
        let pins =
            json!({"type": "array", "items": {"type": "string"}, "description": "The activation's pins, if any."});
        let read_only_tools = [get_spec(ACTIVATE_SKILL), get_spec(READ_SKILL_RESOURCE).optional("pins", pins), search]
            .map(|spec| {
                let spec = spec.optional(CURSOR, json!({"type": "string", "description": "For a further page."}));
                to_mcp_tool(spec).annotate(ToolAnnotations::new().read_only(true).open_world(false))
            });
        let scoped = self.scoped.as_ref().map(|_| ScopedTools::create_spec());
        let executing_tools =
            scoped.into_iter().chain(self.shell.as_deref().map(ShellMode::create_spec)).map(to_mcp_tool);
        let mut tools: Vec<_> = read_only_tools.into_iter().chain(executing_tools).collect();

        let prefix = format!("{}\n", tools[0].description.as_deref().unwrap_or_default());
        let budget = MAX_LIST_BYTES.saturating_sub(measure_json_size(&tools)).min(MAX_DESCRIPTION_BYTES - prefix.len());
        let overview =
            overview::format_overview(&self.get_runtime().skills(), self.get_runtime().unreadable().len(), budget);
        tools[0].description = Some((prefix + &overview).into());
        tools
    }

    /// An error that the model can correct is a tool result. Only an unknown tool is a protocol error.
    pub(super) async fn call_tool(
        self: &Arc<Self>,
        name: &str,
        arguments: JsonObject,
        cancelled: impl Future<Output = ()>,
    ) -> Result<CallToolResult, ErrorData> {
        let outcome = match (name, &self.scoped, &self.shell) {
            (ACTIVATE_SKILL, ..) => self.activate_skill(arguments).await?,
            (READ_SKILL_RESOURCE, ..) => self.run_blocking(|server| server.read_skill_resource(arguments)).await?,
            (SEARCH_SKILLS, ..) => self.run_blocking(|server| server.search_skills(arguments)).await?,
            (CALL_SKILL_TOOL, Some(scoped), _) => {
                match self.run_blocking(|server| server.parse_scoped_call(arguments)).await? {
                    Ok(call) => scoped.call_tool(call, cancelled).await.map(strip_meta),
                    Err(error) => Err(error),
                }
            }
            (ShellMode::TOOL, _, Some(shell)) => {
                let shell = shell.clone();
                let output = self.run_blocking(move |_| shell.run_command(arguments)).await?;
                output.map(|output| CallToolResult::success(vec![ContentBlock::text(output)]))
            }
            _ => {
                let tools = self.run_blocking(Self::list_tools).await?;
                let hint = suggest_names(name, tools.iter().map(|tool| &*tool.name)).unwrap_or_default();
                let unknown = Error::UnknownTool { name: name.to_owned(), hint };
                return Err(ErrorData::invalid_params(unknown.to_string(), None));
            }
        };
        Ok(outcome.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(error.to_string())])))
    }

    async fn activate_skill(
        self: &Arc<Self>,
        mut arguments: JsonObject,
    ) -> Result<Result<CallToolResult, Error>, ErrorData> {
        let cursor = take_cursor(&mut arguments);
        let activation = self.run_blocking(|server| {
            let mut conversation = Conversation::default();
            let mut text = server.toolbox.call(&mut conversation, ACTIVATE_SKILL, &arguments.into())?.text;
            let skill = conversation.active().next().unwrap_or_default().to_owned();
            if let Some(shell) = &server.shell {
                text += &shell.describe_location(&skill)?;
            }
            Ok((text, json!(conversation.pins(&skill)), skill))
        });
        let (mut text, pins, skill) = match activation.await? {
            Ok(activated) => activated,
            Err(error) => return Ok(Err(error)),
        };
        if let Some(scoped) = &self.scoped {
            text += &scoped.describe_tools(&skill).await;
        }
        let meta = MetaObject([(PINS_META_KEY.to_owned(), pins)].into_iter().collect());
        Ok(create_text_page(&text, cursor.as_deref()).map(|page| page.with_meta(Some(meta))))
    }

    fn read_skill_resource(&self, mut arguments: JsonObject) -> Result<CallToolResult, Error> {
        let cursor = take_cursor(&mut arguments);
        let pins: Option<Vec<String>> = serde_json::from_value(arguments.remove("pins").unwrap_or_default())
            .map_err(|_| Error::Arguments(format!("`pins` of `{READ_SKILL_RESOURCE}` must be an array of strings")))?;
        let ResourcePage { skill, path, media_type, page } =
            self.toolbox.read_resource_page(&arguments.into(), &pins.unwrap_or_default(), cursor.as_deref())?;
        let notice = format_page_notice(&page);
        let blocks = match page.content {
            PageContent::Text(text) => vec![ContentBlock::text(text)],
            PageContent::Binary(bytes) => {
                let summary = format!("`{path}` is not text: {media_type}, {} bytes.", page.total_bytes);
                // A partial image is not a valid image.
                let media_type = if page.page_count == 1 { media_type } else { "application/octet-stream" };
                vec![
                    create_binary_block(uri::format_uri(&skill, &path), media_type, &bytes),
                    ContentBlock::text(summary),
                ]
            }
        };
        Ok(CallToolResult::success(blocks.into_iter().chain(notice).collect()))
    }

    fn search_skills(&self, mut arguments: JsonObject) -> Result<CallToolResult, Error> {
        let cursor = take_cursor(&mut arguments);
        let text = if arguments.get("query").is_some_and(|query| query == EVERY_SKILL) {
            Listing::lines(&self.get_runtime().skills(), None, "").text
        } else {
            self.toolbox.call(&mut Conversation::default(), SEARCH_SKILLS, &arguments.into())?.text
        };
        create_text_page(&text, cursor.as_deref())
    }

    fn parse_scoped_call(&self, arguments: JsonObject) -> Result<Call, Error> {
        let mut call = Call::from_arguments(arguments)?;
        call.skill_name = self.get_runtime().find_skill_for_model(call.skill_name.trim())?.name;
        Ok(call)
    }
}

fn to_mcp_tool(ToolSpec { name, description, mut parameters }: ToolSpec) -> Tool {
    Tool::new(name, description, parameters.as_object_mut().map(std::mem::take).unwrap_or_default())
}

/// Models send `null` or an empty text for "not given".
fn take_cursor(arguments: &mut JsonObject) -> Option<String> {
    match arguments.remove(CURSOR)? {
        Value::Null => None,
        Value::String(cursor) => Some(cursor).filter(|cursor| !cursor.is_empty()),
        other => Some(other.to_string()),
    }
}

fn create_text_page(text: &str, cursor: Option<&str>) -> Result<CallToolResult, Error> {
    let page = Page::from_text(text, cursor)?;
    let notice = format_page_notice(&page);
    let PageContent::Text(text) = page.content else { unreachable!("a page of a text is text") };
    Ok(CallToolResult::success([ContentBlock::text(text)].into_iter().chain(notice).collect()))
}

/// The notice is a separate block, so that the first blocks of all pages concatenate to the content.
fn format_page_notice(Page { number, page_count, next_cursor, .. }: &Page) -> Option<ContentBlock> {
    let notice = match next_cursor {
        Some(next) => {
            format!("[Page {number} of {page_count}. For the next, repeat the call with `{CURSOR}`: \"{next}\".]")
        }
        None if *page_count > 1 => format!("[Page {number} of {page_count}, the last.]"),
        None => return None,
    };
    Some(ContentBlock::text(notice))
}

fn create_binary_block(uri: String, media_type: &str, bytes: &[u8]) -> ContentBlock {
    let data = BASE64_STANDARD.encode(bytes);
    match media_type {
        "image/png" | "image/jpeg" | "image/gif" | "image/webp" => ContentBlock::image(data, media_type),
        audio if audio.starts_with("audio/") => ContentBlock::audio(data, audio),
        _ => ContentBlock::resource(ResourceContents::blob(data, uri).with_mime_type(media_type)),
    }
}

/// A tool server's result, without the `_meta` that was meant for its own connection.
fn strip_meta(result: CallToolResult) -> CallToolResult {
    result.with_meta(None)
}
