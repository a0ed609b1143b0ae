//! Groups scanned files into skills and catalogs.

use rustc_hash::FxHashMap;
use sklink_compiler::{Code, Diagnostic, DocumentSpec, Kind, Location, Resource, limits, paths};
use sklink_syntax::name::to_nfc;

use crate::roots::Roots;
use crate::scan::{ScannedFile, is_excluded_name, is_private_name};

/// Finds the documents in a list of `/`-separated `paths`, without accessing the disk.
pub fn find_documents_in_paths(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<DocumentSpec> {
    let create_file = |path: &str| ScannedFile { path: path.to_owned(), stat_hash: None, executable: false };
    let mut files: Vec<_> = paths.into_iter().map(|path| create_file(path.as_ref())).collect();
    files.retain(|file| !file.path.split('/').any(|name| is_private_name(name) || is_excluded_name(name)));
    let roots = Roots::from_conventions(files.iter().any(|file| file.path.starts_with("skills/")));
    group_into_documents(files, Vec::new(), Vec::new(), &roots, "skill").documents
}

pub(crate) struct GroupedFiles {
    pub(crate) documents: Vec<DocumentSpec>,
    /// The files and problems that belong to no document.
    pub(crate) others: Vec<ScannedFile>,
    pub(crate) problems: Vec<Diagnostic>,
}

/// `root_name` is the default name of a skill whose directory is the project root.
pub(crate) fn group_into_documents(
    files: Vec<ScannedFile>,
    problems: Vec<Diagnostic>,
    ignored_paths: Vec<String>,
    roots: &Roots,
    root_name: &str,
) -> GroupedFiles {
    let mut entries = FxHashMap::<&str, (&str, Kind)>::default();
    for ScannedFile { path, .. } in &files {
        if let Some(kind) = roots.get_entry_kind(paths::get_parent(path), paths::get_file_name(path)) {
            // If both `SKILL.md` and `skill.md` exist, the first in byte order is the entry.
            let entry = entries.entry(paths::get_parent(path)).or_insert((path, kind));
            *entry = std::cmp::min_by_key(*entry, (path, kind), |(path, _)| *path);
        }
    }
    let (mut documents, mut by_directory) = (Vec::new(), FxHashMap::default());
    for (&directory, &(entry, kind)) in &entries {
        // An entry inside another document is one of its resources.
        if !iter_enclosing_paths(directory).skip(1).any(|outer| entries.contains_key(outer)) {
            by_directory.insert(directory.to_owned(), documents.len());
            documents.push(create_document_spec(
                kind,
                entry,
                if directory.is_empty() { root_name } else { paths::get_file_name(directory) },
            ));
        }
    }

    let find_owner = |path: &str| {
        iter_enclosing_paths(path).find_map(|directory| Some((directory.len(), *by_directory.get(directory)?)))
    };
    let mut grouped = GroupedFiles { documents, others: Vec::new(), problems: Vec::new() };
    for file in files {
        let directory = paths::get_parent(&file.path);
        if let Some((length, index)) = find_owner(directory) {
            if file.path != grouped.documents[index].entry {
                let name = to_nfc(file.path[length..].trim_start_matches('/')).into_owned();
                grouped.documents[index].resources.push(Resource {
                    name,
                    path: file.path,
                    executable: file.executable,
                });
            }
        } else if let Some(name) = roots.get_file_catalog_name(directory, paths::get_file_name(&file.path)) {
            grouped.documents.push(create_document_spec(Kind::Catalog, &file.path, name));
        } else {
            grouped.others.push(file);
        }
    }
    for problem in problems {
        match find_owner(&problem.location.path) {
            Some((_, index)) => grouped.documents[index].problems.push(problem),
            None => grouped.problems.push(problem),
        }
    }
    for path in ignored_paths {
        if let Some((length, index)) = find_owner(&path) {
            grouped.documents[index].ignored_paths.push(to_nfc(path[length..].trim_prefix('/')).into_owned());
        }
    }
    for document in &mut grouped.documents {
        document.is_host_only = roots.host_only_skills.contains(paths::get_parent(&document.entry));
        document.ignored_paths.sort_unstable();
        validate_resources(document);
    }
    grouped
}

/// Iterates over `path` and its ancestors. The project root is no ancestor of a path that starts with `..`.
fn iter_enclosing_paths(path: &str) -> impl Iterator<Item = &str> {
    paths::iter_ancestors(path).filter(move |directory| !directory.is_empty() || !paths::escapes_base(path))
}

fn create_document_spec(kind: Kind, entry: &str, directory_name: &str) -> DocumentSpec {
    let default_name = to_nfc(directory_name).into_owned();
    DocumentSpec { kind, entry: entry.to_owned(), default_name, ..DocumentSpec::default() }
}

fn validate_resources(document: &mut DocumentSpec) {
    let DocumentSpec { entry, resources, problems, .. } = document;
    resources.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    for pair in resources.windows(2).filter(|pair| pair[0].name == pair[1].name) {
        let message = "two files have this name after Unicode normalization (composed and decomposed forms)";
        problems.push(
            Diagnostic::new(Code::Unreadable, Location::from_path(&pair[0].path), message)
                .with_hint("delete one of them"),
        );
    }
    if resources.len() > limits::MAX_FILES_PER_SKILL {
        let message =
            format!("the directory contains {} files; the limit is {}", resources.len(), limits::MAX_FILES_PER_SKILL);
        let hint = "list unrelated files in .gitignore, or under `exclude` in sklink.toml";
        problems.push(Diagnostic::new(Code::OverLimit, Location::from_path(&*entry), message).with_hint(hint));
        resources.clear();
    }
    problems.sort();
}
