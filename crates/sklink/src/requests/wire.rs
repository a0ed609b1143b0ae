//! The JSON of `load`, `search` and `list`.

use camino::Utf8Path;
use serde::Serialize;
use sklink_runtime as runtime;

#[derive(Serialize)]
pub(crate) struct Skill<'a> {
    name: &'a str,
    description: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a Utf8Path>,
}

#[derive(Serialize)]
pub(crate) struct SearchResult<'a> {
    #[serde(flatten)]
    skill: Skill<'a>,
    score: f32,
}

#[derive(Serialize)]
pub(crate) struct Choice<'a> {
    axes: &'a [String],
    top: usize,
    optional: bool,
    candidates: Vec<Candidate<'a>>,
}

#[derive(Serialize)]
struct Candidate<'a> {
    name: &'a str,
    score: Option<f32>,
    taken: bool,
    reason: &'a str,
}

pub(crate) fn convert_skill(skill: &runtime::SkillInfo) -> Skill<'_> {
    Skill { name: &skill.name, description: &skill.description, location: skill.location.as_deref() }
}

pub(crate) fn convert_search_result(hit: &runtime::Hit) -> SearchResult<'_> {
    SearchResult { skill: convert_skill(&hit.skill), score: hit.score }
}

pub(crate) fn convert_choice(choice: &runtime::Choice) -> Choice<'_> {
    let candidates = choice.candidates.iter().map(|candidate| Candidate {
        name: &candidate.name,
        score: candidate.score,
        taken: candidate.taken,
        reason: &candidate.reason,
    });
    Choice { axes: &choice.axes, top: choice.top, optional: choice.optional, candidates: candidates.collect() }
}
