//! Compares two trees recursively.

use std::cmp::Ordering;

use gix::bstr::ByteSlice;
use gix::objs::{FindExt, TreeRefIter, tree::EntryRef};

use crate::error::Result;
use crate::object_id::ObjectId;

/// A regular file that differs between two trees.
#[derive(Debug)]
pub(crate) struct FileDiff {
    /// Relative to the top of the work tree.
    pub(crate) path: String,
    pub(crate) old: Option<ObjectId>,
    pub(crate) new: Option<ObjectId>,
}

#[derive(Debug, Default)]
pub(crate) struct TreeDiff {
    pub(crate) files: Vec<FileDiff>,
    pub(crate) submodules: Vec<String>,
}

/// `old` and `new` are versions of `directory`, which is empty or has a trailing slash.
pub(crate) fn diff_trees(
    repository: &gix::Repository,
    directory: &str,
    old: Option<ObjectId>,
    new: Option<ObjectId>,
) -> Result<TreeDiff> {
    let mut diff = TreeDiff::default();
    let mut directories = vec![(directory.to_owned(), old, new)];
    let (mut old_bytes, mut new_bytes) = (Vec::new(), Vec::new());
    while let Some((directory, old, new)) = directories.pop().filter(|(_, old, new)| old != new) {
        let (old, new) =
            (read_entries(repository, old, &mut old_bytes)?, read_entries(repository, new, &mut new_bytes)?);
        for (old, new) in diff_entries(old, new)? {
            let Some((entry, Ok(name))) = new.or(old).map(|entry| (entry, entry.filename.to_str())) else { continue };
            let [old, new] = [old, new].map(|entry| {
                let entry = entry.filter(|entry| entry.mode.is_tree() || entry.mode.is_blob());
                entry.map(|entry| ObjectId::from_gix(entry.oid))
            });
            if entry.mode.is_tree() {
                directories.push((format!("{directory}{name}/"), old, new));
            } else if entry.mode.is_commit() {
                diff.submodules.push(format!("{directory}{name}"));
            } else if old != new {
                diff.files.push(FileDiff { path: format!("{directory}{name}"), old, new });
            }
        }
    }
    Ok(diff)
}

fn read_entries<'a>(
    repository: &gix::Repository,
    tree: Option<ObjectId>,
    bytes: &'a mut Vec<u8>,
) -> Result<TreeRefIter<'a>> {
    Ok(match tree {
        Some(tree) => repository.objects.find_tree_iter(&tree.to_gix(), bytes)?,
        None => TreeRefIter::from_bytes(&[], repository.object_hash()),
    })
}

type EntryPair<'a> = (Option<EntryRef<'a>>, Option<EntryRef<'a>>);

/// The entries that differ between two sorted trees.
fn diff_entries<'a>(mut old: TreeRefIter<'a>, mut new: TreeRefIter<'a>) -> Result<Vec<EntryPair<'a>>> {
    let mut pairs = Vec::new();
    let (mut left, mut right) = (old.next().transpose()?, new.next().transpose()?);
    loop {
        let order = match (left, right) {
            (None, None) => return Ok(pairs),
            (Some(left), Some(right)) => left.cmp(&right),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
        };
        let pair = (left.filter(|_| order.is_le()), right.filter(|_| order.is_ge()));
        if pair.0.map(|entry| entry.oid) != pair.1.map(|entry| entry.oid) {
            pairs.push(pair);
        }
        if order.is_le() {
            left = old.next().transpose()?;
        }
        if order.is_ge() {
            right = new.next().transpose()?;
        }
    }
}
