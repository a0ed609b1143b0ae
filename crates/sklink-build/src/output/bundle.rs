//! The input and the result of synchronizing one directory of an output.

use sklink_compiler::Diagnostic;
use sklink_project::ManifestEntry;

/// The `source` of the manifest entry that `pack` writes. A build leaves that entry alone.
pub(crate) const ARCHIVES_SOURCE: &str = "<archives>";

/// The expected content of a directory. An empty `files` prunes what sklink wrote there.
pub(crate) struct Bundle<'a> {
    pub(crate) directory: &'a str,
    pub(crate) source: &'a str,
    /// Sorted by name.
    pub(crate) files: Vec<OutputFile<'a>>,
}

pub(crate) struct OutputFile<'a> {
    pub(crate) name: &'a str,
    pub(crate) payload: Payload<'a>,
    pub(crate) executable: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Payload<'a> {
    Bytes(&'a [u8]),
    /// The path of a source file to stream.
    Copy(&'a str),
}

#[derive(Default)]
pub(crate) struct SyncResult {
    /// Paths relative to the output.
    pub(crate) written: Vec<String>,
    pub(crate) removed: Vec<String>,
    /// The executable files among `written`.
    pub(crate) executables: Vec<String>,
    pub(crate) problems: Vec<Diagnostic>,
    /// The directory's new manifest entry, if it may have changed.
    pub(crate) entry: Option<ManifestEntry>,
    /// Present if the directory is up to date.
    pub(crate) output_hash: Option<u64>,
}
