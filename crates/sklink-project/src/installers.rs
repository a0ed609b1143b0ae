//! Tells which skills an installer owns. It would overwrite or reject a change to their files.

use rustc_hash::FxHashSet;
use sklink_compiler::{
    Db, File, find_host_directory, find_owner, get_metadata, get_name, parse_front_matter, paths, read_text,
};
use sklink_syntax::yaml;

/// Returns the name of the installer that owns the file or directory at `path`.
pub fn find_installer(db: &dyn Db, path: &str) -> Option<&'static str> {
    let owner = find_owner(db, path);
    let skills_directory = find_host_directory(owner.map_or(path, |owner| owner.get_directory(db)));
    let is_locked = skills_directory.is_some_and(|directory| {
        let base = paths::get_parent(paths::get_parent(directory));
        let names = parse_skills_lock(db, db.intern_file(&paths::join_path(base, "skills-lock.json")));
        let directory_name = paths::strip_directory(directory, path).and_then(|rest| rest.split('/').next());
        directory_name.into_iter().chain(owner.map(|owner| get_name(db, owner))).any(|name| names.contains(name))
    });
    if is_locked {
        return Some("npx skills");
    }
    let deployed_paths = parse_apm_lock(db, db.intern_file("apm.lock.yaml"));
    let owner_entry = owner.map(|owner| owner.get_path(db));
    if paths::iter_ancestors(path).chain(owner_entry).any(|path| deployed_paths.contains(path)) {
        return Some("APM");
    }
    // The cached metadata spares a no-change build reading each skill that receives a shared file.
    let owner = owner.filter(|&owner| get_metadata(db, owner).has_origin)?;
    let metadata = parse_front_matter(db, owner.entry(db)).ok()?.fields.get_field("metadata")?;
    (skills_directory.is_some() || metadata.get_field("github-tree-sha").is_some()).then_some("gh skill")
}

/// Returns the names in a `skills-lock.json`, or all of its strings if it is not valid JSON.
#[salsa::tracked]
fn parse_skills_lock(db: &dyn Db, file: File) -> FxHashSet<String> {
    let text = read_text(db, file).map_or_default(|decoded| decoded.text.as_str());
    let Ok(lock) = serde_json::from_str::<serde_json::Value>(text) else {
        // During a merge conflict, the skills of both sides stay protected.
        return text.split('"').map(str::to_owned).collect();
    };
    lock["skills"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
}

/// Returns the paths that an `apm.lock.yaml` lists as deployed.
#[salsa::tracked]
fn parse_apm_lock(db: &dyn Db, file: File) -> FxHashSet<String> {
    let text = read_text(db, file).map_or_default(|decoded| decoded.text.as_str());
    // The file is generated in block style, and can exceed the size limit of the YAML parser.
    let (mut list_key, mut deployed_paths) = ("", FxHashSet::default());
    for line in text.lines().map(str::trim) {
        let item = line.trim_prefix("- ");
        let scalar = match item.split_once(':').filter(|(_, value)| value.is_empty() || value.starts_with(' ')) {
            Some(("value", value)) => value,
            Some((key, _)) => {
                list_key = key;
                continue;
            }
            None if list_key.ends_with("deployed_files") => item,
            None => continue,
        };
        let value = yaml::parse_document(scalar.trim()).ok();
        deployed_paths.extend(value.as_ref().and_then(yaml::Value::as_text).map(|path| paths::resolve_path("", path)));
    }
    deployed_paths.remove("");
    deployed_paths
}
