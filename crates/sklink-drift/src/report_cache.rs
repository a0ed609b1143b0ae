//! The last report, cached in `.sklink/` for a later process that finds the same files and history.

use camino::Utf8Path;
use sklink_compiler::{Db, get_digest, hash_value, read_text, resolve_value};
use sklink_project::{Project, ValueSearch, cache};

use crate::accepted::ACCEPTED_FILE;
use crate::inputs::Inputs;
use crate::report::Report;

const CACHE_NAME: &str = "drift";

/// Identifies everything that a report with no tracked copies depends on.
pub(crate) fn compute_cache_key(project: &Project, inputs: Inputs, values: &ValueSearch) -> u64 {
    let (db, files) = (project.db(), inputs.files(project.db()));
    let settings = [ACCEPTED_FILE, ".gitattributes"].map(|name| db.intern_file(name));
    let resolved: Vec<_> =
        project.config().values.keys().map(|name| resolve_value(db, String::new(), name.clone())).collect();
    let value_sources = resolved.iter().flatten().filter_map(|value| Some(value.source.as_ref()?.file));
    let value_texts: Vec<_> = resolved.iter().map(|value| value.map(|value| &value.text)).collect();
    let handles =
        files.entries.iter().map(|entry| entry.file).chain(settings).chain(values.iter_files()).chain(value_sources);
    let stat_hashes: Vec<_> = handles.map(|file| (file, project.get_stat_hash(file.path(db)))).collect();
    let contents = db.map_parallel(&stat_hashes, |db, &(file, stat_hash)| {
        stat_hash.unwrap_or_else(|| hash_value(&read_text(db, file).ok().map(|decoded| &decoded.text)))
    });
    let disk = project.disk();
    let shared_files = db.map_parallel(&files.shared_files, |db, file| {
        let hash_content =
            |path| disk.get_stat_hash(path).unwrap_or_else(|| hash_value(&get_digest(db, db.intern_file(path))));
        hash_value(&(file, hash_content(&file.path), hash_content(&file.source)))
    });
    let entries: Vec<_> = files.entries.iter().map(|entry| (&entry.path, &entry.owner, entry.role)).collect();
    let all_paths = files.all_paths.iter().fold(0, |sum: u64, path| sum.wrapping_add(hash_value(path)));
    let documents: Vec<_> = db.documents().iter().map(|it| (it.kind(db), it.get_path(db), it.plugin(db))).collect();
    let git = inputs.git(db).map(|git| (git.head, &git.shallow_commits, &git.bases, git.is_audit));
    hash_value(&(
        contents,
        shared_files,
        value_texts,
        entries,
        all_paths,
        documents,
        project.config_digest(),
        inputs.scope(db),
        git,
    ))
}

/// Does nothing if `report` depends on inputs that `key` does not cover. A write error only costs time.
pub(crate) fn store_report(root: &Utf8Path, key: u64, report: &Report) {
    if report.skipped_checks.is_empty() && report.diagnostics.is_empty() && report.counts.tracked == 0 {
        let _ = cache::store_entry(root, CACHE_NAME, key, &(&report.rules, report.counts));
    }
}

pub(crate) fn load_report(root: &Utf8Path, key: u64) -> Option<Report> {
    let (rules, counts) = cache::load_entry(root, CACHE_NAME, key)?;
    Some(Report { rules, counts, ..Report::default() })
}
