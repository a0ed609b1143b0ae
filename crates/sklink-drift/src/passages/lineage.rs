//! Follows each current passage back through the edits that produced it.

use rustc_hash::FxHashMap;

use crate::change::revision::Revision;
use crate::passages::corpus::{Corpus, PassageId};

/// The edits from an earlier text to the passage that it has become.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descent {
    pub(crate) current: PassageId,
    /// The file in which the first edit was made. The passage may have moved since.
    pub(crate) edited_file: u32,
    /// The revision that replaced the earlier text. A smaller index is newer.
    pub(crate) revision: usize,
    /// The hash of the text that this revision wrote.
    pub(crate) next_hash: u64,
}

#[derive(Default)]
pub(crate) struct Lineage<'a> {
    /// Newest first.
    pub(crate) revisions: Vec<&'a Revision>,
    /// By the hash of the earlier text, newest first.
    pub(crate) descents: FxHashMap<u64, Vec<Descent>>,
    /// For each edited passage, its earlier texts with the revisions that replaced them, newest first.
    earlier_texts: FxHashMap<PassageId, Vec<(u64, usize)>>,
    /// For each file, the revisions that created it or split it off, newest first.
    creations: FxHashMap<u32, Vec<usize>>,
    /// For each file, the newest revision that changed it.
    last_changes: FxHashMap<u32, usize>,
    /// For each revision and each file that it changed, the number of edited passages.
    edit_counts: FxHashMap<(usize, u32), usize>,
}

impl<'a> Lineage<'a> {
    pub(crate) fn new(corpus: &Corpus, revisions: Vec<&'a Revision>) -> Self {
        let mut lineage = Self::default();
        let mut by_file: FxHashMap<(u32, u64), PassageId> = FxHashMap::default();
        let mut by_skill: FxHashMap<(&str, u64), PassageId> = FxHashMap::default();
        for (index, revision) in revisions.iter().enumerate() {
            revision.created.iter().for_each(|&file| lineage.creations.entry(file as u32).or_default().push(index));
            for &file in revision.touched.iter().chain(&revision.created) {
                lineage.last_changes.entry(file as u32).or_insert(index);
            }
            lineage.edit_counts.extend(revision.touched.iter().map(|&file| ((index, file as u32), 0)));
            for &(file, edit) in &revision.edits {
                let file = file as u32;
                *lineage.edit_counts.entry((index, file)).or_default() += 1;
                let document = corpus.get_document(file);
                let owner = document.owner.as_str();
                // A passage may have moved to another file of its skill, or to a declared source.
                let is_destination =
                    |&id: &PassageId| corpus.get_document(id.file).owner == owner || corpus.is_declared(id);
                let current = (corpus.find_in_file(file, edit.new))
                    .or_else(|| by_file.get(&(file, edit.new)).copied())
                    .or_else(|| by_skill.get(&(owner, edit.new)).copied())
                    .or_else(|| corpus.iter_occurrences(edit.new).find(is_destination));
                let Some(current) = current.filter(|&current| corpus.get_hash(current) != edit.old) else { continue };
                let descent = Descent { current, edited_file: file, revision: index, next_hash: edit.new };
                let descents = lineage.descents.entry(edit.old).or_default();
                if by_file.contains_key(&(file, edit.old)) {
                    let is_from_merge = |it: &&mut Descent| it.current == current && revisions[it.revision].is_merge;
                    if let Some(from_merge) = descents.iter_mut().rev().find(is_from_merge) {
                        *from_merge = descent;
                    }
                    continue;
                }
                descents.push(descent);
                by_file.insert((file, edit.old), current);
                by_skill.entry((owner, edit.old)).or_insert(current);
                lineage.earlier_texts.entry(current).or_default().push((edit.old, index));
            }
        }
        Self { revisions, ..lineage }
    }

    fn get_earlier_texts(&self, id: PassageId) -> &[(u64, usize)] {
        self.earlier_texts.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Returns the revision in which the passage `id` stopped having the text `hash`.
    pub(crate) fn find_replacing_revision(&self, id: PassageId, hash: u64) -> Option<usize> {
        self.get_earlier_texts(id).iter().find(|earlier| earlier.0 == hash).map(|earlier| earlier.1)
    }

    /// Whether both passages received the same earlier edit.
    pub(crate) fn have_common_edit(&self, a: PassageId, b: PassageId) -> bool {
        self.get_earlier_texts(a).iter().any(|&(hash, _)| self.find_replacing_revision(b, hash).is_some())
    }

    pub(crate) fn find_creation_index(&self, file: u32) -> Option<usize> {
        self.creations.get(&file)?.last().copied()
    }

    /// Whether `file` was created or split off after `revision`, and so only inherited its edits.
    pub(crate) fn is_created_after(&self, file: u32, revision: usize) -> bool {
        self.creations.get(&file).is_some_and(|creations| creations[0] < revision)
    }

    pub(crate) fn is_unchanged_since(&self, file: u32, revision: usize) -> bool {
        self.last_changes.get(&file).is_none_or(|&last| last >= revision)
    }

    /// Returns the number of passages that `revision` edited in `file`, or None if it did not change the file.
    pub(crate) fn count_edits(&self, revision: usize, file: u32) -> Option<usize> {
        self.edit_counts.get(&(revision, file)).copied()
    }
}
