//! Loads, ranks and serves agent skills inside an agent.
//!
//! A [`Runtime`] links a skill for one request: it follows includes, and fills each pick with the catalogs that fit the
//! intent. The pins that it returns give the same text again with no search.
//!
//! ```
//! use sklink_runtime::{Request, Runtime, Skill};
//!
//! let light = |name, about, body| Skill::catalog(name, about).field("axis", ["light"]).body(body);
//! let runtime = Runtime::builder()
//!     .skill(Skill::new("draw", "Draws a picture.").body("```link\npick: catalog\naxis: [light]\n```"))
//!     .skill(light("daylight", "Soft window light.", "Keep the shadows open."))
//!     .skill(light("neon", "Lamps in night streets.", "Cross magenta and cyan."))
//!     .build()?;
//!
//! let first = runtime.load("draw", &Request { intent: Some("a street at night".into()), ..Request::default() })?;
//! assert_eq!(first.pins, ["neon"]);
//! let again = runtime.load("draw", &Request { pins: first.pins, ..Request::default() })?;
//! assert_eq!(again.content, first.content);
//! # Ok::<(), sklink_runtime::Error>(())
//! ```
//!
//! [`list_tools`] offers a runtime to a model, and the `agent_loop` example shows a whole loop.
//!
//! | feature | adds |
//! |---|---|
//! | `watch` | `Runtime::watch`, which follows edits |
//! | `embeddings` | `model`, a sentence-embedding model for ranking by meaning |
//! | `shell` | `shell`, a tool that runs commands, with no sandbox |

mod builder;
mod error;
mod files;
mod index;
mod listing;
#[cfg(feature = "watch")]
mod live;
mod load;
#[cfg(feature = "embeddings")]
pub mod model;
mod paging;
mod progress;
mod project;
pub mod rank;
mod resource;
mod runtime;
mod settings;
#[cfg(feature = "shell")]
pub mod shell;
mod sibling;
mod skill;
mod store;
pub mod tools;

pub use builder::RuntimeBuilder;
pub use error::Error;
#[doc(hidden)]
pub use include_dir;
pub use index::Hit;
pub use listing::{Listing, SkillInfo};
pub use load::{Candidate, Choice, Loaded, Request};
pub use paging::{Page, PageContent, ResourcePage};
pub use progress::Progress;
pub use resource::Resource;
pub use runtime::Runtime;
pub use skill::Skill;
pub use sklink_compiler::Diagnostic;

/// Puts a directory into the binary, for [`RuntimeBuilder::embedded`]: `embed!("$CARGO_MANIFEST_DIR/skills")`.
///
/// Every file in it is embedded, ignored ones too. Cargo does not notice edits to the directory unless a build script
/// prints `cargo::rerun-if-changed=skills`.
#[macro_export]
macro_rules! embed {
    ($directory:tt) => {{
        use $crate::include_dir;
        static DIRECTORY: include_dir::Dir<'static> = include_dir::include_dir!($directory);
        &DIRECTORY
    }};
}
