//! Removal of output directories that no source produces.

use rustc_hash::FxHashMap;
use sklink_compiler::{Edition, Kind, check_document, get_link_attributes, paths};
use sklink_project::{ManifestEntry, Project};

use crate::BuildReport;
use crate::output::{ARCHIVES_SOURCE, Bundle, Output};

/// Removes the files of each manifest entry for which `is_stale` returns true, given its directory.
pub(crate) fn prune_output(
    project: &Project,
    output: &mut Output,
    edition: Edition,
    is_stale: impl Fn(&str, &ManifestEntry) -> bool,
    report: &mut BuildReport,
) {
    let (db, disk, problems) = (project.db(), project.disk(), project.get_scan_problems());
    let stale_entries: Vec<_> = output
        .get_entries()
        .iter()
        .filter(|(directory, entry)| entry.source != ARCHIVES_SOURCE && is_stale(directory, entry))
        .collect();
    if stale_entries.is_empty() {
        return;
    }
    // A broken or unreadable source keeps its output, since its name may be unknown.
    let skills = db.documents().iter().filter(|document| document.kind(db) == Kind::Skill);
    let skills: FxHashMap<_, _> = skills.map(|&skill| (skill.get_directory(db), skill)).collect();
    let is_unreadable =
        |source: &str| problems.iter().any(|problem| paths::strip_directory(&problem.location.path, source).is_some());
    let results = db.map_parallel(&stale_entries, |db, (directory, entry)| {
        let is_broken = |&skill: &_| {
            let has_unknown_name = get_link_attributes(db, skill).broken;
            check_document(db, skill).broken && (has_unknown_name || edition.includes_skill(db, skill))
        };
        let is_kept = skills.get(entry.source.as_str()).is_some_and(is_broken) || is_unreadable(&entry.source);
        let empty_bundle = Bundle { directory, source: &entry.source, files: Vec::new() };
        (!is_kept).then(|| ((*directory).clone(), output.sync_bundle(&empty_bundle, disk)))
    });
    for (directory, result) in results.into_iter().flatten() {
        output.merge_sync_result(&directory, result, report);
    }
}
