//! The salsa database, and the only functions that change its inputs.

use std::sync::{Arc, Mutex, PoisonError};

use dashmap::{DashMap, DashSet};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use salsa::Setter;

use crate::host::LintSettings;
use crate::target::TargetSettings;
use crate::values::{ValueScopes, ValueSettings};
use crate::{BuildTarget, Edition, TargetSpec};
use crate::{
    Db, Document, DocumentSpec, File, Host, Layout, Library, Lints, SharedFile, Source, get_metadata, get_name,
};

/// Clones share storage, for queries on other threads. Setting an input blocks until every clone is dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    // Declared first, so that it is dropped before `storage` unblocks a pending write.
    shared: Arc<Shared>,
    storage: salsa::Storage<Self>,
}

struct Shared {
    source: Arc<dyn Source>,
    files: DashMap<Box<str>, File, FxBuildHasher>,
    views: DashMap<(File, Vec<String>), File, FxBuildHasher>,
    documents: DashMap<Box<str>, Document, FxBuildHasher>,
    linked: DashSet<Document, FxBuildHasher>,
    failed_reads: DashSet<Box<str>, FxBuildHasher>,
    executions: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn source(&self) -> &dyn Source {
        &*self.shared.source
    }

    fn intern_file(&self, path: &str) -> File {
        let cached = self.shared.files.get(path).map(|file| *file);
        cached.unwrap_or_else(|| {
            *self.shared.files.entry(path.into()).or_insert_with(|| File::new(self, path.to_owned(), 0, None))
        })
    }

    fn intern_view(&self, source: File, names: Vec<String>) -> File {
        let (path, key) = (source.path(self).to_owned(), (source, names));
        *self.shared.views.entry(key.clone()).or_insert_with(|| File::new(self, path, 0, Some(Box::new(key))))
    }

    fn find_document(&self, path: &str) -> Option<Document> {
        self.shared.documents.get(path).map(|document| *document)
    }

    fn mark_linked(&self, document: Document) {
        self.shared.linked.insert(document);
    }

    fn mark_read_failed(&self, path: &str) {
        self.shared.failed_reads.insert(path.into());
    }

    fn has_read_failed(&self, path: &str) -> bool {
        self.shared.failed_reads.contains(path)
    }
}

/// Sets a field only if its value differs, since salsa's setters do not compare.
macro_rules! update {
    ($db:ident, $input:ident.$get:ident == $borrowed:expr, $set:ident, $value:expr) => {
        if $input.$get($db) != $borrowed {
            $input.$set($db).to($value);
        }
    };
}

impl Database {
    pub fn new(source: Arc<dyn Source>) -> Self {
        Self::create_database(source, false)
    }

    /// Creates a database that logs every query execution, for [`Database::take_executions`].
    pub fn with_execution_log(source: Arc<dyn Source>) -> Self {
        Self::create_database(source, true)
    }

