//! The fixture format of all test suites: one string that describes files and commits.
//!
//! ```text
//! //- skill release
//! Tag the version.
//! //- skills/release/scripts/tag.sh [executable]
//! git tag "$1"
//! //- commit Add the release skill
//! //- delete skills/release/scripts/tag.sh
//! ```
//!
//! [`Fixture`] holds the result in memory, and [`TestDirectory`] writes it to disk, with real git commits.
//! `docs/testing.md` lists the directives.

mod directory;
mod fixture;
mod markdown;

pub use directory::TestDirectory;
pub use fixture::{Change, Commit, Entry, Fixture};
pub use markdown::{format_document, format_link};
