//! The result of a build.

use std::collections::BTreeMap;

use sklink_compiler::Diagnostic;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildReport {
    /// The number of skills that the outputs should contain, including broken ones.
    pub skills: usize,
    pub broken: usize,
    /// Sorted by name.
    pub compiled: Vec<Compiled>,
    /// Paths relative to an output directory.
    pub written: Vec<String>,
    pub removed: Vec<String>,
    /// The written files that are executable, relative to the project.
    pub executables: Vec<String>,
    /// The output directories, relative to the project.
    pub outputs: Vec<String>,
    /// The changes to each target's output, in the order of `outputs`.
    pub targets: Vec<TargetReport>,
    /// For each output with plugins, the files and directories of the project that it leaves out.
    pub omitted_paths: BTreeMap<String, Vec<String>>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetReport {
    pub name: String,
    /// Relative to the project.
    pub output: String,
    /// Relative to `output`, and sorted.
    pub written: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Compiled {
    pub name: String,
    pub reason: String,
}
