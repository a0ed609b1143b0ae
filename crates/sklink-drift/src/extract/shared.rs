//! Turns identical directories and files into `[[shared]]` entries.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Db, Document, Globs, Kind, find_owner, get_name, paths, read_text};
use sklink_project::change::{PlanBuilder, Refusal, check_writable};
use sklink_project::{Project, SharedEntry};

use super::selection::{Extent, SelectedDuplicate, StaleRanges, select_duplicates};
use crate::duplicates::{DirectoryContent, DuplicateKind, has_shared_name};
use crate::error::Error;
use crate::report::Report;

/// An entry has `*` and exclusions in place of names if that makes its list shorter by this factor.
const MIN_SKILLS_PER_GLOB: usize = 5;

/// The entries that give one directory or file a single source.
#[derive(Debug)]
pub(crate) struct SharedProposal {
    pub(crate) kind: DuplicateKind,
    /// One for each destination. They have the same source.
    pub(crate) entries: Vec<SharedEntry>,
    pub(crate) copy_count: usize,
    pub(crate) saved_bytes: usize,
}

/// Returns the entries that `extract --all` would add. `report` must have [`Scope::All`](crate::Scope).
pub(crate) fn propose_shared_entries(project: &Project, report: &Report) -> Result<Vec<SharedProposal>, Error> {
    let (stale_ranges, all) =
        (StaleRanges::from_report(report), select_duplicates(report, &[], &mut PlanBuilder::default())?);
    let (mut proposer, files) =
        (SharedProposer::new(project, &stale_ranges), all.iter().filter(|it| !it.duplicate.kind.is_text()));
    Ok(files.filter_map(|selected| proposer.propose_entries(selected)).collect())
}

pub(super) struct SharedProposer<'a> {
    project: &'a Project,
    stale_ranges: &'a StaleRanges<'a>,
    /// The number of skills that have each name.
    name_counts: FxHashMap<&'a str, usize>,
    pub(super) refusals: Vec<Refusal>,
    /// The number of duplicates that need their id.
    pub(super) skipped_count: usize,
}

impl<'a> SharedProposer<'a> {
    pub(super) fn new(project: &'a Project, stale_ranges: &'a StaleRanges<'a>) -> Self {
        let (db, mut name_counts) = (project.db(), FxHashMap::default());
        for &skill in db.documents().iter().filter(|document| document.kind(db) == Kind::Skill) {
            *name_counts.entry(get_name(db, skill)).or_default() += 1;
        }
        Self { project, stale_ranges, name_counts, refusals: Vec::new(), skipped_count: 0 }
    }

    pub(super) fn propose_entries(&mut self, selected: &SelectedDuplicate) -> Option<SharedProposal> {
        let (duplicate, source) = (selected.duplicate, selected.locations[0].path.as_str());
        let file_size = duplicate.saved_bytes / (duplicate.locations.len() - 1);
        let mut files = duplicate
            .directory
            .as_ref()
            .map_or_else(|| vec![(String::new(), file_size)], |it| it.identical_files.clone());
        if !selected.is_requested && !self.is_automatic(selected, &files) {
            self.skipped_count += 1;
            return None;
        }
        let mut copies = Vec::new();
        for copy in &selected.locations[1..] {
            match self.find_destination(&copy.path) {
                Ok((skill, destination)) => copies.push((copy.path.as_str(), skill, destination)),
                Err(reason) => self.add_refusal(copy.path.clone(), reason),
            }
        }
        let copy_paths: Vec<_> = copies.iter().map(|(path, ..)| *path).collect();
        let mut other_names: Vec<_> = duplicate.directory.iter().flat_map(|it| it.other_source_files.clone()).collect();
        files.retain(|(name, _)| match self.check_file(source, &copy_paths, name) {
            Ok(()) => true,
            Err((path, reason)) => {
                self.add_refusal(path, reason);
                other_names.push(name.clone());
                false
            }
        });
        if copies.is_empty() || files.is_empty() {
            return None;
        }

        let include = duplicate.directory.as_ref().map_or_default(|content| {
            let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
            create_include_globs(&names, &other_names, self.is_general_directory(source, content))
        });
        let mut skills_by_destination = BTreeMap::<_, Vec<_>>::new();
        copies
            .iter()
            .for_each(|&(_, skill, destination)| skills_by_destination.entry(destination).or_default().push(skill));
        let create_entry = |(destination, skills): (&str, Vec<Document>)| SharedEntry {
            include: include.clone(),
            ..SharedEntry::new(
                source.to_owned(),
                destination.to_owned(),
                self.create_skill_globs(&skills, source, destination),
            )
        };
        Some(SharedProposal {
            kind: duplicate.kind,
            entries: skills_by_destination.into_iter().map(create_entry).collect(),
            copy_count: copies.len(),
            saved_bytes: files.iter().map(|(_, size)| size).sum::<usize>() * copies.len(),
        })
    }

    fn add_refusal(&mut self, path: String, reason: String) {
        self.refusals.push(Refusal { path, line: 1, reason });
    }

    fn find_skill(&self, path: &str) -> Option<Document> {
        find_owner(self.project.db(), path).filter(|owner| owner.kind(self.project.db()) == Kind::Skill)
    }

