//! Finds the paths outside a skill that are named after it, and are renamed with it.

use std::collections::BTreeSet;

use sklink_compiler::{
    Db, Document, Mention, MentionKind, find_mentions, find_owner, get_name, has_distinctive_name, paths,
};

use super::draft::Draft;
use super::search::{Access, get_access};

const TEST_DIRECTORIES: [&str; 5] = ["eval", "evals", "evaluations", "test", "tests"];

/// Lists the command, the pages and the test directories of the document `editions[0]`.
pub(super) fn list_companions(draft: &Draft, editions: &[Document]) -> Vec<String> {
    let (db, document) = (draft.db, editions[0]);
    let (name, is_distinctive) = (get_name(db, document), has_distinctive_name(db, document));
    let is_unique = db.documents().iter().all(|other| get_name(db, *other) != name || editions.contains(other));
    let is_companion = |path: &&str| {
        let (parent_name, file_name) = (paths::get_file_name(paths::get_parent(path)), paths::get_file_name(path));
        match file_name.strip_prefix(name) {
            Some("") => is_distinctive && is_unique && TEST_DIRECTORIES.contains(&parent_name),
            // A host gives a skill and a command of one plugin the same slash name.
            Some(".md") if *path == get_command_path(db, document, name) => {
                is_distinctive || is_wrapper(draft, path, editions)
            }
            Some(".md") if is_distinctive && !matches!(parent_name, "agents" | "commands") => {
                find_mentions(db, db.intern_file(path)).iter().any(|mention| editions.contains(&mention.target))
            }
            _ => false,
        }
    };
    let candidates = draft.all_paths.iter().filter(|path| path.contains(name) && find_owner(db, path).is_none());
    let editable_paths = candidates.filter(|path| get_access(draft.project, path) == Access::Editable);
    let companions: BTreeSet<_> =
        editable_paths.flat_map(|path| paths::iter_ancestors(path)).filter(is_companion).collect();
    let is_symlink =
        |path: &str| draft.symlink_paths.iter().any(|symlink| paths::strip_directory(symlink, path).is_some());
    companions.into_iter().filter(|path| !is_symlink(path)).map(str::to_owned).collect()
}

/// Returns the path of the command `name` in the plugin or the host directory of `document`.
pub(super) fn get_command_path(db: &dyn Db, document: Document, name: &str) -> String {
    let container = paths::get_parent(paths::get_parent(document.get_directory(db)));
    paths::join_path(document.plugin(db).map_or(container, |plugin| &plugin.directory), &format!("commands/{name}.md"))
}

/// Whether the command at `path` starts one of `editions` as a skill.
pub(super) fn is_wrapper(draft: &Draft, path: &str, editions: &[Document]) -> bool {
    let file = draft.db.intern_file(path);
    let is_start = |mention: &Mention| match mention.kind {
        MentionKind::Directory(_) | MentionKind::Skill => true,
        _ => {
            draft.get_text(file)[..mention.range.start].rsplit('\n').next().is_some_and(|line| line.contains("Skill("))
        }
    };
    find_mentions(draft.db, file).iter().any(|mention| editions.contains(&mention.target) && is_start(mention))
}
