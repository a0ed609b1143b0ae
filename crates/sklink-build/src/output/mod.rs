//! An output directory, which sklink shares with users and other installers.

mod bundle;
mod directory;
mod inspect;
mod journal;
mod lock;
mod plan;
mod recovery;
mod staging;
mod sync;

pub(crate) use self::bundle::{ARCHIVES_SOURCE, Bundle, OutputFile, Payload, SyncResult};
pub(crate) use self::directory::{CachedManifest, Mode, Output};
