#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Settings(String),
    #[error("no finding has the id `{0}`; `sklink drift --all` lists the ids")]
    UnknownId(String),
    #[error("no duplicate has the id `{0}`; `sklink duplicates` lists the ids")]
    UnknownDuplicate(String),
    #[error("several findings have an id that starts with `{0}`; write more of it")]
    AmbiguousId(String),
    #[error(
        "cannot compare with `{revision}`: {cause}; in CI, fetch the base branch with its history (`fetch-depth: 0`)"
    )]
    Since { revision: String, cause: String },
    #[error("{0}")]
    Extract(String),
    #[error(transparent)]
    Rejected(#[from] sklink_project::change::Rejection),
}
