//! Gives duplicates one source.

use sklink_compiler::{Db, paths};
use sklink_project::change::{PlanBuilder, Rejection, SourceChange};
use sklink_project::{Config, Project, add_shared_entries};

use super::extraction::{ExtractedText, Extraction, ReplacementForm};
use super::invariant::{TextMove, check_compiled_text, check_shared_copies};
use super::selection::{SelectedDuplicate, StaleRanges, select_duplicates};
use super::shared::{SharedProposal, SharedProposer};
use super::text::TextExtractor;
use crate::duplicates::DuplicateKind;
use crate::error::Error;
use crate::report::Report;
use crate::source_index::SourceIndex;
use crate::tracked::count_outdated_copies;

/// Extracts the duplicates that `ids` name or, with none, those that have a declared source or repeat enough text.
/// `report` must have [`Scope::All`](crate::Scope). `name` requests a new catalog of that name as the source of a text.
pub fn plan_extraction(
    project: &Project,
    report: &Report,
    ids: &[String],
    form: ReplacementForm,
    name: Option<&str>,
) -> Result<Extraction, Error> {
    let (sources, stale_ranges) = (SourceIndex::from_project(project)?, StaleRanges::from_report(report));
    let mut builder = PlanBuilder::default();
    let selected = select_duplicates(report, ids, &mut builder)?;
    let (mut texts, files): (Vec<_>, Vec<_>) =
        selected.into_iter().partition(|it| it.duplicate.kind.is_text() || needs_markers(project, it));
    if let (Some(_), [], [SelectedDuplicate { duplicate, .. }, ..]) = (name, &texts[..], &files[..]) {
        let (id, kind) = (&duplicate.id, duplicate.kind.as_str());
        return Err(Error::Extract(format!("`--name` names a catalog, but {id} is a {kind}, which needs none")));
    }

    let mut proposer = SharedProposer::new(project, &stale_ranges);
    let proposals: Vec<_> = files.iter().filter_map(|selected| proposer.propose_entries(selected)).collect();
    proposer.refusals.iter().for_each(|refusal| builder.add_refusal(&refusal.path, refusal.line, &refusal.reason));
    // The results of each step of `builder`.
    let mut step_results = Vec::new();
    if !proposals.is_empty() {
        let (mut change, entries) = (SourceChange::default(), proposals.iter().flat_map(|it| it.entries.clone()));
        add_shared_entries(project, &mut change, &Vec::from_iter(entries)).map_err(|it| Error::Settings(it.message))?;
        builder.add_step(Config::FILE, 1, proposals.iter().map(|proposal| proposal.copy_count).sum(), change);
        step_results.push(proposals.iter().map(convert_proposal).collect());
    }

    // A text goes before the smaller ones in its source.
    texts.sort_by_key(|selected| std::cmp::Reverse(selected.locations[0].span.len()));
    let mut extractor = TextExtractor::new(&sources, report, &stale_ranges, form, name);
    for selected in texts {
        step_results.extend(extractor.extract_text(selected, &mut builder)?.map(|text| vec![text]));
    }
    let plan = builder.verify(project, |before, after| {
        check_compiled_text(before, after, TextMove::None)?;
        check_shared_copies(before, after)?;
        Rejection::require_none(extractor.iter_edited_paths().filter_map(|path| check_new_copies(before, after, path)))
    });
    let accepted = step_results.into_iter().enumerate().filter(|(index, _)| plan.accepted_steps.contains(index));
    let mut moved: Vec<_> = accepted.flat_map(|(_, results)| results).collect();
    moved.sort_by_key(|text| std::cmp::Reverse(text.saved_bytes));
    Ok(Extraction { plan, moved, skipped_count: proposer.skipped_count + extractor.skipped_count })
}

/// Whether `selected` is a requested Markdown file with no location in a skill, which `[[shared]]` cannot express.
fn needs_markers(project: &Project, selected: &SelectedDuplicate) -> bool {
    let is_outside_skills =
        |path: &str| paths::has_markdown_extension(path) && sklink_compiler::find_owner(project.db(), path).is_none();
    selected.is_requested
        && selected.duplicate.kind == DuplicateKind::File
        && selected.locations.iter().all(|location| is_outside_skills(&location.path))
}

fn convert_proposal(proposal: &SharedProposal) -> ExtractedText {
    ExtractedText {
        source_path: proposal.entries[0].source.clone(),
        excerpt: format!("shared {}", proposal.kind.as_str()),
        copy_count: proposal.copy_count,
        saved_bytes: proposal.saved_bytes,
    }
}

/// Rejects a new tracked copy that `sync` would change. The compiled text shows that only for the files of a build.
fn check_new_copies(before: &Project, after: &Project, path: &str) -> Option<Rejection> {
    let [old_count, new_count] = [before, after].map(|it| count_outdated_copies(it.db(), it.db().intern_file(path)));
    (new_count > old_count).then(|| Rejection::new(path, "the source's text would read differently here"))
}
