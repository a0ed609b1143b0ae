//! The files of a commit, at the paths of the work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use sklink_compiler::hash_value;
use sklink_git::{EntryMode, Index, IndexEntry, ObjectId, ObjectReader, Repository, TreeEntry, Worktree};

use super::interface::{DirectoryEntry, FileKind, FileMetadata, FileSystem};

/// Linux's limit on the symlinks in one path.
const MAX_SYMLINK_COUNT: usize = 40;

/// What git does not store comes from `base`: paths outside the work tree, `.git`, submodules and ignored files.
pub(crate) struct CommitFileSystem {
    base: Arc<dyn FileSystem>,
    repository: Arc<Repository>,
    top_directory: Utf8PathBuf,
    entries: Vec<TreeEntry>,
    directories: FxHashMap<Utf8PathBuf, BTreeMap<String, Node>>,
    /// Idle readers. Each has a cache of pack data, which a new one would lack.
    readers: Mutex<Vec<ObjectReader>>,
    /// The first failure to read a blob.
    failure: OnceLock<String>,
}

#[derive(Clone, Copy)]
enum Node {
    Directory,
    Blob(EntryMode, ObjectId),
    /// The path and everything below it are those of `base`.
    Base,
}

impl CommitFileSystem {
    /// `is_ignored` tells whether git ignores a path of the project directory that `commit` lacks.
    pub(crate) fn new(
        base: Arc<dyn FileSystem>,
        repository: Arc<Repository>,
        commit: ObjectId,
        is_ignored: impl Fn(&str) -> bool,
    ) -> sklink_git::Result<Self> {
        let (root, entries) = (repository.root(), repository.list_tree_entries(commit)?);
        let top_directory = root.ancestors().nth(repository.prefix().matches('/').count()).unwrap_or(root).to_owned();
        let mut directories = FxHashMap::default();
        directories.insert(top_directory.clone(), BTreeMap::from([(".git".to_owned(), Node::Base)]));
        for TreeEntry { path, mode, id } in &entries {
            let mut node = if *mode == EntryMode::Submodule { Node::Base } else { Node::Blob(*mode, *id) };
            let mut path: Utf8PathBuf = top_directory.iter().chain(path.split('/')).collect();
            while let Some(name) = path.file_name().map(str::to_owned) {
                path.pop();
                let is_known = directories.contains_key(&path);
                directories
                    .entry(path.clone())
                    .or_default()
                    .insert(name, std::mem::replace(&mut node, Node::Directory));
                if is_known {
                    break;
                }
            }
        }
        for (directory, children) in &mut directories {
            let Ok(relative) = directory.strip_prefix(root) else { continue };
            let entries = base.read_directory(directory).unwrap_or_default();
            let names: BTreeSet<_> = entries.iter().filter_map(|entry| entry.name.to_str()).collect();
            for name in names {
                if !children.contains_key(name) && is_ignored(&Vec::from_iter(relative.iter().chain([name])).join("/"))
                {
                    children.insert(name.to_owned(), Node::Base);
                }
            }
        }
        let (readers, failure) = Default::default();
        Ok(Self { base, repository, top_directory, entries, directories, readers, failure })
    }

