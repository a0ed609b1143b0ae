//! Pairs each passage that still has an earlier text with the passage that this text has become.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use sklink_compiler::paths;
use sklink_syntax::PassageKind;

use crate::editions::are_editions;
use crate::finding::{Kind, Level};
use crate::passages::corpus::{Corpus, PassageId};
use crate::passages::lineage::{Descent, Lineage};
use crate::passages::pair::{Pair, Verdict};
use crate::passages::topics::is_adaptation;
use crate::text::diff::count_common_ends;
use crate::text::words::{WordSet, hash_words};
use crate::veto::is_local_difference;

/// Shorter passages are equal by chance.
const MIN_WORDS: usize = 8;
/// Unrelated lists share short items.
const MIN_ITEM_WORDS: usize = 10;
const MIN_DECLARED_WORDS: usize = 5;
/// A text that was edited into this many different ones is a template. Only that many can be its correction.
const TEMPLATE_VARIANT_COUNT: usize = 3;
/// A revision that edits at most this many passages of a file is about those passages.
const MAX_FOCUSED_EDITS: usize = 5;
/// An edit that keeps this much of a passage changes the same rule, however much else its revision changes.
const MIN_EDIT_SIMILARITY: f32 = 0.8;
/// The fraction of its words that an edited code block keeps, unless another example replaced it.
const MIN_RETAINED_CODE: f32 = 0.6;
/// A shorter insertion qualifies the text around it, as a flag, a limit or a negation does.
const MIN_STATEMENT_WORDS: usize = 12;

pub(crate) fn find_stale_pairs(corpus: &Corpus, lineage: &Lineage) -> Vec<Pair> {
    let texts = lineage.descents.par_iter();
    texts.flat_map_iter(|(&hash, descents)| EarlierText { corpus, lineage, hash, descents }.find_pairs()).collect()
}

/// One earlier text, and everything that it has become.
struct EarlierText<'a> {
    corpus: &'a Corpus,
    lineage: &'a Lineage<'a>,
    hash: u64,
    descents: &'a [Descent],
}

