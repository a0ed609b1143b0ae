//! Scores by meaning, on a scale that does not depend on the model.

use std::error::Error as StdError;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU64, Ordering};

use super::profile::{PASSAGE_COUNT, Profile, Record, Vectors};
use super::score::Score;
use super::terms::Script;
use crate::Error;

const PASSAGE_WEIGHTS: [f32; PASSAGE_COUNT] = [1.0, 0.5];

/// The z-score, relative to the baseline texts, above which a text is relevant.
const RELEVANCE_THRESHOLD: f32 = 3.0;

/// Baseline texts on topics that requests are unlikely to mention. They calibrate the similarity of unrelated texts,
/// which differs by model and language pair.
const BASELINE_TEXTS: [(&str, &str); 18] = [
    ("beekeeping", "Hives, swarms and the honey harvest."),
    ("inheritance", "Wills, heirs and the division of an estate."),
    ("plate-tectonics", "How continents drift and ocean floors spread."),
    ("chess-openings", "Gambits and defences for the first ten moves."),
    ("dental-care", "Brushing, fillings and gum disease."),
    ("latin-grammar", "Declensions, conjugations and the ablative."),
    ("plumbing", "Leaking taps, blocked drains and pipe fittings."),
    ("prime-numbers", "Factoring integers and the sieve of Eratosthenes."),
    ("sheep-shearing", "Clipping and grading wool in spring."),
    ("stamp-collecting", "Postmarks, albums and rare issues."),
    ("양봉", "벌통 관리와 꿀 채취 방법."),
    ("판 구조론", "대륙이 이동하고 해저가 넓어지는 원리."),
    ("치아 관리", "양치질, 충치 치료와 잇몸 질환."),
    ("우표 수집", "소인, 우표첩과 희귀한 발행본."),
    ("养蜂", "蜂箱管理与蜂蜜采收。"),
    ("板块构造", "大陆漂移和海底扩张的原理。"),
    ("歯の手入れ", "歯磨き、虫歯の治療と歯周病。"),
    ("切手収集", "消印、アルバムと珍しい切手。"),
];

/// Turns text into vectors whose cosine measures semantic similarity.
///
/// The `embeddings` feature brings one that runs in the process. Implement it to use a hosted model.
pub trait Embedder: Send + Sync {
    /// One vector for each passage of a skill, catalog or tool. Each is asked for once.
    fn embed_documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn StdError + Send + Sync>>;

    /// The vector of a request.
    fn embed_request(&self, text: &str) -> Result<Vec<f32>, Box<dyn StdError + Send + Sync>> {
        self.embed_documents(&[text])?.pop().ok_or_else(|| "the embedder returned no vector".into())
    }
}

pub(super) struct SemanticScorer {
    id: u64,
    embedder: Box<dyn Embedder>,
    unrelated: Vec<Profile>,
}

impl SemanticScorer {
    pub(super) fn new(embedder: Box<dyn Embedder>) -> Self {
        let profile = |&(name, description)| Profile::new(Record { name, description, ..Record::default() });
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            embedder,
            unrelated: BASELINE_TEXTS.iter().map(profile).collect(),
        }
    }

    /// The vectors of the unrelated texts, and then of `profiles`.
    pub(super) fn get_or_embed_vectors(&self, profiles: &[&Profile]) -> Result<Vec<Vectors>, Error> {
        let all: Vec<_> = self.unrelated.iter().chain(profiles.iter().copied()).collect();
        let known = |profile: &&Profile| {
            profile.vectors.lock().unwrap_or_else(PoisonError::into_inner).clone().filter(|own| own.embedder == self.id)
        };
        let known: Vec<_> = all.iter().map(known).collect();
        let missing = all.iter().zip(&known).filter(|(_, known)| known.is_none());
        let texts: Vec<_> = missing.flat_map(|(profile, _)| &profile.passages).map(String::as_str).collect();
        let new = if texts.is_empty() { Ok(Vec::new()) } else { self.embedder.embed_documents(&texts) };
        let new = new.map_err(|error| Error::Model(error.to_string()))?;
        if new.len() != texts.len() {
            return Err(Error::Model(format!("the embedder returned {} vectors for {} texts", new.len(), texts.len())));
        }
        let mut new =
            texts.iter().zip(new).map(|(text, vector)| Ok((Script::from_text(text), normalize_vector(vector)?)));
        let mut fill = |profile: &Profile| {
            let passages = new.by_ref().take(PASSAGE_COUNT).collect::<Result<_, Error>>()?;
            let mut cached = profile.vectors.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(cached.insert(Vectors { embedder: self.id, passages }).clone())
        };
        all.iter().zip(known).map(|(profile, known)| known.map_or_else(|| fill(profile), Ok)).collect()
    }

    pub(super) fn score_profiles(&self, request: &str, profiles: &[&Profile]) -> Result<Vec<Score>, Error> {
        let vectors = self.get_or_embed_vectors(profiles)?;
        let request =
            normalize_vector(self.embedder.embed_request(request).map_err(|error| Error::Model(error.to_string()))?)?;
        let similarities = |Vectors { passages, .. }: &Vectors| {
            if passages.iter().any(|(_, vector)| vector.len() != request.len()) {
                return Err(Error::Model("the embedder returned vectors of different lengths".into()));
            }
            Ok(std::array::from_fn(|index| (passages[index].0, compute_dot_product(&passages[index].1, &request))))
        };
        let all = vectors.iter().map(similarities).collect::<Result<Vec<Similarities>, _>>()?;
        let (unrelated, candidates) = all.split_at(self.unrelated.len());
        let (baseline, population) =
            (Distribution::from_similarities(unrelated), Distribution::from_similarities(&all));
        let score = |candidate| Score {
            value: population.compute_z_score(candidate),
            relevant: baseline.compute_z_score(candidate) > RELEVANCE_THRESHOLD,
        };
        Ok(candidates.iter().map(score).collect())
    }
}

/// The similarity of each passage of a profile to the request.
type Similarities = [(Script, f32); PASSAGE_COUNT];

/// Models favour texts in the request's own language, so each script has a mean of its own.
struct Distribution {
    means: [[f32; Script::COUNT]; PASSAGE_COUNT],
    deviation: f32,
}

impl Distribution {
    fn from_similarities(texts: &[Similarities]) -> Self {
        let mean = |passage: usize, script: usize| {
            let own = texts.iter().map(|text| text[passage]).filter(|&(own, _)| own as usize == script);
            own.clone().map(|(_, value)| value).sum::<f32>() / own.count().max(1) as f32
        };
        let means = std::array::from_fn(|passage| std::array::from_fn(|script| mean(passage, script)));
        let unscaled = Self { means, deviation: 1.0 };
        let squares: f32 = texts.iter().map(|text| unscaled.compute_z_score(text).powi(2)).sum();
        Self { means, deviation: (squares / texts.len() as f32).sqrt().max(1e-3) }
    }

    fn compute_z_score(&self, text: &Similarities) -> f32 {
        let above_mean = text.iter().zip(&self.means).map(|(&(script, value), means)| value - means[script as usize]);
        above_mean.zip(PASSAGE_WEIGHTS).map(|(value, weight)| value * weight).sum::<f32>() / self.deviation
    }
}

fn compute_dot_product(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn normalize_vector(mut vector: Vec<f32>) -> Result<Vec<f32>, Error> {
    let length = compute_dot_product(&vector, &vector).sqrt();
    if !length.is_finite() {
        return Err(Error::Model("the embedder returned a vector that is not finite".into()));
    }
    vector.iter_mut().for_each(|value| *value /= length.max(f32::MIN_POSITIVE));
    Ok(vector)
}
