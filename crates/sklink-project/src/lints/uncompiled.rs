//! Link blocks and placeholders in files that reach an agent without a build.

use rustc_hash::{FxHashMap, FxHashSet};

use sklink_compiler::{Code, Db, Diagnostic, File, Host, Kind, Layout, iter_pages, locate_range, parse_outline, paths};

use crate::Project;

/// Each is a key of a manifest, and the directory that counts where the key is absent.
const COMPONENTS: [&str; 3] = ["skills", "agents", "commands"];

pub(super) fn check_uncompiled_links(project: &Project) -> Vec<Diagnostic> {
    let db = project.db();
    let mut shipped = collect_published_paths(project);
    let mut files = if shipped.is_empty() { Vec::new() } else { project.list_other_markdown() };
    let is_flat = project.config().layout == Layout::Flat;
    let skills =
        db.documents().iter().filter(|skill| skill.kind(db) == Kind::Skill && (is_flat || skill.is_host_only(db)));
    files.extend(skills.flat_map(|skill| iter_pages(db, *skill)).map(|page| page.file));
    shipped.extend(
        Host::DIRECTORY_HOSTS.map(|host| {
            (host.get_skills_directory().to_owned(), format!("hosts read {}", host.get_skills_directory()))
        }),
    );
    let found = db.map_parallel(&files, |db, &file| {
        let reason = paths::iter_ancestors(file.path(db)).find_map(|ancestor| shipped.get(ancestor))?;
        check_file(db, file, reason).or_else(|| check_placeholders(db, file, reason))
    });
    found.into_iter().flatten().collect()
}

pub(crate) fn check_file(db: &dyn Db, file: File, reason: &str) -> Option<Diagnostic> {
    let mut blocks = parse_outline(db, file).directives.iter().filter(|it| it.copy.is_none() && it.link.is_ok());
    let Some(first) = blocks.next() else { return check_markers(db, file, reason) };
    let location = locate_range(db, file, first.range.clone());
    let subject = match blocks.count() {
        0 => "this link block".to_owned(),
        more => format!("this link block and {more} more"),
    };
    let diagnostic = Diagnostic::new(
        Code::ShippedUncompiled,
        location,
        format!("{reason} uncompiled, so agents get {subject} as YAML"),
    );
    Some(
        diagnostic
            .with_hint("use a tracked copy, which stays expanded in the source, or publish what `sklink build` writes"),
    )
}

fn check_markers(db: &dyn Db, file: File, reason: &str) -> Option<Diagnostic> {
    let location = locate_range(db, file, parse_outline(db, file).conditions.markers.first()?.range.clone());
    let message = format!("{reason} uncompiled, so agents get every branch of this condition");
    Some(Diagnostic::new(Code::ShippedUncompiled, location, message).with_hint("publish what `sklink build` writes"))
}

fn check_placeholders(db: &dyn Db, file: File, reason: &str) -> Option<Diagnostic> {
    // `sync` fills those in the marker of a tracked copy.
    let is_outside_directives = |offset| parse_outline(db, file).find_directive_at(offset).is_none();
    let (range, name, _) =
        sklink_compiler::find_value_placeholders(db, file).find(|it| is_outside_directives(it.0.start))?;
    let message = format!("{reason} uncompiled, so agents get this placeholder and not the value `{name}`");
    let hint =
        format!("write the value here and add a pattern to `[values.{name}]`, or publish what `sklink build` writes");
    Some(Diagnostic::new(Code::ShippedUncompiled, locate_range(db, file, range), message).with_hint(hint))
}

/// The files and directories that manifests publish, each with the start of a sentence that names the manifest.
fn collect_published_paths(project: &Project) -> FxHashMap<String, String> {
    let manifests = &project.last_scan.manifests;
    let plugin_manifests = manifests.iter().filter(|manifest| manifest.plugin_rank.is_some());
    let with_manifest: FxHashSet<_> = plugin_manifests.map(|manifest| &manifest.directory).collect();
    let mut reasons_by_path = FxHashMap::default();
    for manifest in manifests.iter() {
        for plugin in manifest.list_plugins() {
            // The plugin's own manifest decides whether a default directory is published.
            let has_defaults = plugin.source.is_none() || !with_manifest.contains(&plugin.directory);
            for key in COMPONENTS {
                let published = match plugin.get_component_paths(key) {
                    Some(declared) => declared.into_iter().map(|declared| declared.path).collect(),
                    None => Vec::from_iter(has_defaults.then(|| paths::join_path(&plugin.directory, key))),
                };
                let reason = format!("{} ships this file", manifest.path);
                reasons_by_path.extend(published.into_iter().map(|path| (path, reason.clone())));
            }
        }
    }
    reasons_by_path
}
