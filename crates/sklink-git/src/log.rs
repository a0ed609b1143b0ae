//! Every commit that was read, with the files that it changed.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::object_id::ObjectId;
use crate::objects::{Commit, CommitHeader, ObjectReader};
use crate::repository::Repository;
use crate::tree_diff::FileDiff;

/// An interned path; see [`CommitLog::get_path`].
pub type PathIndex = u32;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CommitLog {
    scope: LogScope,
    /// Whether the log covers the whole work tree, because a commit moved files into the directory of `scope`.
    is_widened: bool,
    paths: Vec<String>,
    /// Parents precede their children. Commits of other branches are retained, so that switching back is cheap.
    pub(crate) commits: Vec<CommitEntry>,
    head_id: Option<ObjectId>,
    head: Snapshot,
    /// Rebuilt from `paths` by [`Self::update_to_head`] after deserialization.
    #[serde(skip)]
    path_indexes: FxHashMap<String, PathIndex>,
    #[serde(skip)]
    pub(crate) is_modified: bool,
}

/// Everything besides the commits that the log depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct LogScope {
    project_prefix: String,
    /// The deepest directory that contains the project and all of its files: empty, or with a trailing slash.
    directory: String,
    shallow_commits: Vec<ObjectId>,
    filter_names: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CommitEntry {
    pub id: ObjectId,
    tree: ObjectId,
    /// Indexes into [`CommitLog::commits`].
    pub parents: Vec<u32>,
    /// The commit time, increased where needed to exceed that of every parent.
    monotonic_time: i64,
    pub commit: Commit,
    /// For a merge, the files that differ from every parent, once for each parent.
    pub changes: Vec<FileChange>,
    pub(crate) are_renames_known: bool,
}

/// `old` is None for an added file, and `new` for a deleted one.
#[derive(Debug, Serialize, Deserialize)]
pub struct FileChange {
    pub path: PathIndex,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
    /// Set, with `old`, by [`CommitLog::detect_renames`]. The deletion of that path remains a separate change.
    pub renamed_from: Option<PathIndex>,
}

/// The files of one commit.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub files: FxHashMap<PathIndex, ObjectId>,
    pub submodules: Vec<String>,
    /// The files whose blobs are the output of a content filter, such as Git LFS or git-crypt. Set for HEAD only.
    pub filtered_files: Vec<String>,
}

impl CommitLog {
    /// Reads the new commits, and returns the indexes of those reachable from `head`, newest first.
    ///
    /// The log covers the project directory and each of `paths`. After an error it contains no partial commit.
    pub fn update_to_head<'a>(
        &mut self,
        repository: &Repository,
        head: ObjectId,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<usize>> {
        let scope = LogScope::new(repository, paths)?;
        if self.scope != scope {
            *self = Self { scope, ..Self::default() };
        }
        if self.path_indexes.len() != self.paths.len() {
            self.path_indexes = self.paths.iter().cloned().zip(0..).collect();
        }
        if self.head_id != Some(head) {
            let known_count = self.commits.len();
            let has_incoming_move =
                self.read_commits(repository, head).inspect_err(|_| self.commits.truncate(known_count))?;
            if has_incoming_move {
                *self = Self { scope: self.scope.clone(), is_widened: true, ..Self::default() };
                self.read_commits(repository, head).inspect_err(|_| self.commits.clear())?;
            }
            let filtered_files = repository.list_filtered_files(&self.scope.filter_names)?;
            self.head = Snapshot { filtered_files, ..self.read_snapshot(repository, head)? };
            (self.head_id, self.is_modified) = (Some(head), true);
        }
        let mut indexes = self.list_reachable(&[head]);
        indexes.sort_by_key(|&index| std::cmp::Reverse((self.commits[index].monotonic_time, self.commits[index].id)));
        Ok(indexes)
    }

    pub fn commits(&self) -> &[CommitEntry] {
        &self.commits
    }

    /// The files of the commit that was last passed to [`Self::update_to_head`].
    pub fn head(&self) -> &Snapshot {
        &self.head
    }

    pub fn get_path(&self, index: PathIndex) -> &str {
        &self.paths[index as usize]
    }

    pub fn find_path_index(&self, path: &str) -> Option<PathIndex> {
        self.path_indexes.get(path).copied()
    }

    pub fn is_shallow(&self) -> bool {
        !self.scope.shallow_commits.is_empty()
    }

    /// Whether the log has changed since the last call, and is worth persisting.
    pub fn take_modified(&mut self) -> bool {
        std::mem::take(&mut self.is_modified)
    }

    /// The indexes of the commits in the log that are among `tips` or their ancestors, children first.
    pub fn list_reachable(&self, tips: &[ObjectId]) -> Vec<usize> {
        let mut is_reachable = vec![false; self.commits.len()];
        let mut indexes = Vec::new();
        for (index, entry) in self.commits.iter().enumerate().rev() {
            if is_reachable[index] || tips.contains(&entry.id) {
                entry.parents.iter().for_each(|&parent| is_reachable[parent as usize] = true);
                indexes.push(index);
            }
        }
        indexes
    }

    /// The files of any commit, within the directory that the log covers.
    pub fn read_snapshot(&mut self, repository: &Repository, commit: ObjectId) -> Result<Snapshot> {
        let mut reader = repository.create_reader();
        let tree = reader.read_header(commit)?.tree;
        let diff = reader.diff_directory(self.get_directory(), None, tree)?;
        let files = diff.files.iter().filter_map(|file| Some((self.intern_path(repository, &file.path), file.new?)));
        let submodules = diff.submodules.iter().map(|path| repository.to_project_path(path)).collect();
        Ok(Snapshot { files: files.collect(), submodules, filtered_files: Vec::new() })
    }

