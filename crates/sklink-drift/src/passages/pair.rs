//! A copy, and the passage from which it differs.

use sklink_syntax::PassageKind;

use crate::finding::{Kind, Level};
use crate::passages::corpus::{Corpus, PassageId, PassageRange};
use crate::text::consequence::Consequence;

/// Whether a pair is reported, most visible first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Reported,
    /// The evidence is weak, so only `Scope::All` reports it.
    Doubtful,
    /// The passages differ on purpose.
    Deliberate,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) kind: Kind,
    pub(crate) level: Level,
    pub(crate) copy: PassageRange,
    pub(crate) source: PassageRange,
    /// The revision that made them differ.
    pub(crate) revision: Option<usize>,
    pub(crate) verdict: Verdict,
    /// The number of skills in which the same edit was made.
    pub(crate) edited_skill_count: usize,
    pub(crate) weight: f32,
}

impl Pair {
    pub(crate) fn new(kind: Kind, level: Level, copy: PassageId, source: PassageId) -> Self {
        let (copy, source) = (copy.into(), source.into());
        Self {
            kind,
            level,
            copy,
            source,
            revision: None,
            verdict: Verdict::Reported,
            edited_skill_count: 1,
            weight: 0.0,
        }
    }

    pub(crate) fn with_deliberate_flag(self, is_deliberate: bool) -> Self {
        if is_deliberate { Self { verdict: Verdict::Deliberate, ..self } } else { self }
    }

    pub(crate) fn classify_change(&self, corpus: &Corpus) -> Consequence {
        let (old, new) = (corpus.get_text(self.copy), corpus.get_text(self.source));
        let sides = [self.copy.first, self.source.first];
        let is_code = sides.iter().any(|&id| corpus.get_passage(id).kind == PassageKind::Code);
        let [old_step_count, new_step_count] = sides.map(|id| corpus.iter_children(id).count());
        Consequence::classify_change(old, new, is_code, old_step_count != new_step_count && old != new)
    }
}
