//! Assigns identical files to duplicates.

use std::ops::Range;

use sklink_compiler::paths;

use super::duplicate::{Duplicate, DuplicateKind, Usage, create_id};
use super::inventory::{FileGroup, InventoryFile, has_shared_name};
use crate::declared::DeclaredRanges;
use crate::finding::PassageLocation;
use crate::inputs::FileList;

/// The state of the assignment. A `usize` named `file` is an index into `inventory`.
pub(super) struct FileSelection<'a> {
    pub(super) inventory: &'a [InventoryFile],
    pub(super) groups: &'a [FileGroup],
    /// The index of each file's group.
    pub(super) group_indexes: Vec<Option<usize>>,
    pub(super) usages: Vec<Usage>,
    /// The files that are a catalog's, are listed as `canonical`, or have included text.
    is_declared: Vec<bool>,
}

impl<'a> FileSelection<'a> {
    pub(super) fn new(
        inventory: &'a [InventoryFile],
        groups: &'a [FileGroup],
        files: &FileList,
        declared: &DeclaredRanges,
    ) -> Self {
        let (mut group_indexes, mut is_declared) = (vec![None; inventory.len()], vec![false; inventory.len()]);
        for (index, group) in groups.iter().enumerate() {
            for &file in &group.members {
                group_indexes[file] = Some(index);
                is_declared[file] =
                    files.find_index(&inventory[file].path).is_some_and(|it| declared.contains_key(&it));
            }
        }
        let get_usage = |file: &InventoryFile| if file.is_shared_source { Usage::Source } else { Usage::Unused };
        Self { inventory, groups, group_indexes, usages: inventory.iter().map(get_usage).collect(), is_declared }
    }

    pub(super) fn get_group(&self, file: usize) -> Option<&'a FileGroup> {
        self.group_indexes[file].map(|index| &self.groups[index])
    }

    pub(super) fn find_file(&self, path: &str) -> Option<usize> {
        self.inventory.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// Returns the files in `directory`, at any depth.
    pub(super) fn get_directory_files(&self, directory: &str) -> Range<usize> {
        let prefix = format!("{directory}/");
        let start = self.inventory.partition_point(|file| file.path < prefix);
        start..start + self.inventory[start..].partition_point(|file| file.path.starts_with(&prefix))
    }

    /// Returns the unused active members of `group`, and the first that is a source: a source never becomes a copy.
    pub(super) fn list_available_members(&self, group: &FileGroup) -> Vec<usize> {
        let members = group.active_members.iter().copied();
        let source = members.clone().find(|&file| self.usages[file] == Usage::Source);
        members.filter(|&file| self.usages[file] == Usage::Unused || Some(file) == source).collect()
    }

    /// Orders the candidates for a source, best first. `files` are the files of the candidate in `directory`.
    pub(super) fn rank_source(&self, directory: &str, mut files: Range<usize>) -> [bool; 4] {
        [
            !files.clone().any(|file| self.usages[file] == Usage::Source),
            // A file outside the skills cannot be a destination.
            files.clone().any(|file| self.inventory[file].skill_path_length.is_some()),
            !files.any(|file| self.is_declared[file]),
            !has_shared_name(directory),
        ]
    }

    pub(super) fn create_location(&self, path: &str, hash: u64, mut files: Range<usize>) -> PassageLocation {
        let declared = files.any(|file| self.is_declared[file] || self.inventory[file].is_shared_source);
        PassageLocation { path: path.to_owned(), start_line: 0, end_line: 0, span: 0..0, hash, declared }
    }

    /// Returns one duplicate for each group that has at least two available members.
    pub(super) fn select_files(&mut self) -> Vec<Duplicate> {
        let mut duplicates = Vec::new();
        for group in self.groups {
            let mut members = self.list_available_members(group);
            if members.len() < 2 {
                continue;
            }
            let rank = |&file: &usize| self.rank_source(paths::get_parent(&self.inventory[file].path), file..file + 1);
            let source = members.iter().copied().min_by_key(rank).unwrap_or_default();
            members.sort_by_key(|&file| file != source);
            members.iter().for_each(|&file| self.usages[file] = Usage::Copy);
            self.usages[source] = Usage::Source;
            let locate =
                |&file: &usize| self.create_location(&self.inventory[file].path, group.content_hash, file..file + 1);
            duplicates.push(Duplicate {
                id: create_id(&format!("\0{:x}", group.content_hash)),
                kind: DuplicateKind::File,
                locations: members.iter().map(locate).collect(),
                saved_bytes: group.size * (members.len() - 1),
                excerpt: String::new(),
                directory: None,
            });
        }
        duplicates
    }
}
