//! The schemas of the configuration keys that have a custom parser, or a type from the compiler.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::json;
use sklink_compiler::{Code, Host, Severity};

pub(crate) fn describe_paths(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["array", "string"], "items": { "type": "string" } })
}

pub(crate) fn describe_value(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "integer", "boolean"] })
}

pub(crate) fn describe_hosts(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": { "enum": Host::DIRECTORY_HOSTS.map(Host::as_str) } })
}

pub(crate) fn describe_target_host(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": Host::ALL.map(Host::as_str) })
}

pub(crate) fn describe_table(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": { "type": ["string", "number", "boolean", "array", "object"] } })
}

pub(crate) fn describe_scalars(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": { "type": ["string", "integer", "boolean"] } })
}

pub(crate) fn describe_layout(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": ["flat", "mirror", "plugin"] })
}

pub(crate) fn describe_plugin_format(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": ["claude", "codex", "cursor", "agent-plugins"] })
}

pub(crate) fn describe_author(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "object"], "required": ["name"], "propertyNames": { "enum": ["name", "email", "url"] } })
}

pub(crate) fn describe_lints(generator: &mut SchemaGenerator) -> Schema {
    let levels = json!({ "enum": ["off", "warning", "error", "allow", "warn", "deny"] });
    generator.definitions_mut().insert("level".to_owned(), levels);
    let mut properties = json!({
        "context_tokens": {
            "description": "The size of the context window, from which listing budgets are computed.",
            "type": "integer", "minimum": 1, "maximum": u32::MAX,
        },
        "physical_ids": {
            "description": "Regular expressions for IDs that should be names, keyed by what each identifies.",
            "type": "object", "additionalProperties": { "type": "string" },
        },
    });
    for code in Code::ALL.iter().filter(|code| code.get_severity() == Severity::Warning) {
        let level = json!({ "description": code.get_summary(), "allOf": [{ "$ref": "#/definitions/level" }] });
        properties[code.get_id()] = level.clone();
        properties[code.get_name()] = level;
    }
    json_schema!({ "type": "object", "additionalProperties": false, "properties": properties })
}
