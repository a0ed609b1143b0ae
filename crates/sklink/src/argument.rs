//! Resolves an argument that names a document, a section or a path.

use anyhow::{Context as _, Result, anyhow, bail};
use sklink_compiler::{Db, Document, File, Target, find_owner, find_target, parse_outline, paths, read_text};
use sklink_project::Project;
use sklink_syntax::SectionError;
use sklink_syntax::name::{format_name_list, suggest_names};

use crate::graph::NodeIds;

pub(crate) enum Argument {
    Document(Document),
    /// A heading, by its index in the file.
    Section(File, usize),
    /// A file or a directory, relative to the project.
    Path(String),
}

/// Resolves `NAME`, `NAME/FILE` or a project path, each with an optional `#SECTION`. A shared copy stands for its source.
pub(crate) fn resolve_argument(project: &Project, ids: &NodeIds, argument: &str) -> Result<Argument> {
    let db = project.db();
    let (target, section) = argument.split_once('#').unwrap_or((argument, ""));
    let path = match ids.find_document(db, target) {
        Ok(document) => document.get_path(db).to_owned(),
        Err(error) => match target.split_once('/') {
            Some((name, inner_path)) if let Ok(document) = ids.find_document(db, name) => {
                let path = paths::resolve_path(document.get_directory(db), inner_path);
                match find_target(db, document, "", inner_path) {
                    Some(Target::File(resource)) => resource.path.clone(),
                    Some(_) => path,
                    None => find_project_path(project, target)
                        .with_context(|| format!("`{name}` has no file `{inner_path}`"))?,
                }
            }
            Some(_) if let Some(path) = find_project_path(project, target) => path,
            Some((name, _)) => bail!("`{target}` is no path in the project, and no skill or catalog is named `{name}`"),
            None => find_project_path(project, target).ok_or(error)?,
        },
    };
    let path = project.find_shared_source(&path).unwrap_or(path);
    if section.is_empty() {
        let is_root = |owner: &Document| owner.get_path(db) == path || owner.get_directory(db) == path;
        return Ok(find_owner(db, &path).filter(is_root).map_or(Argument::Path(path), Argument::Document));
    }
    let file = db.intern_file(&path);
    read_text(db, file).map_err(|error| error.to_diagnostic(&path))?;
    let index = parse_outline(db, file).find_section(section).map_err(|error| match error {
        SectionError::Ambiguous(paths) => {
            anyhow!("`{target}` has several such sections; write one of {}", format_name_list(paths))
        }
        SectionError::Missing(titles) => {
            let hint = suggest_names(section, titles.iter().map(String::as_str)).map(|hint| format!("; {hint}"));
            anyhow!("`{target}` has no section `{section}`{}", hint.unwrap_or_default())
        }
    })?;
    Ok(Argument::Section(file, index))
}

/// Normalizes `argument`, if it is the path of an existing file or directory, relative to the project.
fn find_project_path(project: &Project, argument: &str) -> Option<String> {
    let path = paths::resolve_path("", argument);
    (!path.is_empty() && !paths::escapes_base(&path) && project.db().source().exists(&path)).then_some(path)
}
