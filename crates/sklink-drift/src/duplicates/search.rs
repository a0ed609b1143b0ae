//! The queries that combine the duplicates of all units.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Database, Db, get_digest};
use sklink_syntax::PassageKind;

use super::duplicate::{Duplicate, Usage, create_id};
use super::files::FileSelection;
use super::inventory::{group_identical_files, list_inventory, list_size_collisions, measure_file};
use super::runs::{PassageUsages, has_enough_words};
use super::sections::list_sections;
use super::texts::RepeatedTexts;
use crate::inputs::Inputs;
use crate::passages::corpus::{Corpus, PassageId, PassageRange, build_corpus};
use crate::skipped_check::SkippedCheck;

#[derive(Clone, Debug, Default)]
pub(crate) struct DuplicateSet {
    /// Ordered by `saved_bytes`, highest first.
    pub(crate) duplicates: Vec<Duplicate>,
    /// The files that drift does not read, and that could not be compared.
    pub(crate) skipped_checks: Vec<SkippedCheck>,
}

/// Executes the per-file queries in parallel, and then [`find_duplicates`]. `inputs` must have `Scope::All`.
pub(crate) fn search_duplicates(db: &Database, inputs: Inputs) -> &DuplicateSet {
    let _span = tracing::debug_span!("search_duplicates").entered();
    let (inventory, entries) = (list_inventory(db, inputs), &inputs.files(db).entries);
    db.map_parallel(inventory, |db, entry| entry.file.map(|file| measure_file(db, file).is_ok()));
    db.map_parallel(list_size_collisions(db, inputs), |db, &(_, index)| get_digest(db, inventory[index].file?));
    let files = &find_repeated_texts(db, inputs).files;
    db.map_parallel(files, |db, &file| list_sections(db, entries[file as usize].file).len());
    find_duplicates(db, inputs)
}

#[salsa::tracked(no_eq)]
fn find_duplicates(db: &dyn Db, inputs: Inputs) -> DuplicateSet {
    let mut usages = PassageUsages::new(db, inputs.files(db), build_corpus(db, inputs));
    let mut duplicates = find_file_duplicates(db, inputs).duplicates.clone();
    duplicates.extend(usages.select_texts(find_repeated_texts(db, inputs)));
    duplicates.sort_by(|a, b| {
        let [a, b] = [a, b].map(|it| (Reverse(it.saved_bytes), &it.locations[0].path, it.locations[0].span.start));
        a.cmp(&b)
    });
    // The LF and the CRLF copies of one file are two duplicates with one content hash.
    let mut ids = FxHashSet::default();
    for duplicate in &mut duplicates {
        while !ids.insert(duplicate.id.clone()) {
            duplicate.id = create_id(&duplicate.id);
        }
    }
    DuplicateSet { duplicates, skipped_checks: list_unreadable_files(db, inputs) }
}

fn list_unreadable_files(db: &dyn Db, inputs: Inputs) -> Vec<SkippedCheck> {
    let (inventory, files) = (list_inventory(db, inputs), inputs.files(db));
    let hashed: FxHashSet<_> = list_size_collisions(db, inputs).iter().map(|(_, index)| *index).collect();
    let in_skills = inventory.iter().enumerate().filter(|(_, entry)| entry.skill_path_length.is_some());
    let checks = in_skills.filter_map(|(index, entry)| {
        let file = entry.file.filter(|file| !files.indexes.contains_key(file))?;
        let reason = match measure_file(db, file) {
            Err(cause) => format!("cannot read the file: {cause}"),
            Ok(_) if hashed.contains(&index) && get_digest(db, file).is_none() => "cannot read the file".to_owned(),
            Ok(_) => return None,
        };
        Some(SkippedCheck::File { path: entry.path.clone(), reason })
    });
    checks.collect()
}

#[derive(Debug, PartialEq, Eq)]
struct FileDuplicates {
    duplicates: Vec<Duplicate>,
    /// The files of the corpus that are copies or mirrors as a whole.
    covered_files: FxHashSet<u32>,
    /// Those that are the sources of such copies.
    copied_files: FxHashSet<u32>,
}

#[salsa::tracked]
fn find_file_duplicates(db: &dyn Db, inputs: Inputs) -> FileDuplicates {
    let (inventory, files) = (list_inventory(db, inputs), inputs.files(db));
    let mut selection =
        FileSelection::new(inventory, group_identical_files(db, inputs), files, &build_corpus(db, inputs).declared);
    let mut duplicates = selection.select_directories();
    duplicates.extend(selection.select_files());
    let covered =
        inventory.iter().zip(&selection.usages).filter(|(file, usage)| file.is_mirror || **usage == Usage::Copy);
    // A symlinked mirror resolves to its source, whose path the index has.
    let covered_files = covered.filter_map(|(file, _)| Some(files.find_index(&file.path)? as u32)).collect();
    let copied = inventory.iter().zip(&selection.usages).filter(|(_, usage)| **usage == Usage::Source);
    let copied_files = copied.filter_map(|(file, _)| Some(files.find_index(&file.path)? as u32)).collect();
    FileDuplicates { duplicates, covered_files, copied_files }
}

#[salsa::tracked]
fn find_repeated_texts(db: &dyn Db, inputs: Inputs) -> RepeatedTexts {
    let (corpus, FileDuplicates { covered_files, copied_files, .. }) =
        (build_corpus(db, inputs), find_file_duplicates(db, inputs));
    let texts = corpus.iter_texts().filter(|text| text.len() > 1);
    let occurrences: Vec<Vec<_>> = texts
        .map(|text| text.iter().map(|entry| entry.1).filter(|id| !covered_files.contains(&id.file)).collect::<Vec<_>>())
        .filter(|ids| ids.first().map(|id| id.file) != ids.last().map(|id| id.file))
        .collect();
    let mut by_file = FxHashMap::<u32, Vec<PassageId>>::default();
    let top_level = occurrences.iter().flatten().filter(|&&id| corpus.get_passage(id).parent().is_none());
    top_level.for_each(|&id| by_file.entry(id.file).or_default().push(id));
    let mut files: Vec<_> =
        by_file.into_iter().filter_map(|(file, ids)| has_long_sequence(corpus, ids).then_some(file)).collect();
    files.sort_unstable();
    RepeatedTexts { occurrences, files, copied_files: copied_files.clone() }
}

/// Whether some of `ids`, top-level passages of one file with only headings between them, have enough words.
fn has_long_sequence(corpus: &Corpus, mut ids: Vec<PassageId>) -> bool {
    ids.sort_unstable();
    let is_next = |&id: &PassageId, &next: &PassageId| {
        let mut siblings = std::iter::successors(corpus.get_next_sibling(id), |&id| corpus.get_next_sibling(id));
        siblings.find(|&id| corpus.get_passage(id).kind != PassageKind::Heading) == Some(next)
    };
    ids.chunk_by(is_next)
        .any(|ids| has_enough_words(corpus.get_text(PassageRange { first: ids[0], last: ids[ids.len() - 1].index })))
}
