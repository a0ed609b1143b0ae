//! Names and creates the catalogs that receive extracted text.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Document, get_name, paths};
use sklink_syntax::name::{is_well_formed, to_slug};
use sklink_syntax::yaml;

use super::extraction::NewFile;
use super::include_target::IncludeTarget;
use crate::error::Error;
use crate::source_index::{SourceIndex, collect_duplicate_documents};

/// The maximum number of title words in a generated name.
const MAX_NAME_WORDS: usize = 5;

/// The names that are in use, and the catalogs that one run adds.
pub(crate) struct CatalogFactory<'a> {
    sources: &'a SourceIndex<'a>,
    names: FxHashSet<String>,
    /// The next number to try after each name.
    next_suffixes: FxHashMap<String, usize>,
    duplicate_documents: FxHashSet<Document>,
}

impl<'a> CatalogFactory<'a> {
    pub(crate) fn new(sources: &'a SourceIndex<'a>) -> Self {
        let (db, documents) = (sources.db, sources.db.documents());
        Self {
            sources,
            names: documents.iter().map(|&document| get_name(db, document).to_owned()).collect(),
            next_suffixes: FxHashMap::default(),
            duplicate_documents: collect_duplicate_documents(db),
        }
    }

    /// Whether an identical document has the same name.
    pub(super) fn has_duplicate(&self, document: Document) -> bool {
        self.duplicate_documents.contains(&document)
    }

    /// Returns the first of `names` that is unused.
    pub(super) fn find_available_name<'n>(&self, names: &'n [String]) -> Option<&'n str> {
        let directory = self.sources.project.get_catalog_directory()?;
        names.iter().map(String::as_str).find(|name| self.is_unused(name, &format_catalog_path(directory, name)))
    }

    pub(crate) fn get_directory(&self) -> Result<&'a str, Error> {
        let directory = self.sources.project.get_catalog_directory();
        directory.ok_or_else(|| Error::Settings("`catalogs` in sklink.toml names no directory".into()))
    }

    /// Reserves `stem`, or else `stem` with the next number, as the name of a catalog. Returns the name and its path.
    pub(crate) fn reserve_name(&mut self, stem: String) -> Result<(String, String), Error> {
        let directory = self.get_directory()?;
        let name = self
            .find_numbered_name(stem, |factory, name| factory.is_unused(name, &format_catalog_path(directory, name)));
        self.names.insert(name.clone());
        let path = format_catalog_path(directory, &name);
        Ok((name, path))
    }

    fn find_numbered_name(&mut self, stem: String, is_available: impl Fn(&Self, &str) -> bool) -> String {
        let mut number = self.next_suffixes.get(&stem).copied().unwrap_or_default();
        loop {
            number += 1;
            let name = if number == 1 { stem.clone() } else { format!("{stem}-{number}") };
            if is_available(self, &name) {
                self.next_suffixes.insert(stem, number);
                return name;
            }
        }
    }

    fn is_unused(&self, name: &str, path: &str) -> bool {
        let project = self.sources.project;
        project.is_file_catalog(path)
            && !self.names.contains(name)
            && project.root().join(path).symlink_metadata().is_err()
    }

    /// Creates a catalog with `text`, named `requested_name` or else after `title`. `dependent_path` is a file that
    /// will include it.
    pub(super) fn create_catalog(
        &mut self,
        requested_name: Option<&str>,
        title: &str,
        description: &str,
        text: &str,
        dependent_path: &str,
    ) -> Result<(NewFile, IncludeTarget), Error> {
        let directory = self.get_directory()?;
        let catalog = |name: &str| NewFile {
            path: format_catalog_path(directory, name),
            text: format!(
                "---\nname: {}\ndescription: {}\n---\n\n{text}\n",
                yaml::format_scalar(name),
                yaml::quote_string(description)
            ),
        };
        let is_available = |factory: &Self, name: &str| {
            let NewFile { path, text } = catalog(name);
            // An interrupted run may have written an identical catalog.
            let is_identical = factory.sources.find_file(&path).is_some_and(|source_file| source_file.text == text);
            is_identical || factory.is_unused(name, &path)
        };
        let name = match requested_name {
            Some(name) if !is_well_formed(name) => {
                return Err(Error::Extract(format!(
                    "`{name}` is not a valid name; use lowercase letters, digits and hyphens"
                )));
            }
            Some(name) if !is_available(self, name) => {
                return Err(Error::Extract(format!("the name `{name}` is taken")));
            }
            Some(name) => name.to_owned(),
            None => self.find_numbered_name(create_file_stem(title), is_available),
        };
        let catalog = catalog(&name);
        reject_ignored_path(self.sources, &catalog.path, dependent_path)?;
        self.names.insert(name.clone());
        Ok((catalog, IncludeTarget(vec![("include", name)])))
    }
}

fn format_catalog_path(directory: &str, name: &str) -> String {
    paths::join_path(directory, &format!("{name}.md"))
}

/// Fails if git ignores `new` but not `dependent_path`: other clones would lack the new file.
pub(crate) fn reject_ignored_path(sources: &SourceIndex, new: &str, dependent_path: &str) -> Result<(), Error> {
    let is_ignored = |path| sources.project.is_ignored(path).map_err(|error| Error::Settings(error.to_string()));
    if is_ignored(new)? && !is_ignored(dependent_path)? {
        return Err(Error::Extract(format!(
            "git would ignore {new}, which {dependent_path} needs; change .gitignore first"
        )));
    }
    Ok(())
}

/// A short file name for a title.
pub(super) fn create_file_stem(title: &str) -> String {
    let words = to_slug(title.trim_start_matches(|c: char| !c.is_alphabetic()));
    let short: String = words.split('-').take(MAX_NAME_WORDS).collect::<Vec<_>>().join("-").chars().take(48).collect();
    Some(to_slug(&short)).filter(|stem| is_well_formed(stem)).unwrap_or_else(|| "shared".to_owned())
}