    fn create_database(source: Arc<dyn Source>, logs_executions: bool) -> Self {
        let executions = Arc::<Mutex<Vec<_>>>::default();
        let log = executions.clone();
        let on_event = Box::new(move |event: salsa::Event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap_or_else(PoisonError::into_inner).push(database_key);
            }
        });
        let (files, views, documents, linked, failed_reads) = Default::default();
        let db = Self {
            shared: Arc::new(Shared { source, files, views, documents, linked, failed_reads, executions }),
            storage: salsa::Storage::new(if logs_executions { Some(on_event) } else { None }),
        };
        ValueSettings::new(&db, ValueScopes::new());
        Library::new(&db, Vec::new(), Vec::new(), Layout::default(), 0);
        LintSettings::new(&db, Lints::default(), Vec::new());
        TargetSettings::new(&db, Vec::new(), false, Edition::Default);
        db
    }

    pub fn documents(&self) -> &[Document] {
        Library::get(self).documents(self)
    }

    pub fn library_documents(&self) -> &[Document] {
        Library::get(self).library_documents(self)
    }

    /// The number of paths that have a [`File`] handle, deleted ones included.
    pub fn count_files(&self) -> usize {
        self.shared.files.len()
    }

    pub fn set_layout(&mut self, layout: Layout) {
        let library = Library::get(self);
        update!(self, library.layout == layout, set_layout, layout);
    }

    /// Sets the lint levels, and the hosts whose budgets are checked.
    pub fn set_lints(&mut self, lints: &Lints, hosts: &[Host]) {
        let settings = LintSettings::get(self);
        update!(self, settings.lints == lints, set_lints, lints.clone());
        update!(self, settings.hosts == hosts, set_hosts, hosts.to_vec());
    }

    pub fn set_values(&mut self, scopes: ValueScopes) {
        let settings = ValueSettings::get(self);
        update!(self, settings.scopes == &scopes, set_scopes, scopes);
    }

    /// Sets the targets, and the one that requests get. With `has_default_output`, a build also writes no target.
    pub fn set_targets(&mut self, specs: Vec<TargetSpec>, has_default_output: bool, selected_name: Option<&str>) {
        let settings = TargetSettings::get(self);
        let mut targets = Vec::new();
        for spec in specs {
            match crate::find_target_by_name(self, &spec.name) {
                Ok(target) => {
                    update!(self, target.spec == &spec, set_spec, spec);
                    targets.push(target);
                }
                Err(_) => targets.push(BuildTarget::new(self, spec)),
            }
        }
        update!(self, settings.targets == targets, set_targets, targets);
        update!(self, settings.has_default_output == has_default_output, set_has_default_output, has_default_output);
        let selected = selected_name.and_then(|name| crate::find_target_by_name(self, name).ok());
        let selected = selected.map_or_default(Edition::Target);
        update!(self, settings.selected == selected, set_selected, selected);
    }

    /// Replaces the project's documents with `specs`.
    pub fn set_documents(&mut self, mut specs: Vec<DocumentSpec>) {
        specs.sort_by(|a, b| a.entry.cmp(&b.entry));
        let documents: Vec<_> = specs.into_iter().map(|spec| self.set_fields(spec)).collect();
        self.index_names(&documents);
        let library = Library::get(self);
        let (library_documents, documents): (Vec<_>, Vec<_>) = documents.iter().partition(|it| it.is_library(self));
        update!(self, library.library_documents == library_documents, set_library_documents, library_documents);
        update!(self, library.documents == documents, set_documents, documents);
        self.invalidate_path_existence();
    }

    /// Invalidates the existence status of every path.
    pub fn invalidate_path_existence(&mut self) {
        let library = Library::get(self);
        let path_revision = library.path_revision(self) + 1;
        library.set_path_revision(self).to(path_revision);
    }

    /// Updates the inputs of one document. A new document is added to the library only by [`Database::set_documents`].
    pub fn update_document(&mut self, spec: DocumentSpec) -> Document {
        let document = self.set_fields(spec);
        self.index_names(&[document]);
        document
    }

    /// `files` must be sorted by name.
    pub fn set_shared_files(&mut self, document: Document, files: Vec<SharedFile>) {
        update!(self, document.shared_files == files, set_shared_files, files);
    }

    fn set_fields(&mut self, spec: DocumentSpec) -> Document {
        let DocumentSpec {
            kind,
            entry,
            default_name,
            plugin,
            resources,
            problems,
            ignored_paths,
            is_host_only,
            is_library,
            cached_metadata,
        } = spec;
        let Some(document) = self.find_document(&entry) else {
            // Nearly always the final name, which avoids a second revision.
            let name = cached_metadata.as_ref().map_or(&default_name, |head| &head.name).clone();
            let file = self.intern_file(&entry);
            let document = Document::new(
                self,
                kind,
                file,
                default_name,
                plugin,
                resources,
                problems,
                ignored_paths,
                is_host_only,
                is_library,
                cached_metadata,
                name,
            );
            self.shared.documents.insert(entry.into(), document);
            return document;
        };
        update!(self, document.kind == kind, set_kind, kind);
        update!(self, document.default_name == default_name, set_default_name, default_name);
        update!(self, document.plugin == plugin.as_ref(), set_plugin, plugin);
        update!(self, document.own_resources == resources, set_own_resources, resources);
        update!(self, document.problems == problems, set_problems, problems);
        update!(self, document.ignored_paths == ignored_paths, set_ignored_paths, ignored_paths);
        update!(self, document.is_host_only == is_host_only, set_is_host_only, is_host_only);
        update!(self, document.is_library == is_library, set_is_library, is_library);
        document
    }

    fn index_names(&mut self, documents: &[Document]) {
        let renamed = self.map_parallel(documents, |db, &document| {
            Some(&get_metadata(db, document).name)
                .filter(|&current_name| current_name != get_name(db, document))
                .map(|current_name| (document, current_name.clone()))
        });
        for (document, name) in renamed.into_iter().flatten() {
            document.set_indexed_name(self).to(name);
        }
    }

    /// Invalidates `path` after a modification, creation or deletion. The source must already return its new state.
    pub fn invalidate_file(&mut self, path: &str) {
        self.invalidate_file_deferred(path);
        self.index_names(self.find_document(path).as_slice());
    }

    /// Like [`Database::invalidate_file`], without reading the file. Its document must be set or updated next.
    pub fn invalidate_file_deferred(&mut self, path: &str) {
        self.shared.failed_reads.remove(path);
        let cached = self.shared.files.get(path).map(|file| *file);
        if let Some(file) = cached {
            let revision = file.revision(self) + 1;
            file.set_revision(self).to(revision);
        }
        if let Some(document) = self.find_document(path) {
            update!(self, document.cached_metadata == None, set_cached_metadata, None);
        }
    }

    /// Invalidates every file whose last read failed, since the error may have been transient.
    pub fn invalidate_failed_reads(&mut self) {
        let paths: Vec<_> = self.shared.failed_reads.iter().map(|path| path.clone()).collect();
        for path in paths {
            if self.documents().binary_search_by(|document| document.get_path(self).cmp(&path)).is_ok() {
                self.invalidate_file(&path);
            } else {
                self.invalidate_file_deferred(&path);
            }
        }
    }

    /// Runs `job` on `items` in parallel and preserves their order. Must not be called from inside a query.
    pub fn map_parallel<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&Self, &T) -> R + Send + Sync) -> Vec<R> {
        items.par_iter().map_with(self.clone(), |db, item| job(db, item)).collect()
    }

    /// Returns and clears the flag that `document` was linked.
    pub fn take_linked(&self, document: Document) -> bool {
        self.shared.linked.remove(&document).is_some()
    }

    /// Returns the name of each query executed since the last call. Requires [`Database::with_execution_log`].
    pub fn take_executions(&self) -> Vec<String> {
        let keys = std::mem::take(&mut *self.shared.executions.lock().unwrap_or_else(PoisonError::into_inner));
        keys.iter()
            .map(|key| salsa::Database::ingredient_debug_name(self, key.ingredient_index()).into_owned())
            .collect()
    }
}
