//! `{{name}}`, where the document of the text declares the parameter `name`, or the project the value.

use std::collections::BTreeMap;

use sklink_syntax::name::suggest_names;
use sklink_syntax::value::{find_placeholders, is_value_name};
use sklink_syntax::{Edit, FrontMatter};

use super::link_diagnostic::LinkDiagnostic;
use super::linker::Linker;
use super::page::Origin;
use crate::values::fill_placeholders;
use crate::{Code, Document, File, get_name};

pub(super) type ParamValues<'a> = BTreeMap<&'a str, &'a str>;

impl<'a> Linker<'a> {
    /// Returns the request's variables, falling back to the defaults of `owner`.
    pub(super) fn get_default_values(&self, owner: Document) -> ParamValues<'a> {
        let vars = &self.plan.pins.vars;
        let params = self.tracker.get_link_attributes(owner).params.iter();
        params.filter_map(|(key, default)| Some((key.as_str(), vars.get(key).or(default.as_ref())?.as_str()))).collect()
    }

    /// The values for a text that is included `with` some.
    pub(super) fn resolve_param_values<'w>(
        &mut self,
        owner: Document,
        with: &'w BTreeMap<String, String>,
        text: &str,
    ) -> Option<ParamValues<'w>>
    where
        'a: 'w,
    {
        let (declared, owner_name) = (&self.tracker.get_link_attributes(owner).params, get_name(self.db, owner));
        if let Some(key) = with.keys().find(|key| !declared.contains_key(*key)) {
            let hint = suggest_names(key, declared.keys().map(String::as_str))
                .unwrap_or_else(|| format!("declare it under `params` in {}", owner.get_path(self.db)));
            return self.fail_with(
                LinkDiagnostic::new(Code::BadParameter, format!("`{owner_name}` declares no parameter `{key}`"))
                    .with_hint(hint),
            );
        }
        let mut values: ParamValues<'w> = self.get_default_values(owner);
        values.extend(with.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        let is_unbound = |key: &&String| !values.contains_key(key.as_str()) && text.contains(&format!("{{{{{key}}}}}"));
        if let Some(key) = declared.keys().find(is_unbound) {
            let diagnostic = LinkDiagnostic::new(
                Code::BadParameter,
                format!("the parameter `{key}` of `{owner_name}` has no value"),
            );
            return self.fail_with(diagnostic.with_hint(format!("add `with: {{{key}: …}}`, or give it a default")));
        }
        Some(values)
    }

    /// Returns the text of the value `name` for a placeholder in `file`. Every value is filled through it.
    pub(super) fn get_value(&mut self, file: File, name: &str) -> Option<&'a str> {
        is_value_name(name).then_some(())?;
        if let Some(text) = self.get_target_value(name) {
            return Some(text);
        }
        match self.tracker.lookup_value(file, name)? {
            Ok(text) => Some(text),
            Err(error) => {
                let message = format!("the value `{name}` cannot be filled: {}", error.message);
                let hint = format!("in `[values.{name}]` of sklink.toml, {}", error.hint);
                self.fail_with(LinkDiagnostic::new(Code::BadParameter, message).with_hint(hint))
            }
        }
    }

    /// Whether `text`, which is from `file`, has the placeholder of a declared value.
    pub(super) fn has_value_placeholder(&mut self, file: File, text: &str) -> bool {
        // Every name is looked up, so that each is a dependency.
        find_placeholders(text, 0).filter(|(_, name)| self.get_value(file, name).is_some()).count() > 0
    }

    /// Returns `text`, which is from `file`, with its values filled.
    pub(super) fn fill_values(&mut self, file: File, text: &str) -> String {
        fill_placeholders(text, |name| self.get_value(file, name))
    }

    pub(super) fn fill_description(&mut self, document: Document) -> String {
        self.fill_values(document.entry(self.db), self.tracker.get_description(document))
    }

    /// Returns the `front_matter` of `document` with its values filled.
    pub(super) fn fill_front_matter(&mut self, document: Document, front_matter: String) -> String {
        let names = find_placeholders(&front_matter, 0).map(|(_, name)| name);
        let values: ParamValues =
            names.filter_map(|name| Some((name, self.get_value(document.entry(self.db), name)?))).collect();
        let replace = |text: &str| fill_placeholders(text, |name| values.get(name).copied());
        match (!values.is_empty()).then(|| FrontMatter::parse_file(&front_matter)) {
            Some(Ok(parsed)) => parsed.replace_texts(&front_matter, get_name(self.db, document), &replace),
            _ => front_matter,
        }
    }

    /// Returns the edits that fill the placeholders of `text` after `start`. A parameter that the text's document declares
    /// shadows the value of the same name.
    pub(super) fn create_param_edits(
        &mut self,
        origin: &Origin,
        text: &str,
        start: usize,
        params: &ParamValues,
    ) -> Vec<Edit> {
        let declared = origin.owner.map(|owner| &self.tracker.get_link_attributes(owner).params);
        let mut edits = Vec::new();
        for (range, name) in find_placeholders(text, start) {
            let filled = match params.get(name) {
                Some(param) => Some(self.fill_values(origin.page.file, param)),
                None if declared.is_some_and(|declared| declared.contains_key(name)) => None,
                None => self.get_value(origin.page.file, name).map(str::to_owned),
            };
            if let Some(filled) = filled {
                if self.add_expanded_bytes(filled.len()).is_none() {
                    return Vec::new();
                }
                edits.push(Edit::new(range, filled));
            }
        }
        edits
    }
}
