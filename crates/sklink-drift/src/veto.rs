//! What is not drift. Every detector applies these rules, and defines none of its own.

use std::ops::Range;

use sklink_compiler::{contains_date, paths};
use sklink_syntax::FrontMatter;
use sklink_syntax::mention::{find_line_span, find_occurrences};

use crate::text::words::{WordSet, for_each_word, hash_phrase};

/// A file with one of these in its name relates the current state to another.
const HISTORY_FILE_WORDS: [&str; 4] = ["history", "migration", "roadmap", "upgrad"];
const HISTORY_WORDS: [&str; 34] = [
    "absorbed",
    "alias",
    "aliases",
    "backward",
    "backwards",
    "carried",
    "deleted",
    "deprecated",
    "earlier",
    "formerly",
    "former",
    "historical",
    "leftover",
    "legacy",
    "lived",
    "merged",
    "migrate",
    "migrated",
    "migration",
    "moved",
    "obsolete",
    "old",
    "older",
    "originally",
    "previous",
    "previously",
    "removed",
    "renamed",
    "renames",
    "replaced",
    "replaces",
    "retired",
    "superseded",
    "upgrading",
];
/// Phrases, and words of languages in which a word can contain them.
const HISTORY_PHRASES: [&str; 16] = [
    "no longer",
    "used to",
    "(was ",
    "supersedes",
    "旧",
    "舊",
    "以前",
    "原名",
    "废弃",
    "廢棄",
    "廃止",
    "改名",
    "移行",
    "이전",
    "폐기",
    "기존",
];
const EXAMPLE_MARKERS: [&str; 8] = ["✅", "❌", "e.g.", "example", "such as", "good:", "bad:", "sample"];
/// What precedes the version of a skill itself.
const VERSION_PHRASES: [&str; 2] = ["this skill is", "skill version"];
/// What precedes the date of a skill's own record.
const DATE_PHRASES: [&str; 10] =
    ["as of", "checked", "created", "generated", "modified", "proven", "reviewed", "tested", "updated", "verified"];
const METADATA_KEYS: [&str; 5] = ["name:", "tools:", "allowed-tools:", "version:", "model:"];
/// A marker applies to the text within this distance in the same block.
const CONTEXT_BYTES: usize = 150;
/// A copy that has the new text within this many lines is up to date.
pub(crate) const NEARBY_LINE_COUNT: usize = 20;
/// A translation replaces at least this many words.
const MIN_TRANSLATED_WORDS: usize = 3;
/// An addition such as "and verified again on DATE" has at most this many terms.
const MAX_RECORD_TERMS: usize = 6;

/// Returns the lowercase text around `span`, within its paragraph, list item or table row.
fn get_context(text: &str, span: Range<usize>) -> String {
    let starts_block = |line: &str| {
        let line = line.trim();
        line.is_empty() || line.starts_with(['|', '#']) || line.starts_with("- ") || line.starts_with("* ")
    };

    let start = text.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
    let end = text.ceil_char_boundary((span.end + CONTEXT_BYTES).min(text.len()));
    let mut lines_before = text[start..span.start].rmatch_indices('\n').map(|(offset, _)| start + offset + 1);
    let mut lines_after = text[span.end..end].match_indices('\n').map(|(offset, _)| span.end + offset + 1);
    let is_block_start = |offset: &usize| starts_block(&text[find_line_span(text, *offset)]);
    let start = lines_before.find(is_block_start).unwrap_or(start);
    let end = lines_after.find(is_block_start).unwrap_or(end);
    // The token itself may contain a marker, as `legacy-import` does.
    [&text[start..span.start], " ", &text[span.end..end]].concat().to_lowercase()
}

/// Returns the last heading before `offset`. A line with `#` in a fence is a comment.
fn find_heading_above(text: &str, offset: usize) -> &str {
    let mut is_in_fence = false;
    let is_heading = |line: &&str| {
        is_in_fence ^= line.trim_start().starts_with("```");
        !is_in_fence && line.starts_with('#')
    };
    text[..offset].lines().filter(is_heading).fold("", |_, line| line)
}

