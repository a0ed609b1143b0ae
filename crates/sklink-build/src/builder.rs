//! The phases of a build: open the outputs, prune them, run the jobs, and save the manifests.

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Database, Diagnostic, Layout, list_targets};
use sklink_project::{Changes, Manifest, Project};
use tracing::debug_span;

use crate::job::{Job, JobContext, JobResult};
use crate::layout_switch::{prune_previous_default, prune_previous_layout};
use crate::options::Destination;
use crate::output::{CachedManifest, Output};
use crate::plugin_job::run_plugin_jobs;
use crate::priority::partition_by_priority;
use crate::prune::prune_output;
use crate::record::{PluginUnit, Record};
use crate::selection::{check_directories, select_documents};
use crate::{BuildOptions, BuildReport, TargetReport};

/// How many output hashes a unit keeps beyond the current outputs, for a project that alternates between outputs.
const EXTRA_OUTPUT_HASHES: usize = 4;

/// Builds one project, any number of times.
pub struct Builder {
    options: BuildOptions,
    record: Record,
    /// The manifests after the previous build.
    cached_manifests: FxHashMap<Utf8PathBuf, CachedManifest>,
    /// The outputs of the last build.
    destinations: Vec<Destination>,
    config_digest: u64,
}

impl Builder {
    /// Creates a builder whose first build compiles every document.
    pub fn new(project: &mut Project, options: BuildOptions) -> Self {
        project.set_hosts(&options.hosts);
        let (record, cached_manifests) = Default::default();
        Self { options, record, cached_manifests, destinations: Vec::new(), config_digest: project.build_digest() }
    }

    /// Creates a builder that continues from the last [`Builder::save_record`] of any process.
    pub fn with_saved_record(project: &mut Project, options: BuildOptions) -> Self {
        let record = debug_span!("load_record").in_scope(|| Record::load_from_cache(project));
        Self { record, ..Self::new(project, options) }
    }

    pub fn build_project(&mut self, project: &mut Project) -> BuildReport {
        let _span = debug_span!("build").entered();
        let mut report = BuildReport::default();
        if let Err(error) = self.run_phases(project, &mut report) {
            report.diagnostics.push(error);
        }
        report.diagnostics = project.finalize_diagnostics(report.diagnostics);
        report.compiled.sort();
        let target_paths = report.targets.iter_mut().flat_map(|target| [&mut target.written, &mut target.removed]);
        for paths in target_paths.chain([&mut report.written, &mut report.removed, &mut report.executables]) {
            paths.sort_unstable();
            paths.dedup();
        }
        report
    }

    /// Finds the skills whose output files were modified or deleted since this builder synchronized them, and returns
    /// whether there are any. The next build restores or reports them.
    ///
    /// A repeated build skips this comparison, so that its latency does not depend on the number of output files.
    pub fn invalidate_modified_outputs(&mut self, project: &Project) -> bool {
        let _span = debug_span!("invalidate_modified_outputs").entered();
        let jobs = project.db().documents().iter().map(|&document| Job::from_document(project.db(), document));
        let jobs: Vec<_> = jobs.collect();
        let (units, manifests) = (&self.record.units, &self.cached_manifests);
        let modified_keys = project.db().map_parallel(&jobs, |db, job| {
            let unit = units.get(job.key).filter(|unit| unit.is_synced)?;
            let mut hashes = self.destinations.iter().filter(|it| unit.is_emitted(db, it)).filter_map(|it| {
                Some(manifests.get(&it.real_path)?.compute_output_hash(&it.real_path, job.get_directory(db, it)?))
            });
            hashes.any(|hash| hash.is_none_or(|hash| !unit.output_hashes.contains(&hash))).then_some(job.key)
        });
        for key in modified_keys.iter().flatten() {
            self.record.units.get_mut(*key).expect("the key has a unit").is_synced = false;
        }
        let mut is_modified = modified_keys.iter().any(Option::is_some);
        for PluginUnit { unit, real_path, .. } in self.record.plugin_units.values_mut().filter(|it| it.unit.is_synced) {
            let real_path = Utf8Path::new(real_path);
            let Some(manifest) = self.cached_manifests.get(real_path) else { continue };
            unit.is_synced =
                manifest.compute_output_hash(real_path, "").is_some_and(|it| unit.output_hashes.contains(&it));
            is_modified |= !unit.is_synced;
        }
        is_modified
    }

    /// Persists the build record and the project's scan cache for the next process.
    pub fn save_record(&self, project: &Project) {
        let _span = debug_span!("save_record").entered();
        if !self.options.check && !self.record.units.is_empty() {
            self.record.save_to_cache(project);
            project.save_scan_cache();
        }
    }

