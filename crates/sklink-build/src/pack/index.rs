//! The well-known index of Agent Skills discovery, version 0.2.0.

use serde::Serialize;
use sha2::{Digest, Sha256};
use sklink_syntax::FrontMatter;

use super::archive::read_entry_text;

pub(super) const INDEX_FILE: &str = "index.json";
/// Contains the index's archives, which have `SKILL.md` at their root.
pub(super) const INDEX_DIRECTORY: &str = "discovery";

#[derive(Serialize)]
struct Index<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    skills: &'a [IndexEntry],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct IndexEntry {
    pub name: String,
    description: String,
    r#type: &'static str,
    /// Relative to the index.
    pub url: String,
    pub digest: String,
}

impl IndexEntry {
    /// Describes the archive at `url` by its own front matter. Returns `None` if `bytes` is not such an archive.
    pub(super) fn from_archive(url: &str, bytes: &[u8]) -> Option<Self> {
        let fields = FrontMatter::parse_file(&read_entry_text(bytes).ok()?).ok()?.fields;
        let get_text = |key| Some(fields.get_field(key)?.as_text()?.trim().to_owned());
        let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let (name, description) = (get_text("name")?, get_text("description")?);
        Some(Self { name, description, r#type: "archive", url: url.to_owned(), digest: format!("sha256:{digest}") })
    }
}

pub(super) fn format_index(skills: &[IndexEntry]) -> Vec<u8> {
    let index = Index { schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json", skills };
    let mut bytes = serde_json::to_vec_pretty(&index).expect("the keys are strings");
    bytes.push(b'\n');
    bytes
}
