//! Keeps the compiler's value definitions equal to the configuration of the project and of its libraries.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use sklink_compiler::{Db, Diagnostic, ResolvedValue, ValueDefinition, ValueError, ValueScopes, paths, resolve_value};

use crate::config::Config;
use crate::project::Project;
use crate::value_config::{PathGlob, ValueOrigin, ValueRule};

impl Project {
    /// Returns the errors of the values that cannot be resolved.
    pub(crate) fn check_values(&self) -> impl Iterator<Item = Diagnostic> {
        self.config.values.keys().filter_map(|name| resolve_project_value(&self.db, &self.config, name).err())
    }

    /// Lists the files of every document and the other files that git does not ignore. Walks the project.
    pub fn list_all_files(&self) -> Vec<String> {
        let db = &self.db;
        let document_paths = db.documents().iter().flat_map(|document| {
            document.resources(db).iter().map(|resource| resource.path.as_str()).chain([document.get_path(db)])
        });
        let mut all_paths = self.list_other_files();
        all_paths.extend(document_paths.map(str::to_owned));
        all_paths.sort_unstable();
        all_paths.dedup();
        all_paths
    }

    /// Only a value that counts paths makes this walk the project.
    pub(crate) fn update_values(&mut self) {
        let all_paths = LazyCell::new(|| self.list_all_files());
        let define_values = |directory: &str, rules: &[ValueRule]| {
            let define_value = |rule: &ValueRule| match &rule.origin {
                ValueOrigin::Definition(definition) => definition.clone(),
                ValueOrigin::PathCount(glob) if directory.is_empty() => {
                    ValueDefinition::Constant(count_paths(glob, &all_paths))
                }
                ValueOrigin::PathCount(_) => ValueDefinition::Constant(Err(ValueError::new(
                    format!("the library `{directory}` defines it as a number of paths, which are not scanned"),
                    "run `sklink sync` in the library, with a pattern in place of the placeholder",
                ))),
            };
            (directory.to_owned(), rules.iter().map(|rule| (rule.name.clone(), define_value(rule))).collect())
        };
        let libraries =
            self.last_scan.libraries.iter().map(|library| define_values(&library.directory, &library.value_rules));
        let scopes: ValueScopes = libraries.chain([define_values("", &self.last_scan.value_rules)]).collect();
        drop(all_paths);
        self.db.set_values(scopes);
    }
}

/// Returns the project's value `name`. The error is located at its definition in sklink.toml.
pub(super) fn resolve_project_value<'db>(
    db: &'db dyn Db,
    config: &Config,
    name: &str,
) -> Result<&'db ResolvedValue, Diagnostic> {
    resolve_value(db, String::new(), name.to_owned()).map_err(|error| {
        let origin_key = config.values.get(name).map_or_default(|value| value.get_origin_key());
        config.create_error_at(&["values", name, origin_key], &error.message).with_hint(&error.hint)
    })
}

fn count_paths(glob: &PathGlob, file_paths: &[String]) -> Result<String, ValueError> {
    let all_paths: FxHashSet<_> = file_paths.iter().flat_map(|path| paths::iter_ancestors(path)).collect();
    // As in a shell, a wildcard skips `.gitkeep` and the like.
    let is_hidden = |path: &str| paths::get_file_name(path).starts_with('.');
    let is_counted =
        |path: &&str| !path.is_empty() && glob.globs.is_match(path) && is_hidden(path) == is_hidden(&glob.text);
    match all_paths.into_iter().filter(is_counted).count() {
        0 => Err(ValueError::new(
            format!("`{}` matches no file or directory", glob.text),
            "write the glob from the project's root; files that git ignores are not counted",
        )),
        count => Ok(count.to_string()),
    }
}
