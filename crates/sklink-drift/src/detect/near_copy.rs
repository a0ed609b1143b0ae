//! `copy` at change time: a line nearly equals the old text of an edited line, and still has words that the edit removed.

use rustc_hash::FxHashMap;
use sklink_compiler::Db;
use sklink_syntax::FrontMatter;
use sklink_syntax::mention::find_line_span;

use crate::change::lines::{LineEdit, MAX_LINE_BYTES};
use crate::detect::candidate::{Candidate, RuleKey};
use crate::detect::context::{Cause, Context, Moment};
use crate::editions::are_editions;
use crate::finding::{Evidence, Finding, Level, Repair, create_excerpt};
use crate::history::work_tree::FileDiff;
use crate::inputs::Inputs;
use crate::text::consequence::Consequence;
use crate::text::tokens::{list_filter_keys, strip_line_marker};
use crate::text::words::{Word, WordSet, hash_phrase, hash_words};
use crate::veto::{LocatedText, NEARBY_LINE_COUNT, is_local_difference, is_own_metadata, states_new_text};

/// The Dice coefficient of the two lines' words.
const MIN_SIMILARITY: f32 = 0.85;
/// Shorter lines are similar by chance.
const MIN_WORDS: usize = 7;
/// The minimums between two editions of one file, which are meant to agree.
const MIN_SIMILARITY_IN_EDITION: f32 = 0.7;
const MIN_WORDS_IN_EDITION: usize = 4;
/// An edit that keeps less of its line may have replaced it with another rule.
const MIN_EDIT_SIMILARITY: f32 = 0.6;
/// The number of lines on each side, and their trigram similarity, that identify copied code.
const CONTEXT_LINE_COUNT: usize = 6;
const MIN_CONTEXT_SIMILARITY: f32 = 0.6;
const MAX_TRIGRAMS_PER_EDIT: usize = 8;

/// An edited line, prepared for the search.
struct EditedLine<'a> {
    file: usize,
    edit: &'a LineEdit,
    old_line: &'a str,
    old_words: Vec<Word>,
    /// The trigrams that the edit removed from the file. If it only added words, the first trigram of the line.
    search_trigrams: Vec<[Word; 3]>,
    is_insertion: bool,
    added_trigrams: WordSet,
}

#[salsa::tracked(returns(deref))]
pub(crate) fn detect_near_copies(db: &dyn Db, inputs: Inputs) -> Vec<Candidate> {
    let context = Context::new(db, inputs);
    let diffs = context.get_pending_change().into_iter().flat_map(|change| &change.diffs);
    let active_diffs = diffs.filter(|(file, _)| context.is_active(*file));
    let lines: Vec<_> = active_diffs.flat_map(|(file, diff)| list_edited_lines(context, *file, diff)).collect();
    let (mut by_trigram, mut filter_keys) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        for trigram in &line.search_trigrams {
            by_trigram.entry(hash_phrase(trigram)).or_default().push(index);
            filter_keys.push(list_filter_keys(trigram));
        }
    }
    let mut candidates = Vec::new();
    for file in context.iter_active_files().take_while(|_| !lines.is_empty()) {
        let tokens = context.get_tokens(file);
        if !filter_keys.iter().any(|keys| tokens.may_contain(keys)) {
            continue;
        }
        let mut matches = Vec::new();
        for (position, trigram) in tokens.words().windows(3).enumerate() {
            let indexes = by_trigram.get(&hash_phrase(trigram)).into_iter().flatten();
            matches.extend(indexes.map(|&index| (tokens.find_line_by_word(position), index)));
        }
        matches.sort_unstable();
        matches.dedup();
        for same_line in matches.chunk_by(|a, b| a.0 == b.0) {
            let found = same_line.iter().filter_map(|&(line, index)| compare_line(context, &lines[index], file, line));
            candidates.extend(found.reduce(|best, next| if next.weight > best.weight { next } else { best }));
        }
    }
    candidates
}

fn list_edited_lines<'a>(context: Context<'a>, file: usize, diff: &'a FileDiff) -> Vec<EditedLine<'a>> {
    // Trigrams that span line breaks count too, so that rewrapping a paragraph removes none.
    let old_trigrams = WordSet::from_trigrams(&hash_words(&diff.old_text));
    let new_trigrams = WordSet::from_trigrams(context.get_tokens(file).words());
    let prepare_edit = |edit: &'a LineEdit| {
        let (old_line, new_line) = (&diff.old_text[edit.old.clone()], &context.get_text(file)[edit.new.clone()]);
        let old_words = hash_words(old_line);
        let added_trigrams = WordSet::from_trigrams(&hash_words(new_line)).subtract_set(&old_trigrams);
        let removed: Vec<_> = old_words.array_windows().filter(|it| !new_trigrams.contains(hash_phrase(*it))).collect();
        let is_insertion = removed.is_empty() && added_trigrams.len() > 0;
        let step = removed.len().div_ceil(MAX_TRIGRAMS_PER_EDIT).max(1);
        let first = old_words.first_chunk().filter(|_| is_insertion);
        let search_trigrams: Vec<_> = removed.into_iter().step_by(step).chain(first).copied().collect();
        (!search_trigrams.is_empty() && !is_own_metadata(old_line)).then_some(EditedLine {
            file,
            edit,
            old_line,
            old_words,
            search_trigrams,
            is_insertion,
            added_trigrams,
        })
    };
    diff.line_edits.iter().filter_map(prepare_edit).collect()
}

