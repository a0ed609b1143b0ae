//! The diagnostics that depend on the edition. Each is reported once, with the editions that have it.

use std::collections::{BTreeMap, BTreeSet};

use crate::conditions::is_active_at;
use crate::linking::EditionRead;
use crate::lint::{check_edition_links, check_target_output};
use crate::parse::get_content;
use crate::target::TargetSettings;
use crate::tracker::DependencyTracker;
use crate::{CheckResult, Code, Db, Diagnostic, Document, Edition, File, Kind, Location};
use crate::{check_conditions, iter_all_editions, locate_key, resolve_conditions};
use crate::{is_markdown, iter_pages, link_document, link_edition, list_targets, locate_range, parse_outline, paths};

pub(crate) struct EditionCheck<'a, 'db> {
    tracker: &'a DependencyTracker<'db>,
    document: Document,
    /// The editions of the document that `build` writes.
    built: Vec<Edition>,
}

impl<'a, 'db> EditionCheck<'a, 'db> {
    pub(crate) fn new(tracker: &'a DependencyTracker<'db>, document: Document) -> Self {
        let (db, hosts) = (tracker.db, tracker.get_hosts());
        let targets = list_targets(db).iter().copied().map(Edition::Target);
        let mut built: Vec<_> = targets.filter(|edition| edition.includes_skill(db, document)).collect();
        built.extend(hosts.iter().copied().map(Edition::Host));
        if document.is_host_only(db) {
            built.clear();
        }
        if built.is_empty() || !document.is_host_only(db) && TargetSettings::get(db).has_default_output(db) {
            built.push(Edition::Default);
        }
        Self { tracker, document, built }
    }

    /// Adds the diagnostics and the dependencies of linking. An error that every built edition has breaks the document.
    pub(crate) fn check_links(&self, checked: &mut CheckResult) {
        let db = self.tracker.db;
        let default_result = link_document(db, self.document);
        checked.dependencies.clone_from(&default_result.dependencies);
        if default_result.diagnostics.is_empty() && default_result.edition_reads.is_empty() {
            return;
        }
        let mut editions_by_diagnostic = BTreeMap::<_, Vec<_>>::new();
        for &edition in &self.built {
            for diagnostic in list_link_diagnostics(self.tracker, self.document, edition) {
                editions_by_diagnostic.entry(diagnostic).or_default().push(edition.get_key(db));
            }
        }
        let mut editions = self.built.clone();
        // An edition that nothing builds is checked only inside the branches that no other edition has.
        while let Some(edition) = self.find_unchecked_edition(&editions) {
            editions.push(edition);
            for diagnostic in list_link_diagnostics(self.tracker, self.document, edition) {
                let mut locations = diagnostic.related.iter().map(|related| &related.location);
                if self.is_unbuilt(&diagnostic.location) || locations.any(|location| self.is_unbuilt(location)) {
                    editions_by_diagnostic.entry(diagnostic).or_default().push(edition.get_key(db));
                }
            }
        }
        for (diagnostic, mut keys) in editions_by_diagnostic {
            keys.dedup();
            let is_common = self.built.iter().all(|edition| keys.contains(&edition.get_key(db)));
            checked.broken |= is_common && diagnostic.is_error();
            checked.diagnostics.push(if is_common { diagnostic } else { diagnostic.name_editions(keys) });
        }
        let mut results: Vec<_> = editions.iter().map(|&edition| link_edition(db, self.document, edition)).collect();
        results.retain(|linked| !std::ptr::eq(*linked, default_result));
        results.dedup_by(|a, b| std::ptr::eq(*a, *b));
        results.iter().for_each(|linked| checked.dependencies.extend(linked.dependencies.iter().cloned()));
    }

    /// Returns an edition outside `checked` that takes another branch of a condition in one of their results.
    fn find_unchecked_edition(&self, checked: &[Edition]) -> Option<Edition> {
        let db = self.tracker.db;
        let reads = checked.iter().flat_map(|&edition| &link_edition(db, self.document, edition).edition_reads);
        let names: BTreeSet<_> =
            reads.filter_map(|read| if let EditionRead::Condition(name) = read { Some(name) } else { None }).collect();
        let is_equivalent =
            |a: Edition, b: Edition| names.iter().all(|it| a.matches_name(db, it) == b.matches_name(db, it));
        names.first()?;
        iter_all_editions(db).find(|&edition| !checked.iter().any(|&other| is_equivalent(edition, other)))
    }

    fn is_unbuilt(&self, location: &Location) -> bool {
        self.list_editions_at(location).is_empty()
    }

    /// Returns the built editions whose text contains `location`.
    fn list_editions_at(&self, location: &Location) -> Vec<Edition> {
        let db = self.tracker.db;
        let is_page =
            is_markdown(&location.path) || paths::get_file_name(&location.path).eq_ignore_ascii_case("SKILL.md");
        let Some((offset, _)) = location.span.filter(|_| is_page) else { return self.built.clone() };
        let file = db.intern_file(&location.path);
        self.built.iter().copied().filter(|&edition| is_active_at(db, file, offset, edition)).collect()
    }

