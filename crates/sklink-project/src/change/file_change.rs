//! One file's content before and after a change.

use std::sync::Arc;

use camino::Utf8PathBuf;
use sklink_syntax::Edit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// Relative to the project.
    pub path: String,
    /// The decoded text, or an editor's unsaved text. `None` for a new file, and for a change of bytes.
    pub before: Option<String>,
    /// Empty for a deletion, and for a change of bytes.
    pub after: String,
    /// The disjoint edits from `before` to `after`, in order.
    pub edits: Vec<Edit>,
    /// Whether the file loses its byte order mark or its UTF-16 encoding.
    pub converts_to_utf8: bool,
    /// Absolute, with symlinks resolved.
    pub(super) real_path: Utf8PathBuf,
    /// `real_path`, relative to the project. `git apply` follows no symlink.
    pub(super) resolved_path: String,
    /// The file on disk. `None` for a new file.
    pub(super) old: Option<FileContent>,
    /// `None` for a deletion.
    pub(super) new: Option<FileContent>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FileContent {
    pub(super) bytes: Arc<[u8]>,
    pub(super) is_executable: bool,
}

impl FileChange {
    pub fn is_deletion(&self) -> bool {
        self.new.is_none()
    }

    /// Orders the writes. A deletion frees its path, and a new file precedes the edits that refer to it.
    pub(super) fn get_sort_key(&self) -> (bool, bool, &str) {
        (self.new.is_some(), self.old.is_some(), &self.path)
    }
}

/// Encodes `text` with the byte order mark and the encoding of `old_bytes`.
pub(super) fn encode_text(text: &str, old_bytes: &[u8]) -> Vec<u8> {
    const BYTE_ORDER_MARK: &str = "\u{feff}";
    let encode_utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        BYTE_ORDER_MARK.encode_utf16().chain(text.encode_utf16()).flat_map(to_bytes).collect()
    };
    match old_bytes {
        [0xff, 0xfe, ..] => encode_utf16(u16::to_le_bytes),
        [0xfe, 0xff, ..] => encode_utf16(u16::to_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => [BYTE_ORDER_MARK, text].concat().into_bytes(),
        _ => text.as_bytes().to_vec(),
    }
}
