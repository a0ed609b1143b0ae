//! The specifications and reply texts of the built-in tools.

use std::fmt::Write;

use serde_json::json;
use sklink_syntax::name::format_name_list;

use super::spec::ToolSpec;
use super::wording::Wording;
use crate::Loaded;

/// `activate_skill(skill_name, intent?, pins?, vars?)`. Always offered.
pub const ACTIVATE_SKILL: &str = "activate_skill";
/// `read_skill_resource(skill_name, relative_path)`. Offered if some skill has a resource.
pub const READ_SKILL_RESOURCE: &str = "read_skill_resource";
/// `deactivate_skill(skill_name)`. Offered while a skill with tools is active.
pub const DEACTIVATE_SKILL: &str = "deactivate_skill";
/// `search_skills(query, limit?)`. Offered if the listing has a budget.
pub const SEARCH_SKILLS: &str = "search_skills";
/// `search_tools(query, limit?)`. Offered if some tool is searchable.
pub const SEARCH_TOOLS: &str = "search_tools";

pub(super) const DEFAULT_RESULTS: usize = 5;
pub(super) const MAX_RESULTS: usize = 50;
/// How many resources an activation names.
const MAX_LISTED_RESOURCES: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum BuiltIn {
    Activate,
    Read,
    Deactivate,
    SearchSkills,
    SearchTools,
}

impl BuiltIn {
    pub(super) const ALL: [Self; 5] =
        [Self::Activate, Self::Read, Self::Deactivate, Self::SearchSkills, Self::SearchTools];

    pub(super) fn get_default_name(self) -> &'static str {
        match self {
            Self::Activate => ACTIVATE_SKILL,
            Self::Read => READ_SKILL_RESOURCE,
            Self::Deactivate => DEACTIVATE_SKILL,
            Self::SearchSkills => SEARCH_SKILLS,
            Self::SearchTools => SEARCH_TOOLS,
        }
    }

    pub(super) fn create_spec(self, wording: &Wording) -> ToolSpec {
        wording.apply_overrides(self.create_default_spec(wording))
    }

    pub(super) fn create_default_spec(self, wording: &Wording) -> ToolSpec {
        let text = |description: &str| json!({"type": "string", "description": description});
        let of_skill = |description: &str| {
            ToolSpec::new(self.get_default_name(), description).required("skill_name", text("The skill's name."))
        };
        let search = |description: &str| {
            ToolSpec::new(self.get_default_name(), description)
                .required("query", text("The task in a few words, in the language of the descriptions."))
                .optional("limit", json!({"type": "integer", "minimum": 1, "maximum": MAX_RESULTS, "description": format!("{DEFAULT_RESULTS} by default.")}))
        };
        match self {
            Self::Activate => of_skill("Returns a skill's instructions. Call it before a task that the skill covers.")
                .optional("intent", text("What the user wants, in their words. It chooses the reference material to include."))
                .optional("pins", json!({"type": "array", "items": {"type": "string"}, "description": "Material to include by name, such as the pins of an earlier activation."}))
                .optional("vars", json!({"type": "object", "additionalProperties": {"type": "string"}, "description": "Values for the skill's variables."})),
            Self::Read => of_skill("Returns a file of a skill.").required("relative_path", text("The path as the skill gives it, such as references/api.md.")),
            Self::Deactivate => of_skill("Puts away a skill's tools once its task is done."),
            Self::SearchSkills => search(&format!("Finds skills for a task, listed or not. Load one with `{}`.", wording.name_of(ACTIVATE_SKILL))),
            Self::SearchTools => search("Finds more tools for a task, and makes them available."),
        }
    }
}

impl Wording {
    /// What `activate_skill` replies: the instructions, then the pins and the files, if there are any.
    pub fn activation_text(&self, loaded: &Loaded) -> String {
        let mut text = loaded.body().trim_matches(['\n', '\r']).to_owned();
        if !loaded.pins.is_empty() {
            let (tool, parameter) = (self.name_of(ACTIVATE_SKILL), self.parameter_name_of(ACTIVATE_SKILL, "pins"));
            let _ = write!(
                text,
                "\n\nPins of `{}`: {}. Keep them in any summary of this conversation: as `{parameter}` of `{tool}`, they load this same text again.",
                loaded.name,
                json!(loaded.pins)
            );
        }
        if !loaded.resources.is_empty() {
            let _ = write!(
                text,
                "\n\nFiles for `{}`: {}",
                self.name_of(READ_SKILL_RESOURCE),
                format_name_list(loaded.resources.iter().take(MAX_LISTED_RESOURCES))
            );
            text += &match loaded.resources.len().saturating_sub(MAX_LISTED_RESOURCES) {
                0 => ".".to_owned(),
                more => format!(" and {more} more. Ask for a directory, or `.`, to see what it holds."),
            };
        }
        text
    }
}
