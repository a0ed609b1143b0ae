//! Project-wide lints. `check` runs them and `build` does not, since they read every source.

mod fix;
mod grouping;
mod ignored_markers;
mod ignored_plugin_files;
mod move_fixes;
mod name_fixes;
mod skill_paths;
pub(crate) mod uncompiled;

use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Diagnostic, Document, EdgeKind, Graph, Kind, Level};
use sklink_compiler::{apply_lint_levels, check_library, get_link_attributes, get_name, locate_key};
use sklink_syntax::name::format_name_list;

pub use self::fix::{count_lint_fixes, plan_lint_fixes};
pub use self::grouping::group_diagnostics;
pub use self::move_fixes::add_move_fixes;
pub use self::name_fixes::confirm_name_fixes;
use crate::Project;

impl Project {
    /// The part of [`Project::collect_diagnostics`] that compares all documents, so its cost is the same after any edit.
    pub fn run_project_lints(&self) -> Vec<Diagnostic> {
        let is_enabled = |code| self.config().lints.get_level(code) != Level::Off;
        let mut diagnostics = check_library(self.db());
        if is_enabled(Code::UnusedCatalog) {
            diagnostics.extend(self.check_unused_catalogs());
        }
        if is_enabled(Code::ShippedUncompiled) {
            diagnostics.extend(uncompiled::check_uncompiled_links(self));
        }
        let mut plugin_diagnostics = self.check_plugin_outputs();
        // A manifest in the sources may ship the same link block.
        plugin_diagnostics.retain(|new| {
            new.code != Code::ShippedUncompiled
                || !diagnostics.iter().any(|old| old.code == new.code && old.location == new.location)
        });
        diagnostics.append(&mut plugin_diagnostics);
        if is_enabled(Code::IgnoredMarker) {
            diagnostics.extend(ignored_markers::check_ignored_markers(self));
        }
        diagnostics.extend(skill_paths::check_skill_paths(self));
        diagnostics.extend(ignored_plugin_files::check_ignored_plugin_files(self));
        apply_lint_levels(self.db(), &mut diagnostics);
        diagnostics
    }

    fn check_unused_catalogs(&self) -> Vec<Diagnostic> {
        let db = self.db();
        let is_catalog =
            |document: &Document| document.kind(db) == Kind::Catalog && !get_link_attributes(db, *document).broken;
        let unused_in = |graph: Graph| -> Vec<Document> {
            let uses = graph.edges.iter().filter(|it| it.kind != EdgeKind::Binding && it.from != it.to);
            let used: FxHashSet<_> = uses.filter_map(|edge| edge.to.as_document()).collect();
            let documents = graph.nodes.iter().filter_map(|node| node.as_document());
            documents.filter(|document| is_catalog(document) && !used.contains(document)).collect()
        };
        // Most projects skip building the graph, and most others skip the directory walk.
        if !db.documents().iter().any(is_catalog) || unused_in(Graph::new(db, &[])).is_empty() {
            return Vec::new();
        }
        let report = |catalog| {
            let message = format!("nothing uses the catalog `{}`", get_name(db, catalog));
            let hint = match &get_link_attributes(db, catalog).axes[..] {
                [] => "include it in a skill, or delete it".to_owned(),
                axes => format!("include it in a skill, add a pick block for {}, or delete it", format_name_list(axes)),
            };
            Diagnostic::new(Code::UnusedCatalog, locate_key(db, catalog, "name"), message).with_hint(hint)
        };
        unused_in(Graph::new(db, &self.list_other_markdown())).into_iter().map(report).collect()
    }
}
