//! Scores texts for a request: by shared words, and by meaning when there is a model.

mod lexical;
mod profile;
mod score;
mod semantic;
mod stop_words;
mod terms;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use profile::{Profile, Record};
pub use score::Score;
pub use semantic::Embedder;

use crate::Error;

/// How fast the lexical weight, relative to the semantic weight, grows with the best lexical score.
const LEXICAL_WEIGHT_GAIN: f32 = 2.0;

/// The difference in semantic z-score below which two pick candidates that match the same terms tie.
const SEMANTIC_TIE_MARGIN: f32 = 0.5;

/// Ranks skills, catalogs and tools. The default needs no model.
///
/// ```
/// use sklink_runtime::rank::{Profile, Ranker, Record};
///
/// let lights = [("daylight", "Soft window light."), ("neon", "Lamps in night streets.")]
///     .map(|(name, description)| Profile::new(Record { name, description, ..Record::default() }));
/// let scores = Ranker::default().score("a street at night", &lights.each_ref())?;
/// assert!(scores[1].relevant && !scores[0].relevant);
/// # Ok::<(), sklink_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Ranker {
    semantic: Option<Arc<semantic::SemanticScorer>>,
}

impl Ranker {
    /// Ranks by meaning as well. The embedder is first called when something is ranked.
    pub fn semantic(embedder: impl Embedder + 'static) -> Self {
        Self { semantic: Some(Arc::new(semantic::SemanticScorer::new(Box::new(embedder)))) }
    }

    /// One score for each profile, in the same order.
    pub fn score(&self, request: &str, profiles: &[&Profile]) -> Result<Vec<Score>, Error> {
        let query = lexical::Query::new(request)?;
        self.add_semantic_scores(request, &query, profiles, query.score_profiles(profiles).0)
    }

    fn add_semantic_scores(
        &self,
        request: &str,
        query: &lexical::Query,
        profiles: &[&Profile],
        mut scores: Vec<Score>,
    ) -> Result<Vec<Score>, Error> {
        if let Some(semantic) = self.semantic.as_ref().filter(|_| !profiles.is_empty() && !request.trim().is_empty()) {
            // A long request shares words with everything, so each of them is weaker evidence.
            let per_word = 1.0 / query.count_words().max(1) as f32;
            // Favor the lexical score when some text contains the request's terms, and the semantic score otherwise.
            let best = scores.iter().map(|score| score.value * per_word).fold(0.0, f32::max);
            let weight = (1.0 + LEXICAL_WEIGHT_GAIN * best) * per_word;
            for (score, semantic_score) in scores.iter_mut().zip(semantic.score_profiles(request, profiles)?) {
                *score = Score {
                    value: semantic_score.value + weight * score.value,
                    relevant: score.relevant || semantic_score.relevant,
                };
            }
        }
        Ok(scores)
    }

    /// The positions and scores of the best `limit` matches, best first. Ties keep their order.
    pub fn best(&self, request: &str, profiles: &[&Profile], limit: usize) -> Result<Vec<(usize, f32)>, Error> {
        let scores = self.score(request, profiles)?.into_iter().enumerate();
        let mut found: Vec<_> = scores
            .filter(|(_, score)| score.relevant || score.value > 0.0)
            .map(|(index, score)| (index, score.value))
            .collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.truncate(limit);
        Ok(found)
    }

    /// Scores for the pick planner: 0 if not relevant, and equal for candidates that `intent` does not distinguish.
    pub(crate) fn score_candidates(&self, intent: &str, profiles: &[&Profile]) -> Result<Vec<f32>, Error> {
        let query = lexical::Query::new(intent)?;
        let (mut scores, signatures) = query.score_profiles(profiles);
        // Candidates that match the same terms in the same fields tie, regardless of their length.
        raise_to_group_maximum(&mut scores, &signatures, f32::INFINITY);
        let mut scores = self.add_semantic_scores(intent, &query, profiles, scores)?;
        raise_to_group_maximum(&mut scores, &signatures, SEMANTIC_TIE_MARGIN);
        Ok(scores.iter().map(|score| if score.relevant { score.value.max(f32::EPSILON) } else { 0.0 }).collect())
    }

    /// Loads the model and embeds `profiles` now, so that no later ranking waits for that.
    pub fn prepare(&self, profiles: &[&Profile]) -> Result<(), Error> {
        self.semantic.as_ref().map_or(Ok(()), |semantic| semantic.get_or_embed_vectors(profiles).map(drop))
    }
}

/// Raises each relevant score to the highest relevant one with the same signature, if that is within `margin`.
fn raise_to_group_maximum(scores: &mut [Score], signatures: &[u64], margin: f32) {
    let mut maxima = FxHashMap::default();
    for (score, signature) in scores.iter().zip(signatures).filter(|(score, _)| score.relevant) {
        let maximum = maxima.entry(signature).or_insert(score.value);
        *maximum = maximum.max(score.value);
    }
    for (score, signature) in scores.iter_mut().zip(signatures).filter(|(score, _)| score.relevant) {
        if maxima[signature] - score.value < margin {
            score.value = maxima[signature];
        }
    }
}
