//! The accessors through which the linker and the lints of one document read the rest of the project.
//!
//! Each records a [`Dependency`], from which a later process decides whether the document must be compiled again.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use sklink_syntax::name::suggest_names;
use sklink_syntax::{Include, Markdown};

use crate::host::LintSettings;
use crate::included_text::{IncludeError, IncludedText, extract_included_text};
use crate::names::{self, get_scope};
use crate::{
    Db, Dependency, Document, DocumentMetadata, File, Host, Library, LinkAttributes, NameStatus, Plugin, Resolved,
};
use crate::{ListedSkill, SelectionError, SkillSelector, ValueError, skill_selection, values};
use crate::{ResolvedInclude, Resource, Target, front_matter, include_target, parse, paths, resources};

/// The name, kind, plugin and link attributes of every document that an accessor returns are already recorded.
pub(crate) struct DependencyTracker<'db> {
    pub(crate) db: &'db dyn Db,
    /// The document being compiled. Its own files need no dependency.
    document: Option<Document>,
    dependencies: RefCell<BTreeSet<Dependency>>,
    /// Documents are read repeatedly, so they are recorded by handle and converted to paths once.
    documents: RefCell<FxHashSet<(Document, DocumentPart)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum DocumentPart {
    Attributes,
    Metadata,
    Resources,
}

impl<'db> DependencyTracker<'db> {
    pub(crate) fn new(db: &'db dyn Db, document: Option<Document>) -> Self {
        Self { db, document, dependencies: RefCell::default(), documents: RefCell::default() }
    }

    pub(crate) fn into_dependencies(self) -> BTreeSet<Dependency> {
        let mut dependencies = self.dependencies.into_inner();
        dependencies.extend(self.documents.into_inner().into_iter().map(|(document, part)| {
            let path = document.get_path(self.db).to_owned();
            match part {
                DocumentPart::Attributes => Dependency::Attributes(path),
                DocumentPart::Metadata => Dependency::Metadata(path),
                DocumentPart::Resources => Dependency::Resources(path),
            }
        }));
        dependencies
    }

