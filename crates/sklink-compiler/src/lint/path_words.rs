//! Paths in code and prose that name no file. Most such paths belong to the user's project, so few forms are checked.

use rustc_hash::FxHashSet;
use sklink_syntax::{Code as CodeRange, PathWord, find_paths_in_prose};

use super::context::Lint;
use super::path_use::{PathUse, is_file_path, is_generated_path, is_skill_variable, strip_plugin_root};
use crate::external_path::ExternalPath;
use crate::parse::get_content;
use crate::resources::get_directory_resources;
use crate::{Code, Page, find_target, get_name, parse_outline, paths};

/// The directories that the specification names.
const SKILL_DIRECTORIES: [&str; 3] = ["references", "scripts", "assets"];
/// A command may create a file with any other extension.
const SOURCE_EXTENSIONS: [&str; 10] = [".md", ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1"];

impl Lint<'_> {
    pub(super) fn check_path_words(&mut self, page: Page) {
        let (text, outline) = (get_content(self.db, page.file), parse_outline(self.db, page.file));
        let has_variable = |word: &PathWord| {
            text[..word.range.start].trim_suffix('/').trim_suffix('}').ends_with("CLAUDE_SKILL_DIR")
                || strip_plugin_root(&text[word.range.clone()]).is_some()
        };
        let spans = outline.code.iter().filter(|code| code.is_span && text[code.range.clone()].contains('/'));
        let mut words: Vec<_> = spans.flat_map(|span| span.iter_path_words(text)).collect();
        let may_have_variable = text.contains("CLAUDE_");
        if may_have_variable {
            let commands = outline.code.iter().filter(|code| !code.is_span).flat_map(|code| code.iter_path_words(text));
            words.extend(commands.filter(|word| has_variable(word) && is_source_path(&text[word.range.clone()])));
            let targets = outline.references.iter().map(|link| CodeRange { range: link.range.clone(), is_span: false });
            words.extend(targets.flat_map(|target| Vec::from_iter(target.iter_path_words(text))).filter(has_variable));
        }
        // Finding the prose parses the page again.
        let is_attachment =
            |rest: &str| rest.starts_with('.') || SKILL_DIRECTORIES.iter().any(|it| rest.starts_with(it));
        if may_have_variable || text.split('@').skip(1).any(is_attachment) {
            let prose = find_paths_in_prose(text, outline.body.clone());
            words.extend(prose.into_iter().filter(|word| word.is_attachment || has_variable(word)));
        }
        let calls = outline.find_script_calls(text);
        let is_call = |offset: usize| {
            calls.get(calls.partition_point(|call| call.range.end <= offset)).is_some_and(|it| it.range.start <= offset)
        };
        for call in calls.iter().filter(|call| outline.find_directive_at(call.range.start).is_none()) {
            self.check_script_call(page, call);
        }
        words.retain(|word| !is_call(word.range.start) && outline.find_directive_at(word.range.start).is_none());
        // The link itself is checked, and its fix corrects its text too.
        let labels = outline.references.iter().filter_map(|link| link.find_path_label(text));
        let label_ends: FxHashSet<_> = labels.map(|label| label.end).collect();
        words.retain(|word| !label_ends.contains(&word.range.end));
        for word in &words {
            let is_rooted = word.from_skill_directory;
            let path_use = PathUse { is_rooted, ..PathUse::new(page, &word.range, &text[word.range.clone()]) };
            let variable = || {
                let head = text[..word.range.start].trim_end_matches(['.', '/']);
                let start = head.rfind(['$', '{', '<']).unwrap_or_default();
                &head[start..]
            };
            match strip_plugin_root(path_use.path) {
                // `<skill-dir>/notes.md` may describe a skill that the agent writes.
                _ if path_use.path.contains(' ') || !path_use.path.contains('/') && !has_variable(word) => {}
                _ if is_rooted && !is_skill_variable(variable()) => {}
                Some(path) if is_file_path(path) => self.check_plugin_path(PathUse { path, ..path_use }),
                None if is_file_path(path_use.path) => self.check_skill_path(path_use),
                _ => {}
            }
        }
    }

    pub(super) fn check_skill_path(&mut self, path_use: PathUse) {
        let (db, PathUse { page, path, is_rooted, .. }) = (self.db, path_use);
        let first_segment = path.split_once('/').map_or_default(|(first, _)| first);
        let is_in_skill_directory = || {
            let directory = SKILL_DIRECTORIES.into_iter().find(|it| it.eq_ignore_ascii_case(first_segment));
            directory.is_some_and(|directory| {
                directory == "references" || !get_directory_resources(self.document.resources(db), directory).is_empty()
            })
        };
        if !(is_rooted || first_segment == ".." || is_in_skill_directory())
            || find_target(db, self.document, paths::get_parent(page.name), path).is_some()
        {
            return;
        }
        let base = if is_rooted { Page { name: "", ..page } } else { page };
        match ExternalPath::new(db, self.document, base, path) {
            Some(external) => {
                let (sibling, rest) = external.split_sibling_directory();
                // Other `../` paths more likely refer to the user's project.
                let names_skill_file = sibling != ".."
                    && (rest.starts_with("references/")
                        || sibling.contains('-') && (rest.starts_with("scripts/") || rest.starts_with("assets/")));
                if external.resolve_sibling(self.tracker).is_some()
                    || rest == "SKILL.md"
                    || (names_skill_file || is_rooted && sibling != "..") && !self.is_only_mentioned(path_use)
                {
                    self.check_external_path(path_use, &external);
                }
            }
            None if first_segment == ".." => {}
            None => self.report_missing_file(path_use, self.document, &paths::resolve_path("", path)),
        }
    }

    /// `path_use.path` is relative to the root of the skill's plugin.
    pub(super) fn check_plugin_path(&mut self, path_use: PathUse) {
        let PathUse { page, path, .. } = path_use;
        let plugin = self.document.plugin(self.db);
        let directory = plugin.map_or_default(|plugin| plugin.directory.as_str());
        let exists = |path: &str| self.tracker.check_path_exists(&paths::resolve_path(directory, path));
        if is_generated_path(path) || exists(path) {
            return;
        }
        // Without a manifest, the project may contain only the skills of a plugin.
        let is_whole_plugin = exists(".claude-plugin")
            || plugin.is_some() && path.split_once('/').is_some_and(|(first, _)| exists(first));
        let is_about_plugins = || {
            get_name(self.db, self.document).contains("plugin")
                || get_content(self.db, page.file).contains("plugin.json")
        };
        if is_whole_plugin && !is_about_plugins() && !self.is_only_mentioned(path_use) {
            let message = format!("the plugin has no file `{path}`");
            self.report_dead_path(Code::DeadLink, path_use, message, None);
        }
    }
}

fn is_source_path(path: &str) -> bool {
    SOURCE_EXTENSIONS.iter().any(|extension| path.ends_with(extension)) && !is_generated_path(path)
}
