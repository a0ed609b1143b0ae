//! Templates for the Markdown that most tests need.

/// Returns a valid `SKILL.md` whose `body` starts on line 6.
pub fn format_document(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}. Use when asked for it.\n---\n\n{body}\n")
}

/// Returns a link block that contains the YAML `fields`.
pub fn format_link(fields: &str) -> String {
    format!("```link\n{fields}\n```\n")
}
