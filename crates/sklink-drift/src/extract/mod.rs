//! `sklink extract`: gives identical copies one source, and moves a section out of a skill.

mod catalog;
mod duplicates;
mod extraction;
mod include_target;
mod invariant;
mod naming;
mod occurrence;
mod section;
mod selection;
mod shared;
mod text;

pub(crate) use self::catalog::{CatalogFactory, reject_ignored_path};
pub use self::duplicates::plan_extraction;
pub use self::extraction::{ExtractedText, Extraction, ReplacementForm};
pub(crate) use self::invariant::{TextMove, check_compiled_text, check_shared_copies, get_compiled_text};
pub use self::section::{Destination, plan_section_extraction};
pub(crate) use self::shared::{SharedProposal, propose_shared_entries};
