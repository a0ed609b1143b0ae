//! Lints. A lint of one document records its dependencies on other documents, so that a build can cache its result.

mod anchors;
mod bindings;
mod budgets;
mod case_collisions;
mod conflict_markers;
mod context;
mod dynamic_text;
mod edition_links;
mod excluded_mentions;
mod foreign_paths;
mod front_matter;
mod host_compatibility;
mod hosted_skill;
mod ignored_files;
mod lfs_pointers;
mod links;
mod misplaced_paths;
mod missing_file;
mod path_context;
mod path_use;
mod path_words;
mod physical_ids;
mod plugin_names;
mod references;
mod script_calls;
mod scripts;
mod settings;
mod similar_descriptions;
mod suppress;
mod target_output;
mod upload;

pub use self::budgets::{get_linked_entry, get_target_listing_entry};
use self::context::Lint;
pub use self::context::locate_key;
pub use self::dynamic_text::find_dynamic_text;
pub(crate) use self::edition_links::check_edition_links;
pub use self::settings::{Level, Lints};
pub(crate) use self::target_output::check_target_output;
pub use self::upload::check_archive;
use crate::host::LintSettings;
use crate::parse::is_valid_utf8;
use crate::tracker::DependencyTracker;
use crate::{CheckResult, Code, Db, Diagnostic, Document, Library, NameStatus, Severity};
use crate::{get_link_attributes, get_name_status, iter_pages};

pub(crate) fn run_lints<'a>(tracker: &'a DependencyTracker<'a>, document: Document, checked: &mut CheckResult) {
    let db = tracker.db;
    checked.diagnostics.extend(ignored_files::check_ignored_references(db, document));
    let mut lint = Lint { db, tracker, document, lints: LintSettings::get(db).lints(db), checked, suggestion_count: 0 };
    lint.check_front_matter();
    lint.check_bindings();
    lint.check_body_length();
    lint.check_dynamic_text();
    lint.check_directory_hosts();
    lint.check_case_collisions();
    lint.check_scripts();
    lint.check_lfs_pointers();
    for page in iter_pages(db, document).filter(|page| is_valid_utf8(db, page.file)) {
        lint.check_conflict_markers(page.file, true);
        lint.check_references(page);
        lint.check_plugin_names(page);
        lint.check_link_blocks(page);
        lint.check_physical_ids(page);
        lint.check_suppressions(page);
    }
}

/// The lints that compare all documents. The caller must pass the result to [`apply_lint_levels`].
pub fn check_library(db: &dyn Db) -> Vec<Diagnostic> {
    let is_counted = |document: &Document| {
        !get_link_attributes(db, *document).broken && *get_name_status(db, *document) == NameStatus::Unique
    };
    let documents: Vec<_> = Library::get(db).documents(db).iter().copied().filter(is_counted).collect();
    let mut diagnostics = budgets::check_listings(db, &documents);
    diagnostics.extend(excluded_mentions::check_excluded_mentions(db, &documents));
    diagnostics.extend(case_collisions::check_document_paths(db, Library::get(db).documents(db)));
    if LintSettings::get(db).lints(db).get_level(Code::AlikeDescriptions) != Level::Off {
        diagnostics.extend(similar_descriptions::check_descriptions(db, &documents));
    }
    diagnostics
}

/// Sets each diagnostic's severity from its configured level, removes disabled and suppressed lints, and sorts the
/// rest.
pub fn apply_lint_levels(db: &dyn Db, diagnostics: &mut Vec<Diagnostic>) {
    let lints = LintSettings::get(db).lints(db);
    diagnostics.retain_mut(|diagnostic| {
        let level = lints.get_level(diagnostic.code);
        diagnostic.severity = if level == Level::Error { Severity::Error } else { Severity::Warning };
        diagnostic.code.get_severity() == Severity::Error
            || level != Level::Off && !suppress::is_suppressed(db, diagnostic)
    });
    diagnostics.sort();
    diagnostics.dedup();
}
