//! What a request loads before and after a split.

use sklink_compiler::{Database, Db, Edition, Linked, Request, link_document, link_request};
use sklink_project::Project;
use sklink_project::change::Rejection;

use crate::extract::get_compiled_text;

/// The compiled `SKILL.md` of the split skill.
pub(super) struct EntryTexts {
    pub(super) before: String,
    /// As a build writes it, with a menu.
    pub(super) with_menu: String,
    /// With each catalog selected alone.
    pub(super) with_catalogs: Vec<String>,
}

/// Fails unless the skill at `entry_path` compiles, and can select each of `catalog_names`.
pub(super) fn link_entry_texts(
    before: &Project,
    after: &Project,
    entry_path: &str,
    catalog_names: &[&str],
) -> Result<EntryTexts, Rejection> {
    let link_skill = |db: &Database| get_entry_text(db, link_document(db, db.find_document(entry_path)?));
    let link_with_catalog = |db: &Database, name: &&str| {
        let request = Request { pins: &[(*name).to_owned()], ranker: None };
        get_entry_text(db, &link_request(db, db.find_document(entry_path)?, Edition::Default, request))
    };
    let collect_texts = || {
        let with_catalogs =
            after.db().map_parallel(catalog_names, link_with_catalog).into_iter().collect::<Option<_>>()?;
        Some(EntryTexts { before: link_skill(before.db())?, with_menu: link_skill(after.db())?, with_catalogs })
    };
    collect_texts().ok_or_else(|| Rejection::new(entry_path, "the skill does not compile; `sklink check` shows why"))
}

fn get_entry_text(db: &Database, linked: &Linked) -> Option<String> {
    let content = linked.files.get(Linked::ENTRY).filter(|_| !linked.diagnostics.iter().any(|it| it.is_error()))?;
    Some(get_compiled_text(db, content).to_owned())
}
