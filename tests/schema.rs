//! The JSON Schema matches the configuration parser.

use std::collections::BTreeSet;

use serde_json::Value;
use sklink_project::Config;

use crate::support::TestProject;

fn read_schema() -> Value {
    serde_json::from_str(&TestProject::new().run_command(&["schema"]).stdout).unwrap()
}

/// Returns the alternatives that the parser's error lists for the `unknown` in `toml`.
fn get_expected_values(toml: &str) -> BTreeSet<String> {
    let message = Config::parse_toml(toml).unwrap_err().message;
    let choices =
        message.split_once("expected").or(message.split_once("takes")).unwrap_or_else(|| panic!("{message}")).1;
    choices.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

/// Compares the part of the schema for the dotted key `path`, and returns TOML lines that use all of it.
fn compare_schema_node(root: &Value, node: &Value, path: &str) -> String {
    let child = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    if let Some(properties) = node["properties"].as_object() {
        // The lints are listed from the compiler's own table, each under its code and its name.
        let (lints, keys): (Vec<_>, Vec<_>) = properties.iter().partition(|(_, value)| value["allOf"].is_array());
        assert_eq!(
            BTreeSet::from_iter(keys.iter().map(|it| it.0.clone())),
            get_expected_values(&format!("{} = 1", child("unknown"))),
            "{path}"
        );
        for (lint, _) in lints {
            compare_schema_node(root, &root["definitions"]["level"], &child(lint));
        }
        assert!(keys.iter().all(|(_, value)| value["description"].is_string()), "{path}");
        return keys.into_iter().map(|(key, value)| compare_schema_node(root, value, &child(key))).collect();
    }
    if node["additionalProperties"].is_object() {
        return compare_schema_node(root, &node["additionalProperties"], &child("any"));
    }
    if let Some(properties) = node["items"]["properties"].as_object() {
        assert_eq!(
            BTreeSet::from_iter(properties.keys().cloned()),
            get_expected_values(&format!("{path} = [{{ unknown = 1 }}]"))
        );
        let fields: String = properties.iter().map(|(key, value)| compare_schema_node(root, value, key)).collect();
        return format!("{path} = [{{ {} }}]\n", fields.trim_end().replace('\n', ", "));
    }
    let is_list = node["items"].is_object();
    let line = |value: &str| if is_list { format!("{path} = [{value}]\n") } else { format!("{path} = {value}\n") };
    let item = if is_list { &node["items"] } else { node };
    if let Some(variants) = item["enum"].as_array() {
        assert!(
            get_expected_values(&line("'unknown'"))
                .iter()
                .all(|variant| variants.contains(&Value::from(variant.as_str()))),
            "{path}"
        );
        variants.iter().for_each(|variant| drop(Config::parse_toml(&line(&variant.to_string())).unwrap()));
        return line(&variants[0].to_string());
    }
    match item["type"].as_str().or(item["type"][0].as_str()).unwrap() {
        "string" => line("'text'"),
        "boolean" => line("true"),
        _ => line(&item["maximum"].to_string()),
    }
}

#[test]
fn schema_matches_parser_keys_values_and_types() {
    let schema = read_schema();
    let full_config = compare_schema_node(&schema, &schema, "");
    Config::parse_toml(&full_config).unwrap_or_else(|error| panic!("{error} in\n{full_config}"));
    assert!(schema["properties"]["lints"]["properties"]["dead-link"].is_object());
}
