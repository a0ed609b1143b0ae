//! Link blocks: calls that a host refuses, and fixes for the names that the linker did not find.

use sklink_syntax::name::find_similar_names;
use sklink_syntax::{Directive, Edit, Link, SectionError, find_field_spans, yaml};

use super::context::Lint;
use crate::parse::get_content;
use crate::{Code, File, Fix, Page, get_name, parse_outline};

impl Lint<'_> {
    pub(super) fn check_link_blocks(&mut self, page: Page) {
        let db = self.db;
        let is_missing =
            |it: &crate::Diagnostic| it.code == Code::MissingTarget && it.location.path == page.file.path(db);
        let directives = &parse_outline(db, page.file).directives;
        for index in 0..self.checked.diagnostics.len() {
            let diagnostic = &self.checked.diagnostics[index];
            if let Some((start, _)) = diagnostic.location.span.filter(|_| is_missing(diagnostic))
                && let Ok(at) = directives.binary_search_by_key(&start, |directive| directive.range.start)
            {
                self.checked.diagnostics[index].fixes =
                    self.build_spelling_fixes(page.file, &directives[at]).unwrap_or_default();
            }
        }
        for directive in directives {
            if let Ok(Link::Call(call)) = &directive.link
                && let Some(target) = self
                    .tracker
                    .resolve_document(&call.target, Some(self.document))
                    .filter(|target| self.tracker.get_metadata(*target).manual)
            {
                let message =
                    format!("`{}` has `disable-model-invocation`, so a host refuses this call", get_name(db, target));
                let hint = format!(
                    "include its text, tell the agent to ask the user to run it, or remove the key from {}",
                    target.get_path(db)
                );
                self.report_diagnostic(
                    self.create_diagnostic(Code::RefusedCall, page.file, directive.range.clone(), message)
                        .with_hint(hint),
                );
            }
        }
    }

    fn build_spelling_fixes(&self, file: File, directive: &Directive) -> Option<Vec<Fix>> {
        let (db, link) = (self.db, directive.link.as_ref().ok()?);
        let near = |name: &String| self.tracker.find_similar_names(name);
        let (key, choices) = match (link, self.tracker.resolve_document(link.get_target()?, Some(self.document))) {
            (Link::Call(call), None) => ("call", near(&call.target)),
            (Link::Include(include), None) => ("include", near(&include.target)),
            (Link::Include(include), Some(target)) => {
                let section = include.section.as_ref()?;
                let whole = self.tracker.resolve_include(target, include)?.page;
                let SectionError::Missing(titles) =
                    self.tracker.read_markdown(whole.file).1.find_section(section).err()?
                else {
                    return None;
                };
                (
                    "section",
                    find_similar_names(section, titles.iter().map(String::as_str))
                        .into_iter()
                        .map(str::to_owned)
                        .collect(),
                )
            }
            _ => return None,
        };
        let text = get_content(db, file);
        let fields = find_field_spans(text, directive.range.clone());
        let value = fields.into_iter().find(|field| !field.nested && text[field.key.clone()] == *key)?.value;
        // A value on later lines is not replaced by an edit to this one.
        (!value.is_empty() && !text[value.clone()].starts_with(['|', '>'])).then_some(())?;
        let fix = |choice: &String| {
            Fix::new(format!("Change to `{choice}`"), false, [Edit::new(value.clone(), yaml::format_scalar(choice))])
        };
        Some(choices.iter().map(fix).collect())
    }
}
