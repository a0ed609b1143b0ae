//! What a line can refer to: skills, commands and agents by name, and any file by path.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Db, Library, get_name, paths};

use crate::inputs::Inputs;

/// A skill, a command or an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NamedTarget<'a> {
    pub(crate) name: &'a str,
    pub(crate) noun: &'static str,
    /// The directory that contains it and its siblings.
    pub(crate) parent: &'a str,
}

impl<'a> NamedTarget<'a> {
    /// Returns the target that the file at `path` defines.
    pub(crate) fn from_path(path: &'a str) -> Option<Self> {
        let (directory, file_name) = (paths::get_parent(path), paths::get_file_name(path));
        let noun = match paths::get_file_name(directory) {
            "" => return None,
            name if file_name.eq_ignore_ascii_case("SKILL.md") => {
                return Some(Self { name, noun: "skill", parent: paths::get_parent(directory) });
            }
            "commands" => "command",
            "agents" => "agent",
            "workflows" => {
                return Some(Self { name: file_name.strip_suffix(".js")?, noun: "workflow", parent: directory });
            }
            _ => return None,
        };
        let name = file_name.strip_suffix(".md")?.trim_suffix(".agent");
        name.starts_with(char::is_lowercase).then_some(Self { name, noun, parent: directory })
    }
}

/// The names and paths that exist.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct ExistingTargets {
    /// Each file and directory.
    paths: FxHashSet<String>,
    /// The name of each file, with and without its extensions, and of each directory.
    file_names: FxHashSet<String>,
    /// The parent directories of the skills, commands and agents with each name.
    named: FxHashMap<String, Vec<String>>,
}

#[salsa::tracked]
pub(crate) fn list_existing_targets(db: &dyn Db, inputs: Inputs) -> ExistingTargets {
    let mut targets = ExistingTargets::default();
    for path in &inputs.files(db).all_paths {
        for ancestor in paths::iter_ancestors(path) {
            if targets.paths.contains(ancestor) {
                break;
            }
            let name = paths::get_file_name(ancestor);
            targets.file_names.extend([name, name.split('.').next().unwrap_or(name)].map(str::to_owned));
            targets.paths.insert(ancestor.to_owned());
        }
        if let Some(target) = NamedTarget::from_path(path) {
            targets.named.entry(target.name.to_owned()).or_default().push(target.parent.to_owned());
        }
    }
    for &document in Library::get(db).documents(db) {
        let parent = paths::get_parent(document.get_directory(db));
        targets.named.entry(get_name(db, document).to_owned()).or_default().push(parent.to_owned());
    }
    targets
}

impl ExistingTargets {
    pub(crate) fn has_path(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// Whether a skill, a command, an agent, a file or a directory has this name.
    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.file_names.contains(name) || self.named.contains_key(name)
    }

    /// Whether a skill, a command or an agent under `directory` has this name.
    pub(crate) fn has_named_target(&self, name: &str, directory: &str) -> bool {
        self.named
            .get(name)
            .is_some_and(|parents| parents.iter().any(|it| paths::strip_directory(directory, it).is_some()))
    }

    /// Whether `path`, which appears in the file `from`, exists relative to any directory above that file.
    pub(crate) fn resolves_from(&self, from: &str, path: &str) -> bool {
        paths::iter_ancestors(paths::get_parent(from)).any(|base| self.has_path(&paths::resolve_path(base, path)))
    }
}
