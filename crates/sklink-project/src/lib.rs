//! Agent skills on disk: configuration, discovery and watching.
//!
//! A [`Project`] keeps the compiler's database in sync with a directory. A `Watcher` or an editor passes each change to
//! [`Project::apply_changes`].

mod baseline;
pub mod cache;
pub mod change;
mod changes;
mod config;
#[cfg(feature = "schema")]
mod config_schema;
mod coverage;
mod default_output;
mod diagnostics;
mod discovery;
mod disk;
mod drift_config;
pub mod file_system;
mod graph;
mod input_snapshot;
mod installers;
mod libraries;
mod lints;
mod manifest;
mod other_paths;
mod output_path;
mod plugin_config;
pub mod plugin_manifests;
mod plugin_output;
mod plugins;
mod project;
mod prompt_files;
pub mod real_path;
mod reload;
mod root_search;
mod roots;
mod scan;
mod scan_cache;
mod scan_inputs;
mod search_config;
mod shared;
mod shared_config;
mod shared_lock;
mod shared_state;
mod sources;
mod stat_hash;
mod target_config;
mod targets;
mod tool_server;
mod value_config;
mod values;
#[cfg(feature = "watch")]
mod watcher;

pub use baseline::{Baseline, BaselineError};
pub use changes::Changes;
pub use config::Config;
pub use discovery::find_documents_in_paths;
pub use disk::{Disk, stream_file};
pub use drift_config::DriftConfig;
pub use input_snapshot::InputSnapshot;
pub use installers::find_installer;
pub use lints::{add_move_fixes, confirm_name_fixes, count_lint_fixes, group_diagnostics, plan_lint_fixes};
pub use manifest::{ContentHash, Manifest, ManifestEntry};
pub use other_paths::OtherPaths;
pub use plugin_config::PluginConfig;
pub use plugin_output::PluginOutput;
pub use project::{OpenOptions, Project};
pub use root_search::find_project_root;
pub use scan::{ScannedFile, is_private_name};
pub use scan_inputs::ScanInputs;
pub use search_config::SearchConfig;
pub use shared::{
    add_shared_entries, add_shared_entries_to, append_lock_update, create_copy_update, move_locked_paths,
    plan_shared_updates,
};
pub use shared_config::SharedEntry;
pub use shared_lock::LOCK_FILE;
pub use sources::Scope;
pub use target_config::{FrontMatterConfig, TargetConfig};
pub use tool_server::ToolServer;
pub use value_config::ValueConfig;
pub use values::{RestatingFile, ValueReport, ValueSearch};
#[cfg(feature = "watch")]
pub use watcher::Watcher;
