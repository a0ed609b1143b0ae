//! The persistent build record: the dependencies and results of each document.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sklink_compiler::{Db, Dependency, Diagnostic, Fingerprint, Layout};
use sklink_project::{Project, cache};

use crate::options::Destination;

const CACHE_ENTRY_NAME: &str = "build";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Keyed by the document's entry path.
    pub(crate) units: FxHashMap<String, Unit>,
    /// Keyed by the edition and the output.
    pub(crate) plugin_units: FxHashMap<String, PluginUnit>,
    #[serde(skip)]
    pub(crate) is_changed: bool,
}

/// The files outside skills in one output.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PluginUnit {
    pub(crate) unit: Unit,
    pub(crate) real_path: String,
    pub(crate) omitted_paths: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Unit {
    /// The hash of the document's own files.
    pub(crate) own_hash: u64,
    /// Its other inputs, each with its fingerprint.
    pub(crate) dependencies: Vec<(Dependency, Fingerprint)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) is_broken: bool,
    pub(crate) is_redundant: bool,
    /// The hash of each output just after it was synchronized with this unit.
    pub(crate) output_hashes: Vec<u64>,
    /// This process has found every output up to date with this unit.
    #[serde(skip)]
    pub(crate) is_synced: bool,
}

impl Unit {
    pub(crate) fn is_emitted(&self, db: &dyn Db, destination: &Destination) -> bool {
        is_emitted(db, destination, self.is_broken, self.is_redundant, &self.diagnostics)
    }
}

/// Whether a document with these results of its check is written to `destination`.
pub(crate) fn is_emitted(
    db: &dyn Db,
    destination: &Destination,
    is_broken: bool,
    is_redundant: bool,
    diagnostics: &[Diagnostic],
) -> bool {
    let breaks_edition = |it: &Diagnostic| it.is_error() && it.breaks_edition(&destination.edition.get_key(db));
    !is_broken && (!is_redundant || destination.layout == Layout::Mirror) && !diagnostics.iter().any(breaks_edition)
}

impl Record {
    pub(crate) fn load_from_cache(project: &Project) -> Self {
        cache::load_entry(project.root(), CACHE_ENTRY_NAME, project.build_digest()).unwrap_or_default()
    }

    /// A failure only slows the next build, so it is not reported.
    pub(crate) fn save_to_cache(&self, project: &Project) {
        if self.is_changed {
            let _ = cache::store_entry(project.root(), CACHE_ENTRY_NAME, project.build_digest(), self);
        }
    }
}
