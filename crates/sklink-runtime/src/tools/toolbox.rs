//! Which tools a conversation can see.

use std::collections::{BTreeMap, BTreeSet};

use super::built_in::{ACTIVATE_SKILL, BuiltIn, SEARCH_SKILLS};
use super::conversation::Conversation;
use super::spec::ToolSpec;
use super::tool::{Tool, ToolError};
use super::wording::Wording;
use crate::rank::{Profile, Record};
use crate::{Error, Listing, Runtime};

type Provider = dyn Fn() -> Result<Vec<Tool>, ToolError> + Send + Sync;

#[derive(Default)]
pub(super) struct Scope {
    pub(super) tools: Vec<Tool>,
    providers: Vec<Box<Provider>>,
}

/// The tools of an agent. It holds no conversation's state, so one serves them all, from any thread.
pub struct Toolbox {
    pub(super) runtime: Runtime,
    pub(super) wording: Wording,
    listing_budget: Option<usize>,
    pub(super) searchable: Vec<(Tool, Profile)>,
    visible: Vec<Tool>,
    pub(super) scopes: BTreeMap<String, Scope>,
}

/// Sets up a [`Toolbox`].
pub struct ToolboxBuilder(Toolbox);

impl ToolboxBuilder {
    /// Renames or redescribes built-in tools and their parameters.
    pub fn wording(mut self, wording: Wording) -> Self {
        self.0.wording = wording;
        self
    }

    /// Keeps the listing in [`Toolbox::instructions`] within `chars`, and offers `search_skills` to find the rest.
    pub fn listing_budget(mut self, chars: usize) -> Self {
        self.0.listing_budget = Some(chars);
        self
    }

    /// A tool that is always visible.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.0.visible.push(tool);
        self
    }

    /// A tool that is visible once `search_tools` has found it.
    pub fn searchable_tool(mut self, tool: Tool) -> Self {
        let spec = tool.spec();
        let describe = |name| {
            format!("{name} {}\n", spec.parameters["properties"][name]["description"].as_str().unwrap_or_default())
        };
        let body: String = spec.iter_parameter_names().map(describe).collect();
        let profile =
            Profile::new(Record { name: &spec.name, description: &spec.description, keywords: &[], body: &body });
        self.0.searchable.push((tool, profile));
        self
    }

    /// A tool that is visible while `skill` is active. Search never finds it. Skills can share a tool's clones.
    pub fn scoped_tool(mut self, skill: impl Into<String>, tool: Tool) -> Self {
        self.0.scopes.entry(skill.into()).or_default().tools.push(tool);
        self
    }

    /// Like [`Self::scoped_tool`], for tools that change. `provider` is asked at each use while `skill` is active.
    pub fn scoped_provider(
        mut self,
        skill: impl Into<String>,
        provider: impl Fn() -> Result<Vec<Tool>, ToolError> + Send + Sync + 'static,
    ) -> Self {
        self.0.scopes.entry(skill.into()).or_default().providers.push(Box::new(provider));
        self
    }

    /// Fails if two tools have one name, or a scope or the wording names something unknown.
    pub fn build(self) -> Result<Toolbox, Error> {
        let toolbox = self.0;
        toolbox.wording.validate_overrides(&BuiltIn::ALL.map(|tool| tool.create_default_spec(&toolbox.wording)))?;
        for skill in toolbox.scopes.keys() {
            let name = toolbox.runtime.skill(skill)?.name;
            if name != *skill {
                return Err(Error::Setup(format!("tools are scoped to `{skill}`, but that skill is named `{name}`")));
            }
        }
        let mut names = BTreeSet::new();
        if let Some(name) = toolbox.iter_unscoped_names().find(|name| !names.insert(*name)) {
            return Err(create_duplicate_name_error(name));
        }
        let mut scoped = Vec::new();
        for tool in toolbox.scopes.values().flat_map(|scope| &scope.tools) {
            toolbox.add_scoped_tool(&mut scoped, tool.clone(), Tool::is_clone_of)?;
        }
        Ok(toolbox)
    }
}

impl Toolbox {
    /// A toolbox with only the tools that load skills.
    pub fn new(runtime: Runtime) -> Self {
        Self {
            runtime,
            wording: Wording::default(),
            listing_budget: None,
            searchable: Vec::new(),
            visible: Vec::new(),
            scopes: BTreeMap::new(),
        }
    }

