//! Incremental queries that resolve, link and lint agent skills.
//!
//! The compiler has no access to the disk or the clock: files are read through [`Source`], and paths are `/`-separated
//! strings relative to the project. Values shared between skills contain no offsets, so invalidation stops at the first
//! query whose result is unchanged. Offsets are computed only for diagnostics.

mod anchors;
mod banner;
mod check_result;
mod checked;
mod codes;
mod conditions;
mod database;
mod dependency;
mod diagnostic;
mod edition_check;
mod editions;
mod external_path;
mod front_matter;
mod frozen_paths;
mod globs;
mod graph;
mod hash;
mod host;
mod host_directories;
mod host_profile;
mod include_target;
mod included_text;
mod inputs;
mod invocation;
pub mod limits;
mod linking;
mod lint;
mod mentions;
mod metadata;
mod names;
mod output_layout;
mod own_hash;
mod parse;
pub mod paths;
mod resources;
mod severity;
mod shared_copies;
mod shared_file;
mod skill_files;
mod skill_selection;
mod source;
mod target;
mod tracker;
mod values;

pub use anchors::index_anchors;
pub use banner::Banner;
pub use check_result::CheckResult;
pub use checked::{check_all, check_document};
pub use codes::Code;
pub use conditions::{are_exclusive_branches, check_conditions, resolve_conditions};
pub use database::Database;
pub use dependency::{Dependency, Fingerprint};
pub use diagnostic::{Diagnostic, Fix, Location, Related};
pub use editions::{PageRenderer, Rendered, link_selected, link_selected_request, render_skill};
pub use front_matter::{get_description, get_link_attributes, get_metadata, get_name};
pub use frozen_paths::{contains_date, is_frozen_path, is_history_path};
pub use globs::Globs;
pub use graph::{Dependent, Edge, EdgeKind, Graph, Node, Requirements, Subject, get_original};
pub use hash::hash_value;
pub use host::{Listing, ListingEntry, format_listing_entry};
pub use host_directories::find_host_directory;
pub use host_profile::{
    Host, HostProfile, ListingBudget, ListingFormat, MANUAL_KEY, POLICY_FILE, SPECIFICATION_KEYS, UploadLimits,
};
pub use include_target::{FileRange, ResolvedInclude, resolve_include};
pub use inputs::{Db, Document, DocumentSpec, File, Kind, Layout, Library, Plugin, Resource};
pub use invocation::is_manual_only;
pub use linking::{
    BlockChoice, Candidate, Content, LinkDiagnostic, LinkSite, Linked, Ranker, Reason, Request, SplicedCopy,
    expand_tracked_copies, link_document, link_edition, link_request,
};
pub use lint::{
    Level, Lints, apply_lint_levels, check_archive, check_library, find_dynamic_text, get_linked_entry,
    get_target_listing_entry, locate_key,
};
pub use mentions::{Mention, MentionKind, find_mentions, has_distinctive_name};
pub use metadata::{Binding, DocumentMetadata, LinkAttributes};
pub use names::{
    NameStatus, Resolved, find_owner, get_axis_catalogs, get_name_status, lookup_document, lookup_link_target,
    lookup_name,
};
pub use output_layout::get_output_directory;
pub use own_hash::{compute_own_hash, get_own_hash, hash_file};
pub use parse::{ReadError, Text, get_digest, locate_range, parse_front_matter, parse_outline, read_text};
pub use resources::{Page, Target, find_target, is_markdown, iter_pages};
pub use severity::Severity;
pub use shared_copies::CopyState;
pub use shared_file::{CopyPresence, CopyRole, LockedDigest, SharedFile};
pub use skill_files::check_edition;
pub use skill_selection::{ListedSkill, SelectionError, SkillSelector, select_skills};
pub use source::{Digest, Digester, MemorySource, Source};
pub use target::{
    BuildTarget, Edition, FrontMatterRules, SkillGlobs, TargetSpec, find_target_by_name, get_selected_edition,
    iter_all_editions, list_condition_names, list_targets,
};
pub use values::{
    ResolvedValue, ValueDefinition, ValueError, ValueScopes, count_documents, fill_values, find_value_placeholders,
    find_value_scope, get_value_scopes, lookup_value, resolve_value,
};
