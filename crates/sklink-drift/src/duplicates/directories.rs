//! Finds the directories in which at least half of the files are identical.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use sklink_compiler::paths;
use xxhash_rust::xxh3::xxh3_64;

use super::duplicate::{DirectoryContent, Duplicate, DuplicateKind, Usage, create_id};
use super::files::FileSelection;

struct DirectoryMatch {
    /// The source is first.
    directories: Vec<String>,
    /// For each identical file, its inventory index in each of `directories`.
    rows: Vec<Vec<usize>>,
}

impl<'a> FileSelection<'a> {
    /// Selects directories, those that save the most bytes first.
    pub(super) fn select_directories(&mut self) -> Vec<Duplicate> {
        let mut duplicates = Vec::new();
        // A selected source stands for its copies, so it can match further directories in the next round.
        loop {
            let (selected_count, mut candidates) = (duplicates.len(), Vec::from_iter(self.list_candidates()));
            candidates.sort_by_cached_key(|directories| {
                let matches = self.match_directories(directories.clone());
                Reverse(matches.iter().map(|found| self.count_saved_bytes(found)).sum::<usize>())
            });
            for directories in candidates {
                for found in self.match_directories(directories) {
                    duplicates.push(self.create_duplicate(&found));
                    for row in &found.rows {
                        row.iter().for_each(|&file| self.usages[file] = Usage::Copy);
                        self.usages[row[0]] = Usage::Source;
                    }
                }
            }
            if duplicates.len() == selected_count {
                return duplicates;
            }
        }
    }

    /// Returns each set of directories below which identical files have the same relative path.
    fn list_candidates(&self) -> BTreeSet<Vec<String>> {
        let get_name = |file: usize| paths::get_file_name(&self.inventory[file].path);
        let mut candidates = BTreeSet::new();
        for group in self.groups {
            let mut members = self.list_available_members(group);
            members.sort_by_key(|&file| get_name(file));
            let same_names = members.chunk_by(|&a, &b| get_name(a) == get_name(b)).filter(|files| files.len() > 1);
            candidates.extend(same_names.filter_map(|files| self.find_outermost_directories(files)));
        }
        candidates
    }

    /// Removes the common suffix from the paths of `files`. A skill's own directory matches only by its `SKILL.md`.
    fn find_outermost_directories(&self, files: &[usize]) -> Option<Vec<String>> {
        let is_below_root =
            |(directory, &file): (&&str, &usize)| directory.len() > self.inventory[file].skill_path_length.unwrap_or(0);
        let mut directories: Vec<_> = files.iter().map(|&file| paths::get_parent(&self.inventory[file].path)).collect();
        let is_entry = paths::get_file_name(&self.inventory[files[0]].path) == "SKILL.md";
        (is_entry || directories.iter().zip(files).all(is_below_root)).then_some(())?;
        loop {
            let parents: Vec<_> = directories.iter().map(|directory| paths::get_parent(directory)).collect();
            let name = paths::get_file_name(directories[0]);
            if directories.iter().any(|directory| paths::get_file_name(directory) != name)
                || !parents.iter().zip(files).all(is_below_root)
            {
                break;
            }
            directories = parents;
        }
        let sorted = BTreeSet::from_iter(directories);
        let is_nested = |directory: &&str| {
            directory.is_empty() || paths::iter_ancestors(directory).skip(1).any(|parent| sorted.contains(parent))
        };
        (!sorted.iter().any(is_nested)).then(|| sorted.iter().map(|&directory| directory.to_owned()).collect())
    }

    /// Returns the match of `directories`, or else those of their subdirectories.
    fn match_directories(&self, mut directories: Vec<String>) -> Vec<DirectoryMatch> {
        let rank = |directory: &String| {
            let files = self.get_directory_files(directory);
            (self.rank_source(directory, files.clone()), files.len())
        };
        let source_index = (0..directories.len()).min_by_key(|&index| rank(&directories[index])).unwrap_or_default();
        directories[..=source_index].rotate_right(1);
        let get_name = |file: usize| &self.inventory[file].path[directories[0].len() + 1..];
        let create_row = |source: usize| {
            let group_index = self.group_indexes[source].filter(|_| self.usages[source] != Usage::Copy)?;
            let copies = directories[1..].iter().map(|directory| {
                self.find_file(&paths::join_path(directory, get_name(source)))
                    .filter(|&copy| self.group_indexes[copy] == Some(group_index) && self.usages[copy] == Usage::Unused)
            });
            std::iter::once(Some(source)).chain(copies).collect::<Option<Vec<_>>>()
        };
        let rows: Vec<_> = self.get_directory_files(&directories[0]).filter_map(create_row).collect();
        let is_active =
            |file: &usize| self.get_group(*file).is_some_and(|group| group.active_members.binary_search(file).is_ok());
        let active_names: Vec<_> =
            rows.iter().filter(|row| row.iter().all(is_active)).map(|row| get_name(row[0])).collect();
        if active_names.len() < 2 {
            return Vec::new();
        }
        // `None` stands for the files that are directly in the directory.
        let subdirectories: BTreeSet<_> = active_names.iter().map(|name| Some(name.split_once('/')?.0)).collect();
        let has_one_subdirectory = subdirectories.len() == 1 && !subdirectories.contains(&None);
        let has_majority =
            directories.iter().any(|directory| self.get_directory_files(directory).len() <= 2 * rows.len());
        if has_majority && !has_one_subdirectory {
            return vec![DirectoryMatch { directories, rows }];
        }
        let join_all =
            |name| BTreeSet::from_iter(directories.iter().map(|directory| paths::join_path(directory, name)));
        subdirectories
            .into_iter()
            .flatten()
            .flat_map(|name| self.match_directories(Vec::from_iter(join_all(name))))
            .collect()
    }

    fn count_saved_bytes(&self, found: &DirectoryMatch) -> usize {
        let sizes = found.rows.iter().filter_map(|row| self.get_group(row[0])).map(|group| group.size);
        sizes.sum::<usize>() * (found.directories.len() - 1)
    }

    fn create_duplicate(&self, found: &DirectoryMatch) -> Duplicate {
        let DirectoryMatch { directories, rows } = found;
        let get_name = |file: usize| self.inventory[file].path[directories[0].len() + 1..].to_owned();
        let groups = || rows.iter().filter_map(|row| Some((get_name(row[0]), self.get_group(row[0])?)));
        let key: String = groups().map(|(name, group)| format!("\0{name}\0{:x}", group.content_hash)).collect();
        let is_identical = |file: &usize| rows.binary_search_by_key(file, |row| row[0]).is_ok();
        let content = DirectoryContent {
            identical_files: groups().map(|(name, group)| (name, group.size)).collect(),
            other_source_files: self
                .get_directory_files(&directories[0])
                .filter(|file| !is_identical(file))
                .map(get_name)
                .collect(),
            has_other_copy_files: directories[1..].iter().any(|it| self.get_directory_files(it).len() > rows.len()),
        };
        let hash = xxh3_64(key.as_bytes());
        Duplicate {
            id: create_id(&key),
            kind: DuplicateKind::Directory,
            locations: directories
                .iter()
                .map(|it| self.create_location(it, hash, self.get_directory_files(it)))
                .collect(),
            saved_bytes: self.count_saved_bytes(found),
            excerpt: String::new(),
            directory: Some(content),
        }
    }
}
