//! `sklink split`: turns the subsections of a section into catalogs on one axis, and leaves a pick block.

mod catalogs;
mod entry_texts;
mod links;
mod plan;

pub use self::plan::{Split, SplitCatalog, SplitRequest, find_splittable_section, plan_split};
