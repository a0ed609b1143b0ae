//! A path that a page refers to.

use std::ops::Range;

use sklink_syntax::{Edit, Reference, ScriptCall};

use crate::{Fix, Page, is_history_path, paths};

/// An installation step creates these directories.
const GENERATED_DIRECTORIES: [&str; 5] = ["node_modules", "dist", "build", "target", "venv"];
const PLACEHOLDER_DIRECTORIES: [&str; 4] = ["path/to/", "/skill-name/", "/my-skill/", "/some-skill/"];

/// A path, with its location in a page.
#[derive(Clone, Copy)]
pub(super) struct PathUse<'a> {
    pub(super) page: Page<'a>,
    pub(super) range: &'a Range<usize>,
    pub(super) path: &'a str,
    /// `None` for a word in code or prose.
    pub(super) link: Option<&'a Reference>,
    /// The command that runs the file.
    pub(super) call: Option<&'a ScriptCall>,
    /// `path` follows a name of the skill's directory, such as `${CLAUDE_SKILL_DIR}/`.
    pub(super) is_rooted: bool,
}

impl<'a> PathUse<'a> {
    pub(super) fn new(page: Page<'a>, range: &'a Range<usize>, path: &'a str) -> Self {
        Self { page, range, path, link: None, call: None, is_rooted: false }
    }

    /// The directory of the skill from which a leading `..` starts.
    pub(super) fn get_base_directory(self) -> &'a str {
        if self.is_rooted { "" } else { paths::get_parent(self.page.name) }
    }

    /// The fix that replaces `path` with `corrected` in `text`, the page's. `None` if a `cd` has the part that differs.
    pub(super) fn create_fix(self, text: &str, corrected: &str, is_certain: bool) -> Option<Fix> {
        let (written, end) = (&text[self.range.clone()], self.range.end);
        let edits = match self.link {
            Some(link) => link.replace_path(text, corrected),
            // A space would split the word of a command.
            None if corrected.contains(' ') && self.call.is_some() => return None,
            None if written.ends_with(self.path) => vec![Edit::new(end - self.path.len()..end, corrected)],
            None => vec![Edit::new(self.range.clone(), corrected.strip_prefix(self.path.strip_suffix(written)?)?)],
        };
        Some(Fix::new(format!("Change to `{corrected}`"), is_certain, edits))
    }
}

/// Whether a path names one real file, as opposed to a placeholder such as `url` or `docs/{name}.md`.
pub(super) fn is_file_path(path: &str) -> bool {
    let extension = paths::get_file_name(path).rsplit_once('.').map_or_default(|(_, extension)| extension);
    !is_placeholder(path) && !extension.is_empty() && extension.chars().all(|c| c.is_ascii_alphanumeric())
}

pub(super) fn is_placeholder(path: &str) -> bool {
    path.contains(['*', '{', '}', '<', '>', '$', '[', ']', '…'])
        || path.contains("...")
        || PLACEHOLDER_DIRECTORIES.iter().any(|directory| path.contains(directory))
}

/// Whether many directories have a file with the name of `path`, as with `README.md`.
pub(super) fn is_common_name(path: &str) -> bool {
    let name = paths::get_file_name(path);
    name.starts_with("index.") || !name.trim_suffix(".md").contains(char::is_lowercase)
}

pub(super) fn is_generated_path(path: &str) -> bool {
    path.split('/').any(|segment| {
        GENERATED_DIRECTORIES.contains(&segment) || segment.starts_with('.') && !matches!(segment, "." | "..")
    })
}

pub(super) fn strip_plugin_root(path: &str) -> Option<&str> {
    path.strip_prefix("${CLAUDE_PLUGIN_ROOT}/").or_else(|| path.strip_prefix("$CLAUDE_PLUGIN_ROOT/"))
}

/// Whether `segment` is a variable or a placeholder for the directory of the skill itself, unlike `$SKILLS_HOME`.
pub(super) fn is_skill_variable(segment: &str) -> bool {
    let letters: String = segment.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
    let name = letters.trim_prefix("claude").trim_prefix("pathto").trim_prefix("this");
    let suffixes = ["", "dir", "directory", "folder", "root", "path", "home", "base", "basedir"];
    segment.starts_with(['$', '{', '<']) && name.strip_prefix("skill").is_some_and(|suffix| suffixes.contains(&suffix))
        || segment == "{baseDir}"
}

/// Whether the references in `page` are not the skill's. Those in a template or a web site dump are relative to another
/// location, and those in a changelog or a plan are historical.
pub(super) fn is_sample_page(page: Page) -> bool {
    let name = page.name.to_lowercase();
    name.starts_with("assets/")
        || is_history_path(page.name, "")
        || ["template", "example", "sample", "llms-", "fixtures/"].iter().any(|word| name.contains(word))
}
