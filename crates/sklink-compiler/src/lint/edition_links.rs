//! Markdown links that work in the source, but lead to a heading, a file or a skill that an edition lacks.

use sklink_syntax::Reference;

use crate::external_path::ExternalPath;
use crate::parse::get_content;
use crate::resources::get_markdown_page;
use crate::tracker::DependencyTracker;
use crate::{Code, Diagnostic, Document, Edition, File, Page, Target, find_target, get_name, index_anchors};
use crate::{iter_pages, locate_range, parse_outline, paths, resolve_conditions};

pub(crate) fn check_edition_links(tracker: &DependencyTracker, skill: Document, edition: Edition) -> Vec<Diagnostic> {
    let db = tracker.db;
    let has_conditions = iter_pages(db, skill).any(|page| !parse_outline(db, page.file).conditions.is_empty());
    let has_selection = edition.get_spec(db).is_some_and(|spec| spec.skills.is_some() || !spec.exclude.is_empty());
    let mut diagnostics = Vec::new();
    for page in iter_pages(db, skill).filter(|_| has_conditions || has_selection) {
        let view = resolve_conditions(db, page.file, edition);
        let (text, outline) = (get_content(db, view), parse_outline(db, view));
        let mut report = |range: &std::ops::Range<usize>, (code, message): (Code, String)| {
            if outline.find_directive_at(range.start).is_none() {
                let diagnostic = Diagnostic::new(code, locate_range(db, view, range.clone()), message);
                diagnostics.push(diagnostic.with_hint("put the reference in a `sklink:if` condition"));
            }
        };
        let find_excluded_skill = |page: Page, path: &str| {
            let (owner, _) =
                ExternalPath::new(db, skill, page, path).filter(|_| has_selection)?.resolve_sibling(tracker)?;
            let message = || format!("`{path}` is in `{}`, which is left out", get_name(db, owner));
            (!edition.includes_skill(db, owner)).then(|| (Code::DeadLink, message()))
        };
        for link in &outline.references {
            let defect = find_excluded_skill(page, &link.decode_path())
                .or_else(|| has_conditions.then(|| check_own_link(tracker, skill, page, link, edition))?);
            defect.into_iter().for_each(|defect| report(&link.range, defect));
        }
        for word in outline.code.iter().filter(|_| has_selection).flat_map(|code| code.iter_path_words(text)) {
            // Commands run from the skill's root.
            let defect = find_excluded_skill(Page { name: "", ..page }, &text[word.range.clone()]);
            defect.into_iter().for_each(|defect| report(&word.range, defect));
        }
    }
    diagnostics
}

fn check_own_link(
    tracker: &DependencyTracker,
    skill: Document,
    page: Page,
    link: &Reference,
    edition: Edition,
) -> Option<(Code, String)> {
    let (db, path) = (tracker.db, link.decode_path());
    let target =
        if path.is_empty() { None } else { Some(find_target(db, skill, paths::get_parent(page.name), &path)?) };
    let source = target.map_or(Some(page), |target| get_markdown_page(db, skill, target))?.file;
    let view = Some(resolve_conditions(db, source, edition)).filter(|view| *view != source)?;
    if matches!(target, Some(Target::File(_))) && get_content(db, view).trim().is_empty() {
        return Some((Code::DeadLink, format!("`{path}` is left out, since a condition removes all of its text")));
    }
    let fragment = link.decode_fragment()?;
    let has_anchor = |file: File| index_anchors(db, file).resolve_fragment(&fragment).is_some();
    // A link block may add the heading.
    let has_link_blocks = parse_outline(db, view).directives.iter().any(|directive| directive.copy.is_none());
    (has_anchor(source) && !has_anchor(view) && !has_link_blocks)
        .then(|| (Code::DeadAnchor, format!("a condition removes the heading for `#{fragment}`")))
}
