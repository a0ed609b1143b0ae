//! The file system that a project reads, with implementations for the operating system, memory and a commit.

mod commit;
mod interface;
mod memory;
mod os;

pub use sklink_git::{Index, Worktree};

pub(crate) use self::commit::CommitFileSystem;
pub use self::interface::{DirectoryEntry, FileKind, FileMetadata, FileSystem};
pub(crate) use self::interface::{is_missing, is_transient};
pub use self::memory::MemoryFileSystem;
pub use self::os::OsFileSystem;
