//! `[values]`: their definitions, and the search for the places that restate them.

mod definitions;
mod files;
mod graph;
mod matching;
mod search;

pub use self::search::{RestatingFile, ValueReport, ValueSearch};
