//! Paths that leave a skill and enter another, as `../other/references/x.md` does.

use sklink_compiler::{Db, Document, Kind, find_owner, lookup_document, paths};
use sklink_syntax::name::to_nfc;

use crate::index::{find_skill, get_skill_info};
use crate::{Error, Runtime};

pub(crate) struct SiblingPath {
    pub(crate) skill: String,
    /// Relative to `skill`, and inside it.
    pub(crate) path: String,
}

impl Runtime {
    /// Returns the skill that `path` enters after it leaves the skill `name`. No file is accessed.
    pub(crate) fn find_sibling(&self, name: &str, path: &str) -> Option<SiblingPath> {
        let path = Some(normalize_request_path(path)).filter(|path| paths::escapes_base(path))?;
        self.read(|db| {
            let (owner, path) = resolve_sibling(db, find_skill(db, name).ok()?, &path)?;
            (owner.kind(db) == Kind::Skill && !owner.is_library(db))
                .then(|| SiblingPath { skill: get_skill_info(db, owner).name, path })
        })
    }

    /// Like [`Runtime::find_sibling`], for a `path` that a model supplied: another manual-only skill is an error.
    pub(crate) fn find_model_sibling(&self, name: &str, path: &str) -> Result<Option<SiblingPath>, Error> {
        let sibling = self.find_sibling(name, path);
        if let Some(SiblingPath { skill, .. }) = sibling.as_ref().filter(|sibling| sibling.skill != name) {
            self.find_skill_for_model(skill)?;
        }
        Ok(sibling)
    }
}

pub(crate) fn normalize_request_path(path: &str) -> String {
    paths::resolve_path("", &to_nfc(path).replace('\\', "/"))
}

/// Resolves `path` among the sources, or else as a host does that has the skills side by side under their names.
fn resolve_sibling(db: &dyn Db, skill: Document, path: &str) -> Option<(Document, String)> {
    let project_path = paths::resolve_path(&to_nfc(skill.get_directory(db)), path);
    if let Some(owner) = find_owner(db, &project_path) {
        return Some((owner, paths::strip_directory(&to_nfc(owner.get_directory(db)), &project_path)?.to_owned()));
    }
    let rest = path.strip_prefix("../")?;
    let (name, path) = rest.split_once('/').unwrap_or((rest, ""));
    Some((lookup_document(db, name, Some(skill))?, path.to_owned()))
}
