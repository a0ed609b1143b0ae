//! Removes and adds the line prefixes of enclosing lists and block quotes.

use sklink_syntax::{detect_line_ending, get_line_prefix};

/// `lines` formatted for insertion at `offset` in `host`: with its line endings and its list and quote prefix.
pub(crate) fn indent_text(host: &str, offset: usize, lines: &str) -> String {
    let (prefix, newline) = (get_line_prefix(host, offset), detect_line_ending(host));
    let mut lines = lines.lines();
    let first = lines.next().unwrap_or_default();
    [first]
        .into_iter()
        .chain(lines.flat_map(|line| [newline, if line.is_empty() { prefix.trim_end() } else { &prefix }, line]))
        .collect()
}

/// The text at `span` with LF line endings and without its list and quote prefix.
pub(crate) fn dedent_text(host: &str, span: std::ops::Range<usize>) -> String {
    let prefix = get_line_prefix(host, span.start);
    let prefix_length =
        |line: &'_ str| line.bytes().zip(prefix.bytes()).take_while(|(actual, expected)| actual == expected).count();
    let lines = host[span].lines().enumerate();
    lines
        .map(|(index, line)| if index == 0 { line } else { &line[prefix_length(line)..] })
        .collect::<Vec<_>>()
        .join("\n")
}
