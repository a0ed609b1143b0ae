//! The keys `files`, `include` and `exclude` of the plugin tables, and the report of what is left out.

use std::collections::BTreeSet;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashSet;
use sklink_compiler::{Content, Diagnostic, paths};

use super::package::{Package, iter_descendants};
use crate::Config;
use crate::plugin_config::PluginConfig;
use crate::plugin_manifests::is_manifest_name;
use crate::scan::{ScannedFile, is_excluded_name};

pub(super) struct FileRules {
    /// The paths in the output that `files` and `include` name.
    added_paths: Vec<String>,
    excluded: Gitignore,
}

impl FileRules {
    /// Adds `files` to the candidates of `package`, and removes `exclude`. Each of `tables` has its keys in sklink.toml.
    pub(super) fn from_tables(
        package: &mut Package,
        config: &Config,
        tables: &[(Vec<&str>, &PluginConfig)],
    ) -> Result<Self, Diagnostic> {
        let (mut mapped_files, mut included, mut excluded) =
            (Vec::new(), GitignoreBuilder::new(""), GitignoreBuilder::new(""));
        for (table_keys, table) in tables {
            let create_error =
                |keys: [&str; 2], message: String| config.create_error_at(&[table_keys, &keys[..]].concat(), message);
            for (written, source) in &table.files {
                let files = map_files(package, written, source);
                mapped_files.extend(
                    files.map_err(|(message, hint)| create_error(["files", written], message).with_hint(hint))?,
                );
            }
            for (key, patterns, builder) in
                [("include", &table.include, &mut included), ("exclude", &table.exclude, &mut excluded)]
            {
                for (index, written) in patterns.iter().enumerate() {
                    let report = |problem: &str| {
                        create_error([key, &index.to_string()], format!("`{written}` under `{key}` {problem}"))
                    };
                    let pattern = written.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(written);
                    let matcher = GitignoreBuilder::new("").add_line(None, pattern).and_then(|builder| builder.build());
                    let matcher = matcher.map_err(|error| report(&format!("is not a valid pattern: {error}")))?;
                    let has_match = || {
                        package
                            .candidates
                            .keys()
                            .any(|path| !matcher.matched_path_or_any_parents(path, false).is_none())
                    };
                    if key == "include" && !has_match() {
                        return Err(report("matches no file").with_hint(CANDIDATE_HINT));
                    }
                    builder.add_line(None, pattern).expect("the pattern was parsed above");
                }
            }
        }
        let build_matcher =
            |builder: GitignoreBuilder| builder.build().map_err(|error| Config::create_error(error.to_string()));
        let (included, excluded) = (build_matcher(included)?, build_matcher(excluded)?);
        let mut added_paths: Vec<_> =
            package.candidates.keys().filter(|path| is_match(&included, path)).cloned().collect();
        added_paths.extend(mapped_files.iter().map(|(path, _)| path.clone()));
        // A manifest that `files` places defines no plugin at its source.
        for (_, file) in mapped_files.iter().filter(|(_, file)| is_manifest_name(paths::get_file_name(&file.path))) {
            package.candidates.remove(&file.path);
        }
        package.candidates.extend(mapped_files);
        package.candidates.retain(|path, _| !is_match(&excluded, path));
        Ok(Self { added_paths, excluded })
    }

    pub(super) fn apply_to_package(&self, package: &mut Package) {
        self.added_paths.iter().for_each(|path| package.ship_file(path));
    }

    /// Applies `exclude` to the generated files too.
    pub(super) fn remove_excluded_files(&self, package: &mut Package) {
        package.output.files.retain(|path, _| !is_match(&self.excluded, path));
    }
}

const CANDIDATE_HINT: &str =
    "write it relative to the project; it must be outside the skills, and neither ignored by git nor excluded";

fn is_match(matcher: &Gitignore, path: &str) -> bool {
    !matcher.is_empty() && matcher.matched_path_or_any_parents(path, false).is_ignore()
}

/// Returns each file at or below `source`, with its path below `destination`. The error is a message and a hint.
fn map_files<'a>(
    package: &Package<'a>,
    destination: &str,
    source: &str,
) -> Result<Vec<(String, &'a ScannedFile)>, (String, &'static str)> {
    let [destination_path, source_path] =
        [destination, source].map(|path| paths::resolve_path("", &path.replace('\\', "/")));
    let files = package.candidates.get_key_value(&source_path).into_iter();
    let files = files.chain(iter_descendants(&package.candidates, &source_path)).filter_map(|(path, &file)| {
        Some((paths::join_path(&destination_path, paths::strip_directory(&source_path, path)?), file))
    });
    let files: Vec<_> = files.collect();
    let is_invalid = |path: &str| path.is_empty() || paths::escapes_base(path) || path.split('/').any(is_excluded_name);
    let is_occupied = |path: &str| {
        package.is_in_skill(path)
            || iter_descendants(&package.skills, path).next().is_some()
            || iter_descendants(&package.candidates, path).next().is_some()
            || paths::iter_ancestors(path).skip(1).any(|ancestor| package.candidates.contains_key(ancestor))
    };
    if files.is_empty() {
        Err((
            format!("`files` names `{source}`, which is not a file or a directory that can be shipped"),
            CANDIDATE_HINT,
        ))
    } else if destination.starts_with(['/', '\\'])
        || destination.contains(':')
        || files.iter().any(|(path, _)| is_invalid(path))
    {
        Err((
            format!("`files` names `{destination}`, which is not a path inside the output"),
            "write it relative to the output, without `..`",
        ))
    } else if let Some((path, _)) = files.iter().find(|(path, _)| is_occupied(path)) {
        Err((
            format!("`files` puts a file at `{path}`, which overlaps a skill or a directory"),
            "choose another path; `[[shared]]` adds files to skills",
        ))
    } else {
        Ok(files)
    }
}

/// Lists the largest directories, and the other files, of which the output has nothing.
pub(super) fn list_omitted_paths(package: &Package, files: &[ScannedFile]) -> Vec<String> {
    let db = package.db;
    let copied = package.output.files.values().filter_map(|content| match content {
        Content::Copy { path, .. } => Some(path.as_str()),
        Content::Text(_) => None,
    });
    let used =
        copied.chain(package.converted_sources.iter().copied()).chain(db.documents().iter().map(|it| it.get_path(db)));
    // A shared file is a resource whose source is outside its skill.
    let used = used
        .chain(package.skills.values().flat_map(|skill| skill.resources(db)).map(|resource| resource.path.as_str()));
    let used_paths: FxHashSet<_> = used.flat_map(paths::iter_ancestors).chain([""]).collect();
    let omitted = files.iter().filter_map(|file| {
        let path = paths::iter_ancestors(&file.path).take_while(|path| !used_paths.contains(path)).last()?;
        Some(if path == file.path { path.to_owned() } else { format!("{path}/") })
    });
    omitted.collect::<BTreeSet<_>>().into_iter().collect()
}
