//! Compares whole passages: the index of their texts, their lineage, and the pairs of a copy and its source.

pub(crate) mod corpus;
pub(crate) mod diverged;
pub(crate) mod extent;
pub(crate) mod lineage;
pub(crate) mod pair;
mod sort;
pub(crate) mod stale;
mod topics;
