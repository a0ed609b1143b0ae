//! Incremental builds of agent skills.
//!
//! A [`Builder`] compiles the documents of a [`sklink_project::Project`] whose inputs changed, and synchronizes each
//! output directory with the result. It modifies only files that the output's manifest lists.

mod builder;
mod job;
mod layout_switch;
mod options;
mod output;
#[cfg(feature = "pack")]
mod pack;
mod plugin_job;
mod priority;
mod prune;
mod record;
mod report;
mod selection;

pub use builder::Builder;
pub use options::BuildOptions;
#[cfg(feature = "pack")]
pub use pack::{IndexEntry, PackOptions, PackReport, pack_project};
pub use report::{BuildReport, Compiled, TargetReport};
