//! Rendering of pick blocks: selected catalogs, menus, shard lists and bindings.

use std::fmt::Write;

use sklink_syntax::name::{format_name_list, suggest_names};
use sklink_syntax::{Excerpt, Include, Pick, encode_path};

use super::BlockChoice;
use super::expand::collapse_whitespace;
use super::link_diagnostic::{LinkDiagnostic, Unresolved};
use super::linker::Linker;
use super::page::{Origin, OutputPage};
use super::params::ParamValues;
use super::plan::{OpenBlock, Plan};
use crate::resources::get_directory_resources;
use crate::{Binding, Code, Document, File, Target};
use crate::{get_name, is_markdown, paths};

impl<'a> Linker<'a> {
    pub(super) fn expand_pick(
        &mut self,
        output_page: &mut OutputPage,
        origin: &Origin,
        pick: &Pick,
        level: usize,
    ) -> Option<String> {
        let offered = self.collect_candidates(output_page, origin, pick)?;
        let block =
            OpenBlock { page_path: output_page.path.clone(), trace: self.trace.clone(), pick: pick.clone(), offered };
        let isolated_choice;
        let choice = if output_page.is_deferred {
            isolated_choice = Plan::decide_in_isolation(self.db, block);
            &isolated_choice
        } else if let Some(choice) = self.plan.get_choice(&block) {
            choice
        } else {
            self.open_blocks.push(block);
            return None;
        };

        let mut parts = Vec::new();
        for catalog in choice.iter_selected() {
            let level = level.clamp(1, 5) + 1;
            let file = self.resolve_file(catalog, catalog.entry(self.db));
            let title = self.get_catalog_title(catalog, file);
            output_page.add_title(file, title);
            let text = self.expand_included_text(output_page, catalog, &Include::default(), level)?;
            parts.push(format!("{} {title}\n\n{text}", "#".repeat(level)));
        }
        parts.extend(self.render_menu(output_page, choice));
        Some(parts.join("\n\n"))
    }

