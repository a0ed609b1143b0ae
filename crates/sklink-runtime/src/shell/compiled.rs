//! Lists the skills in an output directory, which discovery excludes as generated.

use std::sync::Arc;
use std::{fs, io};

use camino::Utf8Path;
use sklink_compiler::{
    Database, DocumentSpec, Layout, Linked, MemorySource, POLICY_FILE, Resource, get_link_attributes, get_metadata,
    is_manual_only,
};

use crate::SkillInfo;

/// The listed skills under `directory`, by name, each with its location.
pub(super) fn list_compiled_skills(directory: &Utf8Path) -> io::Result<Vec<SkillInfo>> {
    let memory = Arc::new(MemorySource::default());
    let (mut documents, mut directories) = (Vec::new(), vec![camino::absolute_utf8(directory)?]);
    while let Some(directory) = directories.pop() {
        let entry = directory.join(Linked::ENTRY);
        if entry.is_file() {
            memory.insert(entry.as_str(), fs::read(&entry)?);
            let default_name = directory.file_name().unwrap_or_default().to_owned();
            let (policy_path, mut resources) = (directory.join(POLICY_FILE), Vec::new());
            if policy_path.is_file() {
                memory.insert(policy_path.as_str(), fs::read(&policy_path)?);
                resources.push(Resource {
                    name: POLICY_FILE.into(),
                    path: policy_path.into_string(),
                    executable: false,
                });
            }
            documents.push(DocumentSpec {
                entry: entry.into_string(),
                default_name,
                resources,
                ..DocumentSpec::default()
            });
            continue;
        }
        for child in directory.read_dir_utf8()? {
            let child = child?;
            // A symlink counts only as a skill's own directory, so that the walk cannot loop.
            if child.file_type()?.is_dir() || child.path().join(Linked::ENTRY).is_file() {
                directories.push(child.into_path());
            }
        }
    }
    let mut db = Database::new(memory);
    db.set_layout(Layout::Mirror);
    db.set_documents(documents);
    let mut skills = Vec::new();
    for &skill in
        db.documents().iter().filter(|skill| !get_metadata(&db, **skill).internal && !is_manual_only(&db, **skill))
    {
        if get_link_attributes(&db, skill).broken {
            return Err(io::Error::other(format!("{} has no usable front matter", skill.get_path(&db))));
        }
        let head = get_metadata(&db, skill);
        skills.push(SkillInfo {
            name: head.name.clone(),
            description: head.description.clone(),
            location: Some(skill.get_path(&db).into()),
        });
    }
    skills.sort_by(|a, b| a.name.cmp(&b.name));
    if db.documents().is_empty() { Err(io::Error::other("it holds none")) } else { Ok(skills) }
}
