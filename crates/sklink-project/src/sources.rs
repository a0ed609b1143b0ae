//! One full scan: the directories, files and manifests that make up a project.

use camino::Utf8Path;
use rustc_hash::FxHashSet;
use sklink_compiler::{Diagnostic, paths};

use crate::config::Config;
use crate::coverage::Coverage;
use crate::file_system::FileSystem;
use crate::plugin_manifests::{HostManifest, MARKETPLACE_MANIFESTS, PLUGIN_MANIFESTS};
use crate::roots::Roots;
use crate::scan::{Scan, Scanner};

/// Which skills become documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// Those that a build compiles.
    #[default]
    Sources,
    /// Also those that a host loads from its own directory or from a plugin.
    AllSkills,
}

pub(crate) struct Sources {
    pub(crate) roots: Roots,
    pub(crate) scan: Scan,
    pub(crate) manifests: Vec<HostManifest>,
    /// In [`Scope::AllSkills`], the directories of the skills that no host loads.
    pub(crate) omitted_skills: Vec<String>,
}

impl Sources {
    pub(crate) fn scan_project(
        file_system: &dyn FileSystem,
        root: &Utf8Path,
        config: &Config,
        scope: Scope,
    ) -> Result<Self, Diagnostic> {
        let mut roots = Roots::from_config(file_system, root, config)?;
        let mut scan = Scanner::new(file_system, root, &roots, config)?.scan_project();
        // Without all of its patterns, a scan includes files that must not be emitted.
        if let Some(error) = scan.ignore_file_error.take() {
            return Err(error);
        }
        let coverage = Coverage { file_system, root, roots: &roots, config };
        let mut others =
            if scope == Scope::AllSkills { coverage.scan_other_directories(false)? } else { Scan::default() };

        let mut manifest_paths = std::mem::take(&mut scan.manifest_paths);
        manifest_paths.append(&mut others.manifest_paths);
        // The scan does not list the directories above a source root, nor manifests inside a skill at the project root.
        let ancestors: FxHashSet<_> =
            roots.skills.iter().flat_map(|root| paths::iter_ancestors(paths::get_parent(root))).collect();
        for directory in ancestors {
            let names =
                PLUGIN_MANIFESTS.iter().chain(MARKETPLACE_MANIFESTS.iter().filter(|_| scope == Scope::AllSkills));
            manifest_paths.extend(names.map(|name| paths::join_path(directory, name)));
        }
        let manifests = HostManifest::read_manifests(file_system, root, manifest_paths);

        scan.failed_paths
            .extend(manifests.iter().filter(|manifest| manifest.needs_retry).map(|manifest| manifest.path.clone()));

        let mut omitted_skills = Vec::new();
        if scope == Scope::AllSkills {
            let other_skills = coverage.merge_loaded_skills(&mut scan, others, &manifests);
            scan.problems.extend(coverage.check_manifests(&manifests));
            (roots.host_only_skills, omitted_skills) =
                (other_skills.loaded.into_iter().collect(), other_skills.omitted);
        }
        Ok(Self { roots, scan, manifests, omitted_skills })
    }
}
