pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", .0.probable_cause())]
    Gix(#[from] gix::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("`git {command}` failed: {cause}")]
    Command { command: String, cause: String },
    #[error("no commit has this name")]
    UnknownRevision,
    #[error("it has no commit in common with HEAD")]
    NoMergeBase,
}