    pub fn builder(runtime: Runtime) -> ToolboxBuilder {
        ToolboxBuilder(Self::new(runtime))
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Text for the system prompt: how to use skills, and the `<available_skills>` listing.
    pub fn instructions(&self) -> String {
        let search = format!("the `{}` tool", self.wording.name_of(SEARCH_SKILLS));
        let listing = Listing::xml(&self.runtime.skills(), self.listing_budget, &search);
        let activate = self.wording.name_of(ACTIVATE_SKILL);
        format!(
            "When a task fits one of these skills, call `{activate}` first and follow what it returns.\n{}",
            listing.text
        )
    }

    /// The tools to offer with the conversation's next request. Fails only if a provider does, or gives a taken name.
    pub fn specs(&self, conversation: &Conversation) -> Result<Vec<ToolSpec>, Error> {
        let is_applicable = |tool: &BuiltIn| match tool {
            BuiltIn::Read => self.runtime.has_resources(),
            BuiltIn::Deactivate => conversation.active().any(|skill| self.scopes.contains_key(skill)),
            _ => true,
        };
        let built_in = self.iter_built_in_tools().filter(is_applicable).map(|tool| tool.create_spec(&self.wording));
        let scoped = self.collect_scoped_tools(conversation.active())?;
        Ok(built_in
            .chain(self.iter_unscoped_tools(conversation).chain(&scoped).map(|tool| tool.spec().clone()))
            .collect())
    }

    /// A built-in tool by its default name, whether or not [`Self::specs`] offers it: for a list that must not change.
    pub fn built_in_spec(&self, tool: &str) -> Option<ToolSpec> {
        self.iter_built_in_tools().find(|own| own.get_default_name() == tool).map(|own| own.create_spec(&self.wording))
    }

    pub(super) fn collect_scoped_tools<'a>(
        &self,
        skills: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<Tool>, Error> {
        let mut tools = Vec::new();
        for (skill, scope) in skills.into_iter().filter_map(|skill| self.scopes.get_key_value(skill)) {
            let mut skill_tools = scope.tools.clone();
            for provider in &scope.providers {
                skill_tools.extend(provider().map_err(|error| {
                    Error::ToolFailed(format!("the tools of the skill `{skill}` are not available: {error}"))
                })?);
            }
            // A provider creates new tools on each call, so only their specs can be compared.
            skill_tools
                .into_iter()
                .try_for_each(|tool| self.add_scoped_tool(&mut tools, tool, |a, b| a.spec() == b.spec()))?;
        }
        Ok(tools)
    }

    fn add_scoped_tool(
        &self,
        scoped: &mut Vec<Tool>,
        tool: Tool,
        is_same: impl Fn(&Tool, &Tool) -> bool,
    ) -> Result<(), Error> {
        let name = &tool.spec().name;
        match scoped.iter().find(|known| known.spec().name == *name) {
            Some(known) if is_same(known, &tool) => {}
            None if !self.iter_unscoped_names().any(|taken| taken == name) => scoped.push(tool),
            _ => return Err(create_duplicate_name_error(name)),
        }
        Ok(())
    }

    pub(super) fn iter_unscoped_tools<'a>(&'a self, conversation: &'a Conversation) -> impl Iterator<Item = &'a Tool> {
        let found = self
            .searchable
            .iter()
            .map(|(tool, _)| tool)
            .filter(|tool| conversation.found_tools.contains(&tool.spec().name));
        self.visible.iter().chain(found)
    }

    /// The built-in tools that this toolbox can offer. The other built-in names are not reserved.
    pub(super) fn iter_built_in_tools(&self) -> impl Iterator<Item = BuiltIn> {
        BuiltIn::ALL.into_iter().filter(|tool| match tool {
            BuiltIn::Activate | BuiltIn::Read => true,
            BuiltIn::Deactivate => !self.scopes.is_empty(),
            BuiltIn::SearchSkills => self.listing_budget.is_some(),
            BuiltIn::SearchTools => !self.searchable.is_empty(),
        })
    }

    fn iter_unscoped_names(&self) -> impl Iterator<Item = &str> {
        let ordinary = self.visible.iter().chain(self.searchable.iter().map(|(tool, _)| tool));
        self.iter_built_in_tools()
            .map(|tool| self.wording.name_of(tool.get_default_name()))
            .chain(ordinary.map(|tool| &*tool.spec().name))
    }
}

fn create_duplicate_name_error(name: &str) -> Error {
    Error::Setup(format!("two different tools are named `{name}`"))
}
