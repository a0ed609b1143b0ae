//! Detects an edit that splits a table cell. Renderers drop the cells beyond those of the header.

use sklink_syntax::{Edit, PassageKind, Passages};

/// Whether `edit` gives a row in the Markdown `text` more cells than its header.
pub(super) fn adds_excess_cells(text: &str, edit: &Edit) -> bool {
    let edited = || [&text[..edit.range.start], &edit.text, &text[edit.range.end..]].concat();
    edit.text.contains('|') && count_overlong_rows(&edited()) > count_overlong_rows(text)
}

fn count_overlong_rows(text: &str) -> usize {
    let passages = Passages::parse_file(text);
    let count_cells = |start: usize| {
        let line = text[start..].lines().next().unwrap_or_default().replace("\\|", "\\");
        line.trim().trim_prefix('|').trim_suffix('|').split('|').count()
    };
    let rows = passages.as_slice().iter().filter(|passage| passage.kind == PassageKind::Row);
    rows.filter_map(|row| Some((row, &passages.as_slice()[row.parent()?])))
        .filter(|(row, table)| count_cells(row.span().start) > count_cells(table.span().start))
        .count()
}
