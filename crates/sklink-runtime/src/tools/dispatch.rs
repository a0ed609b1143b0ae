//! Executes a model's tool calls.

use std::fmt::Write;

use serde_json::Value;
use sklink_syntax::name::{format_name_list, suggest_names};

use super::arguments::Arguments;
use super::built_in::{ACTIVATE_SKILL, BuiltIn, DEFAULT_RESULTS, MAX_RESULTS, SEARCH_TOOLS};
use super::conversation::Conversation;
use super::tool::Reply;
use super::toolbox::{Scope, Toolbox};
use crate::{Error, Loaded, Request, ResourcePage};

impl Toolbox {
    /// Runs one call of the model. `arguments` is an object, or a string that holds one as JSON.
    pub fn call(&self, conversation: &mut Conversation, name: &str, arguments: &Value) -> Result<Reply, Error> {
        if let Some(tool) =
            self.iter_built_in_tools().find(|tool| self.wording.name_of(tool.get_default_name()) == name)
        {
            return self.call_built_in(tool, conversation, arguments);
        }
        if let Some(tool) = self.iter_unscoped_tools(conversation).find(|tool| tool.spec().name == name) {
            return tool.call(arguments).map(Reply::from);
        }
        match self.collect_scoped_tools(conversation.active())?.iter().find(|tool| tool.spec().name == name) {
            Some(tool) => tool.call(arguments).map(Reply::from),
            None => {
                Err(Error::UnknownTool { name: name.to_owned(), hint: self.suggest_tool_access(name, conversation)? })
            }
        }
    }

    fn suggest_tool_access(&self, name: &str, conversation: &Conversation) -> Result<String, Error> {
        let has_tool = |scope: &Scope| scope.tools.iter().any(|tool| tool.spec().name == name);
        if let Some((skill, _)) = self.scopes.iter().find(|(_, scope)| has_tool(scope)) {
            if let Err(error @ Error::ManualOnly { .. }) = self.runtime.find_skill_for_model(skill) {
                return Ok(error.to_string());
            }
            return Ok(format!(
                "it comes with the skill `{skill}`, so call `{}` first",
                self.wording.name_of(ACTIVATE_SKILL)
            ));
        }
        if self.searchable.iter().any(|(tool, _)| tool.spec().name == name) {
            return Ok(format!("find it with `{}` first", self.wording.name_of(SEARCH_TOOLS)));
        }
        let offered = self.specs(conversation)?;
        Ok(suggest_names(name, offered.iter().map(|spec| &*spec.name))
            .unwrap_or_else(|| "call one of the tools on offer".into()))
    }

    /// Activates a skill on the user's command, even a manual-only one. Returns what `activate_skill` would reply.
    pub fn activate_for_user(
        &self,
        conversation: &mut Conversation,
        skill: &str,
        request: &Request,
    ) -> Result<String, Error> {
        self.record_activation(conversation, self.runtime.load(skill, request)?)
    }

    /// Runs `read_skill_resource` for a client that keeps its own `pins`, and returns the page at `cursor`.
    pub fn read_resource_page(
        &self,
        arguments: &Value,
        pins: &[String],
        cursor: Option<&str>,
    ) -> Result<ResourcePage, Error> {
        let arguments = self.parse_arguments(BuiltIn::Read, arguments)?;
        let name = self.resolve_skill_name(&Conversation::default(), &arguments)?;
        // The read itself would ignore invalid pins.
        if cursor.is_none() && !pins.is_empty() {
            self.runtime.load(&name, &Request { pins: pins.to_vec(), ..Request::default() })?;
        }
        self.runtime.read_resource_page(&name, arguments.get_required_string("relative_path")?, pins, cursor)
    }

