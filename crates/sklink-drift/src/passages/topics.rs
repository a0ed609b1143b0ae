//! Recognizes a passage that was adapted to its skill.
//!
//! An adapted passage gains that skill's name or its recurring terms. A correction that applies to every copy seldom does.

use crate::passages::corpus::{Corpus, PassageId};
use crate::text::words::hash_words;
use crate::veto::{OwnNames, hash_path_words, hash_words_outside_urls, is_local_difference};

/// A word is a topic of a file that uses it this often outside the passage.
const MIN_TOPIC_USES: u32 = 3;
const MIN_TOPIC_COUNT: usize = 2;

/// Counts the words that only `own` has, that are topics of its file, and that the file of `other` lacks.
fn count_own_topics(corpus: &Corpus, own: PassageId, other: PassageId, names: &OwnNames) -> usize {
    let words = hash_words(corpus.get_text(own));
    let is_topic = |&word: &u32| {
        let use_count = corpus.count_word(own.file, word);
        use_count > MIN_TOPIC_USES
            && corpus.count_word(other.file, word) == 0
            && use_count >= MIN_TOPIC_USES + words.iter().filter(|&&each| each == word).count() as u32
    };
    names.extra_words.iter().filter(is_topic).take(MIN_TOPIC_COUNT).count()
}

/// Whether the edit from the text of `other` to that of `own` adapted it. A rewrite introduces new topics anyway.
pub(super) fn is_adaptation(corpus: &Corpus, own: PassageId, other: PassageId) -> bool {
    let names = OwnNames::new(corpus.get_located_text(own), corpus.get_located_text(other));
    names.has_own_name()
        || names.retained_fraction >= 0.5 && count_own_topics(corpus, own, other, &names) >= MIN_TOPIC_COUNT
}

/// Whether two similar passages without common history are one template, instantiated for two skills.
pub(super) fn are_template_instances(corpus: &Corpus, a: PassageId, b: PassageId) -> bool {
    let [text_a, text_b] = [a, b].map(|id| corpus.get_located_text(id));
    let [words_a, words_b] = [text_a, text_b].map(|located| hash_words_outside_urls(located.text));
    let [names_a, names_b] = [text_a, text_b].map(|located| hash_path_words(located.path));
    let count_uses = |words: &[u32], name| words.iter().filter(|&&word| word == name).count();
    let count_topics = |own, other| {
        count_own_topics(
            corpus,
            own,
            other,
            &OwnNames::new(corpus.get_located_text(own), corpus.get_located_text(other)),
        )
    };
    // A passage may mention both skills, and its own more often.
    names_a.subtract_set(&names_b).iter().any(|name| count_uses(&words_a, name) > count_uses(&words_b, name))
        || names_b.subtract_set(&names_a).iter().any(|name| count_uses(&words_b, name) > count_uses(&words_a, name))
        || is_local_difference(text_a, text_b)
        || count_topics(a, b) + count_topics(b, a) >= MIN_TOPIC_COUNT
}
