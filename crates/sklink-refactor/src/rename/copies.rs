//! Keeps tracked copies and accepted forks in the state in which a rename finds them.

use rustc_hash::FxHashMap;
use sklink_compiler::{Db, File, expand_tracked_copies, parse_outline};
use sklink_drift::{ACCEPTED_FILE, create_copy_update};
use sklink_project::change::Rejection;
use sklink_syntax::mention::find_occurrences;
use sklink_syntax::tracked_copy::{TrackedCopy, hash_text};
use sklink_syntax::{Link, Passages, apply_edits};

use super::draft::Draft;

/// A copy that is up to date, and whose source's text may change.
pub(super) struct AffectedCopy<'a> {
    file: File,
    directive_index: usize,
    copy: &'a TrackedCopy,
}

/// Protects the text of each copy that has its marker's hash, since an edit would make it look edited.
pub(super) fn protect_copies<'a>(draft: &mut Draft<'a>, needles: &[String]) -> Vec<AffectedCopy<'a>> {
    let (db, mut affected_copies) = (draft.db, Vec::new());
    for file in draft.list_pages() {
        for (directive_index, directive) in parse_outline(db, file).directives.iter().enumerate() {
            let Some(copy) = directive.copy.as_ref().filter(|copy| copy.has_valid_hash) else { continue };
            draft.keep_text(file, copy.opener.end..copy.closer);
            let text = &draft.get_text(file)[copy.opener.end..copy.closer];
            let may_change = matches!(directive.link, Ok(Link::List(_)))
                || draft.visible_moves.contains_path(file.path(db))
                || text.contains("](")
                || needles.iter().any(|needle| text.contains(needle));
            let is_current = || get_source_text(db, file, directive_index).map(hash_text) == copy.text_hash;
            affected_copies.extend((may_change && is_current()).then_some(AffectedCopy {
                file,
                directive_index,
                copy,
            }));
        }
    }
    affected_copies
}

fn get_source_text(db: &dyn Db, file: File, directive_index: usize) -> Option<&str> {
    let spliced = expand_tracked_copies(db, file).iter().find(|copy| copy.directive == directive_index)?;
    spliced.text.as_deref().ok().filter(|_| !spliced.needs_build)
}

/// Gives each of `copies` the text that its source has after the other edits of `draft`.
pub(super) fn refresh_copies(draft: &mut Draft, copies: &[AffectedCopy]) -> Result<(), Rejection> {
    if copies.is_empty() {
        return Ok(());
    }
    let preview = draft.to_source_change().preview_project(draft.project)?;
    for &AffectedCopy { file, directive_index, copy } in copies {
        let (path, db) = (file.path(draft.db), preview.db());
        // The verification reports a source that no longer resolves.
        let Some(source_text) = get_source_text(db, db.intern_file(&draft.map_path(path)), directive_index) else {
            continue;
        };
        let Ok(link) = &parse_outline(draft.db, file).directives[directive_index].link else { continue };
        let edits = create_copy_update(draft.get_text(file), copy, link, source_text).ok_or_else(|| {
            Rejection::new(path, "a marker has no room for a hash; write its fields on one line, in braces")
        })?;
        if !edits.is_empty() {
            draft.release_range(file, copy.opener.end..copy.closer);
            edits.into_iter().for_each(|edit| draft.edit_declaration(file, edit.range, edit.text));
        }
    }
    Ok(())
}

/// An accepted fork is identified by the hashes of its passages, which change if they contain a reference.
pub(super) fn update_fork_hashes(draft: &mut Draft) {
    let forks_file = draft.db.intern_file(ACCEPTED_FILE);
    let (forks, mut new_hashes) = (draft.get_text(forks_file), FxHashMap::default());
    for file in draft.list_pages().into_iter().filter(|file| forks.contains(file.path(draft.db))) {
        let text = draft.get_text(file);
        let Ok(new_text) = apply_edits(text, 0..text.len(), draft.iter_edits(file).cloned().collect()) else {
            continue;
        };
        let (before, after) = (Passages::parse_file(text), Passages::parse_file(&new_text));
        if before.as_slice().len() == after.as_slice().len() {
            let pairs = before.as_slice().iter().zip(after.as_slice()).map(|(old, new)| (old.hash, new.hash));
            new_hashes.extend(pairs.filter(|(old, new)| old != new));
        }
    }
    for (old, new) in new_hashes {
        for range in find_occurrences(forks, &format!("{old:016x}")) {
            draft.edit_declaration(forks_file, range, format!("{new:016x}"));
        }
    }
}