    fn get_directory(&self) -> &str {
        if self.is_widened { "" } else { &self.scope.directory }
    }

    /// Appends the ancestors of `head` that the log lacks. Returns whether one moves a file into the log's directory.
    fn read_commits(&mut self, repository: &Repository, head: ObjectId) -> Result<bool> {
        let first_new = self.commits.len();
        self.read_headers(&mut repository.create_reader(), head)?;
        // Newest first is the order in which git packs trees as deltas.
        let diffs: Vec<_> = (self.commits[first_new..].par_iter().rev())
            .map_init(
                || repository.create_reader().with_tree_cache(),
                |reader, entry| {
                    let files = self.diff_commit(reader, entry)?;
                    Ok((self.has_incoming_move(reader, entry, &files)?, files))
                },
            )
            .collect::<Result<_>>()?;
        let has_incoming_move = diffs.iter().any(|diff| diff.0);
        for (index, (_, files)) in (first_new..self.commits.len()).rev().zip(diffs) {
            let to_change = |FileDiff { path, old, new }| FileChange {
                path: self.intern_path(repository, &path),
                old,
                new,
                renamed_from: None,
            };
            self.commits[index].changes = files.into_iter().map(to_change).collect();
        }
        Ok(has_incoming_move)
    }

    fn read_headers(&mut self, reader: &mut ObjectReader, head: ObjectId) -> Result<()> {
        let mut indexes: FxHashMap<ObjectId, u32> = self.commits.iter().map(|entry| entry.id).zip(0..).collect();
        let mut pending: Vec<(ObjectId, Option<CommitHeader>)> = vec![(head, None)];
        while let Some((id, header)) = pending.pop() {
            if indexes.contains_key(&id) {
                continue;
            }
            let Some(CommitHeader { parents, tree, commit, commit_time }) = header else {
                let mut header = reader.read_header(id)?;
                header.parents.retain(|_| !self.scope.shallow_commits.contains(&id));
                let parents = header.parents.clone();
                pending.push((id, Some(header)));
                pending.extend(parents.into_iter().map(|parent| (parent, None)));
                continue;
            };
            let parents: Vec<u32> = parents.iter().map(|parent| indexes[parent]).collect();
            let parent_times = parents.iter().map(|&parent| self.commits[parent as usize].monotonic_time + 1);
            let monotonic_time = parent_times.fold(commit_time, i64::max);
            indexes.insert(id, self.commits.len() as u32);
            let changes = Vec::new();
            self.commits.push(CommitEntry {
                id,
                tree,
                parents,
                monotonic_time,
                commit,
                changes,
                are_renames_known: false,
            });
        }
        Ok(())
    }

    fn diff_commit(&self, reader: &mut ObjectReader, entry: &CommitEntry) -> Result<Vec<FileDiff>> {
        let mut diff_parent = |parent: Option<&u32>| {
            let old = parent.map(|&parent| self.commits[parent as usize].tree);
            reader.diff_directory(self.get_directory(), old, entry.tree).map(|diff| diff.files)
        };
        let mut files = diff_parent(entry.parents.first())?;
        for parent in entry.parents.iter().skip(1) {
            if !files.is_empty() {
                let collect_paths =
                    |files: &[FileDiff]| files.iter().map(|file| file.path.clone()).collect::<FxHashSet<_>>();
                let other_files = diff_parent(Some(parent))?;
                let common_paths = &collect_paths(&files) & &collect_paths(&other_files);
                files.extend(other_files);
                files.retain(|file| common_paths.contains(&file.path));
            }
        }
        Ok(files)
    }

    /// Whether `entry` deletes a file outside the log's directory, and adds one of that name among `files`.
    fn has_incoming_move(&self, reader: &mut ObjectReader, entry: &CommitEntry, files: &[FileDiff]) -> Result<bool> {
        fn get_file_name(file: &FileDiff) -> &str {
            file.path.rsplit('/').next().unwrap_or_default()
        }
        let (directory, &[parent]) = (self.get_directory(), &entry.parents[..]) else { return Ok(false) };
        let added_files = files.iter().filter(|file| !directory.is_empty() && file.old.is_none());
        let added_names: FxHashSet<&str> = added_files.map(get_file_name).collect();
        if added_names.is_empty() {
            return Ok(false);
        }
        let all_files = reader.diff_directory("", Some(self.commits[parent as usize].tree), entry.tree)?.files;
        let mut deleted_files = all_files.iter().filter(|file| file.new.is_none() && !file.path.starts_with(directory));
        Ok(deleted_files.any(|file| added_names.contains(get_file_name(file))))
    }

    fn intern_path(&mut self, repository: &Repository, repository_path: &str) -> PathIndex {
        *self.path_indexes.entry(repository.to_project_path(repository_path)).or_insert_with_key(|path| {
            self.paths.push(path.clone());
            self.paths.len() as PathIndex - 1
        })
    }
}

impl LogScope {
    fn new<'a>(repository: &Repository, paths: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut directory = repository.prefix();
        let outside_paths = paths.into_iter().filter(|path| path.starts_with("../"));
        for path in outside_paths.filter_map(|path| repository.to_repository_path(path)) {
            while !path.starts_with(directory) {
                directory = &directory[..directory[..directory.len() - 1].rfind('/').map_or(0, |slash| slash + 1)];
            }
        }
        Ok(Self {
            project_prefix: repository.prefix().to_owned(),
            directory: directory.to_owned(),
            shallow_commits: repository.read_shallow_commits()?,
            filter_names: repository.list_filter_names(),
        })
    }
}
