//! `drift --fix`: replays a change at each location that it left stale.

mod merge;
mod passage;
mod references;
mod table;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sklink_compiler::{Db, File, paths, read_text};
use sklink_project::change::{Plan, PlanBuilder, Rejection, SourceChange};
use sklink_project::{Project, append_lock_update, create_copy_update};
use sklink_syntax::{Edit, detect_line_ending};

use self::merge::merge_change;
use self::passage::{PassageRange, create_updated_text};
use self::references::list_unresolved_references;
use self::table::adds_excess_cells;
use crate::error::Error;
use crate::finding::{Evidence, Finding, Kind, Level, PassageLocation, Repair, Rule};
use crate::inputs::parse_passages;
use crate::report::Report;
use crate::source_index::SourceIndex;
use crate::sync::{check_updated_copies, create_copy_edits, plan_sync};
use crate::tracked::{ResolvedCopy, resolve_tracked_copies};

/// Plans the fixes of the findings that `ids` select. With no `ids`, of the stale copies of declared sources.
pub fn plan_fixes(project: &Project, report: &Report, ids: &[String]) -> Result<Plan, Error> {
    let selected =
        report.select_findings(ids, |rule, finding| rule.kind == Kind::Stale && finding.level == Level::Error)?;
    let has_tracked = selected.iter().any(|(_, finding)| finding.tracked && !finding.is_shared_file());
    let has_shared = selected.iter().any(|(_, finding)| finding.is_shared_file());
    let shared_files = project.list_shared_files();
    let sources = has_tracked.then(|| SourceIndex::from_tracked_copies(project)).transpose()?;
    let tracked_copies = index_tracked_copies(sources.as_ref());
    let mut builder = PlanBuilder::default();
    for (rule, finding) in selected {
        let (path, line) = (&finding.copy.path, finding.copy.start_line);
        let change = match shared_files.binary_search_by(|file| file.path.cmp(path)) {
            Ok(index) if finding.is_shared_file() => {
                create_copy_update(project.db(), shared_files[index]).map(Option::unwrap_or_default)
            }
            _ => create_change(project, &tracked_copies, rule, finding),
        };
        match change {
            Ok(change) => builder.add_step(path, line, 1, change),
            Err(reason) => builder.add_refusal(path, line, reason),
        }
    }
    let paths: BTreeSet<&str> = tracked_copies.keys().map(|(path, _)| *path).collect();
    let mut plan = builder.verify(project, |before, after| {
        Rejection::require_none(paths.iter().filter_map(|path| check_updated_copies(before, after, path).err()))
    });
    if has_shared {
        append_lock_update(project, &mut plan)?;
    }
    if let Some(fixed_project) = plan.change.get_changed_project().filter(|_| ids.is_empty()) {
        // A fix may have changed the source of another declared copy.
        let Plan { change, copy_count, .. } = plan_sync(fixed_project)?;
        plan.append_plan(Plan { change, copy_count, ..Plan::default() });
    }
    Ok(plan)
}

/// The unverified change that fixes one finding, or the reason why there is none.
pub fn create_fix(project: &Project, rule: &Rule, finding: &Finding) -> Result<SourceChange, String> {
    if let Repair::SharedFile { hint } = &finding.repair {
        return Err(hint.clone());
    }
    let sources = finding.tracked.then(|| SourceIndex::from_tracked_copies(project)).transpose();
    create_change(project, &index_tracked_copies(sources.map_err(|error| error.to_string())?.as_ref()), rule, finding)
}

/// Tracked copies by their path and the end of their closing marker.
type TrackedCopies<'a> = FxHashMap<(&'a str, usize), ResolvedCopy<'a>>;

fn index_tracked_copies<'a>(sources: Option<&'a SourceIndex>) -> TrackedCopies<'a> {
    let copies = sources.into_iter().flat_map(|sources| resolve_tracked_copies(sources).0);
    copies.map(|copy| ((copy.source_file.path.as_str(), copy.directive.range.end), copy)).collect()
}

