//! Globs of paths and of names.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::paths;

/// A set of globs, in which only `**` matches a `/`.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    /// The error describes the first invalid pattern.
    pub fn compile<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>) -> Result<Self, String> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.as_ref().trim_start_matches("./").trim_matches('/');
            set.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(|error| error.to_string())?);
        }
        set.build().map(Self).map_err(|error| error.to_string())
    }

    /// Returns the glob that matches only `text`, also in a list where a leading `!` excludes.
    pub fn escape_text(text: &str) -> String {
        let glob = globset::escape(text);
        glob.strip_prefix('!').map_or_else(|| glob.clone(), |rest| format!("{{!}}{rest}"))
    }

    /// Whether a glob matches `text` itself.
    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// Returns the indices of the patterns that match `text` itself.
    pub fn find_matches(&self, text: &str) -> Vec<usize> {
        self.0.matches(text)
    }

    /// Whether a glob matches `path` or a directory that contains it.
    pub fn covers_path(&self, path: &str) -> bool {
        !self.0.is_empty() && paths::iter_ancestors(path).any(|path| !path.is_empty() && self.is_match(path))
    }
}
