//! Why a rename is refused.

use sklink_project::change::Rejection;
use sklink_syntax::name::MAX_LENGTH;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RenameError {
    #[error("only a skill, a catalog, a heading or a file can be renamed")]
    UnsupportedSymbol,
    #[error("a name is up to {MAX_LENGTH} lowercase letters and digits with single hyphens, such as `{example}`")]
    InvalidName { example: String },
    #[error("`{name}` is already the name of {path}")]
    DuplicateName { name: String, path: String },
    #[error("`{path}` is no path inside the project; write a relative path with `/`")]
    InvalidPath { path: String },
    #[error("cannot rename {from}: {to} already exists")]
    PathExists { from: String, to: String },
    #[error("a heading is one line of text; an underlined one cannot start like a list item")]
    InvalidHeading,
    #[error("links could not distinguish `{title}` from another heading of {path}")]
    AmbiguousHeading { title: String, path: String },
    #[error("{path} has a name over several lines; put it on one line first")]
    MultilineValue { path: String },
    #[error("the glob `{glob}` in {path} would no longer match `{new}`; make it match both names first")]
    UnmatchedGlob { glob: String, path: String, new: String },
    #[error(transparent)]
    Rejected(#[from] Rejection),
}
