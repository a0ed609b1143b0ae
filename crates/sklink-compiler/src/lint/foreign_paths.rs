//! Whether a path that names no file of its skill means something else: a file of the user's project, or an example.

use sklink_syntax::ScriptCall;
use sklink_syntax::name::is_well_formed;

use super::context::Lint;
use super::path_context::{
    PathContext, clones_repository, has_placeholder_name, has_project_command, index_created_files, is_about_skills,
};
use super::path_use::PathUse;
use crate::parse::get_content;
use crate::resources::get_directory_resources;
use crate::{get_name, paths};

/// Directories of the user's project into which a skill writes its results.
const OUTPUT_DIRECTORIES: [&str; 6] = ["artifacts", "output", "outputs", "out", "reports", "tmp"];

impl Lint<'_> {
    /// `expected` is the path relative to the skill. `namesakes` are the skill's files with the same file name.
    pub(super) fn is_foreign_path(&self, path_use: PathUse, expected: &str, namesakes: &[String]) -> bool {
        let (db, PathUse { page, range, .. }) = (self.db, path_use);
        let is_entry = page.file == self.document.entry(db);
        if path_use.link.is_some() {
            let is_sample = !is_entry && is_about_skills(db, page.file);
            let is_output = path_use.path.trim_prefix("./").split_once('/').is_some_and(|(first, _)| {
                OUTPUT_DIRECTORIES.contains(&first)
                    && get_directory_resources(self.document.resources(db), first).is_empty()
            });
            return namesakes.is_empty() && (is_sample || is_output || self.is_created_file(path_use));
        }
        // Documentation is often loose about which directory a `cd` starts from.
        let is_elsewhere = path_use.call.is_some_and(|call| call.follows_cd) && !namesakes.is_empty();
        if is_elsewhere || self.is_only_mentioned(path_use) {
            return true;
        }
        if path_use.is_rooted {
            return false;
        }
        // The skill copies its template of the file into the user's project.
        let is_template = |name: &String| {
            name.strip_suffix(expected)
                .is_some_and(|base| ["asset", "template", "example"].iter().any(|it| base.contains(it)))
        };
        if namesakes.iter().any(is_template) || self.exists_above(path_use, expected) {
            return true;
        }
        if expected.starts_with("references/") {
            return false;
        }
        let (context, directory) = (PathContext::new(get_content(db, page.file), range), paths::get_parent(expected));
        let has_directory = !get_directory_resources(self.document.resources(db), directory).is_empty();
        match path_use.call {
            _ if context.mentions_project() => true,
            Some(call) if self.is_among_project_commands(path_use, call) => true,
            Some(call) if !has_directory => !self.is_unbundled_script(path_use, call, expected),
            Some(_) => clones_repository(db, page.file) && self.tracker.find_script_owners(expected).is_empty(),
            None => !has_directory || !(context.is_used() || is_entry && context.is_listed()),
        }
    }

    /// Whether the text around a path in code or prose makes it an example, or a file that need not exist yet.
    pub(super) fn is_only_mentioned(&self, path_use: PathUse) -> bool {
        let (db, PathUse { page, range, path, .. }) = (self.db, path_use);
        let text = get_content(db, page.file);
        let (context, block) = (PathContext::new(text, range), path_use.call.filter(|call| !call.is_span));
        let is_about_skills = || get_name(db, self.document).contains("skill") || is_about_skills(db, page.file);
        let is_instruction = page.file == self.document.entry(db) && context.is_read();
        has_placeholder_name(path)
            || context.is_example()
            || context.is_optional()
            || !is_instruction && is_about_skills()
            || self.is_created_file(path_use)
            || match block {
                Some(call) => PathContext::new(text, &call.code).follows_output_label(),
                None => {
                    context.follows_other_owner()
                        || [context.before, context.after].iter().any(|near| self.mentions_owning_skill(near, path))
                }
            }
    }

    fn is_created_file(&self, PathUse { page, path, .. }: PathUse) -> bool {
        let files = [page.file, self.document.entry(self.db)];
        files.iter().any(|&file| index_created_files(self.db, file).contains(paths::get_file_name(path)))
    }

    /// Whether `path` exists relative to a directory above the page, such as the root of the plugin or of the project.
    fn exists_above(&self, PathUse { page, .. }: PathUse, path: &str) -> bool {
        let (db, skill) = (self.db, self.document);
        paths::iter_ancestors(paths::get_parent(page.name))
            .any(|base| crate::find_target(db, skill, base, path).is_some())
            || paths::iter_ancestors(skill.get_directory(db))
                .skip(1)
                .any(|base| self.tracker.check_path_exists(&paths::resolve_path(base, path)))
    }

    /// Whether the block of `call` works on the user's project, and runs no script that the skill has.
    fn is_among_project_commands(&self, PathUse { page, .. }: PathUse, call: &ScriptCall) -> bool {
        let context = PathContext::new(get_content(self.db, page.file), &call.range);
        let before = context.before.rsplit("```").next().unwrap_or_default();
        let after = context.after.split("```").next().unwrap_or_default();
        let mut scripts = get_directory_resources(self.document.resources(self.db), "scripts").iter();
        !call.is_span
            && (has_project_command(before) || has_project_command(after))
            && !scripts.any(|script| before.contains(&script.name) || after.contains(&script.name))
    }

    /// Whether `call` means a script of the skill, although the skill lacks the script's directory.
    fn is_unbundled_script(&self, PathUse { page, .. }: PathUse, call: &ScriptCall, expected: &str) -> bool {
        let is_instruction = page.file == self.document.entry(self.db) && call.has_interpreter;
        !self.tracker.find_script_owners(expected).is_empty()
            || paths::get_parent(expected) == "scripts" && is_instruction && !clones_repository(self.db, page.file)
    }

    /// Whether `text` names another skill that has the file, as in "see `deploy`'s `references/hosts.md`".
    fn mentions_owning_skill(&self, text: &str, path: &str) -> bool {
        let in_spans = text.split(['`', '*', '[', ']', ':']);
        let hyphenated = text.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| word.contains('-'));
        let before_noun = text.match_indices(" skill").filter_map(|(end, _)| text[..end].rsplit(' ').next());
        in_spans.chain(hyphenated).chain(before_noun).filter(|word| is_well_formed(word)).any(|word| {
            let other = self.tracker.resolve_document(word, Some(self.document));
            other.is_some_and(|other| self.tracker.find_target(other, "", path).is_some())
        })
    }
}
