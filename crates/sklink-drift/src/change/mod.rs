//! The model of a change: passages edited, tokens replaced, and files renamed, removed or added.

pub(crate) mod align;
pub(crate) mod file_version;
pub(crate) mod lines;
pub(crate) mod replacement;
pub(crate) mod revision;
