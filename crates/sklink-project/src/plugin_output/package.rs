//! The state that the steps of planning one plugin output share.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use sklink_compiler::{Code, Content, Database, Db, Dependency, Diagnostic, Document, Edition, Layout, Location};
use sklink_compiler::{paths, read_text};

use crate::scan::ScannedFile;

/// The files of an output that belong to no skill.
#[derive(Default)]
pub struct PluginOutput {
    /// By their paths in the output. Incomplete if `diagnostics` contains an error.
    pub files: BTreeMap<String, Content>,
    /// The files and directories of the project that are not shipped. A directory ends with `/`.
    pub omitted_paths: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// The inputs other than the documents and the list of files.
    pub dependencies: BTreeSet<Dependency>,
}

pub(super) struct Package<'a> {
    pub(super) db: &'a Database,
    pub(super) layout: Layout,
    pub(super) edition: Edition,
    pub(super) target_name: Option<&'a str>,
    /// The files that can be shipped, by their paths in the output.
    pub(super) candidates: BTreeMap<String, &'a ScannedFile>,
    /// The skills in the output, by their directories there.
    pub(super) skills: BTreeMap<String, Document>,
    /// The sources that are shipped in another form.
    pub(super) converted_sources: BTreeSet<&'a str>,
    pub(super) output: PluginOutput,
}

/// Iterates over the entries of `map` whose keys are below `directory`.
pub(super) fn iter_descendants<'a, T>(
    map: &'a BTreeMap<String, T>,
    directory: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    let prefix = if directory.is_empty() { String::new() } else { format!("{directory}/") };
    map.range(prefix.clone()..).take_while(move |(path, _)| path.starts_with(&prefix))
}

impl<'a> Package<'a> {
    /// Ships the candidate at `path`, if it exists.
    pub(super) fn ship_file(&mut self, path: &str) {
        if let Some(file) = self.candidates.get(path).filter(|_| !self.output.files.contains_key(path)) {
            let content = Content::Copy { path: file.path.clone(), executable: file.executable };
            self.output.files.insert(path.to_owned(), content);
        }
    }

    /// Removes the file at `path`, whose content is shipped in another form.
    pub(super) fn remove_converted_file(&mut self, path: &str) {
        self.output.files.remove(path);
        self.converted_sources.extend(self.candidates.get(path).map(|file| file.path.as_str()));
    }

    pub(super) fn write_text(&mut self, path: &str, text: String) {
        self.remove_converted_file(path);
        self.output.files.insert(path.to_owned(), Content::Text(text));
    }

    pub(super) fn write_json(&mut self, path: &str, json: &Value) {
        self.write_text(path, format!("{json:#}\n"));
    }

    /// Ships the JSON file at `path`, as UTF-8 without a byte order mark, which hosts reject.
    pub(super) fn ship_json(&mut self, path: &str) {
        match read_text(self.db, self.db.intern_file(self.get_source_path(path))) {
            Ok(text) if text.transcoded => self.write_text(path, text.text.clone()),
            _ => self.ship_file(path),
        }
    }

    /// Returns the project's path for `path` in the output.
    pub(super) fn get_source_path<'p>(&self, path: &'p str) -> &'p str
    where
        'a: 'p,
    {
        self.candidates.get(path).map_or(path, |file| &file.path)
    }

    /// Returns the text of the candidate at `path`, and reports a failure to read it.
    pub(super) fn read_candidate(&mut self, path: &str) -> Option<&'a str> {
        let source = &self.candidates.get(path)?.path;
        self.output.dependencies.insert(Dependency::File(source.clone()));
        let text = read_text(self.db, self.db.intern_file(source));
        text.map(|text| text.text.as_str())
            .map_err(|error| self.output.diagnostics.push(error.to_diagnostic(source)))
            .ok()
    }

    /// Returns the JSON object in the candidate at `path`, and reports any other content.
    pub(super) fn read_json(&mut self, path: &str) -> Option<Value> {
        let (line, cause) = match serde_json::from_str::<Value>(self.read_candidate(path)?) {
            Ok(json) if json.is_object() => return Some(json),
            Ok(_) => (1, "expected an object".to_owned()),
            Err(error) => (error.line().max(1), error.to_string()),
        };
        let location = Location { start_line: line, end_line: line, ..Location::from_path(self.get_source_path(path)) };
        let diagnostic = Diagnostic::new(Code::InvalidPlugin, location, format!("the file is not valid JSON: {cause}"));
        self.output.diagnostics.push(diagnostic.with_hint("correct it; the plugin keeps its last valid output"));
        None
    }

    /// Reports the file at `path` in the output, with a message that names the target.
    pub(super) fn report_problem(&mut self, code: Code, path: &str, message: &str, hint: &str) {
        let diagnostic =
            Diagnostic::new(code, Location::from_path(self.get_source_path(path)), message).with_hint(hint);
        // A missing file is a defect of the sources, whatever the target is.
        let name = self.target_name.filter(|_| code != Code::DeadLink);
        self.output.diagnostics.push(if let Some(name) = name {
            diagnostic.name_editions(vec![name.to_owned()])
        } else {
            diagnostic
        });
    }

    pub(super) fn report_unsupported(&mut self, path: &str, message: &str, hint: &str) {
        self.report_problem(Code::UnsupportedComponent, path, message, hint);
    }

    /// Lists the shipped files at or below `path`.
    pub(super) fn list_shipped_files(&self, path: &str) -> Vec<String> {
        let files = self.output.files.get_key_value(path).into_iter().chain(iter_descendants(&self.output.files, path));
        files.map(|(path, _)| path.clone()).collect()
    }

    /// Whether `path` is a skill's directory in the output, or is inside one.
    pub(super) fn is_in_skill(&self, path: &str) -> bool {
        paths::iter_ancestors(path).any(|ancestor| self.skills.contains_key(ancestor))
    }
}

/// Calls `visit` with each string in `json`.
pub(super) fn visit_strings(json: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match json {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| visit_strings(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|value| visit_strings(value, visit)),
        _ => {}
    }
}

/// Returns the items of an array, or else `json` itself. `null` has none.
pub(super) fn as_items(json: &Value) -> &[Value] {
    match json {
        Value::Null => &[],
        Value::Array(items) => items,
        other => std::slice::from_ref(other),
    }
}
