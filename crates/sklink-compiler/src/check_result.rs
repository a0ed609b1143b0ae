//! The result of checking one document.

use std::collections::BTreeSet;

use crate::{Dependency, Diagnostic};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckResult {
    pub diagnostics: Vec<Diagnostic>,
    /// An error prevents every edition of the document from being emitted or served.
    pub broken: bool,
    /// The document is a duplicate or a mirror of another, which is used instead.
    pub redundant: bool,
    /// Inputs of linking and linting other than the document's own files.
    pub dependencies: BTreeSet<Dependency>,
}
