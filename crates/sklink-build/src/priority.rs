//! Job ordering for watch mode: an edit's likely dependents are built first. Every job still runs.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Database, Dependency, get_own_hash};

use crate::job::Job;
use crate::record::Unit;

/// Splits off the jobs of the documents that changed since this process built them, and of their dependents.
pub(crate) fn partition_by_priority<'a>(
    db: &Database,
    units: &FxHashMap<String, Unit>,
    jobs: &'a [Job<'a>],
) -> (Vec<&'a Job<'a>>, Vec<&'a Job<'a>>) {
    if !units.values().any(|unit| unit.is_synced) {
        return (Vec::new(), jobs.iter().collect());
    }
    let edited = db.map_parallel(jobs, |db, job| {
        Some(job.document)
            .filter(|&document| units.get(job.key).is_none_or(|unit| unit.own_hash != get_own_hash(db, document)))
    });
    let mut edited_paths = FxHashSet::default();
    for document in edited.into_iter().flatten() {
        edited_paths.insert(document.get_path(db));
        edited_paths.extend(document.resources(db).iter().map(|resource| resource.path.as_str()));
    }
    let is_edited =
        |dependency: &Dependency| dependency.get_file_path().is_some_and(|path| edited_paths.contains(path));
    let is_prioritized = db.map_parallel(jobs, |_, job| {
        edited_paths.contains(job.key)
            || units
                .get(job.key)
                .is_some_and(|unit| unit.dependencies.iter().any(|(dependency, _)| is_edited(dependency)))
    });
    let mut is_prioritized = is_prioritized.into_iter();
    jobs.iter().partition(|_| is_prioritized.next() == Some(true))
}
