//! `sklink init`: finds what a project states twice, and declares one source for it.

mod counts;
mod indexes;
mod proposal;
mod value_entry;
mod versions;

pub use self::proposal::{Proposal, ProposalKind, find_proposals, plan_proposals};
