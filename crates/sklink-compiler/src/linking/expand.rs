//! Expansion of one text: link blocks are replaced, and headings, paths and footnotes are adjusted to the output page.

use sklink_syntax::{
    Call, Directive, Edit, Excerpt, Include, Link, Markdown, apply_outermost_edits, encode_path, splice_blocks,
};

use super::anchors::OutputAnchors;
use super::link_diagnostic::{LinkDiagnostic, LinkSite};
use super::linker::Linker;
use super::page::{Origin, OutputPage};
use super::params::ParamValues;
use crate::included_text::IncludedText;
use crate::{Code, Kind, get_name, paths};

impl<'a> Linker<'a> {
    /// Expands the body of a whole file, without changing its heading levels.
    pub(super) fn expand_page(
        &mut self,
        output_page: &mut OutputPage,
        origin: &Origin<'a>,
        text: &str,
        outline: &Markdown,
        values: &ParamValues,
    ) -> String {
        self.begin_page(output_page, origin, outline);
        let substituted = self.substitute_params(origin, text, outline, values);
        let (written, (text, outline)) = (
            outline,
            substituted.as_ref().map_or((text, outline), |substituted| (&substituted.text, &substituted.outline)),
        );
        let mut edits = if origin.owner == self.host {
            Vec::new()
        } else {
            self.relocate_references(output_page, origin, text, outline)
        };
        let (splices, anchors) =
            self.expand_directives(output_page, origin, text, outline, written, &|level| level.unwrap_or(0));
        edits.extend(splices);
        edits.extend(self.retarget_page_links(origin, outline, &anchors));
        self.record_page_anchors(output_page, origin, anchors.own);
        self.check_pending_links(output_page);
        apply_outermost_edits(text, outline.body.clone(), edits)
    }

    pub(super) fn begin_page(&mut self, output_page: &mut OutputPage, origin: &Origin, outline: &Markdown) {
        let is_own = |offset| !is_in_directive(outline, offset);
        let own = outline.footnote_definitions.iter().filter(|note| is_own(note.range.start));
        output_page.labels.extend(own.map(|note| note.label.clone()));
        output_page.stack.push((origin.page.file, None, self.format_origin(origin)));
    }

    /// An included text, with its headings below `level`; level 0 leaves them as they are.
    pub(super) fn expand_excerpt(
        &mut self,
        output_page: &mut OutputPage,
        origin: &Origin<'a>,
        included: &IncludedText,
        values: &ParamValues,
        level: usize,
    ) -> String {
        let excerpt = &included.excerpt;
        let substituted = self.substitute_params(origin, &excerpt.text, &excerpt.outline, values);
        let Excerpt { text, outline } = substituted.as_ref().unwrap_or(excerpt);
        let min_level = outline.headings.iter().map(|heading| heading.level).min().unwrap_or(1);
        let shift_level = |own: usize| if level == 0 { own } else { own - min_level + level + 1 };

        let mut edits = self.relocate_references(output_page, origin, text, outline);
        edits.extend(
            outline.headings.iter().flat_map(|heading| heading.build_level_edits(text, shift_level(heading.level))),
        );
        edits.extend(self.relabel_footnotes(output_page, origin, text, outline));
        let (splices, anchors) = self.expand_directives(output_page, origin, text, outline, &excerpt.outline, &|own| {
            own.map_or(level, shift_level)
        });
        edits.extend(splices);
        edits.extend(self.retarget_included_links(output_page, origin, included, outline, &anchors));
        if output_page.stack.len() == 1 && origin.section.is_none() {
            self.record_page_anchors(output_page, origin, anchors.own);
        }
        let mut result = apply_outermost_edits(text, outline.body.clone(), edits);
        result.truncate(result.trim_end().len());
        result
    }

    /// Returns the body with its parameters substituted, if it has any. They may also occur in paths and link blocks.
    fn substitute_params(
        &mut self,
        origin: &Origin,
        text: &str,
        outline: &Markdown,
        values: &ParamValues,
    ) -> Option<Excerpt> {
        let edits = self.create_param_edits(origin, text, outline.body.start, values);
        (!edits.is_empty()).then(|| Excerpt::new(apply_outermost_edits(text, outline.body.clone(), edits)))
    }

    /// Returns the edits that replace the directives, and adds all headings to `output_page` in order.
    ///
    /// `level_under` gives the output level of the heading above a block. `written` is the outline before substitution.
    fn expand_directives(
        &mut self,
        output_page: &mut OutputPage,
        origin: &Origin<'a>,
        text: &str,
        outline: &Markdown,
        written: &Markdown,
        level_under: &dyn Fn(Option<usize>) -> usize,
    ) -> (Vec<Edit>, OutputAnchors) {
        let mut edits = Vec::new();
        let mut anchors = OutputAnchors { preceding: output_page.last_anchor.clone(), own: Vec::new() };
        let mut headings = outline.headings.iter().peekable();
        for (ordinal, directive) in outline.directives.iter().enumerate() {
            while let Some(heading) = headings.next_if(|heading| heading.range.start < directive.range.start) {
                anchors.own.push(output_page.add_heading(origin.page.file, heading));
            }
            self.trace.push(LinkSite { file: origin.page.file, section: origin.section.clone(), ordinal });
            let level = level_under(outline.find_heading_above(directive.range.start).map(|heading| heading.level));
            if let Some(blocks) = self.expand_directive(output_page, origin, directive, level) {
                let copy = written.directives.get(ordinal).and_then(|directive| directive.copy.as_ref());
                if copy.is_some_and(|copy| copy.is_edited(&blocks)) {
                    let hint = "move the change to its source and run `sklink sync`, or remove both markers to keep it as a fork";
                    self.report_diagnostic(
                        LinkDiagnostic::new(Code::EditedCopy, "this tracked copy was edited in place")
                            .with_hint(hint.to_owned()),
                    );
                }
                // In deeply nested lists and quotes, the line prefixes can be larger than the text.
                let prefixes =
                    sklink_syntax::get_line_prefix(text, directive.range.start).len() * blocks.lines().count();
                if prefixes == 0 || self.add_expanded_bytes(prefixes).is_some() {
                    edits.push(splice_blocks(text, directive.range.clone(), &blocks));
                }
            }
            self.trace.pop();
        }
        anchors.own.extend(headings.map(|heading| output_page.add_heading(origin.page.file, heading)));
        (edits, anchors)
    }