    fn parse_arguments(&self, tool: BuiltIn, arguments: &Value) -> Result<Arguments<'_>, Error> {
        Arguments::new(tool.get_default_name(), &tool.create_spec(&self.wording), &self.wording, arguments)
    }

    /// The canonical name for `skill_name`. A manual-only skill is an error unless the user has activated it.
    fn resolve_skill_name(&self, conversation: &Conversation, arguments: &Arguments<'_>) -> Result<String, Error> {
        match self.runtime.find_skill_for_model(arguments.get_required_string("skill_name")?.trim()) {
            Err(Error::ManualOnly { name }) if conversation.pins(&name).is_some() => Ok(name),
            result => Ok(result?.name),
        }
    }

    fn call_built_in(&self, tool: BuiltIn, conversation: &mut Conversation, arguments: &Value) -> Result<Reply, Error> {
        let arguments = self.parse_arguments(tool, arguments)?;
        let text = match tool {
            BuiltIn::Activate => self.activate_skill(conversation, &arguments)?,
            BuiltIn::Read => return self.read_skill_resource(conversation, &arguments),
            BuiltIn::Deactivate => deactivate_skill(conversation, arguments.get_required_string("skill_name")?)?,
            BuiltIn::SearchSkills => {
                let hits =
                    self.runtime.search(arguments.get_required_string("query")?, parse_result_limit(&arguments)?)?;
                format_search_results("skill", hits.iter().map(|hit| (&*hit.skill.name, &*hit.skill.description)))
            }
            BuiltIn::SearchTools => self.search_tools(conversation, &arguments)?,
        };
        Ok(text.into())
    }

    fn activate_skill(&self, conversation: &mut Conversation, arguments: &Arguments<'_>) -> Result<String, Error> {
        let name = self.resolve_skill_name(conversation, arguments)?;
        let intent = arguments.get_string("intent")?.filter(|intent| !intent.trim().is_empty()).map(str::to_owned);
        let request =
            Request { intent, pins: arguments.get_string_array("pins")?, vars: arguments.get_string_map("vars")? };
        // After context compaction the model may know only the skill's name, so reuse the earlier pins unless an edit
        // invalidated them.
        let earlier = conversation.pins(&name).filter(|_| request.intent.is_none() && request.pins.is_empty());
        let restored =
            earlier.and_then(|pins| self.runtime.load(&name, &Request { pins: pins.to_vec(), ..request.clone() }).ok());
        let loaded = restored.map_or_else(|| self.runtime.load(&name, &request), Ok)?;
        // The load may have found an edit that the watcher had not reported.
        self.resolve_skill_name(conversation, arguments)?;
        self.record_activation(conversation, loaded)
    }

    fn record_activation(&self, conversation: &mut Conversation, loaded: Loaded) -> Result<String, Error> {
        let iter_other_skills = || conversation.active().filter(|&skill| skill != loaded.name);
        let previous_tool_count = self.collect_scoped_tools(iter_other_skills())?.len();
        let tools = self.collect_scoped_tools(iter_other_skills().chain([&*loaded.name]))?;
        let mut text = self.wording.activation_text(&loaded);
        if let Some(new_tools @ [_, ..]) = tools.get(previous_tool_count..) {
            let _ = write!(
                text,
                "\n\nTools now available: {}.",
                format_name_list(new_tools.iter().map(|tool| &tool.spec().name))
            );
        }
        conversation.skills.insert(loaded.name, loaded.pins);
        Ok(text)
    }

    fn read_skill_resource(&self, conversation: &Conversation, arguments: &Arguments<'_>) -> Result<Reply, Error> {
        let name = self.resolve_skill_name(conversation, arguments)?;
        let path = arguments.get_required_string("relative_path")?;
        // An active sibling has its own pins, and may be a manual-only skill that the user activated.
        let sibling = self.runtime.find_sibling(&name, path).filter(|it| conversation.pins(&it.skill).is_some());
        let (name, path) = sibling.as_ref().map_or((&*name, path), |it| (&it.skill, &it.path));
        let resource = self.runtime.resource_with(name, path, conversation.pins(name).unwrap_or_default())?;
        if let Some(text) = resource.text() {
            return Ok(text.into_owned().into());
        }
        let text =
            format!("`{}` is not text: {}, {} bytes.", resource.path, resource.media_type(), resource.bytes.len());
        Ok(Reply { text, attachment: Some(resource) })
    }

    fn search_tools(&self, conversation: &mut Conversation, arguments: &Arguments<'_>) -> Result<String, Error> {
        let profiles: Vec<_> = self.searchable.iter().map(|(_, profile)| profile).collect();
        let (query, limit) = (arguments.get_required_string("query")?, parse_result_limit(arguments)?);
        let best = self.runtime.ranker().best(query, &profiles, limit)?;
        let found = best.iter().map(|&(index, _)| self.searchable[index].0.spec());
        conversation.found_tools.extend(found.clone().map(|spec| spec.name.clone()));
        Ok(format_search_results("tool", found.map(|spec| (&*spec.name, &*spec.description))))
    }
}

fn deactivate_skill(conversation: &mut Conversation, skill: &str) -> Result<String, Error> {
    if conversation.deactivate(skill.trim()) {
        return Ok(format!("`{skill}` is no longer active."));
    }
    let hint = suggest_names(skill, conversation.active()).unwrap_or_else(|| "there is nothing to do".into());
    Err(Error::Arguments(format!("the skill `{skill}` is not active; {hint}")))
}

fn parse_result_limit(arguments: &Arguments<'_>) -> Result<usize, Error> {
    match arguments.get_positive_integer("limit")?.unwrap_or(DEFAULT_RESULTS) {
        limit @ ..=MAX_RESULTS => Ok(limit),
        _ => Err(Error::Arguments(format!("a search gives at most {MAX_RESULTS} results; ask for fewer"))),
    }
}

fn format_search_results<'a>(item_kind: &str, found: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let lines: Vec<_> = found
        .map(|(name, description)| {
            format!("- {name}: {}", description.split_whitespace().collect::<Vec<_>>().join(" "))
        })
        .collect();
    if lines.is_empty() {
        format!("No {item_kind} matches. Try other words, or another language.")
    } else {
        lines.join("\n")
    }
}
