//! Walks a project's directories in parallel to find source files.

mod checkout;
mod filter;
mod generated;
mod git;
mod names;
mod result;
mod scanner;
mod symlinks;
mod walk;

pub(crate) use self::names::is_excluded_name;
pub use self::names::is_private_name;
pub(crate) use self::result::Scan;
pub use self::result::ScannedFile;
pub(crate) use self::scanner::Scanner;