    /// Adds the diagnostics of each built edition's output, and of branches that no edition can have.
    pub(crate) fn check_outputs(&self, checked: &mut CheckResult) {
        let db = self.tracker.db;
        if list_targets(db).is_empty() && !self.has_conditions() {
            return;
        }
        let mut editions_by_diagnostic = BTreeMap::<_, Vec<_>>::new();
        for &edition in self.built.iter().filter(|_| !checked.broken && self.document.kind(db) == Kind::Skill) {
            for diagnostic in list_output_diagnostics(self.tracker, self.document, edition) {
                editions_by_diagnostic.entry(diagnostic).or_default().push(edition.get_key(db));
            }
        }
        let is_in_every_target = list_targets(db).iter().all(|&target| self.built.contains(&Edition::Target(target)));
        for diagnostic in checked.diagnostics.iter_mut().filter(|diagnostic| diagnostic.editions.is_empty()) {
            let editions = self.list_editions_at(&diagnostic.location);
            if !is_in_every_target || editions.len() < self.built.len() && !diagnostic.is_error() {
                // The default edition stands for the requests and the checks that select no target.
                let keys = editions.iter().chain([&Edition::Default]).map(|edition| edition.get_key(db));
                diagnostic.editions = keys.collect();
            }
        }
        checked.diagnostics.extend(editions_by_diagnostic.into_iter().map(|(it, keys)| it.name_editions(keys)));
        iter_pages(db, self.document).for_each(|page| checked.diagnostics.extend(check_dead_branches(db, page.file)));
    }

    fn has_conditions(&self) -> bool {
        let db = self.tracker.db;
        iter_pages(db, self.document).any(|page| !parse_outline(db, page.file).conditions.is_empty())
    }
}

pub(crate) fn list_link_diagnostics(
    tracker: &DependencyTracker,
    document: Document,
    edition: Edition,
) -> Vec<Diagnostic> {
    let diagnostics = link_edition(tracker.db, document, edition).diagnostics.iter();
    diagnostics.map(|diagnostic| diagnostic.to_file_diagnostic(tracker, document.entry(tracker.db))).collect()
}

pub(crate) fn list_output_diagnostics(
    tracker: &DependencyTracker,
    skill: Document,
    edition: Edition,
) -> Vec<Diagnostic> {
    let db = tracker.db;
    let mut diagnostics = check_target_output(tracker, skill, edition);
    diagnostics.extend(check_edition_links(tracker, skill, edition));
    diagnostics.extend(check_missing_values(tracker, skill, edition));
    let view = resolve_conditions(db, skill.entry(db), edition);
    if view != skill.entry(db) && get_content(db, view)[parse_outline(db, view).body.clone()].trim().is_empty() {
        let location = locate_key(db, skill, "name");
        diagnostics.push(
            Diagnostic::new(Code::EmptyBody, location, "conditions remove the whole body of the skill")
                .with_hint("add an `sklink:else` branch, or add the skill to the target's `exclude`"),
        );
    }
    diagnostics
}

/// Reports each `{{name}}` that stays in `edition`, though another target has a value for it.
fn check_missing_values(tracker: &DependencyTracker, skill: Document, edition: Edition) -> Vec<Diagnostic> {
    let db = tracker.db;
    let has_value = |edition: Edition, name: &str| edition.get_spec(db).is_some_and(|it| it.values.contains_key(name));
    let check_read = |read: &EditionRead| {
        let EditionRead::Value(name) = read else { return None };
        let is_missing = !has_value(edition, name)
            && list_targets(db).iter().any(|&target| has_value(Edition::Target(target), name))
            && tracker.lookup_value(skill.entry(db), name).is_none();
        is_missing.then_some(())?;
        let placeholder = format!("{{{{{name}}}}}");
        let location = iter_pages(db, skill).find_map(|page| {
            let view = resolve_conditions(db, page.file, edition);
            let start = get_content(db, view).find(&placeholder)?;
            Some(locate_range(db, view, start..start + placeholder.len()))
        });
        let (location, message) =
            (location.unwrap_or_else(|| locate_key(db, skill, "name")), format!("`{placeholder}` has no value"));
        let hint = format!("add it to the `values` of every target, or give it a default under `[values.{name}]`");
        Some(Diagnostic::new(Code::UnexpandedSyntax, location, message).with_hint(hint))
    };
    link_edition(db, skill, edition).edition_reads.iter().filter_map(check_read).collect()
}

fn check_dead_branches(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let conditions = &parse_outline(db, file).conditions;
    if conditions.is_empty() || !check_conditions(db, file).is_empty() {
        return Vec::new();
    }
    let mut branches = conditions.evaluate_branches(&|_| false);
    for edition in iter_all_editions(db) {
        let evaluated = conditions.evaluate_branches(&|name| edition.matches_name(db, name));
        branches.iter_mut().zip(evaluated).for_each(|(branch, other)| branch.is_active |= other.is_active);
    }
    branches.retain(|branch| !branch.is_active);
    branches.dedup_by(|inner, outer| inner.content.end <= outer.content.end);
    let report_branch = |branch: sklink_syntax::Branch| {
        Diagnostic::new(Code::DeadBranch, locate_range(db, file, branch.marker), "no target or host gets this branch")
            .with_hint("an earlier branch or an enclosing condition already decides its names")
    };
    branches.into_iter().map(report_branch).collect()
}
