//! Links to headings that do not exist.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::name::{find_similar_names, to_anchor};
use sklink_syntax::{Edit, Reference};

use super::context::Lint;
use super::path_context::is_in_sample;
use crate::parse::get_content;
use crate::{Code, Db, File, Fix, Page, index_anchors, parse_outline, paths};

impl Lint<'_> {
    /// `file` is the target of `reference`.
    pub(super) fn check_anchor(&mut self, page: Page, reference: &Reference, file: File) {
        let Some(fragment) = reference.decode_fragment() else { return };
        // A link block may add headings to the file.
        if self.tracker.read_markdown(file).1.directives.iter().any(|directive| directive.copy.is_none()) {
            return;
        }
        let anchors = index_anchors(self.db, file);
        let is_line = fragment.strip_prefix('L').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let is_top = !fragment.contains(char::is_alphanumeric) || fragment.eq_ignore_ascii_case("top");
        if is_line || is_top || anchors.resolve_fragment(&fragment).is_some() {
            return;
        }
        // An agent finds a heading that a nested fence has left inside a code block.
        if is_in_sample(self.db, page.file, reference.range.start)
            || index_heading_lines(self.db, file).contains(&*fragment)
        {
            return;
        }
        let certain = index_title_cores(self.db, file).get(&fold_anchor(&fragment)).and_then(Option::as_deref);
        let near = if let Some(anchor) = certain {
            vec![anchor]
        } else if self.try_reserve_suggestion() {
            find_similar_names(&fragment, anchors.iter_anchors())
        } else {
            Vec::new()
        };
        let range = reference.range.clone();
        let start = get_content(self.db, page.file)[range.clone()].find('#').map(|at| range.start + at + 1);
        let fix = |near: &&str| {
            Some(Fix::new(format!("Change to `#{near}`"), certain.is_some(), [Edit::new(start?..range.end, *near)]))
        };
        let message = format!("{} has no heading for `#{fragment}`", paths::get_file_name(file.path(self.db)));
        let diagnostic = self
            .create_diagnostic(Code::DeadAnchor, page.file, range.clone(), message)
            .with_hints(near.first().map(|near| match certain {
                Some(_) => format!("write `#{near}`"),
                None => format!("did you mean `#{near}`?"),
            }))
            .with_fixes(near.iter().filter_map(fix));
        self.report_diagnostic(diagnostic);
    }
}

/// The anchors of the lines that look like a heading below the title, even in code. One `#` starts a comment there.
#[salsa::tracked]
fn index_heading_lines(db: &dyn Db, file: File) -> FxHashSet<String> {
    let titles = get_content(db, file).lines().filter_map(|line| line.strip_prefix("##"));
    titles.map(|title| to_anchor(title.trim_start_matches('#').trim())).collect()
}

/// The anchor of each heading, by its folded title without the qualifier, as in "Trust (deprecated)" or "R1: Loops".
/// The value is `None` if several headings have that key.
#[salsa::tracked]
fn index_title_cores(db: &dyn Db, file: File) -> FxHashMap<String, Option<String>> {
    let (outline, mut index) = (parse_outline(db, file), FxHashMap::default());
    for (heading, anchor) in outline.headings.iter().zip(outline.get_heading_anchors()) {
        let title = heading.title.as_str();
        let end = [" (", ": ", " — ", " – ", " - ", "（", "："].iter().filter_map(|mark| title.find(mark)).min();
        let mut keys = vec![fold_anchor(title), fold_anchor(&title[..end.unwrap_or(title.len())])];
        keys.dedup();
        for key in keys.into_iter().filter(|key| !key.is_empty()) {
            index.entry(key).and_modify(|other| *other = None).or_insert_with(|| Some(anchor.clone()));
        }
    }
    index
}

/// The letters and digits of `text` after its section number, in lower case.
fn fold_anchor(text: &str) -> String {
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let title = if unnumbered.starts_with([' ', '-', ')']) { unnumbered } else { text };
    title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
