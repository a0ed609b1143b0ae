//! Reads the arguments of a call. Models send `null` for "not given" and quote numbers, so both pass.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use sklink_syntax::name::{format_name_list, suggest_names};

use super::spec::ToolSpec;
use super::wording::Wording;
use crate::Error;

/// The arguments as an object that holds every required parameter.
pub(super) fn parse_argument_object(spec: &ToolSpec, arguments: &Value) -> Result<Map<String, Value>, Error> {
    let to_argument_error = |problem: String| {
        let parameters = match format_name_list(spec.iter_parameter_names()) {
            none if none.is_empty() => "it has no parameters".to_owned(),
            names => format!("its parameters are {names}"),
        };
        Error::Arguments(format!("`{}` {problem}; {parameters}", spec.name))
    };
    let value = match arguments {
        Value::String(json) if json.trim().is_empty() => Value::Null,
        Value::String(json) => serde_json::from_str(json)
            .map_err(|error| to_argument_error(format!("was given invalid JSON ({error})")))?,
        other => other.clone(),
    };
    let object = match value {
        Value::Null => Map::new(),
        Value::Object(object) => object,
        _ => return Err(to_argument_error("takes a JSON object".into())),
    };
    let mut required = spec.parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !object.contains_key(*name)) {
        Some(name) => Err(to_argument_error(format!("needs `{name}`"))),
        None => Ok(object),
    }
}

/// The arguments of a built-in tool, addressed by their default names.
pub(crate) struct Arguments<'a> {
    tool: &'a str,
    wording: &'a Wording,
    values: Map<String, Value>,
}

impl<'a> Arguments<'a> {
    /// `tool` is the default name, and `spec` what the model was told.
    pub(crate) fn new(tool: &'a str, spec: &ToolSpec, wording: &'a Wording, arguments: &Value) -> Result<Self, Error> {
        let values = parse_argument_object(spec, arguments)?;
        if let Some(name) = values.keys().find(|name| !spec.iter_parameter_names().any(|known| known == *name)) {
            let hint = suggest_names(name, spec.iter_parameter_names()).unwrap_or_default();
            return Err(Error::Arguments(format!("`{}` has no parameter `{name}`; {hint}", spec.name)));
        }
        Ok(Self { tool, wording, values })
    }

    pub(crate) fn get_string(&self, parameter: &str) -> Result<Option<&str>, Error> {
        self.parse_parameter(parameter, "a string", Value::as_str)
    }

    pub(crate) fn get_required_string(&self, parameter: &str) -> Result<&str, Error> {
        self.get_string(parameter)?
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| self.create_type_error(parameter, "a string that is not empty"))
    }

    pub(crate) fn get_positive_integer(&self, parameter: &str) -> Result<Option<usize>, Error> {
        self.parse_parameter(parameter, "a whole number above 0", |value| {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
            (number >= 1.0 && number.fract() == 0.0).then_some(number as usize)
        })
    }

    pub(crate) fn get_string_array(&self, parameter: &str) -> Result<Vec<String>, Error> {
        let texts = self.parse_parameter(parameter, "an array of strings", |value| {
            value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect()
        });
        Ok(texts?.unwrap_or_default())
    }

    pub(crate) fn get_string_map(&self, parameter: &str) -> Result<BTreeMap<String, String>, Error> {
        let entry = |(key, value): (&String, &Value)| match value {
            Value::String(text) => Some((key.clone(), text.clone())),
            Value::Number(_) | Value::Bool(_) => Some((key.clone(), value.to_string())),
            _ => None,
        };
        Ok(self
            .parse_parameter(parameter, "an object whose values are strings", |value| {
                value.as_object()?.iter().map(entry).collect()
            })?
            .unwrap_or_default())
    }

    fn parse_parameter<'s, T>(
        &'s self,
        parameter: &str,
        expected: &str,
        read: impl FnOnce(&'s Value) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let given =
            self.values.get(self.wording.parameter_name_of(self.tool, parameter)).filter(|value| !value.is_null());
        given.map(|value| read(value).ok_or_else(|| self.create_type_error(parameter, expected))).transpose()
    }

    fn create_type_error(&self, parameter: &str, expected: &str) -> Error {
        let (tool, parameter) = (self.wording.name_of(self.tool), self.wording.parameter_name_of(self.tool, parameter));
        Error::Arguments(format!("`{parameter}` of `{tool}` must be {expected}"))
    }
}
