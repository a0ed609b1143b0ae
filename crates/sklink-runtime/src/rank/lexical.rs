//! BM25F over profiles.

use rustc_hash::FxHashMap;

use super::profile::{FIELD_COUNT, Profile};
use super::score::Score;
use super::terms::{Kind, Script, Term, for_each_term};
use crate::Error;

/// In bytes. Time grows with the terms of a request times the texts.
const MAX_REQUEST_BYTES: usize = 100_000;
const FIELD_WEIGHTS: [f32; FIELD_COUNT] = [3.0, 1.0, 0.25];
/// A field with at most this many words is excluded from the average length.
const STUB_WORDS: [u32; FIELD_COUNT] = [0, 0, 10];
/// BM25's k1: how slowly repeats stop adding to a score.
const SATURATION: f32 = 2.0;
/// BM25's b: how much a long field is discounted.
const LENGTH_DISCOUNT: f32 = 0.75;
/// The weight of a phrase or a word fragment, relative to a word.
const MINOR_WEIGHT: f32 = 0.3;
/// The minimum corpus size per script for IDF; with fewer texts its terms would have almost no weight.
const MIN_CORPUS_SIZE: usize = 50;
/// The evidence that makes a text relevant: one word of its name, keywords or description, or three of its body.
const MIN_EVIDENCE: u32 = 3;

/// The distinct terms of a request, in order, each with its weight.
pub(super) struct Query {
    terms: Vec<(Term, f32)>,
}

impl Query {
    pub(super) fn new(request: &str) -> Result<Self, Error> {
        if request.len() > MAX_REQUEST_BYTES {
            let length = request.len();
            return Err(Error::Arguments(format!(
                "the request has {length} bytes, and the limit is {MAX_REQUEST_BYTES}; say the task in a few sentences"
            )));
        }
        let (mut terms, mut term_indices) = (Vec::new(), FxHashMap::default());
        for_each_term(request, |term| {
            let term_index = *term_indices.entry(term.hash).or_insert(terms.len());
            if term_index == terms.len() {
                terms.push((term, 0.0));
            }
            let (known, count) = &mut terms[term_index];
            if term.kind == Kind::Word {
                known.kind = Kind::Word;
            }
            *count += 1.0;
        });
        let weigh = |(term, count): (Term, f32)| match term.kind {
            Kind::Word => (term, saturate_frequency(count)),
            Kind::Phrase | Kind::Fragment | Kind::Initial => (term, MINOR_WEIGHT),
        };
        Ok(Self { terms: terms.into_iter().map(weigh).collect() })
    }

    pub(super) fn count_words(&self) -> usize {
        self.terms.iter().filter(|(term, _)| term.kind == Kind::Word).count()
    }

    /// The score of each profile, and its signature: a hash of the matched terms and of the best field of each.
    pub(super) fn score_profiles(&self, profiles: &[&Profile]) -> (Vec<Score>, Vec<u64>) {
        // Stubs stay out of the average, or they would make every real body look long.
        let average_lengths: [f32; FIELD_COUNT] = std::array::from_fn(|field| {
            let lengths =
                profiles.iter().map(|profile| profile.lengths[field]).filter(|&length| length > STUB_WORDS[field]);
            match lengths.clone().count() {
                0 => STUB_WORDS[field].max(1) as f32,
                count => lengths.map(u64::from).sum::<u64>() as f32 / count as f32,
            }
        });
        let mut matches = Vec::new();
        let mut document_frequency = vec![0usize; self.terms.len()];
        for (profile_index, profile) in profiles.iter().enumerate() {
            for (index, (term, _)) in self.terms.iter().enumerate() {
                if let Some(counts) = profile.get_term_counts(term.hash) {
                    document_frequency[index] += 1;
                    matches.push((profile_index, index, counts));
                }
            }
        }

        // Among English skills any Korean word is rare, so IDF is computed among the texts of the term's script.
        let corpus_size: [usize; Script::COUNT] =
            std::array::from_fn(|script| profiles.iter().filter(|profile| profile.has_script[script]).count());
        let compute_idf = |(term, _): &(Term, f32), document_frequency: usize| {
            let corpus_size =
                corpus_size[term.script as usize].max(document_frequency).max(profiles.len().min(MIN_CORPUS_SIZE));
            (1.0 + ((corpus_size - document_frequency) as f32 + 0.5) / (document_frequency as f32 + 0.5)).ln()
        };
        let weights: Vec<f32> = self
            .terms
            .iter()
            .zip(document_frequency)
            .map(|(term, document_frequency)| term.1 * compute_idf(term, document_frequency))
            .collect();

        let mut scores = vec![Score::default(); profiles.len()];
        let mut evidence = vec![0; profiles.len()];
        let mut signatures = vec![0; profiles.len()];
        for (profile_index, index, counts) in matches {
            let best_field = counts.iter().position(|&count| count > 0);
            signatures[profile_index] = sklink_compiler::hash_value(&(signatures[profile_index], index, best_field));
            let frequency = (0..FIELD_COUNT).map(|field| {
                let length = profiles[profile_index].lengths[field] as f32 / average_lengths[field];
                FIELD_WEIGHTS[field] * f32::from(counts[field]) / (1.0 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * length)
            });
            scores[profile_index].value += weights[index] * saturate_frequency(frequency.sum());
            evidence[profile_index] += match (self.terms[index].0.kind, counts) {
                (Kind::Initial, _) | (Kind::Fragment, [0, 0, _]) => 0,
                (Kind::Fragment, [0, ..]) | (_, [0, 0, _]) => 1,
                _ => MIN_EVIDENCE,
            };
            scores[profile_index].relevant = evidence[profile_index] >= MIN_EVIDENCE;
        }
        (scores, signatures)
    }
}

fn saturate_frequency(frequency: f32) -> f32 {
    frequency * (SATURATION + 1.0) / (frequency + SATURATION)
}
