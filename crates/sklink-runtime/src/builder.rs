//! Loads skills from several sources into memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use include_dir::Dir;
use sklink_compiler::{Database, DocumentSpec, Layout, Lints, MemorySource, find_target_by_name, paths};

use crate::project::{LoadedSource, load_directory};
use crate::rank::Ranker;
use crate::{Error, Runtime, Skill};

/// Sets up a [`Runtime`] that holds everything in memory. Links resolve across all of its sources.
#[derive(Default)]
pub struct RuntimeBuilder {
    sources: Vec<Origin>,
    ranker: Ranker,
    target: Option<String>,
}

enum Origin {
    Directory(PathBuf),
    Embedded(&'static Dir<'static>),
    Code(Skill),
}

impl Runtime {
    /// Loads skills from directories, the binary and code into memory.
    pub fn builder() -> RuntimeBuilder {
        RuntimeBuilder::default()
    }
}

impl RuntimeBuilder {
    /// A project, a directory of skills or one skill's directory, searched as `sklink build` would search it.
    ///
    /// The first `[lints]` table among the directories applies to every source.
    pub fn folder(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.push(Origin::Directory(path.into()));
        self
    }

    /// The same, put into the binary by [`embed!`](crate::embed). Its `sklink.toml` and ignore files do not apply.
    pub fn embedded(mut self, directory: &'static Dir<'static>) -> Self {
        self.sources.push(Origin::Embedded(directory));
        self
    }

    pub fn skill(mut self, skill: Skill) -> Self {
        self.sources.push(Origin::Code(skill));
        self
    }

    /// Replaces ranking by words alone. A directory's `[search]` table does not apply here.
    pub fn ranker(mut self, ranker: Ranker) -> Self {
        self.ranker = ranker;
        self
    }

    /// Serves the skills of the target `name`, which the `sklink.toml` of a directory declares.
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.target = Some(name.into());
        self
    }

    /// Reads every source. A diagnostic in a skill does not fail the call: see [`Runtime::diagnostics`].
    pub fn build(self) -> Result<Runtime, Error> {
        let memory = Arc::new(MemorySource::default());
        let (mut documents, mut layout, mut mount_points) = (Vec::new(), Layout::Flat, BTreeSet::new());
        let (mut lints, mut scan_errors, mut values) = (Lints::default(), Vec::new(), BTreeMap::new());
        let mut targets = BTreeMap::new();
        for (source_index, source) in self.sources.into_iter().enumerate() {
            let (label, loaded) = match source {
                Origin::Directory(path) => (path.display().to_string(), load_directory(&path)?),
                Origin::Embedded(directory) => (
                    "(embedded)".to_owned(),
                    discover_documents(collect_embedded_files(directory).into_iter().collect()),
                ),
                Origin::Code(skill) => {
                    ("(code)".to_owned(), discover_documents(skill.into_files()?.into_iter().collect()))
                }
            };
            if loaded.documents.is_empty() {
                return Err(Error::Setup(format!("{label} holds no SKILL.md and no catalog")));
            }
            // Each source is mounted in its own directory, whose name identifies the source in diagnostics.
            let name =
                label.split(['/', '\\']).rfind(|part| !matches!(*part, "" | "." | "..")).unwrap_or("(directory)");
            let mount_point = if mount_points.insert(name.to_owned()) {
                name.to_owned()
            } else {
                format!("{name}#{}", source_index + 1)
            };
            for (path, bytes) in loaded.files {
                memory.insert(paths::join_path(&mount_point, &path), bytes);
            }
            documents
                .extend(loaded.documents.into_iter().map(|document| prefix_document_paths(document, &mount_point)));
            values.extend(loaded.values.into_iter().map(|(it, values)| (paths::join_path(&mount_point, &it), values)));
            for mut error in loaded.scan_errors {
                error.location.path = paths::join_path(&mount_point, &error.location.path);
                scan_errors.push(error);
            }
            for spec in loaded.config.list_target_specs() {
                targets.entry(spec.name.clone()).or_insert(spec);
            }
            lints = Some(lints).filter(|lints| *lints != Lints::default()).unwrap_or(loaded.config.lints);
            if loaded.config.layout == Layout::Mirror {
                layout = Layout::Mirror;
            }
        }
        let mut db = Database::new(memory);
        db.set_layout(layout);
        db.set_lints(&lints, &[]);
        db.set_values(values);
        db.set_targets(targets.into_values().collect(), self.target.is_none(), self.target.as_deref());
        if let Some(name) = &self.target {
            find_target_by_name(&db, name)
                .map_err(|hint| Error::Setup(format!("no target is named `{name}`: {hint}")))?;
        }
        db.set_documents(documents);
        Ok(Runtime::from_database(db, scan_errors, self.ranker))
    }
}

fn prefix_document_paths(mut document: DocumentSpec, mount_point: &str) -> DocumentSpec {
    let resources = document.resources.iter_mut().map(|resource| &mut resource.path);
    let problems = document.problems.iter_mut().map(|problem| &mut problem.location.path);
    let plugin = document.plugin.iter_mut().map(|plugin| &mut plugin.directory);
    for path in resources.chain(problems).chain(plugin).chain([&mut document.entry]) {
        *path = paths::join_path(mount_point, path);
    }
    document
}

fn collect_embedded_files(directory: &Dir<'_>) -> Vec<(String, Vec<u8>)> {
    let direct_files =
        directory.files().map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents().to_vec()));
    direct_files.chain(directory.dirs().flat_map(collect_embedded_files)).collect()
}

/// Discovers the documents among in-memory `files`.
fn discover_documents(files: BTreeMap<String, Vec<u8>>) -> LoadedSource {
    LoadedSource {
        documents: sklink_project::find_documents_in_paths(files.keys().map(String::as_str)),
        files,
        ..LoadedSource::default()
    }
}