/// Whether two scripts share the lines around `line` and around `edited`, as they do if a function was copied.
fn is_in_copied_code(context: Context, edited: &EditedLine, file: usize, line: usize) -> bool {
    let hash_context = |file, line: usize| {
        let lines = line.saturating_sub(CONTEXT_LINE_COUNT)..line + CONTEXT_LINE_COUNT + 1;
        WordSet::from_trigrams(context.get_tokens(file).get_line_words(lines))
    };
    let source_line = context.get_tokens(edited.file).find_line_by_offset(edited.edit.new.start);
    [file, edited.file].iter().all(|&file| context.files.entries[file].is_script)
        && hash_context(file, line).compute_similarity(&hash_context(edited.file, source_line))
            >= MIN_CONTEXT_SIMILARITY
}

/// Returns a candidate if the 0-based `line` of `file` is a stale copy of `edited`.
fn compare_line(context: Context, edited: &EditedLine, file: usize, line: usize) -> Option<Candidate> {
    let (tokens, text) = (context.get_tokens(file), context.get_text(file));
    let (path, source_path) = (context.get_path(file), context.get_path(edited.file));
    let words = tokens.get_line_words(line..line + 1);
    let (word_set, old_set) = (WordSet::new(words.to_vec()), WordSet::new(edited.old_words.clone()));
    let similarity = word_set.compute_similarity(&old_set);
    let is_edition =
        are_editions(path, source_path) || words == edited.old_words && is_in_copied_code(context, edited, file, line);
    let (min_words, min_similarity) =
        if is_edition { (MIN_WORDS_IN_EDITION, MIN_SIMILARITY_IN_EDITION) } else { (MIN_WORDS, MIN_SIMILARITY) };
    let is_similar =
        if edited.is_insertion { words.ends_with(&edited.old_words) } else { similarity >= min_similarity };
    if file == edited.file || !is_similar || old_set.len() < min_words {
        return None;
    }

    let line_span = find_line_span(text, tokens.get_line_offset(line));
    let copy_line = strip_line_marker(&text[line_span.clone()]);
    let new_line = &context.get_text(edited.file)[edited.edit.new.clone()];
    let nearby_words = tokens.get_line_words(line.saturating_sub(NEARBY_LINE_COUNT)..line + NEARBY_LINE_COUNT);
    let (old, new) = (LocatedText { path, text: edited.old_line }, LocatedText { path: source_path, text: new_line });
    let consequence = Consequence::classify_change(edited.old_line, new_line, false, false);
    let is_small_edit = old_set.compute_similarity(&WordSet::from_words(new_line)) >= MIN_EDIT_SIMILARITY;
    // Unrelated files share stock phrases, idioms of code and front matter, and reword them independently.
    let is_same_rule = || {
        let is_body = |file: usize, offset| {
            !context.files.entries[file].is_script && offset >= FrontMatter::find_body_start(context.get_text(file))
        };
        consequence.is_substantial()
            && is_small_edit
            && is_body(file, line_span.start)
            && is_body(edited.file, edited.edit.new.start)
    };
    if copy_line.len() > MAX_LINE_BYTES
        || !(is_edition && (is_small_edit || copy_line == edited.old_line) || is_same_rule())
        || word_set.compute_similarity(&WordSet::from_words(new_line)) > similarity
        || states_new_text(nearby_words, &edited.added_trigrams)
        || is_local_difference(old, new)
        || consequence == Consequence::None
        || !context.read_text_at(file, Moment::Pending)?.contains(copy_line)
    {
        return None;
    }

    let degree = if copy_line == edited.old_line { "equals" } else { "nearly equals" };
    let cause = Cause {
        source: context.locate_span(edited.file, edited.edit.new.clone(), new_line),
        commit: context.find_commit(Moment::Pending, Some(edited.file)),
        reason: format!("The line {degree} the text that the source had before the change."),
    };
    let copy = context.locate_span(file, line_span.end - copy_line.len()..line_span.end, copy_line);
    let repair = Repair::Merge { old: edited.old_line.to_owned(), new: new_line.to_owned() };
    Some(Candidate {
        key: RuleKey::from_evidence(Evidence::Copy, &format!("{} {source_path}", Level::Note.as_str()), true),
        excerpt: create_excerpt(new_line),
        weight: similarity + f32::from(is_edition),
        finding: Finding { repair, ..cause.into_finding(copy, copy_line, new_line) },
    })
}
