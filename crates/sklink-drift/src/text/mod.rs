//! Pure functions of text: words, tokens, mentions and differences.

pub(crate) mod consequence;
pub(crate) mod diff;
pub(crate) mod filter;
pub(crate) mod tokens;
pub(crate) mod words;
