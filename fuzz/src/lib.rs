//! What the fuzz targets share.

use std::ops::Range;

/// Fails unless `range` can slice `text`.
#[track_caller]
pub fn assert_within(text: &str, range: &Range<usize>) {
    assert!(text.get(range.clone()).is_some(), "{range:?} is not a part of the text");
}

/// The text as a Windows editor would save it, if it has LF line ends.
pub fn to_crlf(text: &str) -> Option<String> {
    (!text.contains('\r')).then(|| text.replace('\n', "\r\n"))
}

/// The Markdown parser treats a lone carriage return as a line ending only in some contexts, so such a text has no
/// unique structure.
pub fn has_lone_carriage_return(text: &str) -> bool {
    text.replace("\r\n", "").contains('\r')
}