impl EarlierText<'_> {
    fn find_pairs(&self) -> Vec<Pair> {
        let Self { corpus, lineage, .. } = *self;
        // A declaration applies only to edits made while its file existed, so extracting a text creates no errors.
        let predates_an_edit =
            |id: PassageId| self.descents.iter().any(|it| !lineage.is_created_after(id.file, it.revision));
        let declared_occurrence =
            corpus.iter_occurrences(self.hash).find(|&id| corpus.is_declared(id) && predates_an_edit(id));
        let declared_descent = self.descents.iter().find_map(|descent| {
            let current = (Some(descent.current).filter(|&id| corpus.is_declared(id)))
                .or_else(|| corpus.find_declared_occurrence(corpus.get_hash(descent.current)))?;
            let had_the_edit =
                current.file == descent.edited_file || lineage.is_unchanged_since(current.file, descent.revision);
            had_the_edit.then_some(Descent { current, ..*descent })
        });
        let mut pairs = match (declared_occurrence, declared_descent) {
            (None, None) => return self.find_undeclared_pairs(),
            (Some(_), None) => Vec::new(),
            (None, Some(descent)) => self.find_stale_copies(descent, Level::Error).collect(),
            // Both sides are declared, so only history says which is the source.
            (Some(_), Some(descent)) => self.find_stale_copies(descent, Level::Warning).collect(),
        };
        let source = declared_occurrence.or(declared_descent.map(|descent| descent.current));
        pairs.extend(source.into_iter().flat_map(|source| self.find_diverged_copies(source)));
        pairs
    }

    /// Returns the passages that still have this text, which `descent` replaced.
    fn find_stale_copies(&self, descent: Descent, level: Level) -> impl Iterator<Item = Pair> {
        let (corpus, source) = (self.corpus, descent.current);
        let min_words = match (level, corpus.get_passage(source).parent()) {
            (Level::Error, _) => MIN_DECLARED_WORDS,
            (_, None) => MIN_WORDS,
            (_, Some(_)) => MIN_ITEM_WORDS,
        };
        let copies = corpus.iter_occurrences(self.hash);
        let is_long_enough = copies.clone().next().is_some_and(|id| hash_words(corpus.get_text(id)).len() >= min_words);
        let is_stale = move |&copy: &PassageId| {
            let source_hash = corpus.get_hash(source);
            // A copy that was later edited from the source's current text to this one is the side that changed.
            let was_reverted =
                self.lineage.find_replacing_revision(copy, source_hash).is_some_and(|it| it < descent.revision);
            let has_both_texts = corpus.find_in_file(copy.file, source_hash).is_some();
            is_long_enough && !has_both_texts && (level == Level::Error || !was_reverted)
        };
        let create_pair =
            move |copy| Pair { revision: Some(descent.revision), ..Pair::new(Kind::Stale, level, copy, source) };
        copies.filter(is_stale).map(create_pair)
    }

    /// Returns the passages that shared this text with the declared `source`, and were edited separately.
    fn find_diverged_copies(&self, source: PassageId) -> impl Iterator<Item = Pair> {
        let corpus = self.corpus;
        let has_diverged = move |descent: &&Descent| {
            let hash = corpus.get_hash(descent.current);
            descent.current.file != source.file
                && !self.lineage.is_created_after(source.file, descent.revision)
                && hash != corpus.get_hash(source)
                && self.lineage.find_replacing_revision(source, hash).is_none()
                && corpus.find_declared_occurrence(hash).is_none()
                && hash_words(corpus.get_text(source)).len() >= MIN_WORDS
        };
        self.descents.iter().filter(has_diverged).map(move |descent| {
            let pair = Pair::new(Kind::Diverged, Level::Warning, descent.current, source);
            Pair { revision: Some(descent.revision), ..pair }.with_deliberate_flag(is_adaptation(
                corpus,
                descent.current,
                source,
            ))
        })
    }

    /// With no declared source, the side that changed is the source.
    fn find_undeclared_pairs(&self) -> Vec<Pair> {
        let corpus = self.corpus;
        let copy_count = corpus.iter_occurrences(self.hash).count();
        if copy_count == 0 {
            return Vec::new();
        }
        let mut descents = self.descents.to_vec();
        descents.sort_by_key(|descent| corpus.get_hash(descent.current));
        let mut variants = Vec::new();
        for same_text in descents.chunk_by(|a, b| corpus.get_hash(a.current) == corpus.get_hash(b.current)) {
            // Mirrors of one skill count once, and a file that was copied after the edit does not count.
            let edited = same_text.iter().filter(|it| !self.lineage.is_created_after(it.current.file, it.revision));
            let skills: FxHashSet<_> =
                edited.map(|it| paths::get_file_name(&corpus.get_document(it.current.file).owner)).collect();
            variants.push((same_text[same_text.len() - 1], skills.len()));
        }
        let first_edit_count = self.descents.iter().map(|descent| descent.next_hash).collect::<FxHashSet<_>>().len();
        let is_template = first_edit_count.min(variants.len()) >= TEMPLATE_VARIANT_COUNT;
        variants.sort_by_key(|&(descent, skill_count)| (Reverse(skill_count), descent.revision, descent.current));
        let pairs = variants.into_iter().take(TEMPLATE_VARIANT_COUNT).flat_map(|(descent, edited_skill_count)| {
            let pairs =
                self.find_stale_copies(descent, Level::Note).map(move |pair| Pair { edited_skill_count, ..pair });
            pairs.map(move |pair| self.assess_pair(pair, descent, is_template, copy_count))
        });
        pairs.collect()
    }

    /// Sets the level, the verdict and the weight of a pair that has no declared source.
    fn assess_pair(&self, pair: Pair, descent: Descent, is_template: bool, copy_count: usize) -> Pair {
        let (&Self { corpus, lineage, .. }, copy, source) = (self, pair.copy.first, pair.source.first);
        let revision = lineage.revisions[descent.revision];
        let is_copy_touched = lineage.count_edits(descent.revision, copy.file).is_some();
        let is_same_skill = corpus.get_document(copy.file).owner == corpus.get_document(source.file).owner;
        // The revision put the old text there: it split a skill, or moved details out of a summary.
        let is_moved_text = revision.commit.is_some()
            && (lineage.find_creation_index(copy.file) == Some(descent.revision) || is_copy_touched && is_same_skill);
        if is_moved_text || is_local_difference(corpus.get_located_text(copy), corpus.get_located_text(source)) {
            return pair.with_deliberate_flag(true);
        }

        let is_repeated = pair.edited_skill_count > 1;
        let is_adapted = !is_repeated && (is_template || is_adaptation(corpus, source, copy));
        let is_substantial = pair.classify_change(corpus).is_substantial();
        let is_focused =
            lineage.count_edits(descent.revision, descent.edited_file).is_none_or(|it| it <= MAX_FOCUSED_EDITS);
        let [old_words, new_words] = [copy, source].map(|id| WordSet::from_words(corpus.get_text(id)));
        let similarity = old_words.compute_similarity(&new_words);
        let is_new_statement = adds_statement(corpus, copy, source);
        let is_majority = is_repeated && pair.edited_skill_count >= copy_count;
        let has_common_edit = lineage.have_common_edit(copy, source);
        let weight =
            similarity + f32::from(is_majority) + (f32::from(has_common_edit) - f32::from(is_new_statement)) / 2.0;
        if revision.is_pending {
            // In a rewritten file, or among examples of code, the text in a passage's place may be about something else.
            let is_code = corpus.get_passage(source).kind == PassageKind::Code;
            let is_same_rule = similarity >= MIN_EDIT_SIMILARITY
                || is_focused && (!is_code || old_words.compute_containment(&new_words) >= MIN_RETAINED_CODE);
            let is_contradicted = is_substantial && is_same_rule && !is_new_statement && !is_adapted;
            return Pair { level: if is_contradicted { Level::Warning } else { Level::Note }, weight, ..pair };
        }

        let is_edition = are_editions(&corpus.get_document(copy.file).path, &corpus.get_document(source.file).path);
        // A file that started as a copy is edited to fit its own purpose, unless the two have been kept equal since.
        let is_derived = lineage.find_creation_index(source.file) < lineage.find_creation_index(copy.file)
            && !has_common_edit
            && (!is_repeated || is_edition);
        let is_intended_for_copy =
            is_repeated || !is_copy_touched && (is_focused || is_edition && similarity >= MIN_EDIT_SIMILARITY);
        let is_probable = is_substantial && is_intended_for_copy && !is_derived;
        Pair { verdict: if is_probable { Verdict::Reported } else { Verdict::Doubtful }, weight, ..pair }
            .with_deliberate_flag(is_adapted)
    }
}

/// Whether `source` is `copy` plus a statement of its own, which leaves `copy` true. A numbered step is no such statement.
fn adds_statement(corpus: &Corpus, copy: PassageId, source: PassageId) -> bool {
    let [old_words, new_words] = [copy, source].map(|id| hash_words(corpus.get_text(id)));
    let (prefix, suffix) = count_common_ends(&old_words, &new_words);
    let adds_step = corpus.get_document(source.file).numbered_lists.contains(&source.index)
        && corpus.iter_children(source).count() > corpus.iter_children(copy).count();
    // In code, an operator that is gone changes the statement, although every word remains.
    let list_operators = |id| corpus.get_text(id).split(' ').filter(|term| !term.contains(char::is_alphanumeric));
    let removes_operator = corpus.get_passage(source).kind == PassageKind::Code
        && list_operators(copy).any(|operator| !list_operators(source).any(|other| other == operator));
    prefix + suffix == old_words.len()
        && !removes_operator
        && new_words.len() - old_words.len() >= MIN_STATEMENT_WORDS
        && !adds_step
}
