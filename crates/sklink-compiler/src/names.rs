//! Resolution of names, axes and paths to documents. Each lookup is a query, so that a new document invalidates only
//! its dependents.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::name::{NameIndex, to_nfc};

use crate::hash_value;
use crate::host_directories::find_host_directory;
use crate::parse::get_digest;
use crate::resources::get_directory_resources;
use crate::{Db, Document, Kind, Layout, Library, Plugin, get_link_attributes, get_name, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    Missing,
    One(Document),
    /// Documents that differ.
    Several(Vec<Document>),
}

impl Resolved {
    pub fn as_unique(&self) -> Option<Document> {
        if let Self::One(document) = self { Some(*document) } else { None }
    }
}

/// The status of a document among those with the same name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NameStatus {
    Unique,
    /// Identical to this document, which is used instead.
    DuplicateOf(Document),
    /// A host's edition of this document, which has the same name and takes precedence.
    MirrorOf(Document),
    /// This document has the same name and different content.
    ConflictsWith(Document),
}

impl NameStatus {
    pub(crate) fn get_other_document(&self) -> Option<Document> {
        match self {
            Self::Unique => None,
            Self::DuplicateOf(other) | Self::ConflictsWith(other) | Self::MirrorOf(other) => Some(*other),
        }
    }
}

#[salsa::tracked]
fn index_by_name(db: &dyn Db) -> FxHashMap<String, Vec<Document>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for &document in Library::get(db).documents(db) {
        index.entry(get_name(db, document).to_owned()).or_default().push(document);
    }
    index
}

/// Finds one plugin's document in constant time, however many plugins use its name. The second key is that name.
#[derive(Debug, Default, PartialEq, Eq)]
struct PluginIndex {
    by_plugin_name: FxHashMap<(String, String), Vec<Document>>,
    /// This and `first_sources` contain only the names that several documents share.
    by_scope: FxHashMap<(Option<String>, String), Vec<Document>>,
    /// The first document of each name that is not host-only.
    first_sources: FxHashMap<String, Document>,
}

#[salsa::tracked]
fn index_by_plugin(db: &dyn Db) -> PluginIndex {
    let mut index = PluginIndex::default();
    for (name, documents) in index_by_name(db) {
        for &document in documents {
            if let Some(plugin) = document.plugin(db) {
                index.by_plugin_name.entry((plugin.name.clone(), name.clone())).or_default().push(document);
            }
            if documents.len() > 1 {
                let scope = get_scope(db, document).map(str::to_owned);
                index.by_scope.entry((scope, name.clone())).or_default().push(document);
                if !document.is_host_only(db) {
                    index.first_sources.entry(name.clone()).or_insert(document);
                }
            }
        }
    }
    index
}

/// Resolves `name` or `plugin:name` in the scope of `from_plugin`. It is not memoized, so requests may call it.
pub fn lookup_name(db: &dyn Db, target_name: &str, from_plugin: Option<&str>) -> Resolved {
    let target_name = to_nfc(target_name);
    let named = index_by_name(db).get(&*target_name).map_or_default(Vec::as_slice);
    let filtered = match target_name.split_once(':') {
        Some((plugin, name)) if named.is_empty() => {
            index_by_plugin(db).by_plugin_name.get(&(plugin.to_owned(), name.to_owned()))
        }
        _ if named.len() > 1 => index_by_plugin(db)
            .by_scope
            .get(&(from_plugin.map(str::to_owned), target_name.to_string()))
            .filter(|scoped| from_plugin.is_some() || scoped.iter().any(|document| !document.is_host_only(db))),
        _ => None,
    };
    resolve_candidates(db, filtered.map_or(named, Vec::as_slice).to_vec())
}

/// The documents of libraries, by `name` and by `library:name`.
#[salsa::tracked]
fn index_library_names(db: &dyn Db) -> FxHashMap<String, Vec<Document>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for &document in Library::get(db).library_documents(db) {
        let name = get_name(db, document);
        let qualified_name = document.plugin(db).map(|library| format!("{}:{name}", library.name));
        for key in qualified_name.into_iter().chain([name.to_owned()]) {
            index.entry(key).or_default().push(document);
        }
    }
    index
}

/// Like [`lookup_name`], with the libraries. The project's own names win, except in a link of the library itself.
pub fn lookup_link_target(db: &dyn Db, target_name: &str, scope: Option<&str>) -> Resolved {
    let in_libraries = index_library_names(db).get(&*to_nfc(target_name)).map_or_default(Vec::as_slice);
    let in_scope: Vec<_> = in_libraries.iter().copied().filter(|&it| get_scope(db, it) == scope).collect();
    if !in_scope.is_empty() {
        return resolve_candidates(db, in_scope);
    }
    let is_host_only = |document: &Document| document.is_host_only(db);
    match lookup_name(db, target_name, scope) {
        own if in_libraries.is_empty() => own,
        // A build does not see a host's installed copy, so no other command may prefer it.
        Resolved::One(own) if !is_host_only(&own) => Resolved::One(own),
        Resolved::Several(own) if !own.iter().all(is_host_only) => Resolved::Several(own),
        _ => resolve_candidates(db, in_libraries.to_vec()),
    }
}

