//! One detector for each kind of evidence. Each is a query that returns [`candidate::Candidate`]s.

pub(crate) mod candidate;
pub(crate) mod context;
pub(crate) mod copy;
pub(crate) mod inventory;
pub(crate) mod lost_heading;
pub(crate) mod mirror;
pub(crate) mod near_copy;
pub(crate) mod removed_target;
pub(crate) mod replaced_token;
pub(crate) mod targets;
