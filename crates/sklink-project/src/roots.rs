//! The directories that contain a project's documents, and the file names that define a document.

use camino::Utf8Path;
use rustc_hash::FxHashSet;
use sklink_compiler::{Diagnostic, Kind, paths};

use crate::config::Config;
use crate::file_system::FileSystem;
use crate::real_path::{to_absolute_path, to_relative_path};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roots {
    pub(crate) skills: Vec<String>,
    pub(crate) catalogs: Vec<String>,
    /// The directories of the `libraries` setting, which contain no sources.
    pub(crate) libraries: Vec<String>,
    /// The directories of the skills outside `skills` that a host loads.
    pub(crate) host_only_skills: FxHashSet<String>,
}

impl Roots {
    pub(crate) fn from_conventions(has_skills_directory: bool) -> Self {
        let skills = if has_skills_directory { "skills" } else { "" };
        Self { skills: vec![skills.to_owned()], catalogs: vec!["catalogs".to_owned()], ..Self::default() }
    }

    pub(crate) fn from_config(
        file_system: &dyn FileSystem,
        root: &Utf8Path,
        config: &Config,
    ) -> Result<Self, Diagnostic> {
        let resolve_roots = |key: &str, directories: &Option<Vec<String>>, default: Vec<String>| {
            let resolve_root = |written: &String| match root.join(written) {
                directory if file_system.is_directory(&directory) => Ok(to_relative_path(root, &directory)),
                _ => Err(Config::create_error(format!("`{key}` names `{written}`, which is not a directory"))
                    .with_hint("name directories from the project's root, without wildcards")),
            };
            directories.as_ref().map_or(Ok(default), |directories| directories.iter().map(resolve_root).collect())
        };
        let default = Self::from_conventions(file_system.is_directory(&root.join("skills")));
        Ok(Self {
            skills: resolve_roots("sources", &config.sources, default.skills)?,
            catalogs: resolve_roots("catalogs", &config.catalogs, default.catalogs)?,
            libraries: config.libraries.iter().map(|it| to_relative_path(root, &to_absolute_path(root, it))).collect(),
            ..Self::default()
        })
    }

    pub(crate) fn iter_roots(&self) -> impl Iterator<Item = &str> {
        self.skills.iter().chain(&self.catalogs).map(String::as_str)
    }

    pub(crate) fn is_in_catalog_root(&self, path: &str) -> bool {
        self.catalogs.iter().any(|root| paths::strip_directory(root, path).is_some())
    }

    /// Whether `path` is in a directory that contains only documents.
    pub(crate) fn is_in_dedicated_root(&self, path: &str) -> bool {
        self.iter_roots().any(|root| !root.is_empty() && paths::strip_directory(root, path).is_some())
    }

    /// Returns the kind of document that the file `name` defines in `directory`.
    pub(crate) fn get_entry_kind(&self, directory: &str, name: &str) -> Option<Kind> {
        let is_within = |roots: &[String]| roots.iter().any(|root| paths::strip_directory(root, directory).is_some());
        if name.eq_ignore_ascii_case("SKILL.md")
            && (is_within(&self.skills) || self.host_only_skills.contains(directory))
        {
            return Some(Kind::Skill);
        }
        let is_catalog = name.eq_ignore_ascii_case("CATALOG.md") && is_within(&self.catalogs);
        (is_catalog && !self.catalogs.iter().any(|root| root == directory)).then_some(Kind::Catalog)
    }

    /// Returns the catalog name if the file `name` in `directory` is a single-file catalog.
    pub(crate) fn get_file_catalog_name<'a>(&self, directory: &str, name: &'a str) -> Option<&'a str> {
        let (stem, _) = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("md"))?;
        let is_documentation =
            ["README", "AGENTS", "CLAUDE", "GEMINI"].iter().any(|other| stem.eq_ignore_ascii_case(other));
        (!is_documentation && self.catalogs.iter().any(|root| root == directory)).then_some(stem)
    }
}
