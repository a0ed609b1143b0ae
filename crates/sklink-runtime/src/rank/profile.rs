//! The ranking features of one text. Profiles are independent, so an edit recomputes only one.

use std::sync::{Arc, Mutex};

use super::terms::{Kind, Script, for_each_term};

/// Only the start of a body is indexed: it states the topic, and the procedure after it adds noise.
const MAX_BODY_CHARS: usize = 1500;

/// An upper bound on the passage length that a model encodes.
const MAX_PASSAGE_CHARS: usize = 800;

/// A shorter body is embedded together with the description.
const MIN_STANDALONE_BODY_CHARS: usize = 200;

pub(super) const PASSAGE_COUNT: usize = 2;

/// Name, description and body.
pub(super) const FIELD_COUNT: usize = 3;

/// The text of a skill, catalog or tool, by field.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// Extra words in any language. They weigh as much as the name.
    pub keywords: &'a [String],
    pub body: &'a str,
}

/// The vectors of a profile's passages.
#[derive(Clone, Debug)]
pub(super) struct Vectors {
    pub(super) embedder: u64,
    pub(super) passages: Arc<[(Script, Vec<f32>)]>,
}

/// A [`Record`] indexed for ranking.
#[derive(Debug)]
pub struct Profile {
    /// Sorted.
    terms: Box<[u64]>,
    counts: Box<[[u8; FIELD_COUNT]]>,
    pub(super) lengths: [u32; FIELD_COUNT],
    pub(super) has_script: [bool; Script::COUNT],
    /// What a model reads: the description with the keywords, and the name with the start of the body.
    pub(super) passages: [String; PASSAGE_COUNT],
    /// The vectors from the most recent embedder.
    pub(super) vectors: Mutex<Option<Vectors>>,
}

impl Profile {
    pub fn new(record: Record<'_>) -> Self {
        let name = split_identifier(record.name);
        let body = take_leading_chars(record.body.trim_start(), MAX_BODY_CHARS);
        let mut occurrences: Vec<(u64, u8)> = Vec::with_capacity((record.description.len() + body.len()) / 3);
        let mut lengths = [0; FIELD_COUNT];
        let mut has_script = [false; Script::COUNT];
        let mut read = |field: u8, text: &str| {
            let mut words = 0;
            for_each_term(text, |term| {
                occurrences.push((term.hash, field));
                has_script[term.script as usize] = true;
                words += u32::from(term.kind == Kind::Word);
            });
            words
        };
        for (field, text) in [&name, record.description, body].into_iter().enumerate() {
            lengths[field] = read(field as u8, text);
        }
        // Keywords add no length: a synonym must not weaken the name.
        let unsplit = (name.len() > record.name.len()).then_some(record.name);
        for keyword in record.keywords.iter().map(String::as_str).chain(unsplit) {
            read(0, keyword);
        }

        occurrences.sort_unstable_by_key(|&(term, _)| term);
        let (mut terms, mut counts) = (Vec::with_capacity(occurrences.len()), Vec::with_capacity(occurrences.len()));
        for group in occurrences.chunk_by(|a, b| a.0 == b.0) {
            let mut count = [0u8; FIELD_COUNT];
            for &(_, field) in group {
                count[field as usize] = count[field as usize].saturating_add(1);
            }
            terms.push(group[0].0);
            counts.push(count);
        }

        let summary = match record.keywords {
            [] => record.description.to_owned(),
            keywords => format!("{} ({})", record.description, keywords.join(", ")),
        };
        let opening = match take_leading_chars(record.body.trim(), MAX_PASSAGE_CHARS) {
            short if take_leading_chars(short, MIN_STANDALONE_BODY_CHARS) == short => {
                format!("{} {short}", record.description)
            }
            opening => opening.to_owned(),
        };
        let passages = [summary, format!("{name}: {}", opening.trim_end())].map(|passage| passage.replace('\r', ""));
        Self { terms: terms.into(), counts: counts.into(), lengths, has_script, passages, vectors: Mutex::default() }
    }

    /// The frequency of `term` in each field.
    pub(super) fn get_term_counts(&self, term: u64) -> Option<[u8; FIELD_COUNT]> {
        self.terms.binary_search(&term).ok().map(|index| self.counts[index])
    }
}

/// Carriage returns do not count, so that line ends change no ranking.
fn take_leading_chars(text: &str, count: usize) -> &str {
    text.char_indices().filter(|&(_, c)| c != '\r').nth(count).map_or(text, |(end, _)| &text[..end])
}

/// The words of `get-weather`, `get_weather` or `getWeather`.
fn split_identifier(name: &str) -> String {
    let mut words = String::with_capacity(name.len());
    for c in name.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if matches!(c, '-' | '_') { ' ' } else { c });
    }
    words
}
