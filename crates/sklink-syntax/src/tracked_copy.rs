//! Includes and lists that are kept expanded in the source, between two comments.

use std::ops::Range;

pub use crate::content_hash::hash_text;
use crate::content_hash::matches_hash;
use crate::edit::{Edit, get_line_prefix};
use crate::yaml::{self, Value};
use crate::{Include, Link, SyntaxError};

/// How the opening marker starts.
pub const OPEN: &str = "<!-- sklink:copy";
/// The closing marker.
pub const CLOSE: &str = "<!-- /sklink:copy -->";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TrackedCopy {
    /// The opening marker. The text follows it.
    pub opener: Range<usize>,
    /// Where the closing marker starts.
    pub closer: usize,
    /// The marker's hash; none until the first sync.
    pub synced_hash: Option<String>,
    /// The [`hash_text`] of the current text; `None` if the text is empty.
    pub text_hash: Option<String>,
    /// Whether the marker's hash is that of the current text.
    pub has_valid_hash: bool,
}

impl TrackedCopy {
    /// `text` is what stands between the markers, without list and quote prefixes.
    pub(crate) fn new(opener: Range<usize>, closer: usize, synced_hash: Option<String>, text: &str) -> Self {
        let text_hash = (!text.trim().is_empty()).then(|| hash_text(text));
        let has_valid_hash =
            synced_hash.as_ref().is_some_and(|hash| synced_hash == text_hash || matches_hash(text, hash));
        Self { opener, closer, synced_hash, text_hash, has_valid_hash }
    }

    /// Whether replacing the text with `source_text` could discard a manual edit.
    pub fn is_edited(&self, source_text: &str) -> bool {
        // A version 1 hash ignores nesting. If it matches both texts, either may be the one that changed.
        let is_ambiguous = || self.synced_hash.as_ref().is_some_and(|hash| matches_hash(source_text, hash));
        self.text_hash.as_ref().is_some_and(|hash| *hash != hash_text(source_text))
            && (!self.has_valid_hash || is_ambiguous())
    }

    /// Returns the edit that stores `hash` in the opening marker, which is in `text`, and keeps its other fields.
    pub fn create_hash_edit(&self, text: &str, hash: &str) -> Option<Edit> {
        let marker = &text[self.opener.clone()];
        let fields_start = marker.find("sklink:copy")? + "sklink:copy".len();
        let fields = marker[..marker.rfind("-->")?].trim_end();
        let replace_value = |(key_start, key): (usize, &str)| {
            let value = fields[key_start + key.len()..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?;
            let value = value.split([',', '}', '\n']).next()?.trim_end();
            Some(Edit::new(fields.substr_range(value)?.into(), format!(" \"{hash}\"")))
        };
        let append_field = match fields.strip_suffix('}') {
            Some(fields) => {
                Edit::new(fields.trim_end().trim_suffix(',').len()..fields.len(), format!(", hash: \"{hash}\""))
            }
            None => Edit::new(
                fields.len()..fields.len(),
                format!("\n{}hash: \"{hash}\"", get_line_prefix(text, self.opener.start)),
            ),
        };
        let flow_fields = fields[fields_start..]
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join(", ");
        let add_braces = Edit::new(fields_start..fields.len(), format!(" {{{flow_fields}, hash: \"{hash}\"}}"));

        // The word `hash` may also occur in a section name or a parameter, so each candidate is parsed.
        let Some(Marker::Open(Ok((link, _)))) = parse_marker(marker) else { return None };
        let expected = Ok((link, Some(hash.to_owned())));
        let stores_hash = |edit: &Edit| {
            let edited = [&marker[..edit.range.start], &edit.text, &marker[edit.range.end..]].concat();
            matches!(parse_marker(&edited), Some(Marker::Open(actual)) if actual == expected)
        };
        let edit = fields
            .rmatch_indices("hash")
            .filter_map(replace_value)
            .chain([add_braces, append_field])
            .find(stores_hash)?;
        Some(Edit::new(self.opener.start + edit.range.start..self.opener.start + edit.range.end, edit.text))
    }
}

/// An opening marker's link and hash.
pub(crate) type Fields = Result<(Link, Option<String>), SyntaxError>;

pub(crate) enum Marker {
    Open(Fields),
    Close,
}

/// Parses `html`, an HTML block, as a marker.
pub(crate) fn parse_marker(html: &str) -> Option<Marker> {
    let comment = html.strip_prefix("<!--")?.trim_start();
    let (inside, after) = comment.split_once("-->").unwrap_or((comment, "unclosed"));
    if inside.trim_end() == "/sklink:copy" && after.trim().is_empty() {
        return Some(Marker::Close);
    }
    let fields = inside.strip_prefix("sklink:copy")?;
    Some(Marker::Open(yaml::parse_document(fields.trim()).and_then(|fields| {
        let hash = fields.get_field("hash").and_then(Value::as_text).map(str::to_owned);
        match Link::from_fields(&fields, &["hash"])? {
            _ if !after.trim().is_empty() => Err(SyntaxError::new(0..0, "a marker ends with `-->` and its line")),
            link @ (Link::Include(Include { as_reference: false, .. }) | Link::List(_)) => Ok((link, hash)),
            _ => Err(SyntaxError::new(
                0..0,
                "only a `list`, or an `include` without `as: reference`, can be a tracked copy",
            )),
        }
    })))
}
