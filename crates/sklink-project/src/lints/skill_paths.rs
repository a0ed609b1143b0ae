//! Skills that a host skips because of the path of their source.

use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Diagnostic, Document, Host, Kind, Layout, Location, find_host_directory, paths};

use crate::Project;

/// The directories that one host's plugin and marketplace manifests declare.
#[derive(Default)]
struct DeclaredDirectories {
    plugins: FxHashSet<String>,
    /// Each is a skill or the parent of skills.
    skills: FxHashSet<String>,
    /// The plugins that list their skills.
    plugins_with_skill_list: FxHashSet<String>,
}

impl DeclaredDirectories {
    fn new(project: &Project, host: Host) -> Self {
        let mut declared = Self::default();
        for manifest in project.last_scan.manifests.iter() {
            let is_for_host = match paths::get_file_name(paths::get_parent(&manifest.path)) {
                ".claude-plugin" => host == Host::Claude,
                ".codex-plugin" | "plugins" => host == Host::Agents,
                _ => host == Host::Agents && manifest.is_agent_plugin(),
            };
            for plugin in manifest.list_plugins().into_iter().filter(|_| is_for_host) {
                if let Some(skills) = plugin.get_component_paths("skills") {
                    declared.skills.extend(skills.into_iter().map(|declared| declared.path));
                    declared.plugins_with_skill_list.insert(plugin.directory.clone());
                }
                declared.plugins.insert(plugin.directory);
            }
        }
        declared
    }

    /// The directory whose children the host loads as skills, if it is or contains `directory`.
    fn find_container<'a>(&self, directory: &'a str, is_any_plugin: bool) -> Option<&'a str> {
        paths::iter_ancestors(directory).find(|&ancestor| {
            let plugin = paths::get_parent(ancestor);
            // A plugin that lists its skills may leave others out on purpose.
            let is_default = paths::get_file_name(ancestor) == "skills"
                && (is_any_plugin || self.plugins.contains(plugin))
                && !self.plugins_with_skill_list.contains(plugin);
            is_default || self.skills.contains(ancestor)
        })
    }
}

pub(super) fn check_skill_paths(project: &Project) -> Vec<Diagnostic> {
    let db = project.db();
    let mut diagnostics = Vec::new();
    for host in Host::DIRECTORY_HOSTS {
        let declared = DeclaredDirectories::new(project, host);
        for &skill in db.documents().iter().filter(|document| document.kind(db) == Kind::Skill) {
            let (path, directory) = (skill.get_path(db), skill.get_directory(db));
            let is_selected = host.loads_document(db, skill);
            let container = match find_host_directory(directory) {
                Some(own) => Some(own).filter(|own| own.ends_with(host.get_skills_directory())),
                None => declared.find_container(directory, is_selected && project.config().layout == Layout::Mirror),
            };
            let file_name = paths::get_file_name(path);
            if file_name != "SKILL.md" && (is_selected || container.is_some()) {
                let reason = format!("its file is `{file_name}`");
                diagnostics.push(create_diagnostic(project, skill, host, &reason).with_hint("rename it to `SKILL.md`"));
            }
            if let Some(container) = container
                && host == Host::Claude
                && ![directory, paths::get_parent(directory)].contains(&container)
            {
                let reason = format!("its directory is not directly in `{container}/`");
                let hint = "move the directory up; in a plugin, you can instead list its parent under `skills` in the manifest";
                diagnostics.push(create_diagnostic(project, skill, host, &reason).with_hint(hint));
            }
        }
    }
    diagnostics
}

fn create_diagnostic(project: &Project, skill: Document, host: Host, reason: &str) -> Diagnostic {
    let message = format!("{} skips this skill, since {reason}", host.get_display_name());
    Diagnostic::new(Code::SkippedByHost, Location::from_path(skill.get_path(project.db())), message)
}
