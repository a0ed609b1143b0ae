//! `drift --review`: asks for a decision on each rule, and applies it before showing the next.

use std::collections::HashSet;
use std::io::{self, Write};

use sklink_drift::{Evidence, Kind, Options, ReplacementForm, Report, Rule, Scope};
use sklink_project::Project;
use sklink_project::change::Plan;

use crate::output::{self, Format};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Fix,
    Accept,
    Extract,
    Skip,
    Quit,
}

impl Action {
    fn get_name(self) -> &'static str {
        match self {
            Self::Fix => "fix",
            Self::Accept => "accept",
            Self::Extract => "extract",
            Self::Skip => "skip",
            Self::Quit => "quit",
        }
    }
}

/// Opens the project and searches it.
pub(super) type Search<'a> = &'a dyn Fn(&Options) -> anyhow::Result<(Project, Report)>;

/// Returns the report that remains after the decisions, and whether one of them was refused.
pub(super) fn review_rules(options: &Options, search: Search) -> anyhow::Result<(Report, bool)> {
    let (mut project, mut report) = search(options)?;
    let (mut reviewed_ids, mut has_refusal) = (HashSet::new(), false);
    while let Some(rule) = report.rules.iter().find(|rule| !reviewed_ids.contains(&rule.id)).cloned() {
        let remaining_count = report.rules.iter().filter(|rule| !reviewed_ids.contains(&rule.id)).count();
        output::print_styled(&output::drift::human::render_rule(&rule, false))?;
        let progress = format!("{}/{}", reviewed_ids.len() + 1, reviewed_ids.len() + remaining_count);
        reviewed_ids.insert(rule.id.clone());
        let (action, ids) = (read_action(&progress, &list_actions(&rule))?, [rule.id.clone()]);
        let is_applied = match action {
            Action::Quit => break,
            Action::Skip => continue,
            Action::Accept => {
                apply_plan(&project, &sklink_drift::plan_acceptance(&project, &report, &ids)?, "Accepted")?
            }
            Action::Extract if rule.kind == Kind::Duplicate => extract_copies(&rule, search)?,
            Action::Fix | Action::Extract => {
                apply_plan(&project, &sklink_drift::plan_fixes(&project, &report, &ids)?, "Updated")?
                    && (action == Action::Fix || extract_copies(&rule, search)?)
            }
        };
        has_refusal |= !is_applied;
        // A write shifts the byte ranges of the other findings, and may resolve them.
        (project, report) = search(options)?;
    }
    Ok((report, has_refusal))
}

fn list_actions(rule: &Rule) -> Vec<Action> {
    let is_fixable = rule.findings.iter().any(|finding| sklink_drift::is_fixable(rule, finding));
    let is_untracked = rule.findings.iter().any(|finding| !finding.tracked);
    let is_passage = matches!(rule.evidence, Some(Evidence::Declared | Evidence::Copy));
    let actions = [
        (Action::Fix, is_fixable),
        (Action::Accept, is_untracked),
        (Action::Extract, rule.kind == Kind::Duplicate || is_fixable && is_passage && is_untracked),
        (Action::Skip, true),
        (Action::Quit, true),
    ];
    actions.into_iter().filter_map(|(action, is_available)| is_available.then_some(action)).collect()
}

/// Prompts until a line of stdin is a prefix of the name of one of `actions`. The end of input quits.
fn read_action(progress: &str, actions: &[Action]) -> io::Result<Action> {
    let format_choice = |action: &Action| format!("[{}]{}", &action.get_name()[..1], &action.get_name()[1..]);
    let choices: Vec<_> = actions.iter().map(format_choice).collect();
    loop {
        write!(io::stderr(), "({progress}) {}? ", choices.join(", "))?;
        let mut line = String::new();
        if io::stdin().read_line(&mut line)? == 0 {
            output::print_note("");
            return Ok(Action::Quit);
        }
        let answer = line.trim().to_lowercase();
        if let Some(&action) =
            actions.iter().find(|action| !answer.is_empty() && action.get_name().starts_with(&answer))
        {
            return Ok(action);
        }
    }
}

/// Extracts the duplicates that overlap a source of `rule`. Returns whether there are any, and none was refused.
fn extract_copies(rule: &Rule, search: Search) -> anyhow::Result<bool> {
    let (project, report) = search(&Options { scope: Scope::All, ..Options::default() })?;
    let overlaps_source = |location: &sklink_drift::PassageLocation| {
        rule.findings.iter().map(|finding| &finding.source).any(|source| {
            source.path == location.path
                && source.start_line <= location.end_line
                && location.start_line <= source.end_line
        })
    };
    let duplicates = report.rules.iter().filter(|other| {
        other.kind == Kind::Duplicate
            && (overlaps_source(&other.source) || other.findings.iter().any(|finding| overlaps_source(&finding.copy)))
    });
    let ids: Vec<_> = duplicates.map(|duplicate| duplicate.id.clone()).collect();
    if ids.is_empty() {
        output::print_note("Nothing was extracted: no copy is identical to the source.");
        return Ok(false);
    }
    let extraction = sklink_drift::plan_extraction(&project, &report, &ids, ReplacementForm::TrackedCopy, None)?;
    apply_plan(&project, &extraction.plan, "Extracted")
}

/// Returns whether no part of `plan` was refused.
fn apply_plan(project: &Project, plan: &Plan, verb: &str) -> anyhow::Result<bool> {
    output::plan::apply_plan(project, plan, false, Format::Human, (verb, verb), serde_json::json!({}))?;
    output::print_note("");
    Ok(plan.refusals.is_empty())
}