    /// Returns the title heading of `catalog`, which its included text omits, or else its name.
    fn get_catalog_title(&self, catalog: Document, file: File) -> &'a str {
        let with_heading = Include { heading: true, ..Include::default() };
        let included = self.tracker.extract_included_text(catalog, file, &with_heading).ok();
        let title = included.and_then(|included| {
            let Excerpt { text, outline } = &included.excerpt;
            Some(outline.headings[outline.find_title(text)?].title.as_str())
        });
        title.unwrap_or_else(|| get_name(self.db, catalog))
    }

    /// Returns the candidates of a block, in the order of its axes. A catalog is not a candidate inside itself.
    fn collect_candidates(&mut self, output_page: &OutputPage, origin: &Origin, pick: &Pick) -> Option<Vec<Document>> {
        let (mut offered, mut seen, enclosing) =
            (Vec::new(), rustc_hash::FxHashSet::default(), self.get_enclosing_files());
        let is_unsatisfiable =
            !pick.optional && pick.axes.iter().all(|axis| self.tracker.get_axis_catalogs(axis).is_empty());
        for axis in &pick.axes {
            let catalogs = self.tracker.get_axis_catalogs(axis);
            if catalogs.is_empty() {
                let code = if is_unsatisfiable { Code::MissingTarget } else { Code::EmptyAxis };
                let diagnostic = LinkDiagnostic::new(code, format!("no catalog has the axis `{axis}`"));
                self.report_diagnostic(LinkDiagnostic {
                    unresolved: Some(Unresolved::Axis(axis.clone())),
                    ..diagnostic
                });
            }
            for &catalog in catalogs.iter().filter(|catalog| seen.insert(**catalog)) {
                self.add_expanded_bytes(0)?;
                if !enclosing.contains(&catalog.entry(self.db))
                    && self.resolve_target(get_name(self.db, catalog), origin.owner) == Some(catalog)
                {
                    offered.push(catalog);
                }
            }
        }
        if !output_page.is_deferred {
            let mut is_repeated = |catalog: &&Document| {
                *self.offered.entry(**catalog).or_insert_with(|| self.trace.clone()) != self.trace
            };
            let repeated: Vec<_> =
                offered.iter().filter(&mut is_repeated).map(|catalog| get_name(self.db, *catalog)).collect();
            if !repeated.is_empty() {
                let diagnostic = LinkDiagnostic::new(
                    Code::OfferedTwice,
                    format!("another pick block also offers {}", format_name_list(repeated)),
                );
                self.report_diagnostic(diagnostic.with_hint(
                    "a catalog is selected at most once, so merge the blocks or give them different axes".to_owned(),
                ));
            }
        }
        Some(offered)
    }

    fn render_menu(&mut self, output_page: &OutputPage, choice: &BlockChoice) -> Option<String> {
        let mut items = String::new();
        for catalog in choice.iter_menu_items() {
            let path = self.emit_reference_file(true, catalog, &Include::default());
            let attributes = self.tracker.get_link_attributes(catalog);
            let exclusive = if attributes.bundle { "; no other on the same axis" } else { "" };
            let (name, summary) = (get_name(self.db, catalog), collapse_whitespace(&self.fill_description(catalog)));
            let _ = write!(
                items,
                "\n- [{name}]({}) ({}{exclusive}): {summary}",
                format_relative_link(output_page, &path),
                attributes.axes.join(", ")
            );
        }
        let count = match choice.pick.top - choice.iter_selected().count() {
            1 => "one".to_owned(),
            slots => format!("up to {slots}"),
        };
        let lead = if choice.pick.optional {
            format!("If the task calls for it, choose {count} of these, and read what you choose:")
        } else {
            format!("Choose {count} of these to fit the task, and read what you choose before you go on:")
        };
        (!items.is_empty()).then(|| format!("{lead}\n{items}"))
    }

    pub(super) fn render_shard_list(&mut self, output_page: &OutputPage, catalog: Document) -> String {
        let mut items = String::new();
        for shard in get_directory_resources(self.tracker.get_resources(catalog), "shards")
            .iter()
            .filter(|shard| is_markdown(&shard.name))
        {
            let path = self.emit_resource(output_page.is_deferred, catalog, Target::File(shard));
            let stem = paths::get_file_name(&shard.name).trim_suffix(".md");
            let file = self.resolve_file(catalog, self.db.intern_file(&shard.path));
            let title = self.tracker.read_markdown(file).1.headings.first().map_or(stem, |heading| &heading.title);
            let _ = write!(
                items,
                "\n- [{}]({})",
                title.replace('[', "\\[").replace(']', "\\]"),
                format_relative_link(output_page, &path)
            );
        }
        if items.is_empty() { items } else { format!("Details, to read when the task needs them:\n{items}") }
    }

    /// Renders the active bindings. On a deferred page, this includes those that selecting the catalog would activate.
    pub(super) fn render_binding_notes(
        &mut self,
        output_page: &OutputPage,
        catalog: Document,
        values: &ParamValues,
    ) -> String {
        let (plan, db) = (self.plan, self.db);
        let mut notes = Vec::new();
        for binding in &self.tracker.get_link_attributes(catalog).bindings {
            self.has_binding = true;
            let is_target = |other: Document| get_name(db, other) == binding.target_catalog;
            if plan.iter_present().any(is_target) || output_page.is_deferred && plan.iter_menu_catalogs().any(is_target)
            {
                notes.extend(self.render_binding_note(output_page, catalog, binding, values, &binding.target_catalog));
            }
        }
        for other in plan.iter_present().filter(|_| output_page.is_deferred) {
            let values = self.get_default_values(other);
            for binding in self
                .tracker
                .get_link_attributes(other)
                .bindings
                .iter()
                .filter(|binding| binding.target_catalog == get_name(db, catalog))
            {
                notes.extend(self.render_binding_note(output_page, other, binding, &values, get_name(db, other)));
            }
        }
        notes.join("\n\n")
    }

    fn render_binding_note(
        &mut self,
        output_page: &OutputPage,
        owner: Document,
        binding: &Binding,
        values: &ParamValues,
        partner: &str,
    ) -> Option<String> {
        let vars = self.plan.pins.vars.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let sheet_path = binding.expand_template(values.iter().map(|(key, value)| (*key, *value)).chain(vars));
        let resources = self.tracker.get_resources(owner);
        let Some(target @ Target::File(_)) = self.tracker.find_target(owner, "", &sheet_path) else {
            let hint = suggest_names(&sheet_path, resources.iter().map(|resource| resource.name.as_str()));
            let diagnostic = LinkDiagnostic::new(
                Code::MissingTarget,
                format!("`{}` has no sheet `{sheet_path}`", get_name(self.db, owner)),
            );
            return if output_page.is_deferred { None } else { self.fail_with(diagnostic.with_hint(hint)) };
        };
        let path = self.emit_resource(output_page.is_deferred, owner, target);
        let axis = binding.target_axis.as_ref().map(|axis| format!(" for {axis}")).unwrap_or_default();
        let cells = binding.grid.map(|(columns, rows)| {
            format!(": {columns} columns by {rows} rows, with cells `#r1c1` to `#r{rows}c{columns}`")
        });
        let link = format!("[{}]({})", paths::get_file_name(&path), format_relative_link(output_page, &path));
        Some(format!("Together with `{partner}`, use the sheet {link}{axis}{}.", cells.unwrap_or_default()))
    }
}

fn format_relative_link(output_page: &OutputPage, path: &str) -> String {
    encode_path(&paths::make_relative(output_page.get_directory(), path))
}
