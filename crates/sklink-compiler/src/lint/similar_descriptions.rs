//! Descriptions that are too similar for an agent to distinguish.
//!
//! Two similar word sets share one of their rarest words, so only those are indexed (prefix filtering).

use rustc_hash::FxHashMap;
use sklink_syntax::is_unspaced_script;
use sklink_syntax::name::to_nfc;

use super::context::locate_key;
use crate::{Code, Db, Diagnostic, Document, Kind, get_metadata, get_name, hash_value};

/// The minimum Jaccard similarity of two word sets, as a numerator and a denominator.
const MIN_SIMILARITY: (usize, usize) = (7, 10);
/// The maximum number of earlier entries compared per word, which keeps the time linear when every word is common.
const MAX_CANDIDATES: usize = 32;
const STOP_WORDS: [&str; 26] = [
    "a", "an", "and", "any", "are", "as", "at", "be", "by", "for", "in", "is", "it", "its", "of", "on", "or", "should",
    "skill", "that", "the", "this", "use", "used", "when", "whenever",
];

struct Entry {
    skill: Document,
    /// In the order of the text.
    words: Vec<u64>,
    /// Sorted, each once.
    set: Vec<u64>,
    /// One bit for each word, which rules most pairs out.
    bits: u64,
    /// Words that name a subject: those of the skill's name, names of products, and versions.
    distinctive_words: Vec<u64>,
}

pub(super) fn check_descriptions(db: &dyn Db, documents: &[Document]) -> Vec<Diagnostic> {
    let is_listed = |it: &&Document| {
        it.kind(db) == Kind::Skill && !get_metadata(db, **it).manual && !get_metadata(db, **it).internal
    };
    let entries: Vec<_> = documents.iter().filter(is_listed).map(|skill| Entry::new(db, *skill)).collect();
    let mut frequency = FxHashMap::<u64, usize>::default();
    entries.iter().flat_map(|entry| &entry.set).for_each(|word| *frequency.entry(*word).or_default() += 1);

    let (mut by_word, mut by_text) = (FxHashMap::<u64, Vec<&Entry>>::default(), FxHashMap::default());
    let mut diagnostics = Vec::new();
    for entry in &entries {
        let mut rarest: Vec<_> = entry.set.iter().map(|word| (frequency[word], *word)).collect();
        rarest.sort_unstable();
        rarest.truncate(rarest.len() - (rarest.len() * MIN_SIMILARITY.0).div_ceil(MIN_SIMILARITY.1) + 1);
        let same = *by_text.entry(&get_metadata(db, entry.skill).description).or_insert(entry);
        let postings = rarest.iter().filter_map(|(_, word)| by_word.get(word));
        let near = postings
            .flat_map(|postings| postings.iter().rev().take(MAX_CANDIDATES))
            .copied()
            .filter(|other| entry.is_similar_to(other));
        // One name in two plugins is one skill, kept twice.
        if let Some(other) =
            std::iter::once(same).chain(near).find(|other| get_name(db, other.skill) != get_name(db, entry.skill))
        {
            let relation =
                if std::ptr::eq(other, same) { "the same description as" } else { "nearly the same description as" };
            let message = format!(
                "`{}` has {relation} `{}`, so an agent cannot choose between them",
                get_name(db, entry.skill),
                get_name(db, other.skill)
            );
            let diagnostic =
                Diagnostic::new(Code::AlikeDescriptions, locate_key(db, entry.skill, "description"), message)
                    .with_related(locate_key(db, other.skill, "description"), "the other description")
                    .with_hint("state the difference in each description, or merge the skills");
            diagnostics.push(diagnostic);
        }
        rarest.iter().for_each(|(_, word)| by_word.entry(*word).or_default().push(entry));
    }
    diagnostics
}

impl Entry {
    fn new(db: &dyn Db, skill: Document) -> Self {
        let (mut words, mut distinctive_words) = (Vec::new(), Vec::new());
        for sentence in to_nfc(&get_metadata(db, skill).description).split_inclusive(". ") {
            for (index, word) in split_words(sentence).enumerate() {
                let Some(key) = hash_word(word) else { continue };
                let is_marked = |(at, c): (usize, char)| c.is_numeric() || c.is_uppercase() && index + at > 0;
                words.push(key);
                distinctive_words.extend(word.char_indices().any(is_marked).then_some(key));
            }
        }
        distinctive_words.extend(split_words(get_name(db, skill)).filter_map(hash_word));
        let mut set = words.clone();
        set.sort_unstable();
        set.dedup();
        Self { skill, bits: set.iter().fold(0, |bits, word| bits | 1 << (word % 64)), words, set, distinctive_words }
    }

    fn is_similar_to(&self, other: &Self) -> bool {
        let total = self.set.len() + other.set.len();
        let is_close =
            |differing: usize| (total - differing) * MIN_SIMILARITY.1 >= (total + differing) * MIN_SIMILARITY.0;
        let shared = || self.set.iter().filter(|word| other.set.binary_search(word).is_ok()).count();
        // "AWS to Azure" and "Azure to AWS" have the same words, so the distinctive words must also be in the same
        // order.
        let is_distinctive =
            |word: &&u64| self.distinctive_words.contains(word) || other.distinctive_words.contains(word);
        is_close((self.bits ^ other.bits).count_ones() as usize)
            && is_close(total - 2 * shared())
            && self.words.iter().filter(is_distinctive).eq(other.words.iter().filter(is_distinctive))
    }
}

/// Words, with `C#` and `C++` kept whole. In a script without spaces, each character is one.
fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '#' | '+'))
        .flat_map(|word| word.split_inclusive(is_unspaced_script))
}

/// Hashes `word` independently of case and a plural `s`. Returns `None` for a stop word.
fn hash_word(word: &str) -> Option<u64> {
    let word = word.to_lowercase();
    (!STOP_WORDS.contains(&word.as_str()))
        .then(|| hash_value(word.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&word)))
}
