//! Finds the skills that are not sources, and tells which of them a host loads.

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Diagnostic, Severity, find_host_directory, paths};

use crate::config::Config;
use crate::file_system::FileSystem;
use crate::plugin_manifests::HostManifest;
use crate::roots::Roots;
use crate::scan::{Scan, Scanner};

/// A host directory or a plugin below one of these is test data or a sample, unless a manifest outside lists it.
const SAMPLE_DIRECTORIES: [&str; 10] =
    ["test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "evals", "examples", "samples", "templates"];

/// The part of a project outside its source directories.
pub(crate) struct Coverage<'a> {
    pub(crate) file_system: &'a dyn FileSystem,
    pub(crate) root: &'a Utf8Path,
    pub(crate) roots: &'a Roots,
    pub(crate) config: &'a Config,
}

/// The directories of the skills that are not sources, sorted.
#[derive(Default)]
pub(crate) struct OtherSkills {
    pub(crate) loaded: Vec<String>,
    pub(crate) omitted: Vec<String>,
}

impl Coverage<'_> {
    /// Scans everything outside the source directories. With `skips_documents`, skills are only listed.
    pub(crate) fn scan_other_directories(&self, skips_documents: bool) -> Result<Scan, Diagnostic> {
        if self.roots.skills.iter().any(String::is_empty) {
            return Ok(Scan::default());
        }
        let whole_project =
            Roots { skills: vec![String::new()], libraries: self.roots.libraries.clone(), ..Roots::default() };
        let mut scanner = Scanner::new(self.file_system, self.root, &whole_project, self.config)?;
        scanner.collects_all_files = false;
        scanner.skips_documents = skips_documents;
        scanner.skipped_roots = Some(self.roots);
        Ok(scanner.scan_project())
    }

    /// Adds to `sources` the part of `others` that a host loads.
    pub(crate) fn merge_loaded_skills(
        &self,
        sources: &mut Scan,
        mut others: Scan,
        manifests: &[HostManifest],
    ) -> OtherSkills {
        let containers = SkillContainers::from_manifests(manifests);
        let entry_files =
            others.files.iter().filter(|file| paths::get_file_name(&file.path).eq_ignore_ascii_case("SKILL.md"));
        let directories: FxHashSet<_> = entry_files.map(|file| paths::get_parent(&file.path)).collect();
        let is_outermost =
            |directory: &&&str| !paths::iter_ancestors(directory).skip(1).any(|outer| directories.contains(outer));
        let directories = directories.iter().filter(is_outermost).map(|directory| (*directory).to_owned());
        let (loaded, mut omitted): (Vec<_>, Vec<_>) =
            directories.partition(|directory| containers.loads_path(directory));
        omitted.append(&mut others.skipped_documents);

        // A skill that a host reaches through a symlink is loaded, wherever it is.
        let mut seen = FxHashSet::default();
        let loaded = self.remove_aliases(loaded, &sources.links, &mut seen);
        let omitted = self.remove_aliases(omitted, &sources.links, &mut seen);

        let loaded_set: FxHashSet<_> = loaded.iter().map(String::as_str).collect();
        let is_in_skill = |path: &str| paths::iter_ancestors(path).any(|ancestor| loaded_set.contains(ancestor));
        let is_relevant = |path: &str| {
            is_in_skill(path)
                || containers.loads_path(path)
                || containers.loads_path(&paths::join_path(path, "skills"))
                    && self.file_system.has_path(&self.root.join(path).join("skills"))
        };
        // The scan cannot tell that a plugin's directory contains skills, so it reports a failure there as a warning.
        let is_in_plugin =
            |problem: &&mut Diagnostic| problem.code == Code::Withheld && !is_in_skill(&problem.location.path);
        for problem in others.problems.iter_mut().filter(is_in_plugin) {
            (problem.code, problem.severity) = (Code::Unreadable, Severity::Error);
        }
        if self.config.has_mirror_output() {
            sources.files.retain(|file| !is_in_skill(&file.path));
        }
        others.files.retain(|file| is_in_skill(&file.path));
        others.ignored_paths.retain(|path| is_in_skill(path));
        others
            .problems
            .retain(|problem| problem.code == Code::UnreadableRepository || is_relevant(&problem.location.path));
        others.failed_paths.retain(|path| is_relevant(path));
        sources.append_scan(others);
        OtherSkills { loaded, omitted }
    }

    /// Removes the `directories` that resolve to a source, or to a directory in `seen`, and sorts the rest. Of several
    /// paths to one directory, the one without a symlink is kept.
    pub(crate) fn remove_aliases(
        &self,
        directories: Vec<String>,
        source_links: &[(String, Utf8PathBuf)],
        seen: &mut FxHashSet<Utf8PathBuf>,
    ) -> Vec<String> {
        let source_targets: FxHashSet<_> = source_links
            .iter()
            .filter(|(link, _)| self.roots.is_in_dedicated_root(link))
            .map(|(_, target)| target.as_path())
            .collect();
        let resolve_directory = |directory: String| {
            let unresolved = self.root.join(&directory);
            let real = self.file_system.canonicalize_path(&unresolved).ok()?;
            Some((real != unresolved, directory, real))
        };
        let mut resolved: Vec<_> = directories.into_iter().filter_map(resolve_directory).collect();
        resolved.sort_unstable();
        resolved.retain(|(.., real)| {
            !real.ancestors().any(|path| source_targets.contains(path)) && seen.insert(real.clone())
        });
        let mut directories: Vec<_> = resolved.into_iter().map(|(_, directory, _)| directory).collect();
        directories.sort_unstable();
        directories
    }

    /// Reports the manifests that cannot be parsed, and the declared paths that do not exist.
    pub(crate) fn check_manifests(&self, manifests: &[HostManifest]) -> Vec<Diagnostic> {
        let configured_outputs = self.config.out.iter().map(|output| paths::resolve_path("", output));
        let host_outputs = self.config.hosts.iter().map(|host| host.get_skills_directory().to_owned());
        let target_outputs = self.config.targets.keys().map(|name| self.config.get_target_output(name));
        let outputs: Vec<_> = configured_outputs
            .chain(host_outputs)
            .chain(target_outputs)
            .chain([self.config.get_default_output().to_owned()])
            .collect();
        // A path into an output may exist only after a build.
        let is_generated = |path: &str| {
            outputs.iter().any(|output| {
                paths::strip_directory(output, path).or(paths::strip_directory(path, output)).is_some()
                    && !self.file_system.has_path(&self.root.join(output))
            })
        };
        let mut diagnostics = Vec::new();
        for manifest in manifests.iter().filter(|manifest| !is_sample_path(&manifest.directory)) {
            diagnostics.extend(manifest.get_error().cloned());
            let mut missing = manifest.list_declared_paths();
            missing.retain(|declared| {
                !self.file_system.has_path(&self.root.join(&declared.path)) && !is_generated(&declared.path)
            });
            let missing_sources: FxHashSet<_> = missing
                .iter()
                .filter(|declared| declared.key == "source")
                .map(|declared| declared.path.as_str())
                .collect();
            for declared in &missing {
                if !paths::iter_ancestors(&declared.path).skip(1).any(|ancestor| missing_sources.contains(ancestor)) {
                    let message = format!("`{}` names `{}`, which does not exist", declared.key, declared.written);
                    let diagnostic = Diagnostic::new(Code::DeadLink, manifest.locate_string(declared.written), message);
                    diagnostics.push(diagnostic.with_hint("correct the path, or remove it from the manifest"));
                }
            }
        }
        diagnostics
    }
}

