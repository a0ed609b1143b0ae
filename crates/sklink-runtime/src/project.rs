//! Reading a directory into memory.

use std::collections::BTreeMap;
use std::path::Path;

use camino::Utf8Path;
use sklink_compiler::{
    Db, Dependency, Diagnostic, DocumentSpec, ValueDefinition, ValueScopes, check_document, get_value_scopes,
    resolve_value,
};
use sklink_project::{Config, Project};

use crate::Error;
use crate::error::to_unreadable_error;
use crate::resource::MAX_RESOURCE_BYTES;

/// The documents of one source, and the bytes of their files.
#[derive(Default)]
pub(crate) struct LoadedSource {
    pub(crate) documents: Vec<DocumentSpec>,
    pub(crate) files: BTreeMap<String, Vec<u8>>,
    pub(crate) config: Config,
    /// Every definition is a constant.
    pub(crate) values: ValueScopes,
    pub(crate) scan_errors: Vec<Diagnostic>,
}

pub(crate) fn to_utf8_path(path: &Path) -> Result<&Utf8Path, Error> {
    Utf8Path::from_path(path).ok_or_else(|| Error::Setup(format!("the path {} is not UTF-8", path.display())))
}

pub(crate) fn collect_scan_errors(project: &Project) -> Vec<Diagnostic> {
    project.get_scan_problems().iter().filter(|problem| problem.is_error()).cloned().collect()
}

/// The documents that `build` would find under `root`, with every file of theirs.
pub(crate) fn load_directory(root: &Path) -> Result<LoadedSource, Error> {
    let project = Project::open(to_utf8_path(root)?)?;
    let db = project.db();
    let spec = |document: &sklink_compiler::Document| DocumentSpec {
        kind: document.kind(db),
        entry: document.get_path(db).to_owned(),
        default_name: document.default_name(db).to_owned(),
        plugin: document.plugin(db).cloned(),
        resources: document.resources(db).to_vec(),
        problems: document.problems(db).to_vec(),
        ignored_paths: document.ignored_paths(db).to_vec(),
        is_library: document.is_library(db),
        ..DocumentSpec::default()
    };
    let documents: Vec<_> = db.documents().iter().chain(db.library_documents()).map(spec).collect();
    let resources = documents.iter().flat_map(|document| &document.resources).map(|resource| &resource.path);
    let paths: Vec<_> = documents.iter().map(|document| &document.entry).chain(resources).collect();
    let files = db.map_parallel(&paths, |db, &path| match db.source().read(path, MAX_RESOURCE_BYTES) {
        Ok(bytes) => Ok((path.clone(), bytes)),
        Err(error) => Err(to_unreadable_error(&root.join(path).display().to_string(), &error)),
    });
    let mut files: BTreeMap<_, _> = files.into_iter().collect::<Result<_, _>>()?;
    // Lints test whether a path mentioned outside the skill exists, so store an empty placeholder for each existing
    // one.
    let mentioned = db.map_parallel(db.documents(), |db, &document| {
        let existing_paths = check_document(db, document).dependencies.iter().filter_map(|read| match read {
            Dependency::Path(path) if db.source().exists(path) => Some(path.clone()),
            _ => None,
        });
        existing_paths.collect::<Vec<_>>()
    });
    for path in mentioned.into_iter().flatten() {
        files.entry(path).or_default();
    }
    let mut values = get_value_scopes(db).clone();
    for (directory, definitions) in &mut values {
        for (name, definition) in definitions {
            let value = resolve_value(db, directory.clone(), name.clone());
            *definition = ValueDefinition::Constant(value.map(|value| value.text.clone()).map_err(Clone::clone));
        }
    }
    Ok(LoadedSource {
        files,
        documents,
        values,
        config: project.config().clone(),
        scan_errors: collect_scan_errors(&project),
    })
}
