//! Updates every tracked copy that was not edited in place.

use sklink_compiler::{Db, expand_tracked_copies, locate_range, parse_outline, read_text};
use sklink_project::Project;
use sklink_project::change::{Plan, PlanBuilder, Rejection, SourceChange};
use sklink_syntax::Edit;
use sklink_syntax::tracked_copy::hash_text;

use crate::error::Error;
use crate::finding::Kind;
use crate::skipped_check::SkippedCheck;
use crate::source_index::SourceIndex;
use crate::tracked::{ResolvedCopy, resolve_tracked_copies};

pub(super) fn plan_tracked_copies(project: &Project) -> Result<Plan, Error> {
    let sources = SourceIndex::from_tracked_copies(project)?;
    let (copies, diagnostics) = resolve_tracked_copies(&sources);
    let mut builder = PlanBuilder::default();
    copies.iter().for_each(|copy| add_copy_update(&sources, &mut builder, copy));
    for skipped_check in &sources.skipped_checks {
        if let SkippedCheck::File { path, reason } = skipped_check {
            builder.add_refusal(path, 1, reason);
        }
    }
    let paths: Vec<_> = copies
        .chunk_by(|a, b| a.source_file.file == b.source_file.file)
        .map(|copies| &copies[0].source_file.path)
        .collect();
    let plan = builder.verify(project, |before, after| {
        Rejection::require_none(paths.iter().filter_map(|path| check_updated_copies(before, after, path).err()))
    });
    Ok(Plan { diagnostics, ..plan })
}

/// Adds the step that updates `copy`, or its refusal. Adds nothing if it is up to date.
fn add_copy_update(sources: &SourceIndex, builder: &mut PlanBuilder, copy: &ResolvedCopy) {
    let path = &copy.source_file.path;
    let get_line = || locate_range(sources.db, copy.source_file.file, copy.directive.range.clone()).start_line as u32;
    match create_copy_edits(copy) {
        Ok(edits) if edits.is_empty() => {}
        Ok(edits) => {
            let mut change = SourceChange::default();
            change.edit_file(path, edits);
            builder.add_step(path, get_line(), 1, change);
        }
        Err(reason) => builder.add_refusal(path, get_line(), reason),
    }
}

/// The edits that update `copy`, or the reason why it must not be updated.
pub(crate) fn create_copy_edits(copy: &ResolvedCopy) -> Result<Vec<Edit>, &'static str> {
    if copy.get_drift_kind() == Some(Kind::Edited) {
        Err(
            "this tracked copy was edited in place; move the change to its source, or empty the copy to discard the change",
        )
    } else if copy.needs_build {
        Err("its source names another skill's files or contains a pick block, which needs a build; use a `link` block")
    } else {
        copy.create_update_edits()
            .ok_or("the opening marker has no room for a hash; write its fields on one line, in braces")
    }
}

/// The invariant of `sync`: the file at `path` keeps its directives, and a second run leaves its updated copies alone.
pub(crate) fn check_updated_copies(before: &Project, after: &Project, path: &str) -> Result<(), Rejection> {
    let [old_directives, new_directives] = [before, after].map(|project| list_directive_texts(project, path));
    if old_directives.len() != new_directives.len() {
        return Err(Rejection::new(path, "the source's text would hide or add a marker or a link block here"));
    }
    let (db, file) = (after.db(), after.db().intern_file(path));
    let is_settled = |index: usize| {
        let copy = parse_outline(db, file).directives[index].copy.as_ref();
        let copies = expand_tracked_copies(db, file);
        let expanded = copies
            .binary_search_by_key(&index, |copy| copy.directive)
            .ok()
            .and_then(|at| copies[at].text.as_ref().ok());
        copy.zip(expanded).is_some_and(|(copy, text)| copy.has_valid_hash && copy.synced_hash == Some(hash_text(text)))
    };
    let mut changed_indices = (0..new_directives.len()).filter(|&index| old_directives[index] != new_directives[index]);
    changed_indices
        .all(is_settled)
        .ok_or_else(|| Rejection::new(path, "the source's text would parse differently between these markers"))
}

fn list_directive_texts<'a>(project: &'a Project, path: &str) -> Vec<&'a str> {
    let (db, file) = (project.db(), project.db().intern_file(path));
    let text = read_text(db, file).map_or("", |decoded| &decoded.text);
    parse_outline(db, file).directives.iter().map(|directive| &text[directive.range.clone()]).collect()
}
