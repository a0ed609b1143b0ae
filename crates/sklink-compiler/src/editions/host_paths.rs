//! Paths that start with a variable of Claude Code, rewritten for a host that leaves the variable literal.

use std::borrow::Cow;

use sklink_syntax::{Edit, apply_outermost_edits};

use crate::tracker::DependencyTracker;
use crate::{BuildTarget, Document, Edition, Kind, Layout, Linked, get_name, paths};

const SKILL_DIRECTORY: &str = "CLAUDE_SKILL_DIR";
const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";

pub(super) struct HostPaths<'a, 'db> {
    pub(super) tracker: &'a DependencyTracker<'db>,
    pub(super) skill: Document,
    pub(super) target: BuildTarget,
    pub(super) linked: &'a Linked,
}

impl HostPaths<'_, '_> {
    /// Rewrites the paths in `text`, the body of the page at `page_path`. One that names no file of the output may be
    /// an example, and is kept.
    pub(super) fn rewrite_paths<'t>(&self, page_path: &str, text: &'t str) -> Cow<'t, str> {
        let starts = memchr::memmem::find_iter(text.as_bytes(), b"CLAUDE_");
        let edits: Vec<_> = starts.filter_map(|start| self.create_edit(page_path, text, start)).collect();
        if edits.is_empty() { text.into() } else { apply_outermost_edits(text, 0..text.len(), edits).into() }
    }

    fn create_edit(&self, page_path: &str, text: &str, name_start: usize) -> Option<Edit> {
        let spec = self.target.spec(self.tracker.db);
        // No host expands a variable outside `SKILL.md`.
        let expands_variables = spec.host?.get_profile().expands_claude_syntax && page_path == Linked::ENTRY;
        let variable = [SKILL_DIRECTORY, PLUGIN_ROOT].into_iter().find(|name| text[name_start..].starts_with(name))?;
        // Outside a plugin, Claude Code expands only the skill's directory.
        if expands_variables && (variable == SKILL_DIRECTORY || spec.layout != Layout::Flat) {
            return None;
        }
        let (before, after) = (&text[..name_start], &text[name_start + variable.len()..]);
        let (before, after) = match before.strip_suffix("${") {
            Some(before) => (before, after.strip_prefix("}/")?),
            None => (before.strip_suffix('$')?, after.strip_prefix('/')?),
        };
        let word = after.split(|c: char| c.is_whitespace() || "\"'`()[]<>{}$*#,;|&\\".contains(c)).next()?;
        let written = word.trim_end_matches(['.', ':', '!', '?']);
        let path = if variable == PLUGIN_ROOT { self.resolve_plugin_path(written)? } else { written.to_owned() };
        if !paths::escapes_base(&path) && !self.has_output_path(&path) {
            return None;
        }
        let end = text.len() - after.len() + written.len();
        if expands_variables {
            return Some(Edit::new(before.len()..end, format!("${{{SKILL_DIRECTORY}}}/{path}")));
        }
        let path = match paths::get_parent(page_path) {
            // A link is relative to its page, and a command to the skill.
            from if before.ends_with("](") => "../".repeat(paths::iter_ancestors(from).count() - 1) + &path,
            _ if path.contains('/') => path,
            _ => format!("./{path}"),
        };
        // `@` attaches a file in Claude Code only.
        Some(Edit::new(before.trim_suffix('@').len()..end, path))
    }

    /// Whether the skill has a file or a directory at `path`.
    fn has_output_path(&self, path: &str) -> bool {
        let (path, files) = (paths::resolve_path("", path), &self.linked.files);
        let prefix = format!("{path}/");
        files.contains_key(&path) || files.range(prefix.clone()..).next().is_some_and(|(it, _)| it.starts_with(&prefix))
    }

    /// Converts `written` from relative to the plugin to relative to the skill, if the target has that path.
    fn resolve_plugin_path(&self, written: &str) -> Option<String> {
        let (db, skill_directory) = (self.tracker.db, self.skill.get_directory(self.tracker.db));
        let layout = self.target.spec(db).layout;
        let plugin_directory = self.skill.plugin(db).map_or("", |plugin| &plugin.directory);
        let project_path = paths::resolve_path(plugin_directory, written);
        (!written.is_empty() && self.tracker.check_path_exists(&project_path)).then_some(())?;
        let owner = self.tracker.find_owner(&project_path).filter(|owner| owner.kind(db) == Kind::Skill);
        let path = match owner {
            Some(owner) if !Edition::Target(self.target).includes_skill(db, owner) => return None,
            _ if layout == Layout::Mirror || owner == Some(self.skill) => {
                paths::make_relative(skill_directory, &project_path)
            }
            Some(owner) => {
                let inside = paths::strip_directory(owner.get_directory(db), &project_path)?;
                paths::join_path(&format!("../{}", get_name(db, owner)), inside)
            }
            None if layout == Layout::Flat => return None,
            None => paths::resolve_path("../..", written),
        };
        Some(if written.ends_with('/') && !path.ends_with('/') { path + "/" } else { path })
    }
}
