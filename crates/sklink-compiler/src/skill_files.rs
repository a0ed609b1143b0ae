//! The diagnostics of one edition of a skill, for callers that do not write through a build.

use crate::edition_check::{list_link_diagnostics, list_output_diagnostics};
use crate::tracker::DependencyTracker;
use crate::{Db, Diagnostic, Document, Edition, Severity};
use crate::{apply_lint_levels, check_document, list_targets};

/// Returns the diagnostics of `skill` in `edition`, which need not be configured, and whether one breaks it.
pub fn check_edition(db: &dyn Db, skill: Document, edition: Edition) -> (Vec<Diagnostic>, bool) {
    let (checked, key) = (check_document(db, skill), edition.get_key(db));
    let is_configured = matches!(edition, Edition::Target(target) if list_targets(db).contains(&target));
    let default_key = Edition::Default.get_key(db);
    let is_relevant = |diagnostic: &&Diagnostic| match edition {
        _ if checked.broken && diagnostic.is_error() => true,
        Edition::Default => diagnostic.applies_to(&key),
        _ if is_configured => diagnostic.applies_to(&key),
        _ => diagnostic.applies_to(&default_key) && (diagnostic.editions.is_empty() || !diagnostic.is_error()),
    };
    let mut diagnostics: Vec<_> = checked.diagnostics.iter().filter(is_relevant).cloned().collect();
    if !is_configured && !checked.broken {
        let tracker = DependencyTracker::new(db, Some(skill));
        let mut own = list_link_diagnostics(&tracker, skill, edition);
        if edition != Edition::Default {
            let output_diagnostics = list_output_diagnostics(&tracker, skill, edition).into_iter();
            own.extend(output_diagnostics.map(|diagnostic| diagnostic.name_editions(vec![key.clone()])));
        }
        own.retain(|new| !diagnostics.iter().any(|old| old.code == new.code && old.location == new.location));
        apply_lint_levels(db, &mut own);
        diagnostics.append(&mut own);
    }
    let is_broken = checked.broken || diagnostics.iter().any(|it| it.code.get_severity() == Severity::Error);
    (diagnostics, is_broken)
}
