//! Markdown for a pull request comment or a job summary.

use super::{Annotation, Location};

/// GitHub rejects a comment of more than 65,536 characters.
const MAX_COMMENT_BYTES: usize = 60_000;

/// Renders `entries` up to `MAX_COMMENT_BYTES`, then the number of omitted entries.
pub(crate) fn render_page(
    command: &str,
    summary: &str,
    notices: &[String],
    entries: impl Iterator<Item = String>,
    entry_count: usize,
) -> String {
    let mut page = format!("## sklink {command}\n\n{}\n", escape_text(summary));
    page.extend(notices.iter().map(|notice| format!("\n> **Not checked:** {}\n", escape_text(notice))));
    for (index, entry) in entries.enumerate() {
        if page.len() + entry.len() > MAX_COMMENT_BYTES {
            page += &format!("\n{} more did not fit. Run `sklink {command}` to see them.\n", entry_count - index);
            break;
        }
        page.extend(["\n", &entry]);
    }
    page
}

pub(crate) fn render_entry(annotation: &Annotation) -> String {
    let Annotation { check, level, message, location, related, .. } = annotation;
    let mut lines = message.lines();
    let first_line = escape_text(lines.next().unwrap_or_default());
    let mut entry = format!("- **{} {}** {}: {first_line}\n", level.as_str(), check.id, render_location(location));
    entry.extend(lines.map(|line| format!("  - {}\n", escape_text(line))));
    entry.extend(
        related.iter().map(|(location, label)| format!("  - {}: {}\n", render_location(location), escape_text(label))),
    );
    entry
}

pub(crate) fn render_location(location: &Location) -> String {
    render_code_span(&format!("{}:{}", location.path, location.start_line))
}

/// Escapes `text` so that it produces no markup, mention or issue link.
pub(crate) fn escape_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\r' => escaped.push(' '),
            '@' => escaped.push_str("@&#8203;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '#' | '|' | '~' | '!' | '$' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

pub(crate) fn render_code_span(text: &str) -> String {
    let (fence, text) = (create_fence(text, 1), text.replace(['\n', '\r'], " "));
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

pub(crate) fn render_code_block(language: &str, lines: &str) -> String {
    let fence = create_fence(lines, 3);
    format!("{fence}{language}\n{lines}\n{fence}\n")
}

/// Returns a run of at least `min_length` backticks that is longer than any in `text`.
fn create_fence(text: &str, min_length: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(min_length.max(longest_run + 1))
}
