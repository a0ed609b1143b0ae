//! Checks that a run skipped, reported so that an incomplete result is not mistaken for a clean one.

use std::collections::BTreeSet;
use std::fmt;

use sklink_compiler::paths;
use sklink_git::{CommitLog, Repository};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkippedCheck {
    /// The caller asked for no history.
    HistoryOff,
    NoRepository,
    NothingCommitted,
    Shallow {
        commits: usize,
    },
    /// A partial clone lacks earlier versions of files.
    MissingObjects {
        versions: usize,
    },
    /// The files under this directory belong to another repository.
    Submodule(String),
    /// Git stores `count` files through a content filter, so their earlier versions are not text. `path` is the first.
    Filtered {
        path: String,
        count: usize,
    },
    /// Git's data could not be read, for this reason.
    Unreadable(String),
    /// The project has nothing that drift reads.
    NoFiles,
    /// A file or a directory could not be read.
    File {
        path: String,
        reason: String,
    },
}

/// The skipped checks for those of `file_paths` whose history is not in `log`.
pub(crate) fn list_unread_history<'a>(
    repository: &Repository,
    log: &CommitLog,
    file_paths: impl IntoIterator<Item = &'a str>,
) -> Vec<SkippedCheck> {
    let filtered_files: BTreeSet<&str> = log.head().filtered_files.iter().map(String::as_str).collect();
    let (mut filtered_paths, mut untracked_directories) = (Vec::new(), BTreeSet::new());
    for path in file_paths {
        if filtered_files.contains(path) {
            filtered_paths.push(path);
        } else if log.find_path_index(path).is_none_or(|index| !log.head().files.contains_key(&index)) {
            untracked_directories.extend(paths::iter_ancestors(paths::get_parent(path)));
        }
    }
    let is_other_repository = |directory: &&str| {
        !matches!(paths::get_file_name(directory), "" | "..")
            && (log.head().submodules.iter().any(|submodule| submodule == directory)
                || repository.root().join(directory).join(".git").exists())
    };
    let repositories = untracked_directories.into_iter().filter(is_other_repository).map(str::to_owned);
    let count = filtered_paths.len();
    let filtered = filtered_paths.first().map(|path| SkippedCheck::Filtered { path: path.to_string(), count });
    repositories.map(SkippedCheck::Submodule).chain(filtered).collect()
}

impl SkippedCheck {
    /// Whether a file or its history exists but could not be read, which fails the run.
    pub fn is_read_failure(&self) -> bool {
        !matches!(
            self,
            Self::HistoryOff | Self::NoRepository | Self::NothingCommitted | Self::Submodule(_) | Self::NoFiles
        )
    }

    /// A stable machine-readable identifier.
    pub fn get_code(&self) -> &'static str {
        match self {
            Self::HistoryOff => "history-off",
            Self::NoRepository => "no-repository",
            Self::NothingCommitted => "nothing-committed",
            Self::Shallow { .. } => "shallow-clone",
            Self::MissingObjects { .. } => "partial-clone",
            Self::Submodule(_) => "submodule",
            Self::Filtered { .. } => "filtered-file",
            Self::Unreadable(_) => "unreadable-history",
            Self::NoFiles => "no-files",
            Self::File { .. } => "unreadable-file",
        }
    }

    /// How to enable the skipped check.
    pub fn get_hint(&self) -> String {
        match self {
            Self::HistoryOff => "leave out `--no-history`, or add `--all` to list passages that disagree".into(),
            Self::NoRepository => "run it in a git clone, or add `--all` to list passages that disagree".into(),
            Self::NothingCommitted => "commit them, or add `--all` to list passages that disagree".into(),
            Self::Shallow { .. } => {
                "run `git fetch --unshallow`; in CI set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab); \
                 `--no-history` skips the check"
                    .into()
            }
            Self::MissingObjects { .. } => "run `git fetch --refetch --no-filter`, or clone without `--filter`".into(),
            Self::Submodule(directory) => format!("run `sklink -C {directory} drift`"),
            Self::Filtered { .. } => "list such files under `exclude` in `[drift]`, or add `--no-history`".into(),
            Self::Unreadable(_) => "check the clone with `git fsck`, or clone again without `--filter`".into(),
            Self::NoFiles => {
                "name the project's directory with `-C`, or the skills' directories under `sources` in sklink.toml"
                    .into()
            }
            Self::File { .. } => "make it readable, or list it under `exclude` in sklink.toml".into(),
        }
    }
}

impl fmt::Display for SkippedCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNCHECKED: &str = "stale copies could not be checked";
        match self {
            Self::HistoryOff => write!(f, "stale copies were not checked: history is switched off"),
            Self::NoRepository => write!(f, "{UNCHECKED}: this directory has no git history"),
            Self::NothingCommitted => write!(f, "{UNCHECKED}: none of these files is in git history"),
            Self::Shallow { commits } => {
                write!(f, "older {UNCHECKED}: this is a shallow clone with {commits} of the history's commits")
            }
            Self::MissingObjects { versions } => {
                write!(f, "some {UNCHECKED}: this partial clone lacks {versions} earlier versions of files")
            }
            Self::Submodule(directory) => write!(f, "{UNCHECKED} in {directory}: it is another git repository"),
            Self::Filtered { path, count } => {
                write!(f, "{UNCHECKED} in {path} (1 of {count}): git stores it through a content filter")
            }
            Self::Unreadable(reason) => write!(f, "{UNCHECKED}: git history is unreadable: {reason}"),
            Self::NoFiles => write!(f, "nothing was checked: there is no skill, catalog or instruction file here"),
            Self::File { path, reason } => write!(f, "{path} was not checked: {reason}"),
        }
    }
}
