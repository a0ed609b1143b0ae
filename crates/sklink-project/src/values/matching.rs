//! The query that finds the restatements of one value in one file.

use std::sync::Arc;

use sklink_compiler::{Db, File, ReadError, lookup_value, parse_outline, paths, read_text};
use sklink_syntax::LineIndex;
use sklink_syntax::value::{KeyPath, Restatement, ValuePattern, ValueText};

/// How much of a file is read to tell whether it is text.
const SAMPLE_BYTES: usize = 4096;

/// What to find in a file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Selector {
    pub(super) name: String,
    pub(super) patterns: Vec<ValuePattern>,
    /// Each with its index in the `keys` setting.
    pub(super) key_paths: Vec<(usize, KeyPath)>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct FileMatches {
    /// Disjoint and in order. Those in tracked copies are omitted, since they are changed at their source.
    pub(super) restatements: Vec<Restatement>,
    /// The indices of the patterns that matched.
    pub(super) pattern_indices: Vec<usize>,
    /// The indices in the `keys` setting that matched.
    pub(super) key_indices: Vec<usize>,
    /// Why the file's keys cannot be read.
    pub(super) syntax_error: Option<String>,
    /// Why the stale restatements must not be replaced.
    pub(super) refusal: Option<String>,
}

#[salsa::tracked(returns(as_ref))]
pub(super) fn match_file(db: &dyn Db, file: File, selector: Arc<Selector>) -> Result<FileMatches, ReadError> {
    let (path, mut matches) = (file.path(db), FileMatches::default());
    let Some(Ok(value)) = lookup_value(db, file, selector.name.clone()) else { return Ok(matches) };
    let is_markdown = paths::has_markdown_extension(path);
    if !is_markdown && is_large_binary_file(db, file) {
        return Ok(matches);
    }
    let text = &read_text(db, file).map_err(ReadError::clone)?.text;
    if !is_markdown && is_binary_sample(&text[..text.floor_char_boundary(SAMPLE_BYTES)]) {
        return Ok(matches);
    }
    let (value_text, mut found) = (ValueText::new(path, text), Vec::new());
    for (index, key_path) in &selector.key_paths {
        match value_text.match_key_path(key_path, value) {
            Ok(restatements) => {
                matches.key_indices.extend((!restatements.is_empty()).then_some(index));
                found.extend(restatements);
            }
            Err(error) => {
                let line = LineIndex::new(text).get_line_number(error.range.start);
                matches.syntax_error = Some(format!("{path}:{line}: {}", error.message));
            }
        }
    }
    for (index, pattern) in selector.patterns.iter().enumerate() {
        let restatements = value_text.match_pattern(pattern, value);
        if !restatements.is_empty() || value_text.matches_placeholder(pattern, &selector.name) {
            matches.pattern_indices.push(index);
        }
        found.extend(restatements);
    }

    let has_marker = !found.is_empty() && is_markdown && text.contains("sklink:copy");
    let is_tracked =
        |offset| has_marker && parse_outline(db, file).find_directive_at(offset).is_some_and(|it| it.copy.is_some());
    let placeholder = format!("{{{{{}}}}}", selector.name);
    found.retain(|it| !is_tracked(it.range.start) && !text[it.range.clone()].contains(&placeholder));
    found.sort_by_key(|restatement| restatement.range.start);
    found.dedup_by(|next, previous| next.range.start < previous.range.end || next.range == previous.range);
    let edits: Vec<_> = found.iter().filter_map(Restatement::to_edit).collect();
    if !edits.is_empty() {
        matches.refusal = value_text.check_edits(edits).err();
    }
    Ok(FileMatches { restatements: found, ..matches })
}

/// Keeps images and archives out of memory. A file that is shorter than the sample is read whole.
#[salsa::tracked(returns(copy))]
fn is_large_binary_file(db: &dyn Db, file: File) -> bool {
    file.revision(db);
    let sample = db.source().read_range(file.path(db), (0..SAMPLE_BYTES).into());
    sample.is_ok_and(|bytes| is_binary_sample(&sklink_syntax::decode_text(&bytes).text))
}

/// A PDF may have no NUL, but an edit would invalidate its offsets.
fn is_binary_sample(sample: &str) -> bool {
    sample.starts_with("%PDF-") || sample.contains('\0')
}
