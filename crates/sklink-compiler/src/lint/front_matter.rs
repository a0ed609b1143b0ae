//! The front matter against the Agent Skills specification and the keys that hosts read.

use sklink_syntax::name::{MAX_LENGTH, is_well_formed, to_nfc, to_slug};
use sklink_syntax::yaml::Value;
use sklink_syntax::{Edit, FrontMatter};

use super::context::Lint;
use crate::parse::get_content;
use crate::{Code, Fix, Kind, get_name, parse_front_matter, read_text};

/// Each warning carries the whole corrected front matter as its fix, so the last one counts the remaining repairs.
const MAX_REPAIR_WARNINGS: usize = 20;
pub(super) const LENGTH_LIMITS: [(&str, usize); 2] = [("description", 1024), ("compatibility", 500)];

/// Keys of the specification and of hosts that change how a skill behaves.
const SKILL_KEYS: [&str; 7] = [
    "allowed-tools",
    "disallowed-tools",
    "argument-hint",
    "disable-model-invocation",
    "user-invocable",
    "when_to_use",
    "compatibility",
];
const CATALOG_KEYS: [&str; 5] = ["axis", "composition", "keywords", "params", "bindings"];

impl Lint<'_> {
    pub(super) fn check_front_matter(&mut self) {
        let file = self.document.entry(self.db);
        let (Ok(text), Ok(front)) = (read_text(self.db, file), parse_front_matter(self.db, file)) else { return };
        let is_skill = self.document.kind(self.db) == Kind::Skill;
        self.check_name(front, is_skill);
        self.check_misspelled_keys(front, if is_skill { &SKILL_KEYS } else { &CATALOG_KEYS });
        if !is_skill {
            return;
        }

        if text.transcoded && text.invalid_at.is_none() {
            let message = "a byte order mark hides the front matter from some hosts";
            self.report_diagnostic(
                self.create_key_diagnostic(Code::UnportableFile, "", message)
                    .with_hint("save the file as UTF-8 without one"),
            );
        }
        self.report_repairs(front);
        for (key, limit) in LENGTH_LIMITS {
            let length =
                front.fields.get_field(key).and_then(Value::as_text).map_or(0, |text| text.trim().chars().count());
            if length > limit {
                let message = format!("`{key}` has {length} characters, and the specification allows {limit}");
                self.report_diagnostic(
                    self.create_key_diagnostic(Code::FieldOverLimit, key, message)
                        .with_hint("shorten it: hosts truncate it or skip the skill"),
                );
            }
        }
    }

    fn report_repairs(&mut self, front: &FrontMatter) {
        if front.repairs.is_empty() {
            return;
        }
        // This lint and `bad-name` share one edit, so that their fixes never overlap.
        let is_renamed = |it: &crate::Diagnostic| it.code == Code::BadName && !it.fixes.is_empty();
        let keeps_name = !self.is_enabled(Code::BadName) || !self.checked.diagnostics.iter().any(is_renamed);
        let source_name = front.fields.get_field("name").and_then(Value::as_text).filter(|_| keeps_name);
        let name = source_name.unwrap_or(get_name(self.db, self.document));
        let fix =
            self.build_front_matter_fix(front, name, "Write the front matter as every host reads it".to_owned(), true);
        for (index, repair) in front.repairs.iter().enumerate().take(MAX_REPAIR_WARNINGS) {
            let message = match front.repairs.len() - index - 1 {
                remaining @ 1.. if index + 1 == MAX_REPAIR_WARNINGS => {
                    format!("{} (and {remaining} more like it)", repair.message)
                }
                _ => repair.message.clone(),
            };
            let diagnostic = self.create_diagnostic(
                Code::UnportableFile,
                self.document.entry(self.db),
                repair.range.clone(),
                message,
            );
            self.report_diagnostic(diagnostic.with_hints(repair.hint.clone()).with_fixes(fix.clone()));
        }
    }

    fn check_name(&mut self, front: &FrontMatter, is_skill: bool) {
        let (effective_name, default) = (get_name(self.db, self.document), self.document.default_name(self.db));
        let (message, hint, expected) = match front
            .fields
            .get_field("name")
            .map(|name| name.as_text().unwrap_or_default())
        {
            None if is_skill => (
                format!("the skill has no `name`, so it takes its directory's, `{effective_name}`"),
                format!("add `name: {}`", to_slug(effective_name)),
                effective_name,
            ),
            // A template's `[name]` or `{{name}}` is for its user to fill in.
            Some(written) if written.is_empty() || written.starts_with(['[', '{', '<']) => {
                let message = format!("`name` is a placeholder or not text, so `{effective_name}` is used");
                return self.report_diagnostic(
                    self.create_key_diagnostic(Code::BadName, "name", message)
                        .with_hint(format!("write `name: {}`", to_slug(effective_name))),
                );
            }
            Some(written) if !is_well_formed(&to_nfc(written)) => (
                if written == effective_name {
                    format!("`{written}` is not a well-formed name, for the skill or for its directory")
                } else {
                    format!("`{written}` is not a well-formed name, so `{effective_name}` is used")
                },
                format!(
                    "a name has up to {MAX_LENGTH} lowercase letters, digits and single hyphens, like `{}`",
                    to_slug(effective_name)
                ),
                effective_name,
            ),
            Some(_) if is_skill && effective_name != default && !self.document.get_directory(self.db).is_empty() => (
                format!("the name `{effective_name}` is not its directory's, `{default}`"),
                "hosts that read the source need the two to be equal".to_owned(),
                default,
            ),
            Some(written) if is_skill && written != effective_name => (
                format!("the name `{effective_name}` is stored decomposed"),
                "type it again, to store it composed (NFC)".to_owned(),
                effective_name,
            ),
            _ => return,
        };
        // Setting `name` to the effective name changes no behavior. Any other name would break the links to the skill.
        let fix = self
            .build_front_matter_fix(
                front,
                expected,
                format!("Set the name to `{expected}`"),
                expected == effective_name,
            )
            .filter(|_| is_well_formed(expected));
        self.report_diagnostic(
            self.create_key_diagnostic(Code::BadName, "name", message).with_hint(hint).with_fixes(fix),
        );
    }

    /// The fix that repairs the front matter and sets its name to `name`, if that loses no comment or formatting.
    fn build_front_matter_fix(&self, front: &FrontMatter, name: &str, title: String, certain: bool) -> Option<Fix> {
        let source = get_content(self.db, self.document.entry(self.db));
        let portable = front.repair_source(source, name)?;
        (portable != source[..front.get_end_offset()])
            .then(|| Fix::new(title, certain, [Edit::new(0..front.get_end_offset(), portable)]))
    }

    fn check_misspelled_keys(&mut self, front: &FrontMatter, known: &[&str]) {
        let letters = |key: &str| key.to_lowercase().replace(['-', '_'], "");
        let keys = || front.fields.as_entries().iter().map(|(key, _)| key.as_str());
        for key in keys().filter(|key| !known.contains(key) && !matches!(*key, "name" | "description")) {
            let is_near = |expected: &&&str| strsim::damerau_levenshtein(&letters(key), &letters(expected)) <= 1;
            // If the correct key is also present, this one is for another tool.
            let Some(expected) = known.iter().find(is_near).filter(|expected| keys().all(|key| key != **expected))
            else {
                continue;
            };
            let start = front.get_key_range(key).start;
            let is_at_range_start = get_content(self.db, self.document.entry(self.db))[start..].starts_with(key);
            // Never certain: a key that starts to work may grant tools or hide the skill.
            let fix =
                Fix::new(format!("Change to `{expected}`"), false, [Edit::new(start..start + key.len(), *expected)]);
            let diagnostic = self.create_key_diagnostic(
                Code::MisspeltKey,
                key,
                format!("`{key}` has no effect: the key is `{expected}`"),
            );
            self.report_diagnostic(diagnostic.with_fixes(is_at_range_start.then_some(fix)));
        }
    }
}
