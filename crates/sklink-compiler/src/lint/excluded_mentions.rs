//! Prose that tells an agent to use a skill that a target leaves out.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::editions::get_page_text;
use crate::{Code, Db, Diagnostic, Document, Edition, Kind, MentionKind};
use crate::{find_mentions, get_name, iter_pages, list_targets, locate_range, parse_outline};
use crate::{render_skill, resolve_conditions};

/// Reports the first mention of each excluded skill in each of `documents`. Mentions depend on every name, so a build
/// does not run this lint.
pub(super) fn check_excluded_mentions(db: &dyn Db, documents: &[Document]) -> Vec<Diagnostic> {
    let mut editions_by_diagnostic = BTreeMap::<_, Vec<_>>::new();
    for edition in list_targets(db).iter().copied().map(Edition::Target) {
        let skills = documents.iter().copied().filter(|it| it.kind(db) == Kind::Skill && !it.is_host_only(db));
        let (included, excluded): (Vec<_>, Vec<_>) = skills.partition(|&skill| edition.includes_skill(db, skill));
        for skill in included.into_iter().filter(|_| !excluded.is_empty()) {
            for diagnostic in check_skill(db, skill, edition) {
                editions_by_diagnostic.entry(diagnostic).or_default().push(edition.get_key(db));
            }
        }
    }
    editions_by_diagnostic.into_iter().map(|(diagnostic, keys)| diagnostic.name_editions(keys)).collect()
}

fn check_skill(db: &dyn Db, skill: Document, edition: Edition) -> Vec<Diagnostic> {
    // A replacement may remove the name.
    let is_in_output = |page_name: &str, name: &str| {
        let rendered = render_skill(db, skill, edition);
        let content = rendered.list_files().into_iter().find(|(path, _)| path.eq_ignore_ascii_case(page_name));
        content.and_then(|(_, content)| get_page_text(db, content)).is_some_and(|text| text.contains(name))
    };
    let (mut seen, mut diagnostics) = (FxHashSet::default(), Vec::new());
    for page in iter_pages(db, skill) {
        let view = resolve_conditions(db, page.file, edition);
        for mention in find_mentions(db, view) {
            let name = get_name(db, mention.target);
            if matches!(mention.kind, MentionKind::Skill | MentionKind::Invocation)
                && !edition.includes_skill(db, mention.target)
                && parse_outline(db, view).find_directive_at(mention.range.start).is_none()
                && seen.insert(mention.target)
                && is_in_output(page.name, name)
            {
                let location = locate_range(db, view, mention.range.clone());
                let diagnostic = Diagnostic::new(Code::DeadLink, location, format!("the skill `{name}` is left out"));
                diagnostics.push(diagnostic.with_hint("put the reference in a `sklink:if` condition"));
            }
        }
    }
    diagnostics
}