    fn run_phases(&mut self, project: &mut Project, report: &mut BuildReport) -> Result<(), Diagnostic> {
        let mut outputs = debug_span!("open_outputs").in_scope(|| self.open_outputs(project, report))?;
        // The remaining manifests belong to directories that are no longer outputs.
        self.cached_manifests.clear();
        // A build that wrote after this process scanned may have read newer sources.
        if outputs.iter().any(|output| !output.is_manifest_unchanged && output.written_at > project.get_scan_time()) {
            project.apply_changes(&Changes::from_rescan())?;
        }
        if std::mem::replace(&mut self.config_digest, project.build_digest()) != project.build_digest() {
            self.record = Record::default();
        }
        report.outputs = outputs.iter().map(|output| output.display_path.clone()).collect();
        for (destination, output) in self.destinations.iter().zip(&report.outputs) {
            let name = destination.edition.get_spec(project.db()).map(|spec| spec.name.clone());
            report.targets.extend(name.map(|name| TargetReport {
                name,
                output: output.clone(),
                ..TargetReport::default()
            }));
        }
        let result = self.run_jobs(project, &mut outputs, report);
        let _span = debug_span!("save_manifests").entered();
        for output in outputs {
            let real_path = output.real_path.clone();
            match output.save_and_unlock() {
                Ok(manifest) => drop(self.cached_manifests.insert(real_path, manifest)),
                Err(error) => report.diagnostics.push(error),
            }
        }
        result
    }

    fn open_outputs(&mut self, project: &mut Project, report: &mut BuildReport) -> Result<Vec<Output>, Diagnostic> {
        project.select_targets(&self.options.targets)?;
        self.destinations = self.options.resolve_outputs(project)?;
        let has_manifest = |destination: &Destination| destination.real_path.join(Manifest::FILE).exists();
        if project.db().documents().is_empty() && !self.destinations.iter().any(has_manifest) {
            return Err(project.create_no_skills_error());
        }
        // This takes other locks, so it precedes the locking of any output.
        for destination in &self.destinations {
            prune_previous_default(project, destination, &self.options, report)?;
            prune_previous_layout(project, destination, &self.options, report)?;
        }
        let open_output = |Destination { real_path: path, .. }: &Destination| {
            Output::open_directory(project, path, &self.options, self.cached_manifests.remove(path))
        };
        self.destinations.iter().map(open_output).collect()
    }

    fn run_jobs(
        &mut self,
        project: &Project,
        outputs: &mut [Output],
        report: &mut BuildReport,
    ) -> Result<(), Diagnostic> {
        let db = project.db();
        let documents = select_documents(db, &self.options.only, &self.destinations)?;
        self.destinations.iter().try_for_each(|destination| check_directories(db, &documents, destination))?;
        let jobs: Vec<_> = documents.iter().map(|&document| Job::from_document(db, document)).collect();
        if self.options.only.is_empty() {
            let _span = debug_span!("prune_outputs").entered();
            for (output, destination) in outputs.iter_mut().zip(&self.destinations) {
                let mut expected: FxHashSet<_> =
                    jobs.iter().filter_map(|job| job.get_directory(db, destination)).collect();
                expected.extend((destination.layout != Layout::Flat).then_some(""));
                prune_output(
                    project,
                    output,
                    destination.edition,
                    |directory, _| !expected.contains(directory),
                    report,
                );
            }
        }
        let _span = debug_span!("run_jobs", job_count = jobs.len()).entered();
        let (prioritized, others) = partition_by_priority(db, &self.record.units, &jobs);
        // Plugin files go first, since their directories contain those of the skills.
        run_plugin_jobs(project, &self.destinations, outputs, &mut self.record, report);
        for batch in [prioritized, others] {
            let context = JobContext {
                disk: project.disk(),
                outputs,
                destinations: &self.destinations,
                units: &self.record.units,
            };
            let results = db.map_parallel(&batch, |db, job| context.run_job(db, job));
            batch.iter().zip(results).for_each(|(job, result)| self.merge_job_result(db, job, result, outputs, report));
        }
        if self.options.only.is_empty() && self.record.units.len() > jobs.len() {
            let keys: FxHashSet<_> = jobs.iter().map(|job| job.key).collect();
            self.record.units.retain(|key, _| keys.contains(key.as_str()));
            self.record.is_changed = true;
        }
        Ok(())
    }

    fn merge_job_result(
        &mut self,
        db: &Database,
        job: &Job,
        result: JobResult,
        outputs: &mut [Output],
        report: &mut BuildReport,
    ) {
        self.record.is_changed |=
            result.unit.is_some() || !result.refreshed_fingerprints.is_empty() || !result.sync_results.is_empty();
        let unit = if let Some(unit) = result.unit {
            self.record.units.entry(job.key.to_owned()).insert_entry(unit).into_mut()
        } else {
            let unit = self.record.units.get_mut(job.key).expect("a job without a new unit has a valid one");
            for (index, fingerprint) in result.refreshed_fingerprints {
                unit.dependencies[index].1 = fingerprint;
            }
            unit
        };
        report.diagnostics.extend(unit.diagnostics.iter().cloned());
        let mut destinations = self.destinations.iter().filter(|it| job.get_directory(db, it).is_some()).peekable();
        if job.is_skill && !unit.is_redundant && destinations.peek().is_some() {
            report.compiled.extend(result.compiled);
            report.skills += 1;
            report.broken += usize::from(!destinations.all(|destination| unit.is_emitted(db, destination)));
        }
        unit.is_synced = result.sync_results.iter().all(|(_, result)| result.output_hash.is_some());
        for (index, result) in result.sync_results {
            unit.output_hashes.extend(result.output_hash);
            let directory = job.get_directory(db, &self.destinations[index]).expect("the job has output there");
            outputs[index].merge_sync_result(directory, result, report);
        }
        let hash_count = outputs.len().max(list_targets(db).len()) + EXTRA_OUTPUT_HASHES;
        unit.output_hashes.drain(..unit.output_hashes.len().saturating_sub(hash_count));
    }
}
