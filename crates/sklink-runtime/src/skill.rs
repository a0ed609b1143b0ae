//! Skills and catalogs made in code.

use serde_json::{Map, Value};
use sklink_syntax::{name, yaml};

use crate::Error;

/// A skill or a catalog that has no directory. Its body may hold link blocks, like any other.
///
/// ```
/// use sklink_runtime::Skill;
///
/// let skill = Skill::new("brew-tea", "Brews tea. Use when asked for a cup.")
///     .body("Look the leaf up in references/times.md.")
///     .resource("references/times.md", "Green: two minutes.");
/// let neon = Skill::catalog("neon", "Hard lamps in night streets.")
///     .field("axis", ["light.setup"])
///     .body("Light from the side, in magenta.");
/// ```
#[derive(Clone, Debug)]
pub struct Skill {
    is_catalog: bool,
    name: String,
    fields: Map<String, Value>,
    body: String,
    resources: Vec<(String, Vec<u8>)>,
}

impl Skill {
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        let skill = Self {
            is_catalog: false,
            name: name.into(),
            fields: Map::new(),
            body: String::new(),
            resources: Vec::new(),
        };
        skill.field("description", description.into())
    }

    pub fn catalog(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { is_catalog: true, ..Self::new(name, description) }
    }

    /// The Markdown under the front matter.
    pub fn body(mut self, body: impl Into<String>) -> Self {
        self.body = body.into();
        self
    }

    /// A front matter key, such as `keywords`, `axis` or `metadata`.
    pub fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.to_owned(), value.into());
        self
    }

    /// A file of the skill. `path` is relative to the skill, with `/` between directories.
    pub fn resource(mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.resources.push((path.into(), bytes.into()));
        self
    }

    /// The files that this would be in a project.
    pub(crate) fn into_files(self) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let name = name::to_nfc(&self.name);
        if !name::is_well_formed(&name) || self.fields.contains_key("name") {
            return Err(Error::Setup(format!(
                "`{name}` needs one name, of lowercase letters and digits with single hyphens between them"
            )));
        }
        let (directory, main) = if self.is_catalog { ("catalogs", "CATALOG.md") } else { ("skills", "SKILL.md") };
        let fields: String = self
            .fields
            .iter()
            .map(|(key, value)| format!("{}: {}\n", yaml::format_scalar(key), to_flow_yaml(value)))
            .collect();
        let text = format!("---\nname: {}\n{fields}---\n\n{}\n", yaml::format_scalar(&name), self.body.trim_end());
        let mut files = vec![(format!("{directory}/{name}/{main}"), text.into_bytes())];
        for (path, bytes) in self.resources {
            let full = format!("{directory}/{name}/{}", name::to_nfc(&path));
            if path.split('/').any(|part| matches!(part, "" | "." | "..") || part.contains('\\')) {
                return Err(Error::Setup(format!(
                    "`{path}` of `{name}` is not a path inside the skill, such as `references/api.md`"
                )));
            }
            if files.iter().any(|(existing, _)| *existing == full) {
                return Err(Error::Setup(format!("`{name}` has two files at `{path}`")));
            }
            files.push((full, bytes));
        }
        Ok(files)
    }
}

fn to_flow_yaml(value: &Value) -> String {
    match value {
        Value::String(text) => yaml::quote_string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(to_flow_yaml).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries =
                entries.iter().map(|(key, value)| format!("{}: {}", yaml::quote_string(key), to_flow_yaml(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
