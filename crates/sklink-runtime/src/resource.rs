//! A file of a skill.

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) const MAX_RESOURCE_BYTES: u64 = 256 << 20;
pub(crate) const BINARY_MEDIA_TYPE: &str = "application/octet-stream";

/// A file of a skill, as `build` would emit it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// Relative to the skill, with `/` between directories.
    pub path: String,
    pub bytes: Arc<[u8]>,
}

impl Resource {
    /// The text, if the file is UTF-8 or has a byte order mark.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        let text: Cow<str> = match str::from_utf8(&self.bytes) {
            Ok(text) => text.trim_prefix('\u{feff}').into(),
            Err(_) => Some(sklink_syntax::decode_text(&self.bytes))
                .filter(|decoded| decoded.invalid_at.is_none())?
                .text
                .into(),
        };
        (!text.contains('\0')).then_some(text)
    }

    /// The media type by extension, for the kinds of file that model clients tell apart.
    pub fn media_type(&self) -> &'static str {
        find_media_type(&self.path)
            .unwrap_or_else(|| if self.text().is_some() { "text/plain" } else { BINARY_MEDIA_TYPE })
    }
}

pub(crate) fn find_media_type(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1.to_lowercase().as_str() {
        "md" | "markdown" => "text/markdown",
        "json" => "application/json",
        "html" | "htm" => "text/html",
        "csv" => "text/csv",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "pdf" => "application/pdf",
        "mp3" => "audio/mpeg",
        "wav" => "audio/wav",
        _ => return None,
    })
}