/// Whether the text around `span`, the heading above it or the file's name describes a former state.
pub(crate) fn describes_history(path: &str, text: &str, span: Range<usize>) -> bool {
    let file_name = paths::get_file_name(path).to_ascii_lowercase();
    let has_marker = |context: String| {
        context.split(|c: char| !c.is_alphabetic()).any(|word| HISTORY_WORDS.contains(&word))
            || HISTORY_PHRASES.iter().any(|phrase| context.contains(phrase))
    };
    HISTORY_FILE_WORDS.iter().any(|word| file_name.contains(word))
        || has_marker(get_context(text, span.clone()))
        || has_marker(find_heading_above(text, span.start).to_lowercase())
}

/// Whether the name at `span` is an illustration, which need not exist.
pub(crate) fn is_example(text: &str, span: Range<usize>) -> bool {
    let context = get_context(text, span);
    EXAMPLE_MARKERS.iter().any(|marker| context.contains(marker))
}

/// Whether `line` is a front matter field that each skill sets for itself.
pub(crate) fn is_own_metadata(line: &str) -> bool {
    METADATA_KEYS.iter().any(|key| line.starts_with(key))
}

/// Whether two texts differ only in a skill's own record: its version, or the date on which it was verified.
fn differs_in_record(old: &str, new: &str) -> bool {
    let split_terms = |text| {
        str::split(text, |c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'))
            .map(|term| term.trim_end_matches('.'))
    };
    let list_differing = |text, other| {
        let others: Vec<_> = split_terms(other).collect();
        split_terms(text).filter(|term| !others.contains(term)).collect::<Vec<_>>()
    };
    let (removed, added) = (list_differing(old, new), list_differing(new, old));
    let is_version = |term: &str| {
        let number = term.trim_start_matches('v');
        number.contains('.') && number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    let lowercase = old.to_lowercase();
    let has_phrase = |phrases: &[&str]| phrases.iter().any(|phrase| lowercase.contains(phrase));
    let has_own_version = lowercase.starts_with("version") || has_phrase(&VERSION_PHRASES);
    // A date can also be a deadline, or the version of an API. The phrases cover English only.
    let has_own_date =
        has_own_version || has_phrase(&DATE_PHRASES) || old.contains(|c: char| c.is_alphabetic() && !c.is_ascii());
    let is_record =
        |term: &&str| has_own_date && term.len() == 10 && contains_date(term) || has_own_version && is_version(term);
    removed.iter().all(is_record)
        && (added.iter().all(is_record) && !added.is_empty()
            || removed.is_empty() && added.len() <= MAX_RECORD_TERMS && added.iter().any(is_record))
}

/// A text, and the path of the file that contains it.
#[derive(Clone, Copy)]
pub(crate) struct LocatedText<'a> {
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
}

/// Whether `source` differs from `copy` in a way that is specific to its file, so that `copy` must not follow it.
pub(crate) fn is_local_difference(copy: LocatedText, source: LocatedText) -> bool {
    /// Longer texts are not records, and comparing their terms would take quadratic time.
    const MAX_RECORD_BYTES: usize = 1000;
    let differs_in_depth = copy.path.matches('/').count() != source.path.matches('/').count()
        && copy.text.replace("../", "") == source.text.replace("../", "");
    differs_in_depth
        || copy.text.len().max(source.text.len()) <= MAX_RECORD_BYTES && differs_in_record(copy.text, source.text)
        || is_translation(copy.text, source.text)
        || is_translation(source.text, copy.text)
        || OwnNames::new(source, copy).is_only_difference()
}

/// Whether `translation` replaces words of `original` with words of another script. An added keyword is no translation.
fn is_translation(original: &str, translation: &str) -> bool {
    // Greek letters and letter-like symbols also occur in English text.
    let is_non_latin = |c: char| matches!(c, '\u{400}'..='\u{1cff}' | '\u{3040}'..='\u{d7ff}') && c.is_alphabetic();
    !original.contains(is_non_latin)
        && translation.contains(is_non_latin)
        && WordSet::from_words(original).subtract_set(&WordSet::from_words(translation)).len() >= MIN_TRANSLATED_WORDS
}

/// How many of the words that only one text has come from the path of its own file, which names its skill.
pub(crate) struct OwnNames {
    /// The words outside URLs that the other text lacks.
    pub(crate) extra_words: WordSet,
    own_name_count: usize,
    other_name_count: usize,
    /// The fraction of the other text's words that this text has too.
    pub(crate) retained_fraction: f32,
}

impl OwnNames {
    pub(crate) fn new(own: LocatedText, other: LocatedText) -> Self {
        let other_words = WordSet::from_words(other.text);
        let extra_words = WordSet::new(hash_words_outside_urls(own.text)).subtract_set(&other_words);
        let (own_names, other_names) = (hash_path_words(own.path), hash_path_words(other.path));
        Self {
            own_name_count: extra_words.count_shared(&own_names.subtract_set(&other_names)),
            other_name_count: extra_words.count_shared(&other_names.subtract_set(&own_names)),
            retained_fraction: other_words.compute_containment(&WordSet::from_words(own.text)),
            extra_words,
        }
    }

    /// Whether the text is the other one with its own skill's name inserted. A rewrite may use that name by chance.
    pub(crate) fn has_own_name(&self) -> bool {
        self.own_name_count > 0 && self.other_name_count == 0 && self.retained_fraction >= 0.5
    }

    fn is_only_difference(&self) -> bool {
        self.has_own_name() && self.extra_words.len() <= 3 * self.own_name_count
    }
}

pub(crate) fn hash_path_words(path: &str) -> WordSet {
    let mut words = Vec::new();
    let parts = path.split(|c: char| !c.is_alphanumeric()).filter(|part| part.len() > 1);
    parts.for_each(|part| for_each_word(part, |word| words.push(word)));
    WordSet::new(words)
}

pub(crate) fn hash_words_outside_urls(text: &str) -> Vec<u32> {
    let mut words = Vec::new();
    for (index, part) in text.split("://").enumerate() {
        let url_length = if index == 0 { 0 } else { part.find([' ', ')']).unwrap_or(part.len()) };
        for_each_word(&part[url_length..], |word| words.push(word));
    }
    words
}

/// Whether `nearby_words` contain most of `added_trigrams`, the trigrams that a change introduced.
pub(crate) fn states_new_text(nearby_words: &[u32], added_trigrams: &WordSet) -> bool {
    let present = nearby_words.windows(3).map(hash_phrase).filter(|&trigram| added_trigrams.contains(trigram));
    2 * WordSet::new(present.collect()).len() > added_trigrams.len()
}

/// Whether `token` occurs within a few lines of `offset`. A text with both the old and the new token relates them.
pub(crate) fn has_token_nearby(text: &str, offset: usize, token: &str) -> bool {
    const LINE_COUNT: usize = 4;
    let start = text[..offset].rmatch_indices('\n').nth(LINE_COUNT).map_or(0, |(start, _)| start);
    let end = text[offset..].match_indices('\n').nth(LINE_COUNT).map_or(text.len(), |(length, _)| offset + length);
    find_occurrences(&text[start..end], token).next().is_some()
}

/// Whether the path at `span` is the label of a link. Only the destination of a link has to exist.
pub(crate) fn is_link_label(text: &str, span: Range<usize>) -> bool {
    let destination = text[span.end..].trim_start_matches(['`', '*']).strip_prefix("](");
    destination.is_some_and(|rest| !rest.split(')').next().unwrap_or(rest).ends_with(&text[span]))
}

/// Whether two Markdown files have the same body. The editions of a skill for two hosts differ in their front matter.
pub(crate) fn differs_only_in_front_matter(a: &str, b: &str) -> bool {
    a[FrontMatter::find_body_start(a)..] == b[FrontMatter::find_body_start(b)..]
}
