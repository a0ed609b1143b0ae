//! Links that do not resolve.

use super::context::Lint;
use super::path_use::{PathUse, is_file_path, is_placeholder, is_sample_page};
use crate::external_path::ExternalPath;
use crate::output_layout::is_shipped_with_plugin;
use crate::parse::get_content;
use crate::resources::get_markdown_page;
use crate::{
    Code, Document, Layout, Library, Page, Target, find_host_directory, find_target, get_name, parse_outline, paths,
};

impl Lint<'_> {
    pub(super) fn check_references(&mut self, page: Page) {
        if is_sample_page(page) {
            return;
        }
        let outline = parse_outline(self.db, page.file);
        for reference in outline.references.iter().filter(|it| outline.find_directive_at(it.range.start).is_none()) {
            let path = reference.decode_path();
            self.check_link(PathUse { link: Some(reference), ..PathUse::new(page, &reference.range, &path) });
        }
        // A catalog of one file has no files, so its commands name those of the skill that links it.
        if !self.document.is_single_file(self.db) {
            self.check_path_words(page);
        }
    }

    fn check_link(&mut self, path_use: PathUse) {
        let (db, PathUse { page, path, .. }) = (self.db, path_use);
        let from = paths::get_parent(page.name);
        if path.is_empty() {
            return path_use.link.into_iter().for_each(|link| self.check_anchor(page, link, page.file));
        }
        match find_target(db, self.document, from, path) {
            Some(target) => self.check_target_anchor(path_use, self.document, target),
            None if is_placeholder(path) || path.starts_with(['/', '~']) => {}
            None if !is_file_path(path) && !path.starts_with("../") => {}
            None => match ExternalPath::new(db, self.document, page, path) {
                Some(external) => self.check_external_path(path_use, &external),
                None => self.report_missing_file(path_use, self.document, &paths::resolve_path(from, path)),
            },
        }
    }

    pub(super) fn check_external_path(&mut self, path_use: PathUse, external: &ExternalPath) {
        let (db, PathUse { page, path, .. }, project_path) = (self.db, path_use, &external.project_path);
        let is_mirror = Library::get(db).layout(db) == Layout::Mirror;
        let plugin =
            self.document.plugin(db).filter(|plugin| paths::strip_directory(&plugin.directory, project_path).is_some());
        let (message, hint) = if let Some((owner, inside)) = external.resolve_sibling(self.tracker) {
            match self.tracker.find_target(owner, "", &inside) {
                None if !matches!(inside.as_str(), "" | ".") => {
                    return self.report_missing_file(path_use, owner, &inside);
                }
                target => target.into_iter().for_each(|target| self.check_target_anchor(path_use, owner, target)),
            }
            let is_relocated =
                path_use.link.is_some() && external.resolve_from_catalog(self.tracker, self.document).is_some();
            if is_mirror || is_relocated || external.split_sibling_directory().0 == get_name(db, owner) {
                return;
            }
            (
                format!("`{path}` works in the source, but not where skills are installed side by side"),
                format!("link to `../{}/`, or use a `call` or an `include`", get_name(db, owner)),
            )
        } else if paths::escapes_base(project_path) || !self.tracker.check_path_exists(project_path) {
            if let Some(corrected) = self.correct_misplaced_path(path_use) {
                return self.report_misplaced_path(path_use, corrected);
            }
            let message = format!("`{path}` is outside the skill, and is not a file of the project");
            return self.report_dead_path(Code::DeadLink, path_use, message, None);
        } else if is_mirror && plugin.is_some()
            || is_shipped_with_plugin(db, self.document) && (plugin.is_some() || self.document.plugin(db).is_none())
        {
            return;
        } else {
            (
                format!("`{path}` is outside the skill, so the link breaks when the skill is installed"),
                "move the file into the skill, or into a catalog to include".to_owned(),
            )
        };
        // A host reads its own directory in place.
        if self.is_for_humans(page) || find_host_directory(self.document.get_directory(db)).is_some() {
            return;
        }
        let diagnostic = if plugin.is_some_and(|plugin| self.has_any_path(plugin, &[".claude-plugin"])) {
            let message = format!("`{path}` works in the plugin, and breaks where its skills are shipped one by one");
            let hint = "set `layout = \"mirror\"` in sklink.toml to build plugins whole";
            self.create_diagnostic(Code::NeedsWholePlugin, page.file, path_use.range.clone(), message).with_hint(hint)
        } else {
            self.create_diagnostic(Code::LeavesSkill, page.file, path_use.range.clone(), message).with_hint(hint)
        };
        self.report_diagnostic(diagnostic);
    }

    /// Whether `page` is for those who browse the repository: a README, or a page beside the entry that it never names.
    fn is_for_humans(&self, page: Page) -> bool {
        let entry = self.document.entry(self.db);
        paths::get_file_name(page.name).to_lowercase().starts_with("readme")
            || page.file != entry && !page.name.contains('/') && !get_content(self.db, entry).contains(page.name)
    }

    fn check_target_anchor(&mut self, path_use: PathUse, owner: Document, target: Target) {
        if let Some(link) = path_use.link.filter(|link| link.decode_fragment().is_some())
            && let Some(Page { file, .. }) = get_markdown_page(self.db, owner, target)
        {
            self.check_anchor(path_use.page, link, file);
        }
    }
}