    pub(crate) fn get_name_status(&self, document: Document) -> &'db NameStatus {
        self.record_dependency(Dependency::NameStatus(document.get_path(self.db).to_owned()));
        let status = names::get_name_status(self.db, document);
        status.get_other_document().inspect(|&other| self.record_document(other, DocumentPart::Attributes));
        status
    }

    /// Resolves `name` in the scope of `from`.
    pub(crate) fn resolve_name(&self, name: &str, from: Option<Document>) -> &'db Resolved {
        let scope = from.and_then(|from| get_scope(self.db, from)).map(str::to_owned);
        self.record_dependency(Dependency::Name(name.to_owned(), scope.clone()));
        let resolved = names::resolve_name(self.db, name.to_owned(), scope);
        resolved.as_unique().inspect(|&document| self.record_document(document, DocumentPart::Attributes));
        resolved
    }

    /// Resolves `name` in the scope of `from`, if it names exactly one document.
    pub(crate) fn resolve_document(&self, name: &str, from: Option<Document>) -> Option<Document> {
        self.resolve_name(name, from).as_unique()
    }

    pub(crate) fn get_axis_catalogs(&self, axis: &str) -> &'db [Document] {
        self.record_dependency(Dependency::Axis(axis.to_owned()));
        let catalogs = names::get_axis_catalogs(self.db, axis.to_owned());
        catalogs.iter().for_each(|&catalog| self.record_document(catalog, DocumentPart::Attributes));
        catalogs
    }

    pub(crate) fn find_owner(&self, path: &str) -> Option<Document> {
        if paths::escapes_base(path) {
            return None;
        }
        self.record_dependency(Dependency::Path(path.to_owned()));
        names::find_owner(self.db, path).inspect(|&owner| self.record_document(owner, DocumentPart::Attributes))
    }

    /// Returns the library's document that contains `path`, which may be outside the project.
    pub(crate) fn find_library_owner(&self, path: &str) -> Option<Document> {
        self.record_dependency(Dependency::Path(path.to_owned()));
        let owner = names::find_owner(self.db, path).filter(|owner| owner.is_library(self.db));
        owner.inspect(|&owner| self.record_document(owner, DocumentPart::Attributes))
    }

    /// Returns the documents that have the script at `path`. Only their names may be read.
    pub(crate) fn find_script_owners(&self, path: &str) -> &'db [Document] {
        self.record_dependency(Dependency::Script(path.to_owned()));
        names::find_script_owners(self.db, path)
    }

    pub(crate) fn check_path_exists(&self, path: &str) -> bool {
        self.record_dependency(Dependency::Path(path.to_owned()));
        parse::check_path_exists(self.db, path)
    }

    pub(crate) fn get_link_attributes(&self, document: Document) -> &'db LinkAttributes {
        self.record_document(document, DocumentPart::Attributes);
        front_matter::get_link_attributes(self.db, document)
    }

    pub(crate) fn get_metadata(&self, document: Document) -> &'db DocumentMetadata {
        self.record_document(document, DocumentPart::Metadata);
        front_matter::get_metadata(self.db, document)
    }

    pub(crate) fn get_description(&self, document: Document) -> &'db str {
        self.record_document(document, DocumentPart::Metadata);
        front_matter::get_description(self.db, document)
    }

    pub(crate) fn get_resources(&self, document: Document) -> &'db [Resource] {
        self.record_document(document, DocumentPart::Resources);
        document.resources(self.db)
    }

    pub(crate) fn find_target(&self, document: Document, from: &str, written: &str) -> Option<Target<'db>> {
        self.record_document(document, DocumentPart::Resources);
        resources::find_target(self.db, document, from, written)
    }

    pub(crate) fn resolve_include<'include>(
        &self,
        target: Document,
        include: &'include Include,
    ) -> Option<ResolvedInclude<'db, 'include>> {
        if include.file.is_some() {
            self.record_document(target, DocumentPart::Resources);
        }
        include_target::resolve_include(self.db, target, include)
    }

    /// Returns the text that `include` takes from `file`, which belongs to `owner`.
    pub(crate) fn extract_included_text(
        &self,
        owner: Document,
        file: File,
        include: &Include,
    ) -> Result<&'db IncludedText, &'db IncludeError> {
        let (section, has_heading) = (include.section.clone(), include.heading);
        if Some(owner) != self.document {
            let path = file.path(self.db).to_owned();
            let names = file.view(self.db).map_or_default(|(_, names)| names.clone());
            self.record_dependency(Dependency::Section { path, section: section.clone(), has_heading, names });
        }
        extract_included_text(self.db, file, section, has_heading)
    }

    /// Returns the text and the outline of `file`. Any query over that file may be used afterwards.
    pub(crate) fn read_markdown(&self, file: File) -> (&'db str, &'db Markdown) {
        if self.document.is_none_or(|document| document.entry(self.db) != file.get_source(self.db)) {
            self.record_dependency(Dependency::File(file.path(self.db).to_owned()));
        }
        (parse::get_content(self.db, file), parse::parse_outline(self.db, file))
    }

    /// Returns the path from which a `resource` of `owner` is read or copied.
    pub(crate) fn get_resource_path(&self, owner: Document, resource: &'db Resource) -> &'db str {
        if Some(owner) != self.document {
            self.record_dependency(Dependency::File(resource.path.clone()));
        }
        &resource.path
    }

    /// Returns a hint with the document names that are similar to `name`.
    pub(crate) fn suggest_name(&self, name: &str) -> Option<String> {
        self.record_dependency(Dependency::NamesAndAxes);
        names::suggest_name(self.db, name.to_owned())
    }

    pub(crate) fn find_similar_names(&self, name: &str) -> Vec<String> {
        self.record_dependency(Dependency::NamesAndAxes);
        names::find_similar_document_names(self.db, Library::get(self.db), name.to_owned())
    }

    /// Returns a hint with the axes that are similar to `axis`.
    pub(crate) fn suggest_axis(&self, axis: &str) -> Option<String> {
        self.record_dependency(Dependency::NamesAndAxes);
        suggest_names(axis, names::index_by_axis(self.db).keys().map(String::as_str))
    }

    pub(crate) fn get_plugins(&self) -> &'db BTreeMap<String, Plugin> {
        self.record_dependency(Dependency::Plugins);
        names::index_plugins(self.db)
    }

    pub(crate) fn is_loaded_by(&self, host: Host, document: Document) -> bool {
        self.record_dependency(Dependency::Hosts);
        host.loads_document(self.db, document)
    }

    pub(crate) fn get_hosts(&self) -> &'db [Host] {
        self.record_dependency(Dependency::Hosts);
        LintSettings::get(self.db).hosts(self.db)
    }

    /// Returns the value `name` for a placeholder in `file`, or `None` if it is not declared.
    pub(crate) fn lookup_value(&self, file: File, name: &str) -> Option<&'db Result<String, ValueError>> {
        self.record_dependency(Dependency::Value { name: name.to_owned(), path: file.path(self.db).to_owned() });
        values::lookup_value(self.db, file, name.to_owned())
    }

    /// The dependency covers the name, the path and the plugin of each skill, and not its other attributes.
    pub(crate) fn select_skills(&self, selector: &SkillSelector) -> Result<&'db [ListedSkill], &'db SelectionError> {
        self.record_dependency(Dependency::List(Box::new(selector.clone())));
        skill_selection::select_skills(self.db, selector)
    }

    fn record_document(&self, document: Document, part: DocumentPart) {
        if Some(document) != self.document {
            self.documents.borrow_mut().insert((document, part));
        }
    }

    fn record_dependency(&self, dependency: Dependency) {
        self.dependencies.borrow_mut().insert(dependency);
    }
}
