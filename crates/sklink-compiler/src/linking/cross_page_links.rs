//! Links from one output page to a renumbered heading of another. Pages may link to each other, so these links are
//! rewritten after every page is expanded.

use sklink_syntax::name::to_nfc;
use sklink_syntax::{Edit, Markdown, Reference, apply_outermost_edits};

use super::linker::Linker;
use super::page::{Origin, OutputPage, RenumberedPage};
use super::{Content, Linked};
use crate::included_text::list_heading_anchors;
use crate::parse::{get_content, is_valid_utf8};
use crate::{index_anchors, is_markdown, paths};

impl Linker<'_> {
    /// Records the `anchors` that the headings of the whole file `origin` have in `output_page`, if one has changed.
    pub(super) fn record_page_anchors(&mut self, output_page: &OutputPage, origin: &Origin, anchors: Vec<String>) {
        let file = origin.page.file;
        if !anchors.is_empty() && anchors.as_slice() != list_heading_anchors(self.db, file) {
            self.renumbered_pages.insert(output_page.path.clone(), RenumberedPage { file, anchors });
        }
    }

    pub(super) fn retarget_cross_page_links(&mut self) {
        if self.renumbered_pages.is_empty() {
            return;
        }
        let pages = self.linked.files.iter().filter(|(path, _)| path.as_str() == Linked::ENTRY || is_markdown(path));
        let rewritten: Vec<_> = pages
            .filter_map(|(path, content)| Some((path.clone(), Content::Text(self.rewrite_page_links(path, content)?))))
            .collect();
        self.linked.files.extend(rewritten);
    }

    /// Returns the new text of the output page at `path`, or `None` if no link changes.
    fn rewrite_page_links(&self, path: &str, content: &Content) -> Option<String> {
        let text: &str = match content {
            Content::Text(text) => text,
            Content::Copy { path: source_path, .. } => {
                let file = self.db.intern_file(source_path);
                is_valid_utf8(self.db, file).then(|| get_content(self.db, file))?
            }
        };
        let create_edit = |link: &Reference| {
            let anchor = self.find_renumbered_anchor(path, link)?;
            let start = link.range.start + text[link.range.clone()].find('#')? + 1;
            Some(Edit::new(start..link.range.end, anchor))
        };
        let edits: Vec<_> = Markdown::parse_file(text).references.iter().filter_map(create_edit).collect();
        (!edits.is_empty()).then(|| apply_outermost_edits(text, 0..text.len(), edits))
    }

    /// Returns the output anchor of the heading that `link` in the page `from` names, if the source has another.
    fn find_renumbered_anchor(&self, from: &str, link: &Reference) -> Option<&str> {
        let (fragment, written) = (link.decode_fragment()?, link.decode_path());
        if written.is_empty() || written.starts_with('/') {
            return None;
        }
        // As in `find_target`, a path is relative to its file, or else to the skill's root.
        let candidates = [paths::get_parent(from), ""].map(|base| paths::resolve_path(base, &to_nfc(&written)));
        let target = candidates.iter().find(|path| self.linked.files.contains_key(*path))?;
        let page = self.renumbered_pages.get(target)?;
        let index = index_anchors(self.db, page.file).find_heading(&fragment)?;
        let anchor = page.anchors.get(index)?;
        (*anchor != list_heading_anchors(self.db, page.file)[index]).then_some(anchor.as_str())
    }
}
