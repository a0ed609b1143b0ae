//! The description of a tool that a model receives.

use serde::Serialize;
use serde_json::{Value, json};

/// What a model client needs to offer a tool.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema of type `object`.
    pub parameters: Value,
}

impl ToolSpec {
    /// A tool with no parameters.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            parameters: json!({"type": "object", "properties": {}}),
        }
    }

    pub fn optional(mut self, name: &str, schema: Value) -> Self {
        self.parameters["properties"][name] = schema;
        self
    }

    pub fn required(mut self, name: &str, schema: Value) -> Self {
        match self.parameters["required"].as_array_mut() {
            Some(names) => names.push(name.into()),
            None => self.parameters["required"] = json!([name]),
        }
        self.optional(name, schema)
    }

    pub(super) fn iter_parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.keys().map(String::as_str))
    }
}