fn create_change(
    project: &Project,
    tracked_copies: &TrackedCopies,
    rule: &Rule,
    finding: &Finding,
) -> Result<SourceChange, String> {
    let PassageLocation { path, span, .. } = &finding.copy;
    let edits = if finding.tracked {
        let copy = tracked_copies.get(&(path.as_str(), span.end)).ok_or_else(|| format_outdated_error(path))?;
        create_copy_edits(copy)?
    } else if rule.value_name.is_some() {
        let (db, edit) = (project.db(), create_fix_edit(project, rule, finding)?);
        return crate::values::create_change(db, db.intern_file(path), vec![edit]);
    } else {
        let edit = create_fix_edit(project, rule, finding)?;
        if paths::has_markdown_extension(path)
            && adds_excess_cells(read_location(project.db(), &finding.copy)?.1, &edit)
        {
            return Err("a `|` in the source's text would split a table cell here; edit it by hand".to_owned());
        }
        vec![edit]
    };
    let mut change = SourceChange::default();
    change.edit_file(path, edits);
    Ok(change)
}

/// Whether `finding` has a fix, judging by the report alone. The fix may still be refused, as on a merge conflict.
pub fn is_fixable(rule: &Rule, finding: &Finding) -> bool {
    find_refusal_reason(rule, finding).is_none()
}

const POSITION_ONLY: &str = "only its position pairs the old text of the source with the new; edit the copy by hand";

fn find_refusal_reason<'a>(rule: &Rule, finding: &'a Finding) -> Option<&'a str> {
    let is_passage = matches!(rule.evidence, Some(Evidence::Declared | Evidence::Copy));
    match &finding.repair {
        Repair::Manual(reason) => Some(reason),
        _ if rule.kind == Kind::Edited => Some("the tracked copy was edited in place"),
        _ if is_passage && finding.copy.declared && !finding.tracked => {
            Some("this copy is itself a declared source; edit it by hand")
        }
        Repair::CopySource { is_paired_by_position: true } if !finding.source.declared => Some(POSITION_ONLY),
        _ => None,
    }
}

/// The edit that updates the untracked copy of `finding`, or the reason why there is none.
fn create_fix_edit(project: &Project, rule: &Rule, finding: &Finding) -> Result<Edit, String> {
    if let Some(reason) = find_refusal_reason(rule, finding) {
        return Err(reason.to_owned());
    }
    let db = project.db();
    let (copy_file, copy_text) = read_location(db, &finding.copy)?;
    let (span, current) = (finding.copy.span.clone(), &copy_text[finding.copy.span.clone()]);
    let replacement = match &finding.repair {
        Repair::Replace(text) => {
            return Ok(Edit::new(span, text.replace("\r\n", "\n").replace('\n', detect_line_ending(copy_text))));
        }
        Repair::Merge { old, new } => {
            merge_change(old, new, current).ok_or("the change conflicts with the copy's own words; edit it by hand")?
        }
        repair => {
            let (source_file, text) = read_location(db, &finding.source)?;
            let source =
                PassageRange { text, passages: parse_passages(db, source_file), span: finding.source.span.clone() };
            if *repair == (Repair::CopySource { is_paired_by_position: true }) && !source.is_whole_section() {
                return Err(POSITION_ONLY.to_owned());
            }
            let copy = PassageRange { text: copy_text, passages: parse_passages(db, copy_file), span: span.clone() };
            create_updated_text(&copy, &source)
                .ok_or("the source's text would parse differently here; edit it by hand")?
        }
    };
    if replacement == current {
        return Err("the copy already has the change; `--accept` records its other differences".to_owned());
    }
    let (source_file, text) = read_location(db, &finding.source)?;
    let references = list_unresolved_references(project, (source_file, text, finding.source.span.clone()), copy_file);
    if let Some(name) = references.iter().find(|name| replacement.contains(*name) && !current.contains(*name)) {
        return Err(format!("the source's text refers to `{name}`, which this copy lacks; use a `link` block"));
    }
    Ok(Edit::new(span, replacement))
}

/// The file of `location` and its text, in which the span of `location` is valid.
fn read_location<'a>(db: &'a dyn Db, location: &PassageLocation) -> Result<(File, &'a str), String> {
    let file = db.intern_file(&location.path);
    let text = read_text(db, file).ok().map(|decoded| decoded.text.as_str());
    let text = text.filter(|text| text.get(location.span.clone()).is_some());
    Ok((file, text.ok_or_else(|| format_outdated_error(&location.path))?))
}

fn format_outdated_error(path: &str) -> String {
    format!("{path} changed after the search; run it again")
}
