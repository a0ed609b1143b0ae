//! Integration tests that run the binary on real files. They form one target to reduce link time.

mod ci;
mod coverage;
mod discovery;
mod drift;
mod duplicates;
mod getting_started;
mod git_checkout;
mod graph;
mod include_anchors;
mod incremental;
mod init_proposals;
#[cfg(target_os = "linux")]
mod input_changes;
mod io_failures;
mod libraries;
mod links;
mod lints;
mod lists;
mod lsp;
mod mentions;
#[cfg(feature = "embeddings")]
mod model_hub;
mod output;
mod pack;
mod plugins;
mod requests;
mod rewrites;
mod schema;
mod serve;
mod shared_files;
mod snapshots;
mod stats;
mod support;
mod targets;
mod values;
mod watch;
#[cfg(target_os = "linux")]
mod watch_inputs;