    /// Describes the first file that was requested and could not be read from the repository.
    pub(crate) fn get_failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    /// Returns the canonical form of `path` and its node. A symlink at its end is followed if `follows_last`.
    fn resolve_node(&self, path: &Utf8Path, follows_last: bool) -> io::Result<(Utf8PathBuf, Node)> {
        let mut path = path.to_owned();
        'symlinks: for _ in 0..MAX_SYMLINK_COUNT {
            let (mut real, mut node, mut components) = (Utf8PathBuf::new(), Node::Base, path.components());
            while let Some(component) = components.next() {
                let children = self.directories.get(&real);
                node = match (component, node) {
                    (_, Node::Blob(..)) => return Err(ErrorKind::NotADirectory.into()),
                    (Utf8Component::CurDir, _) => continue,
                    (Utf8Component::ParentDir, _) => {
                        real.pop();
                        Node::Base
                    }
                    _ => {
                        real.push(component);
                        let child =
                            children.map(|children| children.get(component.as_str()).ok_or(ErrorKind::NotFound));
                        child.transpose()?.copied().unwrap_or(Node::Base)
                    }
                };
                if self.directories.contains_key(&real) {
                    node = Node::Directory;
                }
                let rest = components.as_path();
                if let Node::Blob(EntryMode::Symlink, id) = node
                    && (follows_last || !rest.as_str().is_empty())
                {
                    let target = String::from_utf8(self.read_blob(&real, id)?).map_err(io::Error::other)?;
                    real.pop();
                    path = real.join(target).join(rest);
                    continue 'symlinks;
                }
            }
            return Ok((real, node));
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    fn read_blob(&self, path: &Utf8Path, id: ObjectId) -> io::Result<Vec<u8>> {
        let lock_readers = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let idle_reader = lock_readers().pop();
        let mut reader = idle_reader.unwrap_or_else(|| self.repository.create_reader());
        let result = reader.read_blob(id).map(|bytes| bytes.map(<[u8]>::to_vec));
        lock_readers().push(reader);
        let cause = match result {
            Ok(Some(bytes)) => return Ok(bytes),
            Ok(None) => "the repository lacks it, as a partial clone does".to_owned(),
            Err(error) => error.to_string(),
        };
        let path = path.strip_prefix(&self.top_directory).unwrap_or(path);
        Err(io::Error::other(
            self.failure.get_or_init(|| format!("cannot read its version of {path}: {cause}")).clone(),
        ))
    }

    fn get_metadata(&self, real: &Utf8Path, node: Node) -> io::Result<FileMetadata> {
        let (kind, version) = match node {
            Node::Base => return self.base.read_symlink_metadata(real),
            Node::Directory => (FileKind::Directory, 0),
            Node::Blob(EntryMode::Symlink, id) => (FileKind::Symlink, hash_value(&id)),
            Node::Blob(_, id) => (FileKind::File, hash_value(&id)),
        };
        let is_executable = matches!(node, Node::Blob(EntryMode::Executable, _));
        Ok(FileMetadata { kind, is_executable, version, changed_at: Duration::ZERO })
    }
}

impl FileSystem for CommitFileSystem {
    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
        match self.resolve_node(path, true)? {
            (real, Node::Base) => self.base.read_directory(&real),
            (_, Node::Blob(..)) => Err(ErrorKind::NotADirectory.into()),
            (real, Node::Directory) => {
                let to_entry = |(name, &node): (&String, &Node)| {
                    Some(DirectoryEntry::new(name, self.get_metadata(&real.join(name), node).ok()?))
                };
                Ok(self.directories[&real].iter().filter_map(to_entry).collect())
            }
        }
    }

    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        match self.resolve_node(path, true)? {
            (real, Node::Base) => self.base.read_metadata(&real),
            (real, node) => self.get_metadata(&real, node),
        }
    }

    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        let (real, node) = self.resolve_node(path, false)?;
        self.get_metadata(&real, node)
    }

    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        match self.resolve_node(path, true)? {
            (real, Node::Base) => self.base.canonicalize_path(&real),
            (real, _) => Ok(real),
        }
    }

    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
        let bytes = match self.resolve_node(path, true)? {
            (real, Node::Base) => return self.base.open_file(&real),
            (_, Node::Directory) => return Err(ErrorKind::IsADirectory.into()),
            (real, Node::Blob(_, id)) => self.read_blob(&real, id)?,
        };
        let length = bytes.len() as u64;
        Ok((Box::new(Cursor::new(bytes)), length))
    }

    fn open_worktree(&self, path: &Utf8Path) -> io::Result<Option<Worktree>> {
        self.base.open_worktree(path)
    }

    fn read_index(&self, worktree: &Worktree) -> io::Result<Index> {
        if self.base.open_worktree(&self.top_directory)?.is_none_or(|own| own.index_path != worktree.index_path) {
            return self.base.read_index(worktree);
        }
        let to_entry =
            |entry: &TreeEntry| IndexEntry { path: entry.path.clone(), mode: entry.mode, skips_worktree: false };
        Ok(Index::from_entries(self.entries.iter().map(to_entry).collect(), worktree.ignores_case))
    }
}
