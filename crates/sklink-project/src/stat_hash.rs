//! Hashes of file metadata, which detect changes without reading the file.

use std::fs::Metadata;
use std::time::Duration;

use sklink_compiler::hash_value;

/// Hashes the length, modification time and identity in `metadata`.
pub(crate) fn hash_metadata(metadata: &Metadata) -> u64 {
    hash_value(&(metadata.len(), metadata.modified().ok(), get_file_identity(metadata)))
}

/// Returns the time since the file last changed.
#[cfg(feature = "watch")]
pub(crate) fn get_file_age(metadata: &Metadata, now: std::time::SystemTime) -> Duration {
    to_epoch_duration(now).abs_diff(get_change_time(metadata))
}

#[cfg(any(feature = "watch", not(unix)))]
fn to_epoch_duration(time: std::time::SystemTime) -> Duration {
    time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default()
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::MetadataExt;

    use super::{Duration, Metadata};

    /// Returns the ctime, which unlike the mtime cannot be set by a program.
    pub(crate) fn get_change_time(metadata: &Metadata) -> Duration {
        Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
    }

    pub(super) fn get_file_identity(metadata: &Metadata) -> (u64, u32) {
        (metadata.ino(), metadata.mode())
    }

    pub(crate) fn is_executable(metadata: &Metadata) -> bool {
        metadata.mode() & 0o100 != 0
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Duration, Metadata};

    pub(crate) fn get_change_time(metadata: &Metadata) -> Duration {
        metadata.modified().map(super::to_epoch_duration).unwrap_or_default()
    }

    pub(super) fn get_file_identity(metadata: &Metadata) -> Option<std::time::SystemTime> {
        metadata.created().ok()
    }

    pub(crate) fn is_executable(_: &Metadata) -> bool {
        false
    }
}

use platform::get_file_identity;
pub(crate) use platform::{get_change_time, is_executable};
