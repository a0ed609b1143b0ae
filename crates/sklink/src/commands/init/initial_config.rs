//! The initial configuration for a repository.

use std::collections::{BTreeMap, BTreeSet};

use sklink_compiler::{Host, Kind, NameStatus, get_name, get_name_status, paths};
use sklink_project::Project;

/// Skills under directories with these names are not intended for distribution.
const NON_SOURCE_DIRECTORIES: [&str; 9] =
    ["test", "tests", "fixtures", "example", "examples", "template", "templates", "docs", "vendor"];

pub(super) struct InitialConfig {
    /// Empty if the skills have no directory in common.
    sources: BTreeSet<String>,
    is_mirror: bool,
    hosts: Vec<Host>,
    /// The number of skills in each top-level directory that is not a source.
    pub(super) excluded_counts: BTreeMap<String, usize>,
}

impl InitialConfig {
    pub(super) fn new(project: &Project, hosts: Vec<Host>) -> Self {
        let db = project.db();
        let skills = || db.documents().iter().copied().filter(|document| document.kind(db) == Kind::Skill);
        let mut sources: BTreeSet<_> =
            skills().map(|skill| get_top_directory(skill.get_directory(db)).to_owned()).collect();
        // If skills are at the top level, an explicit list would omit new ones.
        if skills().any(|skill| !skill.get_directory(db).contains('/')) {
            sources.clear();
        }

        // The default scan excludes these if a `skills` directory exists.
        let (mut excluded_counts, mut added) = (BTreeMap::<_, usize>::new(), Vec::new());
        for path in project
            .list_other_files()
            .iter()
            .filter(|path| paths::get_file_name(path) == "SKILL.md" && path.contains('/'))
        {
            let is_non_source =
                path.starts_with('.') || path.split('/').any(|part| NON_SOURCE_DIRECTORIES.contains(&part));
            if !sources.is_empty() && path.contains("/skills/") && !is_non_source {
                sources.insert(get_top_directory(path).to_owned());
                added.push(paths::get_file_name(paths::get_parent(path)).to_owned());
            } else {
                *excluded_counts.entry(get_top_directory(path).to_owned()).or_default() += 1;
            }
        }
        excluded_counts.retain(|directory, _| !sources.contains(directory));

        let in_plugins = skills().any(|skill| skill.plugin(db).is_some_and(|plugin| !plugin.directory.is_empty()));
        let is_marketplace = project.root().join(".claude-plugin/marketplace.json").exists();
        let mut names: BTreeSet<_> = skills().map(|skill| get_name(db, skill)).collect();
        let has_duplicate_names = skills()
            .any(|skill| matches!(get_name_status(db, skill), NameStatus::ConflictsWith(_)))
            || !added.iter().all(|name| names.insert(name));
        let is_mirror =
            hosts.is_empty() && (in_plugins || !added.is_empty()) && (is_marketplace || has_duplicate_names);
        Self { sources, is_mirror, hosts, excluded_counts }
    }

    pub(super) fn to_toml(&self) -> String {
        // A JSON array of strings is valid TOML.
        let list = |items: Vec<&str>| {
            let items: Vec<_> = items.into_iter().map(|item| serde_json::Value::from(item).to_string()).collect();
            format!("[{}]", items.join(", "))
        };
        let sources = match Vec::from_iter(self.sources.iter().map(String::as_str)) {
            directories if directories.is_empty() => "# sources = [\"skills\"]".to_owned(),
            directories => format!("sources = {}", list(directories)),
        };
        let output = match Vec::from_iter(BTreeSet::from_iter(self.hosts.iter().map(|host| host.as_str()))) {
            _ if self.is_mirror => "# The output keeps each plugin's paths and files, and names count per plugin.\nlayout = \"mirror\"".to_owned(),
            hosts if hosts.is_empty() => "# The output goes to dist/skills, or to .claude/skills and .agents/skills with:\n# hosts = [\"claude\", \"agents\"]".to_owned(),
            hosts => format!("# The hosts whose directories `sklink build` writes to.\nhosts = {}", list(hosts)),
        };
        format!("# The directories that hold skills, at any depth.\n{sources}\n\n{output}\n")
    }
}

/// For a host directory, returns its `skills` subdirectory, because the rest contains other files.
fn get_top_directory(path: &str) -> &str {
    let length = path.find('/').unwrap_or(path.len());
    let is_host_directory = path.starts_with('.') && path[length..].starts_with("/skills/");
    &path[..length + if is_host_directory { "/skills".len() } else { 0 }]
}