/// Chooses among the documents that a name matches.
fn resolve_candidates(db: &dyn Db, mut found: Vec<Document>) -> Resolved {
    if found.len() > 1 {
        let precedence = found.iter().map(|&document| get_precedence(db, document)).min();
        found.retain(|&document| Some(get_precedence(db, document)) == precedence);
    }
    if found.len() > 1 {
        // Of identical documents, the one in a hidden directory is likelier to be an installed copy.
        found.sort_by_key(|document| document.get_path(db).split('/').any(|part| part.starts_with('.')));
        let mut seen = FxHashSet::default();
        found.retain(|&document| seen.insert(hash_document_content(db, document)));
    }
    match found[..] {
        [] => Resolved::Missing,
        [one] => Resolved::One(one),
        _ => Resolved::Several(found),
    }
}

/// Looks up the link target `name` in the scope of `from`, if it names exactly one document. It is not memoized.
pub fn lookup_document(db: &dyn Db, name: &str, from: Option<Document>) -> Option<Document> {
    lookup_link_target(db, name, from.and_then(|from| get_scope(db, from))).as_unique()
}

/// Memoizes [`lookup_document`], so that a query depends on `name` alone and not on every name.
pub(crate) fn resolve_unique_document(db: &dyn Db, name: &str, from: Option<Document>) -> Option<Document> {
    resolve_name(db, name.to_owned(), from.and_then(|from| get_scope(db, from)).map(str::to_owned)).as_unique()
}

#[salsa::tracked]
pub(crate) fn resolve_name(db: &dyn Db, target_name: String, from_plugin: Option<String>) -> Resolved {
    lookup_link_target(db, &target_name, from_plugin.as_deref())
}

/// Returns the plugin directory that scopes the name of `document`, in the mirror layout or outside the sources.
pub(crate) fn get_scope(db: &dyn Db, document: Document) -> Option<&str> {
    document
        .plugin(db)
        .filter(|_| {
            document.is_host_only(db) || document.is_library(db) || Library::get(db).layout(db) == Layout::Mirror
        })
        .map(|plugin| plugin.directory.as_str())
}

/// Orders the documents of one name: sources first, then those outside host directories, then by host directory.
fn get_precedence(db: &dyn Db, document: Document) -> (bool, Option<(usize, &str)>) {
    let host_directory = find_host_directory(document.get_directory(db));
    (document.is_host_only(db), host_directory.map(|directory| (directory.len(), directory)))
}

#[salsa::tracked(returns(copy))]
fn hash_document_content(db: &dyn Db, document: Document) -> u64 {
    let content = |file| get_digest(db, file).map(|digest| digest.content);
    let resources: Vec<_> = document
        .resources(db)
        .iter()
        .map(|resource| (&resource.name, content(db.intern_file(&resource.path))))
        .collect();
    hash_value(&(document.kind(db), content(document.entry(db)), resources))
}

#[salsa::tracked]
pub fn get_name_status(db: &dyn Db, document: Document) -> NameStatus {
    let own_name = get_name(db, document);
    if document.is_library(db) || index_by_name(db).get(own_name).is_none_or(|named| named.len() == 1) {
        return NameStatus::Unique;
    }
    let is_identical = |other: Document| hash_document_content(db, other) == hash_document_content(db, document);
    let peers = match resolve_name(db, own_name.to_owned(), get_scope(db, document).map(str::to_owned)) {
        Resolved::One(one) if one.is_library(db) => &[],
        Resolved::One(one) => std::slice::from_ref(one),
        Resolved::Several(all) => all,
        Resolved::Missing => &[],
    };
    // A plugin's edition of a source resolves to itself within the plugin.
    let source = index_by_plugin(db).first_sources.get(own_name).filter(|_| document.is_host_only(db));
    let Some(&first) = source.or(peers.first()) else { return NameStatus::Unique };
    if get_precedence(db, first) < get_precedence(db, document) {
        return if is_identical(first) { NameStatus::DuplicateOf(first) } else { NameStatus::MirrorOf(first) };
    }
    // Manifests of different hosts can name different directories of one plugin.
    let get_container =
        |document: Document| document.is_host_only(db).then(|| paths::get_parent(document.get_directory(db)));
    match peers
        .iter()
        .find(|&&other| other != document && !is_identical(other) && get_container(other) == get_container(document))
    {
        Some(&other) => NameStatus::ConflictsWith(other),
        None if peers.len() == 1 && first != document => NameStatus::DuplicateOf(first),
        None => NameStatus::Unique,
    }
}