/// The directories in which hosts search for skills, other than the host directories.
struct SkillContainers {
    /// Searched at any depth.
    skill_directories: FxHashSet<String>,
    /// Each may itself be a skill.
    plugin_directories: FxHashSet<String>,
}

impl SkillContainers {
    fn from_manifests(manifests: &[HostManifest]) -> Self {
        let (mut skill_directories, mut plugin_directories) = (FxHashSet::default(), FxHashSet::default());
        let mut pending: Vec<_> = manifests.iter().collect();
        // Marketplaces come first, since they can list a plugin below a sample directory.
        pending.sort_by_key(|manifest| manifest.plugin_rank.is_some());
        for manifest in pending {
            if is_sample_path(&manifest.directory) && !plugin_directories.contains(&manifest.directory) {
                continue;
            }
            plugin_directories.extend(manifest.plugin_rank.map(|_| manifest.directory.clone()));
            for declared in manifest.list_declared_paths() {
                match declared.key {
                    "skills" => drop(skill_directories.insert(declared.path)),
                    "source" => drop(plugin_directories.insert(declared.path)),
                    _ => {}
                }
            }
        }
        skill_directories.extend(plugin_directories.iter().map(|directory| paths::join_path(directory, "skills")));
        skill_directories.insert("skills".to_owned());
        Self { skill_directories, plugin_directories }
    }

    fn loads_path(&self, path: &str) -> bool {
        let is_container = |directory: &str| {
            // Claude Code needs no manifest in a plugin.
            let is_conventional = matches!(directory.split('/').collect::<Vec<_>>()[..], ["plugins", _, "skills"]);
            is_conventional
                || self.skill_directories.contains(directory) && !(directory.is_empty() && is_sample_path(path))
        };
        self.plugin_directories.contains(path)
            || find_host_directory(path).is_some_and(|directory| !is_sample_path(directory))
            || paths::iter_ancestors(path).any(is_container)
    }
}

pub(crate) fn is_sample_path(path: &str) -> bool {
    path.split('/').any(|name| SAMPLE_DIRECTORIES.contains(&name))
}
