//! Which Markdown files outside the skills an agent or a user of the collection reads.

use sklink_compiler::paths;

use crate::project::Project;

const INSTRUCTION_FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md"];
const PROMPT_DIRECTORIES: [&str; 3] = ["agents", "commands", "skills"];
/// A directory that contains one of these entries is a plugin.
const PLUGIN_MARKERS: [&str; 5] = [".claude-plugin", ".codex-plugin", ".cursor-plugin", "plugin.json", "skills"];

impl Project {
    /// Whether a Markdown file outside every skill is a README, an instruction file, or in a directory of prompts.
    pub fn is_prompt_file(&self, path: &str) -> bool {
        let is_prompt_directory = |directory: &str| {
            let parent = paths::get_parent(directory);
            PROMPT_DIRECTORIES.contains(&paths::get_file_name(directory))
                && (parent.is_empty()
                    || paths::get_file_name(parent).starts_with('.')
                    || paths::get_file_name(parent) != "docs"
                        && PLUGIN_MARKERS
                            .iter()
                            .any(|marker| self.disk.file_system.has_path(&self.root.join(parent).join(marker))))
        };
        let name = paths::get_file_name(path);
        INSTRUCTION_FILES.contains(&name)
            || name.get(..6).is_some_and(|stem| stem.eq_ignore_ascii_case("README"))
            || paths::iter_ancestors(paths::get_parent(path)).any(is_prompt_directory)
    }
}
