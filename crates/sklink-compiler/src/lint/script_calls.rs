//! Commands that run a script which the skill lacks.

use sklink_syntax::{ScriptCall, is_script_path};

use super::context::Lint;
use super::path_use::{PathUse, is_generated_path, is_placeholder, is_skill_variable, strip_plugin_root};
use crate::resources::get_directory_resources;
use crate::{Page, find_target, paths};

/// The user's project is likely to have these directories too, so a path into one is not taken for the skill's.
const PROJECT_DIRECTORIES: [&str; 8] = ["src", "lib", "app", "test", "tests", "examples", "templates", "assets"];

impl Lint<'_> {
    pub(super) fn check_script_call(&mut self, page: Page, call: &ScriptCall) {
        let path_use = |path| PathUse { call: Some(call), ..PathUse::new(page, &call.range, path) };
        let (first, rest) = call.path.split_once('/').unwrap_or_default();
        let is_checked = |path: &str| !is_placeholder(path) && !is_generated_path(path.trim_start_matches("./"));
        if let Some(path) = strip_plugin_root(&call.path) {
            if is_checked(path) {
                self.check_plugin_path(path_use(path));
            }
        } else if is_skill_variable(first) {
            if is_checked(rest) {
                self.check_skill_path(PathUse { is_rooted: true, ..path_use(rest) });
            }
        } else if let Some((name, path)) = split_installed_path(&call.path) {
            if is_checked(path)
                && let Some(owner) = self.tracker.resolve_document(name, Some(self.document))
                && self.tracker.find_target(owner, "", path).is_none()
                // Other directories may be created by an installation step.
                && (paths::get_parent(path) == "scripts"
                    || self.tracker.find_target(owner, "", paths::get_parent(path)).is_some())
                && !self.is_only_mentioned(path_use(path))
            {
                self.report_missing_file(PathUse { is_rooted: true, ..path_use(path) }, owner, path);
            }
        } else if first == ".." {
            if is_checked(&call.path) {
                self.check_skill_path(path_use(&call.path));
            }
        } else if is_checked(&call.path) && !call.path.starts_with(['/', '~']) {
            let expected = paths::resolve_path("", &call.path);
            if find_target(self.db, self.document, paths::get_parent(page.name), &call.path).is_none()
                && self.may_be_own_script(page, call, &expected)
            {
                self.report_missing_file(path_use(&call.path), self.document, &expected);
            }
        }
    }

    /// Whether `expected` is in `scripts/`, or in another directory in which the skill keeps scripts.
    fn may_be_own_script(&self, page: Page, call: &ScriptCall, expected: &str) -> bool {
        let (directory, first) = (paths::get_parent(expected), expected.split('/').next().unwrap_or_default());
        let resources = get_directory_resources(self.document.resources(self.db), directory);
        let mut scripts = resources.iter().map(|resource| resource.name.as_str());
        match directory {
            _ if first.eq_ignore_ascii_case("scripts") => true,
            _ if self.document.resources(self.db).iter().any(|it| it.name.eq_ignore_ascii_case(expected)) => true,
            _ if PROJECT_DIRECTORIES.contains(&first) => false,
            // `python train.py` is the user's script.
            "" if !call.path.starts_with("./") || page.file != self.document.entry(self.db) => false,
            _ => scripts.any(|name| paths::get_parent(name) == directory && is_script_path(name)),
        }
    }
}

/// Splits a path such as `~/.claude/skills/NAME/scripts/x.py` into the skill's name and the path in the skill.
fn split_installed_path(path: &str) -> Option<(&str, &str)> {
    let (container, rest) = path.rsplit_once("skills/")?;
    (container.is_empty() || container.ends_with('/')).then(|| rest.split_once('/'))?
}
