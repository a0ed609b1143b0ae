//! Resolves each path in a crate to the file that defines it, through re-exports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::cycles::ImportGraph;
use super::source::SourceFile;

#[derive(Default)]
pub(super) struct CrateImports {
    pub(super) internal: ImportGraph,
    /// Each file, with each path that it uses outside the crate.
    pub(super) external: BTreeSet<(String, String)>,
}

struct Module {
    /// Relative to the source directory.
    file_name: String,
    source: SourceFile,
}

/// The modules of a crate, by their path from its root.
struct ModuleTree(BTreeMap<Vec<String>, Module>);

enum Target<'a> {
    Module(&'a Module),
    Item(&'a Module, String),
    External(String),
}

impl CrateImports {
    pub(super) fn from_directory(directory: &Path) -> Result<Self> {
        let tree = ModuleTree::from_directory(directory)?;
        let mut imports = Self::default();
        for (scope, Module { file_name, source }) in &tree.0 {
            let uses = source.imports.iter().map(|import| (&import.path, import.name == "*", import.is_reexport));
            for (path, is_glob, is_reexport) in uses.chain(source.paths.iter().map(|path| (path, false, false))) {
                match tree.resolve_path(scope, path, false) {
                    Some(Target::External(path)) => drop(imports.external.insert((file_name.clone(), path))),
                    // A re-export alone does not make a file depend on the item.
                    _ if is_reexport => {}
                    Some(Target::Item(module, name)) => imports.add_edge(file_name, &module.file_name, name),
                    Some(Target::Module(module)) if is_glob => {
                        imports.add_edge(file_name, &module.file_name, "*".to_owned());
                    }
                    _ => {}
                }
            }
        }
        Ok(imports)
    }

    fn add_edge(&mut self, from: &str, to: &str, item: String) {
        if from != to {
            self.internal.entry(from.to_owned()).or_default().entry(to.to_owned()).or_default().insert(item);
        }
    }
}

impl ModuleTree {
    fn from_directory(directory: &Path) -> Result<Self> {
        let mut modules = BTreeMap::new();
        for entry in WalkDir::new(directory) {
            let path = entry?.into_path();
            let file_name = path.strip_prefix(directory)?.to_string_lossy().replace('\\', "/");
            let scope = match file_name.strip_suffix(".rs") {
                None => continue,
                Some("lib" | "main") => Vec::new(),
                Some(stem) => stem.trim_suffix("/mod").split('/').map(str::to_owned).collect(),
            };
            let source = SourceFile::parse(&std::fs::read_to_string(&path)?).with_context(|| file_name.clone())?;
            modules.insert(scope, Module { file_name, source });
        }
        Ok(Self(modules))
    }

    /// Resolves `path` in the module `scope`. `is_qualified` means that earlier segments named that module.
    fn resolve_path(&self, scope: &[String], path: &[String], is_qualified: bool) -> Option<Target<'_>> {
        let module = self.0.get(scope)?;
        let Some((first, rest)) = path.split_first() else { return Some(Target::Module(module)) };
        let SourceFile { imports, definitions, .. } = &module.source;
        let child = [scope, &path[..1]].concat();
        // In `use anyhow::anyhow`, the first segment is not the name that it binds.
        let import = imports.iter().find(|import| {
            import.name == *first && (import.path.first() != Some(first) || rest.is_empty() && import.path.len() > 1)
        });
        match (first.as_str(), import) {
            ("crate", _) => self.resolve_path(&[], rest, true),
            ("self", _) => self.resolve_path(scope, rest, true),
            ("super", _) => self.resolve_path(scope.split_last()?.1, rest, true),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.resolve_path(&child, rest, true),
            (_, Some(import)) => self.resolve_path(scope, &[&import.path, rest].concat(), false),
            _ if definitions.contains(first) => Some(Target::Item(module, first.clone())),
            _ if self.0.contains_key(&child) => self.resolve_path(&child, rest, true),
            _ if is_qualified => {
                let globs = imports.iter().filter(|import| import.name == "*" && import.is_reexport);
                let mut targets =
                    globs.filter_map(|glob| self.resolve_path(scope, &[&glob.path, path].concat(), false));
                let is_defined = |target: &Target| matches!(target, Target::Item(module, name) if module.source.definitions.contains(name));
                // Otherwise a macro defines the item.
                targets.find(is_defined).or_else(|| Some(Target::Item(module, first.clone())))
            }
            _ => (!rest.is_empty()).then(|| Target::External(path.join("::"))),
        }
    }
}
