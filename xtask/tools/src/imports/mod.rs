//! `cargo xtask imports`: imports point down only, between crates and between the files of a crate.

mod cycles;
mod layers;
mod modules;
mod source;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use self::modules::CrateImports;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    rename: Option<String>,
    /// `None` for a normal dependency.
    kind: Option<String>,
}

/// Prints every violation in the workspace at `root`, and fails if there is one.
pub(crate) fn check_workspace(root: &Path) -> Result<()> {
    let metadata: Metadata = serde_json::from_slice(&crate::cargo::read_metadata(root)?)?;
    let mut violation_count = 0;
    for package in &metadata.packages {
        for violation in check_package(package).with_context(|| format!("cannot check {}", package.name))? {
            println!("{}: {violation}", package.name);
            violation_count += 1;
        }
    }
    ensure!(violation_count == 0, "found {violation_count} import violations; see docs/architecture.md");
    Ok(())
}

fn check_package(package: &Package) -> Result<Vec<String>> {
    let Some(layer) = layers::LAYERS.iter().find(|layer| layer.name == package.name) else {
        return Ok(vec!["the crate is missing from xtask/tools/src/imports/layers.rs".to_owned()]);
    };
    let imports = CrateImports::from_directory(&package.manifest_path.with_file_name("src"))?;
    let mut violations = Vec::new();
    for Dependency { name, rename, .. } in package.dependencies.iter().filter(|dependency| dependency.kind.is_none()) {
        let identifier = rename.as_ref().unwrap_or(name).replace('-', "_");
        if !layer.allows_dependency(name) {
            violations.push(format!("must not depend on {name}"));
        } else if !imports.external.iter().any(|(_, path)| path.split("::").next() == Some(&identifier)) {
            violations.push(format!("does not use its dependency {name}"));
        }
    }
    for (file, path) in imports.external.iter().filter(|(_, path)| !layer.allows_path(path)) {
        violations.push(format!("{file} must not use {path}"));
    }
    violations.extend(cycles::find_cycles(&imports.internal).iter().map(|cycle| format!("import cycle: {cycle}")));
    Ok(violations)
}
