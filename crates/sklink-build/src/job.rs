//! The build of one document. Jobs run in parallel and mutate no shared state.

use rustc_hash::FxHashMap;
use sklink_compiler::{Content, Database, Db, Document, Fingerprint, Kind, Linked};
use sklink_compiler::{check_document, get_name, is_markdown, read_text, render_skill};
use sklink_compiler::{compute_own_hash, get_own_hash};
use sklink_project::Disk;

use crate::Compiled;
use crate::options::Destination;
use crate::output::{Bundle, Mode, Output, OutputFile, Payload, SyncResult};
use crate::record::{Unit, is_emitted};

pub(crate) struct Job<'a> {
    /// The key of its unit in the record.
    pub(crate) key: &'a str,
    pub(crate) is_skill: bool,
    pub(crate) document: Document,
}

impl<'a> Job<'a> {
    pub(crate) fn from_document(db: &'a dyn Db, document: Document) -> Self {
        Self { key: document.get_path(db), is_skill: document.kind(db) == Kind::Skill, document }
    }

    /// Returns its directory in `destination`, if it has output there.
    pub(crate) fn get_directory<'db>(&self, db: &'db dyn Db, destination: &Destination) -> Option<&'db str> {
        destination.get_skill_directory(db, self.document)
    }
}

#[derive(Default)]
pub(crate) struct JobResult {
    /// Replaces the job's unit in the record.
    pub(crate) unit: Option<Unit>,
    /// New fingerprints of unchanged dependencies, each with its index in the recorded unit.
    pub(crate) refreshed_fingerprints: Vec<(usize, Fingerprint)>,
    pub(crate) compiled: Option<Compiled>,
    /// Each with the index of its output.
    pub(crate) sync_results: Vec<(usize, SyncResult)>,
}

/// Why a job cannot reuse its recorded unit.
enum Invalidation {
    NoRecord,
    OwnFiles,
    Dependency(String),
}

pub(crate) struct JobContext<'a> {
    pub(crate) disk: &'a Disk,
    pub(crate) outputs: &'a [Output],
    /// Parallel to `outputs`.
    pub(crate) destinations: &'a [Destination],
    pub(crate) units: &'a FxHashMap<String, Unit>,
}

impl JobContext<'_> {
    pub(crate) fn run_job(&self, db: &Database, job: &Job) -> JobResult {
        let mut result = JobResult::default();
        let validation = self.validate_unit(db, job, &mut result.refreshed_fingerprints);
        let valid_unit = validation.as_ref().ok();
        let is_outdated = |index: &usize| {
            let (output, destination) = (&self.outputs[*index], &self.destinations[*index]);
            job.get_directory(db, destination).is_some_and(|directory| {
                valid_unit
                    .is_none_or(|unit| unit.is_emitted(db, destination) && !is_up_to_date(unit, directory, output))
            })
        };
        let outdated: Vec<_> = (0..self.outputs.len()).filter(is_outdated).collect();
        if valid_unit.is_some() && outdated.is_empty() {
            return result;
        }

        // A valid unit is checked too, since a read can fail now that succeeded when it was recorded.
        let check = check_document(db, job.document);
        let mut is_usable = true;
        for index in outdated {
            let destination = &self.destinations[index];
            if is_emitted(db, destination, check.broken, check.redundant, &check.diagnostics) {
                result.sync_results.push((index, self.sync_output(db, job, index)));
            } else {
                is_usable = false;
            }
        }
        // Hashes are computed last, so that they reflect any file that changed during the job.
        result.unit = (valid_unit.is_none() || !is_usable).then(|| self.create_unit(db, job.document));

        let has_written = result.sync_results.iter().any(|(_, result)| !result.written.is_empty());
        let was_linked = db.take_linked(job.document);
        let reason = match validation {
            Err(Invalidation::NoRecord) => Some("no earlier build is on record".to_owned()),
            Err(Invalidation::OwnFiles) => Some("its own files changed".to_owned()),
            Err(Invalidation::Dependency(reason)) => (was_linked || has_written).then_some(reason),
            Ok(_) => has_written.then(|| "its output was missing or had changed".to_owned()),
        };
        let skill = (job.is_skill && !check.redundant).then_some(job.document);
        result.compiled =
            skill.zip(reason).map(|(skill, reason)| Compiled { name: get_name(db, skill).to_owned(), reason });
        result
    }

    fn validate_unit(
        &self,
        db: &Database,
        job: &Job,
        refreshed: &mut Vec<(usize, Fingerprint)>,
    ) -> Result<&Unit, Invalidation> {
        let unit = self.units.get(job.key).ok_or(Invalidation::NoRecord)?;
        // Memoizing pays only in a process that builds repeatedly.
        let own_hash = if unit.is_synced { get_own_hash(db, job.document) } else { compute_own_hash(db, job.document) };
        if own_hash != unit.own_hash {
            return Err(Invalidation::OwnFiles);
        }
        for (index, (dependency, recorded)) in unit.dependencies.iter().enumerate() {
            let current = dependency.revalidate_fingerprint(db, *recorded);
            let current = current.ok_or_else(|| Invalidation::Dependency(dependency.describe_change()))?;
            refreshed.extend((current != *recorded).then_some((index, current)));
        }
        Ok(unit)
    }

    fn create_unit(&self, db: &Database, document: Document) -> Unit {
        let own_hash = compute_own_hash(db, document);
        let check = check_document(db, document);
        let dependencies = check.dependencies.iter();
        Unit {
            own_hash,
            dependencies: dependencies
                .map(|dependency| (dependency.clone(), dependency.compute_fingerprint(db)))
                .collect(),
            diagnostics: check.diagnostics.clone(),
            is_broken: check.broken,
            is_redundant: check.redundant,
            ..Unit::default()
        }
    }

    fn sync_output(&self, db: &Database, job: &Job, index: usize) -> SyncResult {
        let (output, destination) = (&self.outputs[index], &self.destinations[index]);
        let document = job.document;
        let rendered = render_skill(db, document, destination.edition);
        let files = rendered.list_files().into_iter().map(|(name, content)| match content {
            Content::Text(text) => OutputFile { name, payload: Payload::Bytes(text.as_bytes()), executable: false },
            Content::Copy { path, executable } => {
                // Markdown is emitted as it was checked, even if the file has changed since.
                let checked_text = (name == Linked::ENTRY || is_markdown(name))
                    .then(|| read_text(db, db.intern_file(path)).ok())
                    .flatten()
                    .filter(|text| !text.transcoded && text.invalid_at.is_none());
                let payload = checked_text.map_or(Payload::Copy(path), |text| Payload::Bytes(text.text.as_bytes()));
                OutputFile { name, payload, executable: *executable }
            }
        });
        let directory = job.get_directory(db, destination).expect("the output is outdated");
        output.sync_bundle(&Bundle { directory, source: document.get_directory(db), files: files.collect() }, self.disk)
    }
}

/// Whether stat data shows that `output` matches the valid `unit`. [`Mode::Check`] always compares bytes instead.
pub(crate) fn is_up_to_date(unit: &Unit, directory: &str, output: &Output) -> bool {
    // Watch mode stats the output files after the build, in `Builder::invalidate_modified_outputs`.
    output.mode != Mode::Check
        && (output.is_manifest_unchanged && unit.is_synced
            || output.compute_output_hash(directory).is_some_and(|hash| unit.output_hashes.contains(&hash)))
}
