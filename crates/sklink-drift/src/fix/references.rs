//! Finds what a source's new text refers to that does not resolve from the location of a copy.

use std::ops::Range;

use sklink_compiler::{File, Target, find_owner, find_target, get_link_attributes, parse_outline, paths};
use sklink_project::Project;
use sklink_syntax::find_paths_in_prose;

/// The files, headings, footnotes and parameters in `span` of `source` that resolve from there, but not from `copy`.
/// `text` is the text of `source`.
pub(super) fn list_unresolved_references<'a>(
    project: &Project,
    (source, text, span): (File, &'a str, Range<usize>),
    copy: File,
) -> Vec<&'a str> {
    let (db, root) = (project.db(), project.root());
    let resolves_from = |file: File, reference: &str| {
        let is_in_skill = |owner| matches!(find_target(db, owner, "", reference), Some(Target::File(_)));
        find_owner(db, file.path(db)).is_some_and(is_in_skill)
            || root.join(paths::get_parent(file.path(db))).join(reference).is_file()
    };
    let is_unresolved = |path: &str| resolves_from(source, path) && !resolves_from(copy, path);
    let (source_outline, copy_outline) = (parse_outline(db, source), parse_outline(db, copy));

    let links =
        source_outline.references.iter().filter(|link| span.contains(&link.range.start)).filter(|link| {
            match (link.decode_path(), link.decode_fragment()) {
                (path, Some(anchor)) if path.is_empty() => {
                    source_outline.find_heading_by_anchor(&anchor).is_some()
                        && copy_outline.find_heading_by_anchor(&anchor).is_none()
                }
                (path, _) => is_unresolved(&path),
            }
        });
    let code = source_outline.code.iter().filter(|code| span.contains(&code.range.start));
    let code_paths = code.flat_map(|code| code.iter_path_words(text)).map(|word| word.range);
    // Unlike a link, a path in code or prose may start at the project root.
    let mentioned_paths = code_paths
        .chain(find_paths_in_prose(text, span.clone()).into_iter().map(|word| word.range))
        .filter(|range| is_unresolved(&text[range.clone()]) && !root.join(&text[range.clone()]).is_file());
    let footnotes = source_outline.footnote_uses.iter().filter(|footnote| {
        span.contains(&footnote.range.start)
            && !copy_outline.footnote_definitions.iter().any(|definition| definition.label == footnote.label)
    });

    let declares_parameter = |file: File, name: &str| {
        find_owner(db, file.path(db)).is_some_and(|owner| get_link_attributes(db, owner).params.contains_key(name))
    };
    let placeholders = text[span.clone()].match_indices("{{").filter_map(|(offset, _)| {
        let rest = &text[span.start + offset..span.end];
        let placeholder = &rest[..rest.find("}}")? + 2];
        let name = placeholder[2..placeholder.len() - 2].trim();
        (declares_parameter(source, name) && !declares_parameter(copy, name)).then_some(placeholder)
    });
    let ranges =
        links.map(|link| link.range.clone()).chain(mentioned_paths).chain(footnotes.map(|it| it.range.clone()));
    ranges.map(|range| &text[range]).chain(placeholders).collect()
}
