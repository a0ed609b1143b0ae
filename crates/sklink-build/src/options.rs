//! The options of a build, and the output directories that they select.

use camino::Utf8PathBuf;
use sklink_compiler::{Db, Diagnostic, Document, Edition, Host, Kind, Layout, get_output_directory, list_targets};
use sklink_project::{Config, Project};

#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// Output directories, relative to the project. `out` and `hosts` override the configured outputs.
    pub out: Vec<Utf8PathBuf>,
    pub hosts: Vec<Host>,
    /// Build only these targets. With `out`, the target is built there.
    pub targets: Vec<String>,
    /// Emit only these skills and their callees, and prune nothing.
    pub only: Vec<String>,
    /// Replace files that sklink did not write, or that were edited since.
    pub force: bool,
    /// Write nothing, and report what is out of date.
    pub check: bool,
    /// Called with the path of an output directory before blocking on its lock.
    pub on_lock_wait: Option<fn(&str)>,
}

/// An output directory, and what is built into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Destination {
    pub(crate) real_path: Utf8PathBuf,
    pub(crate) edition: Edition,
    pub(crate) layout: Layout,
}

impl Destination {
    /// Returns the directory of `skill` in the output, unless the edition lacks it.
    pub(crate) fn get_skill_directory<'db>(&self, db: &'db dyn Db, skill: Document) -> Option<&'db str> {
        let is_emitted = skill.kind(db) == Kind::Skill && self.edition.includes_skill(db, skill);
        is_emitted.then(|| get_output_directory(db, skill, self.layout))
    }
}

impl BuildOptions {
    /// Returns the output directories, sorted by their real paths.
    pub(crate) fn resolve_outputs(&self, project: &Project) -> Result<Vec<Destination>, Diagnostic> {
        let (db, config) = (project.db(), project.config());
        let is_overridden = !self.out.is_empty() || !self.hosts.is_empty();
        let (mut directories, hosts) = if is_overridden || !self.targets.is_empty() {
            (self.out.clone(), &self.hosts)
        } else {
            (config.out.iter().map(Into::into).collect(), &config.hosts)
        };
        let mut destinations = Vec::new();
        for &target in list_targets(db) {
            let (name, layout, edition) = (&target.spec(db).name, target.spec(db).layout, Edition::Target(target));
            if self.targets.contains(name) && !directories.is_empty() {
                for directory in &directories {
                    destinations.push(Destination {
                        real_path: project.resolve_output_directory(directory)?,
                        edition,
                        layout,
                    });
                }
            } else if self.targets.contains(name) || self.targets.is_empty() && !is_overridden {
                destinations.push(Destination { real_path: project.resolve_target_output(name)?, edition, layout });
            }
        }
        if !self.targets.is_empty() {
            directories.clear();
        } else if directories.is_empty() && hosts.is_empty() && destinations.is_empty() {
            directories.push(project.relocate_default_output(config.get_default_output()).into());
        }
        // A directory that `hosts` and `out` both name is the host's.
        let host_outputs = hosts.iter().map(|&host| (host.get_skills_directory().into(), Edition::Host(host)));
        for (directory, edition) in host_outputs.chain(directories.into_iter().map(|it| (it, Edition::Default))) {
            let real_path = project.resolve_output_directory(&directory)?;
            let is_same = |other: &Destination| other.real_path == real_path && other.edition.get_spec(db).is_none();
            if !destinations.iter().any(is_same) {
                destinations.push(Destination { real_path, edition, layout: config.layout });
            }
        }
        // A global lock order prevents deadlock between builds.
        destinations.sort_by(|a, b| a.real_path.cmp(&b.real_path));
        destinations.dedup();
        match destinations.array_windows().find(|[outer, inner]| inner.real_path.starts_with(&outer.real_path)) {
            Some([outer, inner]) => {
                let message = format!("the output {} is inside the output {}", inner.real_path, outer.real_path);
                let error = match inner.edition.get_spec(db).or(outer.edition.get_spec(db)) {
                    Some(spec) => config.create_error_at(&["targets", &spec.name, "out"], message),
                    None => Config::create_error(message),
                };
                Err(error.with_hint("remove one of them"))
            }
            None => Ok(destinations),
        }
    }
}
