//! Detects when an installer would read a skill's source, with its link blocks, instead of its compiled output.

use sklink_compiler::{Document, Kind, iter_pages, parse_outline, paths};
use sklink_project::Project;

use crate::output::{format_count, sanitize_text};

/// `npx skills` does not search these directories.
const SKIPPED_DIRECTORIES: [&str; 3] = ["dist", "build", "node_modules"];

pub(super) fn get_installer_warning(project: &Project) -> Option<String> {
    let db = project.db();
    let has_link_block = |skill: &&Document| {
        iter_pages(db, **skill)
            .any(|page| parse_outline(db, page.file).directives.iter().any(|directive| directive.copy.is_none()))
    };
    let exposed = find_exposed_sources(project);
    let uncompiled: Vec<_> = exposed.iter().filter(has_link_block).collect();
    let Some(first) = uncompiled.first() else {
        return (!exposed.is_empty()).then(|| {
            "Installers such as `npx skills add` read these sources, not the build. Tracked copies, which\n\
             `sklink extract` makes, keep them installable; link blocks would reach agents uncompiled."
                .to_owned()
        });
    };
    let style = anstyle::AnsiColor::Yellow.on_default().bold();
    Some(format!(
        "{style}warning{style:#}: `npx skills add` would install {} with uncompiled link blocks, such as {}\n  \
         hint: it never looks in dist/. Move the sources to src/, set `sources = [\"src\"]` and `out = \"skills\"`,\n        \
         and commit the output; or use tracked copies in place of link blocks",
        format_count(uncompiled.len(), "skill"),
        sanitize_text(first.get_path(db)),
    ))
}

/// The sources that `npx skills` finds before any output.
fn find_exposed_sources(project: &Project) -> Vec<Document> {
    let (db, config) = (project.db(), project.config());
    let skills = db.documents().iter().copied().filter(|document| document.kind(db) == Kind::Skill);
    let reachable: Vec<_> = skills
        .filter(|skill| !skill.get_directory(db).split('/').any(|part| SKIPPED_DIRECTORIES.contains(&part)))
        .collect();
    let depth = |skill: &Document| skill.get_directory(db).split('/').count();
    let outputs = config
        .out
        .iter()
        .map(|out| paths::resolve_path("", out))
        .chain(config.hosts.iter().map(|host| host.get_skills_directory().to_owned()));
    let first_output = outputs.filter_map(|directory| get_search_order(&directory)).min();

    let order = |skill: &Document| match skill.plugin(db) {
        _ if depth(skill) == 1 => Some(0),
        Some(plugin) if !plugin.directory.is_empty() && project.root().join(".claude-plugin").exists() => Some(3),
        _ => get_search_order(skill.get_directory(db)),
    };
    let is_first = |skill: &Document| order(skill).is_some_and(|own| first_output.is_none_or(|output| own < output));
    let found: Vec<_> = reachable.iter().copied().filter(is_first).collect();
    // If its standard directories contain no skill, `npx skills` searches five levels deep.
    if found.is_empty() && first_output.is_none() {
        reachable.into_iter().filter(|it| depth(it) <= 5).collect()
    } else {
        found
    }
}

/// The search order is: top-level directories, `skills`, host directories, then those in plugin manifests.
fn get_search_order(directory: &str) -> Option<u8> {
    let mut parts = directory.split('/');
    match (parts.next()?, parts.next()) {
        ("skills", _) => Some(1),
        (host, Some("skills")) if host.starts_with('.') => Some(2),
        _ => None,
    }
}
