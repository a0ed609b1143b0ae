//! Input limits. Each is well above the maximum in real collections.

/// The largest Markdown file that is parsed, in bytes. Other resources have no limit.
pub const MAX_MARKDOWN_BYTES: u64 = 16 << 20;

/// The maximum nesting depth of includes.
pub const MAX_INCLUDE_DEPTH: usize = 32;

/// The maximum size of the text expanded into one skill, in bytes.
pub const MAX_EXPANDED_BYTES: usize = 32 << 20;

/// The overhead counted for each included text per nesting level, so that many small includes also reach the limit.
pub(crate) const BYTES_PER_INCLUDE: usize = 1 << 10;

/// The maximum number of files in one skill.
pub const MAX_FILES_PER_SKILL: usize = 50_000;