#[salsa::tracked]
fn index_similar_names(db: &dyn Db) -> NameIndex {
    let library_names =
        index_library_names(db).keys().filter(|name| !name.contains(':') && !index_by_name(db).contains_key(*name));
    NameIndex::new(index_by_name(db).keys().chain(library_names).map(String::as_str))
}

/// A hint for a name that resolves to nothing.
pub(crate) fn suggest_name(db: &dyn Db, target_name: String) -> Option<String> {
    suggest_library_name(db, Library::get(db), target_name)
}

#[salsa::tracked(returns(clone))]
fn suggest_library_name(db: &dyn Db, _library: Library, target_name: String) -> Option<String> {
    index_similar_names(db).suggest_names(&target_name)
}

/// Returns the document names that are similar to `target_name`.
#[salsa::tracked(returns(clone))]
pub(crate) fn find_similar_document_names(db: &dyn Db, _library: Library, target_name: String) -> Vec<String> {
    index_similar_names(db).find_similar_names(&target_name).into_iter().map(str::to_owned).collect()
}

#[salsa::tracked]
pub(crate) fn index_by_axis(db: &dyn Db) -> FxHashMap<String, Vec<Document>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    let is_visible =
        |&&document: &&Document| resolve_unique_document(db, get_name(db, document), None) == Some(document);
    let library_catalogs =
        Library::get(db).library_documents(db).iter().filter(|it| it.kind(db) == Kind::Catalog).filter(is_visible);
    for &document in Library::get(db).documents(db).iter().chain(library_catalogs) {
        if document.kind(db) == Kind::Catalog && !matches!(get_name_status(db, document), NameStatus::DuplicateOf(_)) {
            for axis in &get_link_attributes(db, document).axes {
                index.entry(axis.clone()).or_default().push(document);
            }
        }
    }
    index.values_mut().for_each(|catalogs| catalogs.sort_by_key(|&catalog| get_name(db, catalog)));
    index
}

/// The catalogs on an axis, by name.
pub fn get_axis_catalogs(db: &dyn Db, axis: String) -> &[Document] {
    find_library_catalogs(db, Library::get(db), axis)
}

#[salsa::tracked(returns(deref))]
fn find_library_catalogs(db: &dyn Db, _library: Library, axis: String) -> Vec<Document> {
    index_by_axis(db).get(&axis).cloned().unwrap_or_default()
}

/// Hashes every name and axis, on which suggestions depend.
#[salsa::tracked(returns(copy))]
pub(crate) fn hash_names_and_axes(db: &dyn Db) -> u64 {
    index_by_name(db)
        .keys()
        .chain(index_library_names(db).keys())
        .chain(index_by_axis(db).keys())
        .fold(0, |sum, word| u64::wrapping_add(sum, hash_value(word)))
}

#[salsa::tracked]
fn index_by_root_path(db: &dyn Db) -> FxHashMap<String, Document> {
    let root_path = |document: Document| {
        to_nfc(if document.is_single_file(db) { document.get_path(db) } else { document.get_directory(db) })
            .into_owned()
    };
    let library = Library::get(db);
    library
        .library_documents(db)
        .iter()
        .chain(library.documents(db))
        .map(|&document| (root_path(document), document))
        .collect()
}

/// Returns the document whose directory contains `path`.
pub fn find_owner(db: &dyn Db, path: &str) -> Option<Document> {
    let (index, path) = (index_by_root_path(db), to_nfc(path));
    paths::iter_ancestors(&path)
        .find_map(|root_path| index.get(root_path).copied())
        .filter(|owner| owner.is_library(db) || !paths::escapes_base(&path))
}

/// Returns the plugins that contain a document, keyed by name.
#[salsa::tracked]
pub(crate) fn index_plugins(db: &dyn Db) -> std::collections::BTreeMap<String, Plugin> {
    let plugins = Library::get(db).documents(db).iter().filter_map(|document| document.plugin(db));
    plugins.map(|plugin| (plugin.name.clone(), plugin.clone())).collect()
}

#[salsa::tracked(returns(copy))]
pub(crate) fn hash_plugins(db: &dyn Db) -> u64 {
    hash_value(index_plugins(db))
}

/// Returns the documents that have a file at `path`, which is in `scripts/`.
pub(crate) fn find_script_owners<'db>(db: &'db dyn Db, path: &str) -> &'db [Document] {
    index_by_script(db).get(path).map_or_default(Vec::as_slice)
}

#[salsa::tracked]
fn index_by_script(db: &dyn Db) -> FxHashMap<String, Vec<Document>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for &document in Library::get(db).documents(db) {
        for script in get_directory_resources(document.resources(db), "scripts") {
            index.entry(script.name.clone()).or_default().push(document);
        }
    }
    index
}
