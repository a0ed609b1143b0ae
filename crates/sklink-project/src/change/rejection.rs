//! Why a change failed verification.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// Never empty.
    pub(super) problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    /// The file whose change most likely caused it.
    pub(super) path: String,
    pub(super) reason: String,
}

impl Rejection {
    /// Returns the first reason that concerns the file at `path`.
    pub fn find_reason(&self, path: &str) -> Option<&str> {
        self.problems.iter().find(|problem| problem.path == path).map(|problem| problem.reason.as_str())
    }

    pub fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { problems: vec![Problem { path: path.into(), reason: reason.into() }] }
    }

    /// Fails with all of `rejections`, if there are any.
    pub fn require_none(rejections: impl IntoIterator<Item = Self>) -> Result<(), Self> {
        let problems: Vec<_> = rejections.into_iter().flat_map(|rejection| rejection.problems).collect();
        problems.is_empty().ok_or(Self { problems })
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Problem { path, reason } = &self.problems[0];
        write!(formatter, "cannot change {path}: {reason}")?;
        match self.problems.len() - 1 {
            0 => Ok(()),
            other_count => write!(formatter, " (and {other_count} more)"),
        }
    }
}

impl std::error::Error for Rejection {}
