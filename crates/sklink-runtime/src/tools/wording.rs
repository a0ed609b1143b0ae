//! Other names and descriptions for the built-in tools.

use std::collections::BTreeMap;

use serde_json::Value;
use sklink_syntax::name::suggest_names;

use super::spec::ToolSpec;
use crate::Error;

/// Overrides for the built-in tools. Tools and parameters are always addressed by their default names.
///
/// ```
/// use sklink_runtime::tools::{ACTIVATE_SKILL, Wording};
///
/// let wording = Wording::default()
///     .name(ACTIVATE_SKILL, "load_skill")
///     .parameter_name(ACTIVATE_SKILL, "skill_name", "name");
/// assert_eq!(wording.name_of(ACTIVATE_SKILL), "load_skill");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Wording {
    tools: BTreeMap<String, (Overrides, BTreeMap<String, Overrides>)>,
}

#[derive(Clone, Debug, Default)]
struct Overrides {
    name: Option<String>,
    description: Option<String>,
}

impl Wording {
    pub fn name(mut self, tool: &str, name: impl Into<String>) -> Self {
        self.tools.entry(tool.into()).or_default().0.name = Some(name.into());
        self
    }

    pub fn description(mut self, tool: &str, description: impl Into<String>) -> Self {
        self.tools.entry(tool.into()).or_default().0.description = Some(description.into());
        self
    }

    pub fn parameter_name(mut self, tool: &str, parameter: &str, name: impl Into<String>) -> Self {
        self.tools.entry(tool.into()).or_default().1.entry(parameter.into()).or_default().name = Some(name.into());
        self
    }

    pub fn parameter_description(mut self, tool: &str, parameter: &str, description: impl Into<String>) -> Self {
        self.tools.entry(tool.into()).or_default().1.entry(parameter.into()).or_default().description =
            Some(description.into());
        self
    }

    /// What the model knows a built-in tool as.
    pub fn name_of<'a>(&'a self, tool: &'a str) -> &'a str {
        self.tools.get(tool).and_then(|(overrides, _)| overrides.name.as_deref()).unwrap_or(tool)
    }

    /// What the model knows a parameter of a built-in tool as.
    pub fn parameter_name_of<'a>(&'a self, tool: &str, parameter: &'a str) -> &'a str {
        self.tools.get(tool).and_then(|(_, parameters)| parameters.get(parameter)?.name.as_deref()).unwrap_or(parameter)
    }

    /// Fails on an override that fits none of `defaults`, or that gives two parameters one name.
    pub(crate) fn validate_overrides(&self, defaults: &[ToolSpec]) -> Result<(), Error> {
        let unknown = |what: String, hint: Option<String>| {
            Error::Setup(format!("the wording names {what}; {}", hint.unwrap_or_default()))
        };
        for (tool, (_, parameters)) in &self.tools {
            let Some(spec) = defaults.iter().find(|spec| spec.name == *tool) else {
                return Err(unknown(
                    format!("`{tool}`, which is not a built-in tool here"),
                    suggest_names(tool, defaults.iter().map(|spec| &*spec.name)),
                ));
            };
            if let Some(name) = parameters.keys().find(|name| !spec.iter_parameter_names().any(|known| known == *name))
            {
                return Err(unknown(
                    format!("`{name}`, which is not a parameter of `{tool}`"),
                    suggest_names(name, spec.iter_parameter_names()),
                ));
            }
            if self.apply_overrides(spec.clone()).iter_parameter_names().count() < spec.iter_parameter_names().count() {
                return Err(Error::Setup(format!("the wording gives two parameters of `{tool}` one name")));
            }
        }
        Ok(())
    }

    pub(crate) fn apply_overrides(&self, mut spec: ToolSpec) -> ToolSpec {
        let Some((overrides, parameters)) = self.tools.get(&spec.name) else { return spec };
        if let Value::Object(properties) = spec.parameters["properties"].take() {
            let reword = |(name, mut schema): (String, Value)| {
                if let Some(description) = parameters.get(&name).and_then(|overrides| overrides.description.as_deref())
                {
                    schema["description"] = description.into();
                }
                (self.parameter_name_of(&spec.name, &name).to_owned(), schema)
            };
            spec.parameters["properties"] = properties.into_iter().map(reword).collect();
        }
        for name in spec.parameters.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
            *name = self.parameter_name_of(&spec.name, name.as_str().unwrap_or_default()).into();
        }
        ToolSpec {
            name: overrides.name.clone().unwrap_or(spec.name),
            description: overrides.description.clone().unwrap_or(spec.description),
            ..spec
        }
    }
}
