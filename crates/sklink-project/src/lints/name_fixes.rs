//! Decides whether setting a skill's `name` to its directory's is the only right answer.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Code, Db, Diagnostic, Document, EdgeKind, Resolved, get_name, lookup_name};

use crate::project::Project;

/// Directory names that say nothing about a skill, so that the directory is what should be renamed.
const GENERIC_DIRECTORIES: [&str; 9] =
    ["skill", "skills", "src", "main", "core", "template", "claude", "codex", "latest"];

/// Makes the fix of a name that differs from its directory certain, if nothing depends on that name.
pub fn confirm_name_fixes(project: &Project, diagnostics: &mut [Diagnostic]) {
    let db = project.db();
    // An affix that several skills add to their directory's name is a convention, such as a vendor's prefix.
    let get_affixes = |skill: Document| get_name(db, skill).split_once(skill.default_name(db));
    let counts = LazyCell::new(|| {
        let (mut by_affixes, mut by_directory) = (FxHashMap::<_, usize>::default(), FxHashMap::<_, usize>::default());
        for &skill in db.documents() {
            get_affixes(skill).into_iter().for_each(|affixes| *by_affixes.entry(affixes).or_default() += 1);
            *by_directory.entry(skill.default_name(db)).or_default() += 1;
        }
        (by_affixes, by_directory)
    });
    let referenced = LazyCell::new(|| project.collect_named_documents());
    for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.code == Code::BadName) {
        let ([fix], Some(skill)) = (&mut diagnostic.fixes[..], db.find_document(&diagnostic.location.path)) else {
            continue;
        };
        let directory = skill.default_name(db);
        // A number in front of a directory's name is a version, or its position in a list.
        fix.certain |= !fix.certain
            && !GENERIC_DIRECTORIES.contains(&directory)
            && !directory.trim_prefix('v').starts_with(|c: char| c.is_ascii_digit())
            && lookup_name(db, directory, None) == Resolved::Missing
            && !project.config().text().contains(get_name(db, skill))
            && counts.1[directory] == 1
            && get_affixes(skill).is_none_or(|affixes| counts.0[&affixes] == 1)
            && !referenced.contains(&skill);
    }
}

impl Project {
    /// The documents that some text refers to by name.
    fn collect_named_documents(&self) -> FxHashSet<Document> {
        let uses_name = |kind| matches!(kind, EdgeKind::Call | EdgeKind::Include | EdgeKind::Copy | EdgeKind::Mention);
        self.build_graph()
            .edges
            .iter()
            .filter(|edge| uses_name(edge.kind))
            .filter_map(|edge| edge.to.as_document())
            .collect()
    }
}
