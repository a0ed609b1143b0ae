//! What the linker reads from its edition. Editions that agree on those reads share one result.

use super::link_diagnostic::LinkDiagnostic;
use super::linked::EditionRead;
use super::linker::Linker;
use crate::conditions::{resolve_view, summarize_conditions};
use crate::skill_selection::format_qualified_name;
use crate::{Code, Document, File, Kind, Layout, Page, get_name, parse_outline};

impl<'a> Linker<'a> {
    /// Returns the view of `file` for the edition. It depends on the names in the file's conditions, not on its text.
    pub(super) fn resolve_file(&mut self, owner: Document, file: File) -> File {
        let db = self.db;
        let Some((edition, summary)) = self.edition.zip(summarize_conditions(db, file)) else { return file };
        // The errors in a document's own files are reported at their markers.
        if summary.has_errors && Some(owner) != self.host {
            let message = format!("{} has an invalid condition", file.path(db));
            self.report_diagnostic(LinkDiagnostic::new(Code::BrokenTarget, message));
        }
        self.linked.edition_reads.extend(summary.names.iter().cloned().map(EditionRead::Condition));
        resolve_view(db, file, |name| edition.matches_name(db, name))
    }

    /// Like [`Linker::resolve_file`], for a page that is linked whole.
    pub(super) fn resolve_page(&mut self, owner: Document, page: Page<'a>) -> Page<'a> {
        if parse_outline(self.db, page.file).conditions.is_empty() {
            return page;
        }
        Page { file: self.resolve_file(owner, page.file), ..page }
    }

    /// Returns the target's own text for the value `name`.
    pub(super) fn get_target_value(&mut self, name: &str) -> Option<&'a str> {
        self.linked.edition_reads.insert(EditionRead::Value(name.to_owned()));
        self.edition?.get_spec(self.db)?.values.get(name).map(String::as_str)
    }

    /// Whether the edition contains `skill`.
    pub(super) fn is_in_edition(&mut self, skill: Document) -> bool {
        self.linked.edition_reads.insert(EditionRead::Skill(skill));
        self.edition.is_none_or(|edition| edition.includes_skill(self.db, skill))
    }

    /// Reports a call to `callee` that the edition lacks. A catalog's calls count in the skills that include it.
    pub(super) fn check_callee(&mut self, callee: Document) -> Option<()> {
        if self.host.is_none_or(|host| host.kind(self.db) != Kind::Skill) || self.is_in_edition(callee) {
            return Some(());
        }
        let message = format!("this calls `{}`, which is left out", get_name(self.db, callee));
        let hint = "put the call in a `sklink:if` condition, or change the target's `skills` or `exclude`";
        self.fail_with(LinkDiagnostic::new(Code::MissingTarget, message).with_hint(hint.to_owned()))
    }

    /// Returns the name by which an agent loads `skill`. A flat target installs it without its plugin.
    pub(super) fn format_skill_name(&mut self, skill: Document) -> String {
        let (plain_name, qualified_name) = (get_name(self.db, skill), format_qualified_name(self.db, skill));
        if plain_name == qualified_name {
            return qualified_name;
        }
        self.linked.edition_reads.insert(EditionRead::Layout);
        let spec = self.edition.and_then(|edition| edition.get_spec(self.db));
        if spec.is_some_and(|spec| spec.layout == Layout::Flat) { plain_name.to_owned() } else { qualified_name }
    }
}
