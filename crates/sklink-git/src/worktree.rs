//! The configuration that decides which files of a worktree git ignores, and how it checks them out.

use std::io;
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use gix::config::Source;

use crate::index::Index;

#[derive(Clone, Debug)]
pub struct Worktree {
    /// The git directory that all worktrees of the repository share.
    pub common_directory: Utf8PathBuf,
    pub index_path: Utf8PathBuf,
    /// `core.excludesFile` and `info/exclude`, in rising precedence. They need not exist.
    pub exclude_files: Vec<Utf8PathBuf>,
    /// The files that these settings come from, or would come from if they existed.
    pub config_files: Vec<Utf8PathBuf>,
    /// `core.ignoreCase`
    pub ignores_case: bool,
    /// `core.symlinks`. If false, a symlink is checked out as a text file that contains its target.
    pub has_symlinks: bool,
    /// `core.fileMode`. If false, the executable bit exists only in the index.
    pub has_file_modes: bool,
    /// `core.sparseCheckout`
    pub is_sparse: bool,
    /// `remote.origin.url`
    pub origin_url: Option<String>,
    object_hash: gix::hash::Kind,
}

impl Worktree {
    /// Opens the worktree whose top-level directory is `path`. Returns `None` if `path/.git` is no repository.
    pub fn open_directory(path: &Utf8Path) -> io::Result<Option<Self>> {
        let dot_git = path.join(".git");
        if !dot_git.is_file() && !dot_git.join("objects").is_dir() {
            return Ok(None);
        }
        // In a hook, `GIT_INDEX_FILE` may belong to another repository; `clone_without_trust` disables such variables.
        // Full trust is safe, since no configured command is run, and checkouts in containers often have another owner.
        let options = gix::open::Options::default().clone_without_trust().with_trust(gix::sec::Trust::Full);
        let repository = gix::open_opts(path, options).map_err(io::Error::other)?;
        let config = repository.config_snapshot();
        let to_utf8 = |file: PathBuf| Utf8PathBuf::try_from(file).map(|file| path.join(file));
        let convert = |file: PathBuf| to_utf8(file).map_err(camino::FromPathBufError::into_io_error);
        let common_directory = convert(repository.common_dir().to_owned())?;

        let excludes_file = match config.trusted_path("core.excludesFile").map_err(io::Error::other)? {
            Some(configured) => Some(configured.to_path_buf()),
            None => gix::path::env::xdg_config("ignore", &mut gix::path::env::var),
        };
        let mut exclude_files = Vec::from_iter(excludes_file.map(convert).transpose()?);
        exclude_files.push(common_directory.join("info/exclude"));

        let user_files = [Source::Git, Source::User].map(|source| source.storage_location(&mut gix::path::env::var));
        let loaded_files = config.plumbing().sections().filter_map(|section| section.meta().path.clone());
        let config_files = loaded_files.chain(user_files.into_iter().flatten());
        let config_files = config_files.chain([repository.git_dir().join("config.worktree")]);
        let mut config_files: Vec<_> = config_files.flat_map(to_utf8).collect();
        config_files.sort_unstable();
        config_files.dedup();

        Ok(Some(Self {
            index_path: convert(repository.index_path())?,
            common_directory,
            exclude_files,
            config_files,
            ignores_case: config.boolean("core.ignoreCase").unwrap_or(false),
            has_symlinks: config.boolean("core.symlinks").unwrap_or(true),
            has_file_modes: config.boolean("core.fileMode").unwrap_or(true),
            is_sparse: config.boolean("core.sparseCheckout").unwrap_or(false),
            origin_url: config.string("remote.origin.url").map(|url| url.to_string()),
            object_hash: repository.object_hash(),
        }))
    }

    /// A repository without an index file has an empty index.
    pub fn read_index(&self) -> io::Result<Index> {
        Index::read_file(&self.index_path, self.object_hash, self.ignores_case)
    }
}
