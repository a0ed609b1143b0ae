//! Selects the files in which a value may be restated.

use rustc_hash::FxHashSet;
use sklink_compiler::{Globs, find_owner, is_frozen_path, paths};

use crate::plugin_manifests::is_manifest_name;
use crate::project::Project;
use crate::real_path::to_relative_path;
use crate::value_config::{PathGlob, ValueRule};

const LOG_FILE_PREFIXES: [&str; 7] =
    ["changelog", "changes.", "history.", "news.", "release-notes", "release_notes", "releases."];
const LOCK_FILE_NAMES: [&str; 3] = ["go.sum", "npm-shrinkwrap.json", "sklink-forks.toml"];

/// A file that sklink may change.
pub(super) struct Candidate {
    /// The path under which the scan found it.
    pub(super) path: String,
    /// The path with symlinks resolved.
    pub(super) real_path: String,
    is_default: bool,
    is_frozen: bool,
}

/// Lists the project's files, without those of installed skills and libraries. Walks the project.
pub(super) fn list_candidates(project: &Project) -> Vec<Candidate> {
    let (db, settings) = (project.db(), &project.config().drift);
    // Drift reports an invalid glob of its table.
    let [included, excluded] = [&settings.include, &settings.exclude].map(|it| Globs::compile(it).unwrap_or_default());
    let resources = db.documents().iter().flat_map(|document| document.resources(db));
    let shipped_paths: FxHashSet<_> = resources.map(|resource| resource.path.as_str()).collect();
    let symlinks: FxHashSet<_> = project.iter_symlinks().collect();
    let (root, file_system) = (project.root(), project.file_system());
    let create_candidate = |path: String| {
        let owner = find_owner(db, &path);
        // The scan records the symlinks among the documents only.
        let real_path = if owner.is_none() || paths::iter_ancestors(&path).any(|it| symlinks.contains(it)) {
            to_relative_path(root, &file_system.canonicalize_path(&root.join(&path)).ok()?)
        } else {
            path.clone()
        };
        let is_foreign = paths::escapes_base(&real_path)
            || project.find_library(&real_path).is_some()
            || project.find_installer(&path).is_some();
        let is_read = paths::has_markdown_extension(&path) || is_manifest_name(paths::get_file_name(&path));
        let is_included = included.covers_path(&path);
        let is_default =
            shipped_paths.contains(path.as_str()) || is_included || is_read && !excluded.covers_path(&path);
        let is_frozen = !is_included && is_frozen_path(&path, owner.map_or("", |owner| owner.get_directory(db)));
        (!is_foreign).then_some(Candidate { path, real_path, is_default, is_frozen })
    };
    project.list_all_files().into_iter().filter_map(create_candidate).collect()
}

impl Candidate {
    /// Whether the patterns of `rule` apply to the file.
    pub(super) fn is_searched(&self, rule: &ValueRule) -> bool {
        let is_selected = match &rule.files {
            Some(globs) => globs.iter().any(|glob| self.is_selected_by(glob)),
            None => self.is_default && !self.is_frozen && !is_log_or_lock_file(&self.path),
        };
        is_selected && !rule.patterns.is_empty() && !rule.exclude.covers_path(&self.path)
    }

    /// A record of the past or of other packages is selected only by a glob that names such a file or directory itself.
    pub(super) fn is_selected_by(&self, glob: &PathGlob) -> bool {
        let names_frozen_path = || is_frozen_path(&glob.text, "") || is_frozen_path(&format!("{}/*", glob.text), "");
        glob.text == self.path
            || glob.globs.covers_path(&self.path)
                && if is_log_or_lock_file(&self.path) {
                    is_log_or_lock_file(&glob.text)
                } else {
                    !self.is_frozen || names_frozen_path()
                }
    }
}

fn is_log_or_lock_file(path: &str) -> bool {
    let name = paths::get_file_name(path).to_ascii_lowercase();
    let is_prose = !name.contains('.') || [".md", ".txt", ".rst"].iter().any(|extension| name.ends_with(extension));
    is_prose && LOG_FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || LOCK_FILE_NAMES.contains(&name.as_str())
        || [".lock", "-lock.json", ".lock.json", "-lock.yaml", ".lock.yaml"].iter().any(|it| name.ends_with(it))
}