    pub(super) fn expand_directive(
        &mut self,
        output_page: &mut OutputPage,
        origin: &Origin,
        directive: &Directive,
        level: usize,
    ) -> Option<String> {
        let was_in_tracked_copy = output_page.is_in_tracked_copy;
        output_page.is_in_tracked_copy |= directive.copy.is_some();
        let text = match &directive.link {
            _ if self.is_over_limit() => None,
            Ok(Link::Call(call)) => self.expand_call(output_page, origin, call),
            Ok(Link::List(list)) => self.expand_list(origin, list),
            Ok(Link::Include(include)) => self.expand_include(output_page, origin, include, level),
            Ok(Link::Pick(pick)) => self.expand_pick(output_page, origin, pick, level),
            Err(error) => {
                self.fail_with(LinkDiagnostic::new(Code::MalformedLink, &error.message).with_hint(error.hint.clone()))
            }
        };
        output_page.is_in_tracked_copy = was_in_tracked_copy;
        text
    }

    fn expand_call(&mut self, output_page: &OutputPage, origin: &Origin, call: &Call) -> Option<String> {
        let target = self.resolve_target(&call.target, origin.owner)?;
        if target.kind(self.db) == Kind::Catalog {
            let message = format!("`{}` is a catalog, which an agent cannot load", call.target);
            return self.fail_with(
                LinkDiagnostic::new(Code::BrokenTarget, message).with_hint("use `include` or `pick` for it".to_owned()),
            );
        }
        let when = call
            .when
            .as_deref()
            .map(|when| format!(" when {}", collapse_whitespace(when).trim_end_matches('.')))
            .unwrap_or_default();
        let description = collapse_whitespace(&self.fill_description(target));
        self.add_expanded_bytes(description.len())?;
        let (name, instruction) = if target.is_library(self.db) {
            // No host has a library's skill, so its text ships with the caller.
            let path = self.emit_reference_file(true, target, &Include::default());
            let (name, path) = (get_name(self.db, target), paths::make_relative(output_page.get_directory(), &path));
            (name.to_owned(), format!("Read [{name}]({})", encode_path(&path)))
        } else {
            self.check_callee(target)?;
            self.linked.calls.insert(target);
            let name = self.format_skill_name(target);
            (name.clone(), format!("Load it by the name `{name}`"))
        };
        Some(format!(
            "> **Use the `{name}` skill**{when}.\n> About it: {description}\n> {instruction}, and follow its instructions."
        ))
    }

    /// Assigns each footnote a label that is unique in the page, and removes definitions that the page already has.
    fn relabel_footnotes(
        &mut self,
        output_page: &mut OutputPage,
        origin: &Origin,
        text: &str,
        outline: &Markdown,
    ) -> Vec<Edit> {
        let mut edits = Vec::new();
        let key = |label: &String| (origin.page.file, label.clone());
        for definition in outline.footnote_definitions.iter().filter(|note| !is_in_directive(outline, note.range.start))
        {
            if output_page.footnotes.contains_key(&key(&definition.label)) {
                edits.push(Edit::new(definition.range.clone(), ""));
                continue;
            }
            let renamed = (2..).map(|count| format!("{}-{count}", definition.label));
            let label = std::iter::once(definition.label.clone())
                .chain(renamed)
                .find(|label| !output_page.labels.contains(label));
            let label = label.unwrap_or_default();
            output_page.labels.insert(label.clone());
            output_page.footnotes.insert(key(&definition.label), label);
        }
        for note in outline.footnote_definitions.iter().chain(&outline.footnote_uses) {
            if let Some(label) = output_page.footnotes.get(&key(&note.label)).filter(|label| **label != note.label)
                && let Some(length) = text[note.range.clone()].find(']')
            {
                edits.push(Edit::new(note.range.start..note.range.start + length, format!("[^{label}")));
            }
        }
        edits
    }

    /// A text's name in messages, such as `heavy-jobs#Memory`.
    pub(super) fn format_origin(&self, origin: &Origin) -> String {
        let file = match origin.owner {
            Some(owner) if owner.entry(self.db) == origin.page.file.get_source(self.db) => {
                get_name(self.db, owner).to_owned()
            }
            Some(owner) => paths::join_path(get_name(self.db, owner), origin.page.name),
            None => origin.page.name.to_owned(),
        };
        origin.section.iter().fold(file, |file, section| format!("{file}#{section}"))
    }
}

/// Whether `offset` is in a link block or a tracked copy, whose text is replaced.
pub(crate) fn is_in_directive(outline: &Markdown, offset: usize) -> bool {
    outline.find_directive_at(offset).is_some()
}

pub(super) fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
