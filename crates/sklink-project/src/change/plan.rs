//! A change made of independent steps, of which verification may refuse some.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use sklink_compiler::Diagnostic;

use super::rejection::Rejection;
use super::source_change::SourceChange;
use super::verification::{Invariant, VerifiedChange};
use crate::project::Project;

/// The verified change of one command, and what the command refuses to change.
#[derive(Debug, Default)]
pub struct Plan {
    pub change: VerifiedChange,
    /// The sum of the accepted steps' copy counts.
    pub copy_count: usize,
    /// The indices of the steps in `change`, in the order in which they were added.
    pub accepted_steps: BTreeSet<usize>,
    pub refusals: Vec<Refusal>,
    /// Errors that kept a copy from being read.
    pub diagnostics: Vec<Diagnostic>,
}

impl Plan {
    /// Appends `next`, which was planned on the result of this plan.
    pub fn append_plan(&mut self, mut next: Self) {
        self.change.append_change(next.change);
        self.copy_count += next.copy_count;
        self.refusals.append(&mut next.refusals);
        self.diagnostics.append(&mut next.diagnostics);
    }
}

#[derive(Debug)]
pub struct Refusal {
    pub path: String,
    pub line: u32,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct PlanBuilder {
    steps: Vec<Step>,
    refusals: Vec<Refusal>,
}

#[derive(Debug)]
struct Step {
    path: String,
    line: u32,
    copy_count: usize,
    change: SourceChange,
}

impl PlanBuilder {
    /// Adds a change that is accepted or refused as a whole. `path` and `line` locate it in a refusal.
    pub fn add_step(&mut self, path: &str, line: u32, copy_count: usize, change: SourceChange) {
        self.steps.push(Step { path: path.to_owned(), line, copy_count, change });
    }

    pub fn add_refusal(&mut self, path: &str, line: u32, reason: impl Into<String>) {
        self.refusals.push(Refusal { path: path.to_owned(), line, reason: reason.into() });
    }

    /// Verifies the steps together. Each step that causes a rejection becomes a refusal.
    pub fn verify(self, project: &Project, invariant: impl Fn(&Project, &Project) -> Result<(), Rejection>) -> Plan {
        let plan = Plan { refusals: self.refusals, ..Plan::default() };
        let mut selection = Selection { project, steps: &self.steps, plan };
        let mut pending = BTreeSet::new();
        for (index, step) in self.steps.iter().enumerate() {
            match step.change.find_forbidden_path(project) {
                Some((path, reason)) => selection.refuse_step(index, path, &reason),
                None => _ = pending.insert(index),
            }
        }
        while !pending.is_empty() {
            pending = selection.admit_steps(pending, &invariant);
        }
        let mut plan = selection.plan;
        plan.copy_count = plan.accepted_steps.iter().map(|&index| self.steps[index].copy_count).sum();
        plan
    }
}

struct Selection<'a> {
    project: &'a Project,
    steps: &'a [Step],
    plan: Plan,
}

impl Selection<'_> {
    /// Accepts or refuses at least one of `candidates`, and returns those that need another round.
    ///
    /// A verification checks the whole project, so each one bisects the suspects of all its problems at once.
    fn admit_steps(&mut self, mut candidates: BTreeSet<usize>, invariant: &impl Invariant) -> BTreeSet<usize> {
        let mut deferred = BTreeSet::new();
        while !candidates.is_empty() {
            let mut change = SourceChange::default();
            self.plan
                .accepted_steps
                .union(&candidates)
                .for_each(|&index| change.merge(self.steps[index].change.clone()));
            let rejection = match change.verify_with_invariant(self.project, invariant) {
                Ok(verified) => {
                    self.plan.change = verified;
                    self.plan.accepted_steps.append(&mut candidates);
                    break;
                }
                Err(rejection) => rejection,
            };
            let mut steps_by_path = FxHashMap::<&str, BTreeSet<usize>>::default();
            for &index in &candidates {
                self.steps[index]
                    .change
                    .iter_paths()
                    .for_each(|path| _ = steps_by_path.entry(path).or_default().insert(index));
            }
            let reasons: BTreeMap<_, _> =
                rejection.problems.iter().rev().map(|problem| (&problem.path, &problem.reason)).collect();
            let (all_candidates, has_suspects) =
                (candidates.clone(), reasons.keys().any(|path| steps_by_path.contains_key(path.as_str())));
            for (path, reason) in reasons {
                let fallback = (!has_suspects).then_some(&all_candidates);
                let suspects: Vec<usize> =
                    steps_by_path.get(path.as_str()).or(fallback).into_iter().flatten().copied().collect();
                if let [index] = suspects[..] {
                    if candidates.remove(&index) || deferred.remove(&index) {
                        self.refuse_step(index, path, reason);
                    }
                } else {
                    deferred.extend(suspects[suspects.len() / 2..].iter().filter(|index| candidates.remove(index)));
                }
            }
        }
        deferred
    }

    fn refuse_step(&mut self, index: usize, problem_path: &str, reason: &str) {
        let Step { path, line, .. } = &self.steps[index];
        let reason = if path == problem_path { reason.to_owned() } else { format!("in {problem_path}, {reason}") };
        self.plan.refusals.push(Refusal { path: path.clone(), line: *line, reason });
    }
}
