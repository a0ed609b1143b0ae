//! Selection of the documents to build.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sklink_compiler::{Code, Database, Diagnostic, Document, Kind, Layout, Library, Location, Resolved};
use sklink_compiler::{get_name, link_edition, lookup_name, paths};
use sklink_project::Config;
use sklink_syntax::name::suggest_names;

use crate::options::Destination;

/// Returns the skills named in `only` and their transitive callees, or every document if `only` is empty.
pub(crate) fn select_documents(
    db: &Database,
    only: &[String],
    destinations: &[Destination],
) -> Result<Vec<Document>, Diagnostic> {
    if only.is_empty() {
        return Ok(db.documents().to_vec());
    }
    let mut pending = find_skills(db, only)?;
    let mut selected = BTreeSet::new();
    while let Some(skill) = pending.pop() {
        if selected.insert(skill) {
            pending.extend(destinations.iter().flat_map(|it| &link_edition(db, skill, it.edition).calls));
        }
    }
    Ok(selected.into_iter().collect())
}

/// Returns every skill that has one of `names`. Fails on a name that no skill has.
pub(crate) fn find_skills(db: &Database, names: &[String]) -> Result<Vec<Document>, Diagnostic> {
    let mut found = Vec::new();
    for skill_name in names {
        match lookup_name(db, skill_name, None) {
            Resolved::One(skill) if skill.kind(db) == Kind::Skill => found.push(skill),
            Resolved::Several(all) => found.extend(all),
            _ => {
                let skills = db.documents().iter().filter(|document| document.kind(db) == Kind::Skill);
                let hint = suggest_names(skill_name, skills.map(|&skill| get_name(db, skill)));
                let message = format!("no skill is named `{skill_name}`");
                return Err(Diagnostic::new(Code::MissingTarget, Location::from_path("."), message).with_hints(hint));
            }
        }
    }
    Ok(found)
}

/// Fails if a skill among `documents` has no directory of its own in `destination`.
pub(crate) fn check_directories(
    db: &Database,
    documents: &[Document],
    destination: &Destination,
) -> Result<(), Diagnostic> {
    let mut directories = documents.iter().filter_map(|&it| Some((destination.get_skill_directory(db, it)?, it)));
    if destination.layout == Layout::Mirror {
        let Some((directory, _)) = directories.find(|(it, _)| paths::escapes_base(it)) else { return Ok(()) };
        let message = format!("the mirror layout has no output path for {directory}, which is outside the project");
        return Err(Config::create_error(message).with_hint("remove it from `sources`, or set `layout = \"flat\"`"));
    }
    // Where names are scoped per plugin, equal ones are no error of the sources.
    if Library::get(db).layout(db) != Layout::Mirror {
        return Ok(());
    }
    let mut skills_by_directory = FxHashMap::default();
    for (directory, skill) in directories {
        if let Some(other) = skills_by_directory.insert(directory, skill) {
            let (name, other, target) = (get_name(db, skill), other.get_path(db), destination.edition.get_key(db));
            let message = format!("the name `{name}` also belongs to {other}, and the target `{target}` has one scope");
            return Err(Diagnostic::new(Code::DuplicateName, Location::from_path(skill.get_path(db)), message)
                .with_hint("add the directory of one of them to the target's `exclude`"));
        }
    }
    Ok(())
}
