//! `{{name}}`, which a build fills with a parameter or a value.

use std::ops::Range;

/// Whether `name` can be a key of `[values]`.
pub fn is_value_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}

/// Returns each placeholder of `text` after `start`, with its name. `${{name}}` is workflow or shell syntax, and is none.
pub fn find_placeholders(text: &str, start: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
    memchr::memmem::find_iter(&text.as_bytes()[start..], b"}}").filter_map(move |offset| {
        let end = start + offset;
        let name_start = start + memchr::memrchr3(b'{', b'}', b'\n', &text.as_bytes()[start..end])? + 1;
        let before = text[start..name_start].strip_suffix("{{")?;
        (!before.ends_with('$')).then(|| (name_start - 2..end + 2, &text[name_start..end]))
    })
}