    /// Whether `selected`, which consists of `files`, is extracted without an id.
    fn is_automatic(&self, selected: &SelectedDuplicate, files: &[(String, usize)]) -> bool {
        let (db, source) = (self.project.db(), &selected.locations[0]);
        let copy_count = selected.locations[1..].iter().filter(|copy| self.find_skill(&copy.path).is_some()).count();
        // Of one file in a skill and one elsewhere, either may be the original.
        let has_direction = copy_count > 1 || self.find_skill(&source.path).is_some() || has_shared_name(&source.path);
        let mut extents = files.iter().scan(Extent::default(), |extent, (name, size)| {
            // A file of this size is large whatever it contains, and is not read.
            let text = (!extent.add_binary(size / 4).is_large(copy_count))
                .then(|| read_text(db, db.intern_file(&paths::join_path(&source.path, name))).ok())
                .flatten()
                .filter(|decoded| decoded.invalid_at.is_none() && !decoded.text.contains('\0'));
            *extent = text.map_or_else(|| extent.add_binary(*size), |decoded| extent.add_text(&decoded.text));
            Some(*extent)
        });
        copy_count > 0 && (source.declared || has_direction && extents.any(|extent| extent.is_large(copy_count)))
    }

    /// Returns the skill that contains the copy at `path`, and the path in that skill.
    fn find_destination<'p>(&self, path: &'p str) -> Result<(Document, &'p str), String> {
        let db = self.project.db();
        let skill =
            self.find_skill(path).ok_or("`[[shared]]` copies only into skills; replace this copy with a symlink")?;
        let destination = paths::strip_directory(skill.get_directory(db), path).unwrap_or_default();
        if destination.is_empty() || path == skill.get_path(db) {
            return Err("the whole skill exists twice; keep one and build the other from it".to_owned());
        }
        // `sync` will write beside the skill's entry.
        check_writable(self.project, skill.get_path(db))?;
        Ok((skill, destination))
    }

    /// Fails with a path and a reason if the file `name` of `source` must not become the source of its `copies`.
    fn check_file(&self, source: &str, copies: &[&str], name: &str) -> Result<(), (String, String)> {
        let is_executable = |path: &str| {
            let metadata = self.project.file_system().read_metadata(&self.project.root().join(path));
            metadata.is_ok_and(|metadata| metadata.is_executable)
        };
        let source_path = paths::join_path(source, name);
        let is_source_executable = is_executable(&source_path);
        for copy_path in copies.iter().map(|copy| paths::join_path(copy, name)) {
            // Drift reports identical files alike, but may have accepted one of them.
            for path in [&source_path, &copy_path] {
                self.stale_ranges.check_range(path, &(0..usize::MAX)).map_err(|reason| (path.clone(), reason))?;
            }
            if is_executable(&copy_path) != is_source_executable {
                let reason = format!("its executable bit differs from that of {source_path}; make them equal first");
                return Err((copy_path, reason));
            }
        }
        Ok(())
    }

    /// Whether `source` is a directory such as `scripts`, whose future files may be meant for its own skill alone.
    fn is_general_directory(&self, source: &str, content: &DirectoryContent) -> bool {
        content.has_other_copy_files
            && self
                .find_skill(source)
                .is_some_and(|skill| skill.get_directory(self.project.db()) == paths::get_parent(source))
    }

    fn create_skill_globs(&self, skills: &[Document], source: &str, destination: &str) -> Vec<String> {
        let db = self.project.db();
        let is_own_destination = |skill: &Document| paths::join_path(skill.get_directory(db), destination) == source;
        let owner = self.find_skill(source);
        let create_glob = |&skill: &Document| match (get_name(db, skill), skill.get_directory(db)) {
            (name, _) if self.name_counts[name] == 1 => Globs::escape_text(name),
            (_, directory) if directory.contains('/') => Globs::escape_text(directory),
            (_, directory) => format!("./{}", Globs::escape_text(directory)),
        };
        let covered: FxHashSet<_> = skills.iter().chain(&owner).collect();
        let other_count = self.name_counts.values().sum::<usize>().saturating_sub(covered.len());
        if skills.len() < MIN_SKILLS_PER_GLOB * (1 + other_count) || !owner.iter().all(is_own_destination) {
            return skills.iter().map(create_glob).collect();
        }
        let others = db.documents().iter().filter(|it| it.kind(db) == Kind::Skill && !covered.contains(it));
        std::iter::once("*".to_owned()).chain(others.map(|skill| format!("!{}", create_glob(skill)))).collect()
    }
}

/// Returns the shortest list of globs that matches `names` and none of `other_names`. It is empty if it would match all
/// files, unless `is_explicit` requires that it matches no future file either.
fn create_include_globs(names: &[&str], other_names: &[String], is_explicit: bool) -> Vec<String> {
    let other_names: Vec<_> = other_names.iter().map(String::as_str).collect();
    if other_names.is_empty() && !is_explicit {
        return Vec::new();
    }
    let (included, excluded) = (summarize_paths(names, &other_names), summarize_paths(&other_names, names));
    // Exclusions also share future files, which suits only a directory that is nearly all shared.
    if is_explicit || included.len() <= 4 * excluded.len() {
        return included;
    }
    std::iter::once("**".to_owned()).chain(excluded.iter().map(|glob| format!("!{glob}"))).collect()
}

/// Returns a glob for each of `names`, or for its outermost directory that contains none of `other_names`.
fn summarize_paths(names: &[&str], other_names: &[&str]) -> Vec<String> {
    let mixed_directories: BTreeSet<_> = other_names.iter().flat_map(|name| paths::iter_ancestors(name)).collect();
    let create_glob = |name: &&str| {
        let directories = paths::iter_ancestors(paths::get_parent(name));
        match directories.take_while(|it| !it.is_empty() && !mixed_directories.contains(it)).last() {
            Some(directory) => format!("{}/**", Globs::escape_text(directory)),
            None => Globs::escape_text(name),
        }
    };
    Vec::from_iter(names.iter().map(create_glob).collect::<BTreeSet<_>>())
}
