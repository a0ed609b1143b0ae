//! References from a skill to files of its plugin that git ignores, and that are therefore not installed.

use std::collections::BTreeMap;

use sklink_compiler::{Code, Dependency, Diagnostic, Document, check_document, find_owner};
use sklink_compiler::{iter_pages, locate_range, paths, read_text};

use crate::project::Project;

pub(super) fn check_ignored_plugin_files(project: &Project) -> Vec<Diagnostic> {
    let db = project.db();
    let mut referrers = BTreeMap::<&str, Vec<(Document, &str)>>::new();
    for (skill, plugin) in db.documents().iter().filter_map(|&skill| Some((skill, skill.plugin(db)?))) {
        for dependency in &check_document(db, skill).dependencies {
            if let Dependency::Path(path) = dependency
                && let Some(plugin_path) = paths::strip_directory(&plugin.directory, path)
                // Lints also probe for directories such as `agents`.
                && (plugin_path.contains('/') || plugin_path.rfind('.') > Some(0))
                && find_owner(db, path).is_none()
            {
                referrers.entry(path).or_default().push((skill, plugin_path));
            }
        }
    }
    let Ok(scanner) = project.create_scanner() else { return Vec::new() };
    referrers.retain(|path, _| {
        project.file_system().has_path(&project.root().join(path)) && scanner.is_ignored_and_untracked(path)
    });
    let report_reference = |(skill, plugin_path): (Document, &str)| {
        let location = iter_pages(db, skill).find_map(|page| {
            let start = read_text(db, page.file).ok()?.text.find(plugin_path)?;
            Some(locate_range(db, page.file, start..start + plugin_path.len()))
        })?;
        let message = format!("git ignores `{plugin_path}`, so it is not shipped with the plugin");
        Some(Diagnostic::new(Code::IgnoredReference, location, message).with_hint("track it with `git add --force`"))
    };
    referrers.into_values().flatten().filter_map(report_reference).collect()
}
