//! The query that collects all diagnostics of one document.

use crate::edition_check::EditionCheck;
use crate::front_matter::parse_metadata;
use crate::parse::{get_content, get_read_error, locate_range};
use crate::shared_copies::check_shared_copies;
use crate::tracker::DependencyTracker;
use crate::{CheckResult, Code, Database, Db, Diagnostic, Document, Layout, Library, Location, NameStatus};
use crate::{check_conditions, get_name, iter_pages, lint, list_targets, parse_front_matter, parse_outline, read_text};

#[salsa::tracked]
pub fn check_document(db: &dyn Db, document: Document) -> CheckResult {
    let mut checked = CheckResult::default();
    if document.is_library(db) {
        return checked;
    }
    let tracker = DependencyTracker::new(db, Some(document));
    match tracker.get_name_status(document) {
        NameStatus::MirrorOf(_) => {
            checked.redundant = !document.is_host_only(db) && Library::get(db).layout(db) != Layout::Mirror
        }
        NameStatus::DuplicateOf(_) if document.is_host_only(db) || Library::get(db).layout(db) != Layout::Mirror => {
            checked.redundant = true;
            // A target that keeps source paths emits the duplicate too.
            if document.is_host_only(db) || list_targets(db).iter().all(|it| it.spec(db).layout != Layout::Mirror) {
                return CheckResult { dependencies: tracker.into_dependencies(), ..checked };
            }
        }
        NameStatus::ConflictsWith(other) => checked.diagnostics.push(create_duplicate_name_error(db, document, *other)),
        _ => {}
    }
    checked.diagnostics.extend(document.problems(db).iter().chain(&parse_metadata(db, document).1).cloned());
    checked.diagnostics.extend_from_slice(check_shared_copies(db, document));
    checked.diagnostics.extend(check_empty_body(db, document));
    checked.diagnostics.extend(check_conditions(db, document.entry(db)));
    for page in iter_pages(db, document).skip(1) {
        // A file that is not valid UTF-8 can be copied, but not linked.
        let outline = parse_outline(db, page.file);
        if read_text(db, page.file).is_err() || !outline.directives.is_empty() || !outline.conditions.is_empty() {
            checked.diagnostics.extend(get_read_error(db, page.file));
        }
        checked.diagnostics.extend(check_conditions(db, page.file));
    }

    checked.broken = checked.diagnostics.iter().any(Diagnostic::is_error);

    let editions = EditionCheck::new(&tracker, document);
    editions.check_links(&mut checked);
    lint::run_lints(&tracker, document, &mut checked);
    editions.check_outputs(&mut checked);
    lint::apply_lint_levels(db, &mut checked.diagnostics);
    checked.dependencies.append(&mut tracker.into_dependencies());
    checked
}

/// Returns the diagnostics of every document, sorted by location.
pub fn check_all(db: &Database) -> Vec<Diagnostic> {
    let mut diagnostics =
        db.map_parallel(db.documents(), |db, &document| check_document(db, document).diagnostics.clone()).concat();
    diagnostics.sort();
    diagnostics
}

fn create_duplicate_name_error(db: &dyn Db, document: Document, other: Document) -> Diagnostic {
    let file = document.entry(db);
    let location = parse_front_matter(db, file)
        .map_or(Location::from_path(file.path(db)), |front| locate_range(db, file, front.get_key_range("name")));
    let message =
        format!("the name `{}` also belongs to {}, which differs", get_name(db, document), other.get_path(db));
    let in_two_plugins = document.plugin(db).zip(other.plugin(db)).is_some_and(|(own, theirs)| own != theirs);
    Diagnostic::new(Code::DuplicateName, location, message)
        .with_related(Location::from_path(other.get_path(db)), "the other definition")
        .with_hint("rename one, or leave one out with `exclude` in sklink.toml")
        .with_hints(
            in_two_plugins.then(|| "with `layout = \"mirror\"` in sklink.toml, names count per plugin".to_owned()),
        )
}

fn check_empty_body(db: &dyn Db, document: Document) -> Option<Diagnostic> {
    let file = document.entry(db);
    let (text, end) = (get_content(db, file), parse_front_matter(db, file).ok()?.get_end_offset());
    text[end..].trim().is_empty().then(|| {
        let closer = text[..end].trim_end().len();
        let message = format!("the {} has nothing after its front matter", document.kind(db).as_noun());
        Diagnostic::new(Code::EmptyBody, locate_range(db, file, closer - 3..closer), message)
            .with_hint("write its instructions below this line")
    })
}
