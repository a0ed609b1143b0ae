//! Detects renames, and follows files back through them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::log::{CommitLog, PathIndex};
use crate::object_id::ObjectId;
use crate::objects::ObjectReader;
use crate::similarity::pair_renames;

/// One change, in one commit, to a followed file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileRevision {
    /// An index into [`CommitLog::commits`].
    pub commit: usize,
    /// An index into that commit's `changes`.
    pub change: usize,
    /// The caller's index of the file.
    pub file: usize,
}

#[derive(Debug, Default)]
pub struct RenameTrace {
    /// In the order of the commits.
    pub revisions: Vec<FileRevision>,
    /// The followed files that have had each path.
    pub files_by_path: FxHashMap<PathIndex, Vec<usize>>,
    /// The number of blobs that rename detection needed and the repository lacks.
    pub missing_blob_count: usize,
}

impl CommitLog {
    /// Follows the files in `files_by_path` through `commits`, which are ordered newest first.
    pub fn follow_renames(
        &mut self,
        reader: &mut ObjectReader,
        commits: &[usize],
        files_by_path: FxHashMap<PathIndex, Vec<usize>>,
    ) -> Result<RenameTrace> {
        let mut trace = RenameTrace { files_by_path, ..RenameTrace::default() };
        let RenameTrace { revisions, files_by_path, missing_blob_count } = &mut trace;
        for &commit in commits {
            let changes = &self.commits[commit].changes;
            if changes.iter().any(|change| change.old.is_none() && files_by_path.contains_key(&change.path)) {
                *missing_blob_count += self.detect_renames(reader, commit)?;
            }
            let (first, changes) = (revisions.len(), &self.commits[commit].changes);
            for (index, change) in changes.iter().enumerate().filter(|(_, change)| change.new.is_some()) {
                let files = files_by_path.get(&change.path).into_iter().flatten();
                revisions.extend(files.map(|&file| FileRevision { commit, change: index, file }));
            }
            for revision in &revisions[first..] {
                let files = changes[revision.change].renamed_from.map(|path| files_by_path.entry(path).or_default());
                if let Some(files) = files.filter(|files| !files.contains(&revision.file)) {
                    files.push(revision.file);
                }
            }
        }
        Ok(trace)
    }

    /// Sets `renamed_from` in the changes of `commit`, and returns the number of blobs that were missing.
    ///
    /// The result is final only if none was missing: otherwise the next call tries again.
    pub fn detect_renames(&mut self, reader: &mut ObjectReader, commit: usize) -> Result<usize> {
        let entry = &self.commits[commit];
        if entry.are_renames_known {
            return Ok(0);
        }
        let mut deleted: Vec<(PathIndex, ObjectId)> =
            entry.changes.iter().filter(|it| it.new.is_none()).filter_map(|it| Some((it.path, it.old?))).collect();
        let mut deleted_by_blob: FxHashMap<ObjectId, Vec<PathIndex>> = FxHashMap::default();
        deleted.iter().for_each(|&(path, blob)| deleted_by_blob.entry(blob).or_default().push(path));

        let (mut renames, mut added) = (Vec::new(), Vec::new());
        for (index, change) in entry.changes.iter().enumerate() {
            let Some(blob) = change.new.filter(|_| change.old.is_none() || change.renamed_from.is_some()) else {
                continue;
            };
            match deleted_by_blob.get_mut(&blob).and_then(|paths| self.take_closest_path(paths, change.path)) {
                Some(path) => renames.push((index, (path, blob))),
                None => added.push((index, (change.path, blob))),
            }
        }
        deleted.retain(|(path, blob)| deleted_by_blob[blob].contains(path));

        let deleted_extensions: FxHashSet<_> =
            deleted.iter().map(|file| get_extension(self.get_path(file.0))).collect();
        added.retain(|(_, file)| deleted_extensions.contains(get_extension(self.get_path(file.0))));
        let (texts, missing_added_count) = read_texts(reader, added.iter().map(|(_, file)| file.1))?;
        let added_texts: Vec<_> =
            added.iter().zip(&texts).map(|((_, file), text)| (self.get_path(file.0), text.as_str())).collect();
        let (origins, missing_deleted_count) = self.match_by_content(reader, &deleted, &added_texts)?;
        renames.extend(added.iter().zip(origins).filter_map(|(file, origin)| Some((file.0, origin?))));

        let (entry, missing_count) = (&mut self.commits[commit], missing_added_count + missing_deleted_count);
        for change in entry.changes.iter_mut().filter(|change| change.renamed_from.is_some()) {
            (change.renamed_from, change.old) = (None, None);
        }
        for (index, (path, blob)) in renames {
            (entry.changes[index].renamed_from, entry.changes[index].old) = (Some(path), Some(blob));
        }
        entry.are_renames_known = missing_count == 0;
        self.is_modified |= entry.are_renames_known;
        Ok(missing_count)
    }

    /// For each `(path, text)` in `added`, the file in `deleted` that it continues. Also counts the missing blobs.
    #[expect(clippy::type_complexity)]
    pub fn match_by_content(
        &self,
        reader: &mut ObjectReader,
        deleted: &[(PathIndex, ObjectId)],
        added: &[(&str, &str)],
    ) -> Result<(Vec<Option<(PathIndex, ObjectId)>>, usize)> {
        let extensions: FxHashSet<_> = added.iter().map(|file| get_extension(file.0)).collect();
        let candidates: Vec<_> =
            deleted.iter().copied().filter(|file| extensions.contains(get_extension(self.get_path(file.0)))).collect();
        if candidates.is_empty() {
            return Ok((vec![None; added.len()], 0));
        }
        let (texts, missing_count) = read_texts(reader, candidates.iter().map(|file| file.1))?;
        let files: Vec<_> =
            candidates.iter().zip(&texts).map(|(file, text)| (self.get_path(file.0), text.as_str())).collect();
        let origins = pair_renames(&files, added).into_iter().map(|origin| origin.map(|index| candidates[index]));
        Ok((origins.collect(), missing_count))
    }

    /// Removes and returns the entry of `paths` that shares the most trailing components with `path`.
    fn take_closest_path(&self, paths: &mut Vec<PathIndex>, path: PathIndex) -> Option<PathIndex> {
        let count_shared = |other| {
            let components = self.get_path(path).rsplit('/').zip(self.get_path(other).rsplit('/'));
            components.take_while(|(left, right)| left == right).count()
        };
        (0..paths.len()).max_by_key(|&index| count_shared(paths[index])).map(|index| paths.swap_remove(index))
    }
}

fn get_extension(path: &str) -> &str {
    camino::Utf8Path::new(path).extension().unwrap_or_default()
}

/// The text of each blob, which is empty for a binary or missing one, and the number of missing blobs.
fn read_texts(reader: &mut ObjectReader, blobs: impl Iterator<Item = ObjectId>) -> Result<(Vec<String>, usize)> {
    let (mut texts, mut missing_count) = (Vec::new(), 0);
    for blob in blobs {
        let bytes = reader.read_blob(blob)?;
        missing_count += usize::from(bytes.is_none());
        texts.push(bytes.filter(|bytes| !bytes.contains(&0)).map_or_default(String::from_utf8_lossy).into_owned());
    }
    Ok((texts, missing_count))
}
