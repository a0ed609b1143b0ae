//! `skill://` addresses.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub(super) const TEMPLATE: &str = "skill://{name}/{+path}";

const SCHEME: &str = "skill://";
/// Ends a plugin's name. No skill's name holds a dot, so a plugin is never taken for a skill with a directory.
const PLUGIN_SUFFIX: &str = ".plugin";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// A file or directory of a skill.
pub(super) struct SkillUri {
    /// As the runtime names it: `name` or `plugin:name`.
    pub(super) skill: String,
    /// Empty for the skill's own directory.
    pub(super) path: String,
}

impl SkillUri {
    pub(super) fn from_uri(uri: &str) -> Option<Self> {
        let decoded = percent_decode_str(uri.strip_prefix(SCHEME)?).decode_utf8().ok()?;
        let (first, rest) = split_first_segment(&decoded);
        let (skill, path) = match (first.strip_suffix(PLUGIN_SUFFIX), split_first_segment(rest)) {
            (Some(plugin), (name, path)) => (format!("{plugin}:{name}"), path),
            (None, _) => (first.to_owned(), rest),
        };
        Some(Self { skill, path: path.trim_end_matches('/').to_owned() })
    }
}

pub(super) fn format_uri(skill: &str, path: &str) -> String {
    let plain = match skill.rsplit_once(':') {
        Some((plugin, name)) => format!("{plugin}{PLUGIN_SUFFIX}/{name}/{path}"),
        None => format!("{skill}/{path}"),
    };
    format!("{SCHEME}{}", utf8_percent_encode(&plain, ESCAPED))
}

fn split_first_segment(path: &str) -> (&str, &str) {
    path.split_once('/').unwrap_or((path, ""))
}
