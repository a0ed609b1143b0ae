//! One edition of a Markdown file outside the documents, such as a plugin's agent or command.

use std::collections::BTreeSet;

use sklink_syntax::FrontMatter;
use sklink_syntax::value::find_placeholders;

use super::replacement::Replacer;
use crate::tracker::DependencyTracker;
use crate::values::fill_placeholders;
use crate::{Code, Db, Dependency, Diagnostic, Edition, File, Linked, Location};
use crate::{check_conditions, lookup_value, read_text, resolve_conditions};

/// Applies an edition to any number of texts, and collects their diagnostics and dependencies.
pub struct PageRenderer<'db> {
    db: &'db dyn Db,
    edition: Edition,
    pub diagnostics: Vec<Diagnostic>,
    pub dependencies: BTreeSet<Dependency>,
}

impl<'db> PageRenderer<'db> {
    pub fn new(db: &'db dyn Db, edition: Edition) -> Self {
        Self { db, edition, diagnostics: Vec::new(), dependencies: BTreeSet::new() }
    }

    /// Applies the conditions, values and replacements to `file`. Returns `None` if its bytes are already the result.
    pub fn render_page(&mut self, file: File) -> Option<String> {
        let (db, edition) = (self.db, self.edition);
        let source = read_text(db, file).ok().filter(|source| source.invalid_at.is_none())?;
        self.diagnostics.extend(check_conditions(db, file));
        let text = &read_text(db, resolve_conditions(db, file, edition)).ok()?.text;
        self.track_values(file, text);
        let (no_files, tracker) = (Linked::default(), DependencyTracker::new(db, None));
        let replacer = if let Edition::Target(target) = edition {
            Some(Replacer::new(&tracker, target, None, &no_files))
        } else {
            None
        };
        let transform = |text: &str| {
            let filled = fill_placeholders(text, |name| self.get_value(file, name));
            replacer.as_ref().map_or(filled.clone(), |replacer| replacer.replace_text(&filled).into_owned())
        };
        let rendered = match FrontMatter::parse_file(text) {
            Ok(front) => {
                let (head, body) = text.split_at(front.get_end_offset());
                let mut fields = front.fields.clone();
                fields.replace_texts(&transform);
                (if fields == front.fields { head.to_owned() } else { front.replace_fields(text, &fields) })
                    + &transform(body)
            }
            Err(_) => transform(text),
        };
        self.dependencies.extend(tracker.into_dependencies());
        (rendered != source.text || source.transcoded).then_some(rendered)
    }

    /// Returns `text`, which is from `file`, with the values filled.
    pub fn fill_values(&mut self, file: File, text: &str) -> String {
        self.track_values(file, text);
        fill_placeholders(text, |name| self.get_value(file, name))
    }

    fn get_value(&self, file: File, name: &str) -> Option<&'db str> {
        let target_value = self.edition.get_spec(self.db).and_then(|spec| spec.values.get(name));
        target_value.or_else(|| lookup_value(self.db, file, name.to_owned())?.as_ref().ok()).map(String::as_str)
    }

    /// Records the values in `text` as dependencies, and reports those that cannot be resolved.
    fn track_values(&mut self, file: File, text: &str) {
        let path = file.path(self.db);
        for (_, name) in find_placeholders(text, 0) {
            if self.dependencies.insert(Dependency::Value { name: name.to_owned(), path: path.to_owned() })
                && self.get_value(file, name).is_none()
                && let Some(Err(error)) = lookup_value(self.db, file, name.to_owned())
            {
                let message = format!("the value `{name}` cannot be filled: {}", error.message);
                self.diagnostics.push(
                    Diagnostic::new(Code::BadParameter, Location::from_path(path), message).with_hint(&error.hint),
                );
            }
        }
    }
}
