//! The build of the files outside skills, for each output whose layout is not flat.

use sklink_compiler::{Content, Database, Diagnostic, Layout, Severity, compute_own_hash, get_own_hash, hash_value};
use sklink_project::Project;

use crate::BuildReport;
use crate::job::is_up_to_date;
use crate::options::Destination;
use crate::output::{ARCHIVES_SOURCE, Bundle, Output, OutputFile, Payload};
use crate::record::{PluginUnit, Record, Unit};

/// Synchronizes the root entry of each of `outputs`, which are parallel to `destinations`.
pub(crate) fn run_plugin_jobs(
    project: &Project,
    destinations: &[Destination],
    outputs: &mut [Output],
    record: &mut Record,
    report: &mut BuildReport,
) {
    let db = project.db();
    for (destination, output) in destinations.iter().zip(outputs).filter(|(it, _)| it.layout != Layout::Flat) {
        // A skill at the root of the output owns the root entry.
        if db.documents().iter().any(|&skill| destination.get_skill_directory(db, skill) == Some("")) {
            continue;
        }
        let key = format!("{} {}", destination.edition.get_key(db), destination.real_path);
        let recorded = record.plugin_units.remove(&key).filter(|recorded| is_valid(project, &recorded.unit, output));
        record.is_changed |= recorded.is_none();
        let mut plugin_unit = recorded.unwrap_or_else(|| build_plugin_files(project, destination, output, report));
        plugin_unit.unit.is_synced = !plugin_unit.unit.output_hashes.is_empty();
        report.diagnostics.extend(plugin_unit.unit.diagnostics.iter().cloned());
        if !plugin_unit.omitted_paths.is_empty() {
            report.omitted_paths.insert(output.display_path.clone(), plugin_unit.omitted_paths.clone());
        }
        plugin_unit.real_path = destination.real_path.to_string();
        record.plugin_units.insert(key, plugin_unit);
    }
}

fn is_valid(project: &Project, unit: &Unit, output: &Output) -> bool {
    let has_current_dependencies = || {
        let results = project.db().map_parallel(&unit.dependencies, |db, (dependency, fingerprint)| {
            dependency.revalidate_fingerprint(db, *fingerprint).is_some()
        });
        !results.contains(&false)
    };
    is_up_to_date(unit, "", output)
        && unit.own_hash == hash_inputs(project, unit.is_synced)
        && has_current_dependencies()
}

/// Hashes the documents, whose references select files, and the list of files. With `is_repeated`, uses memos.
fn hash_inputs(project: &Project, is_repeated: bool) -> u64 {
    let hash_document = |db: &Database, document: &_| {
        let own_hash = if is_repeated { get_own_hash(db, *document) } else { compute_own_hash(db, *document) };
        hash_value(&(document.get_path(db), own_hash))
    };
    let files: Vec<_> = project.get_unowned_files().iter().map(|file| (&file.path, file.executable)).collect();
    hash_value(&(project.db().map_parallel(project.db().documents(), hash_document), files))
}

fn build_plugin_files(
    project: &Project,
    destination: &Destination,
    output: &mut Output,
    report: &mut BuildReport,
) -> PluginUnit {
    let plan = project.plan_plugin_output(destination.edition, destination.layout);
    let mut unit = Unit { diagnostics: plan.diagnostics, ..Unit::default() };
    if unit.diagnostics.iter().any(|diagnostic: &Diagnostic| diagnostic.code.get_severity() == Severity::Error) {
        return PluginUnit { unit, ..PluginUnit::default() };
    }
    let files = plan.files.iter().map(|(name, content)| match content {
        Content::Text(text) => OutputFile { name, payload: Payload::Bytes(text.as_bytes()), executable: false },
        Content::Copy { path, executable } => {
            OutputFile { name, payload: Payload::Copy(path), executable: *executable }
        }
    });
    if !plan.files.is_empty() || output.get_entries().get("").is_some_and(|entry| entry.source != ARCHIVES_SOURCE) {
        let result = output.sync_bundle(&Bundle { directory: "", source: "", files: files.collect() }, project.disk());
        unit.output_hashes.extend(result.output_hash);
        output.merge_sync_result("", result, report);
    }
    // Hashes are computed last, so that they reflect any file that changed during the job.
    unit.own_hash = hash_inputs(project, false);
    unit.dependencies =
        plan.dependencies.into_iter().map(|it| (it.clone(), it.compute_fingerprint(project.db()))).collect();
    PluginUnit { unit, omitted_paths: plan.omitted_paths, ..PluginUnit::default() }
}
