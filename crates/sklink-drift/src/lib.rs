//! Finds the lines that a change left stale in a project, and plans the edits that update them.
//!
//! ```no_run
//! use sklink_drift::{Options, detect_drift};
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let project = sklink_project::Project::open("my-skills".as_ref())?;
//! for (_, finding) in detect_drift(&project, &Options::default())?.iter_findings() {
//!     println!("{}:{}: {}", finding.copy.path, finding.copy.start_line, finding.reason);
//! }
//! # Ok(()) }
//! ```
//!
//! A process that searches repeatedly keeps a [`Drift`], whose queries execute again only for what has changed.

mod accepted;
mod branches;
mod change;
mod declared;
mod detect;
mod drift;
mod duplicates;
mod editions;
mod error;
mod extract;
mod files;
mod finding;
mod fix;
mod generated;
mod history;
mod indent;
mod inputs;
mod passages;
mod proposals;
mod report;
mod report_cache;
mod rules;
mod search;
mod section;
mod shared_files;
mod since;
mod skipped_check;
mod source_index;
mod split;
mod sync;
mod text;
mod tracked;
mod values;
mod veto;

pub use accepted::{ACCEPTED_FILE, plan_acceptance};
pub use change::align::{PassageEdit, align_passages};
pub use change::file_version::FileVersion;
pub use drift::{Drift, Options, detect_drift, detect_drift_cached, detect_duplicates};
pub use duplicates::{DirectoryContent, Duplicate, DuplicateKind};
pub use error::Error;
pub use extract::{Destination, ExtractedText, Extraction, ReplacementForm, plan_extraction, plan_section_extraction};
pub use finding::{Evidence, Finding, Kind, Level, PassageLocation, Repair, Rule};
pub use fix::{create_fix, is_fixable, plan_fixes};
pub use inputs::Scope;
pub use proposals::{Proposal, ProposalKind, find_proposals, plan_proposals};
pub use report::{Counts, Report};
pub use rules::get_base_revision;
pub use search::Search;
pub use skipped_check::SkippedCheck;
pub use sklink_git::Commit;
pub use split::{Split, SplitCatalog, SplitRequest, find_splittable_section, plan_split};
pub use sync::{plan_sync, plan_sync_cached};
pub use text::consequence::Consequence;
pub use text::diff::{DiffSegment, diff_words};
pub use tracked::create_copy_update;
