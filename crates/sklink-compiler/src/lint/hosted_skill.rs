//! The input of the lints that apply a host's profile.

use sklink_syntax::FrontMatter;
use sklink_syntax::yaml::Value;

use super::context::locate_key;
use crate::editions::Rendered;
use crate::{Code, Content, Db, Diagnostic, Document, HostProfile};

/// A skill as one host gets it. Diagnostics are located in its source.
pub(super) struct HostedSkill<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) skill: Document,
    pub(super) profile: &'static HostProfile,
    /// Its `SKILL.md`, and the front matter of that text.
    pub(super) text: &'a str,
    pub(super) fields: &'a Value,
    pub(super) files: Vec<(&'a str, &'a Content)>,
    pub(super) is_in_agent_plugin: bool,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl<'a> HostedSkill<'a> {
    /// `front` is the front matter of `rendered`. The skill is in no Agent Plugin.
    pub(super) fn from_rendered(
        db: &'a dyn Db,
        skill: Document,
        profile: &'static HostProfile,
        rendered: &'a Rendered<'a>,
        front: &'a FrontMatter,
    ) -> Self {
        let (text, fields, files) = (rendered.get_entry_text(db), &front.fields, rendered.list_files());
        Self { db, skill, profile, text, fields, files, is_in_agent_plugin: false, diagnostics: Vec::new() }
    }

    pub(super) fn get_body(&self) -> &'a str {
        &self.text[FrontMatter::find_body_start(self.text)..]
    }

    pub(super) fn report_at_key(&mut self, code: Code, key: &str, message: String, hint: &str) {
        self.diagnostics.push(Diagnostic::new(code, locate_key(self.db, self.skill, key), message).with_hint(hint));
    }
}
