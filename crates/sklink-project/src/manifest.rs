//! The list of the files that sklink wrote into an output directory. It is machine-independent, so it can be committed.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::file_system::FileSystem;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// Keyed by the project's path relative to the output, then by the directory in the output.
    pub projects: BTreeMap<String, BTreeMap<String, ManifestEntry>>,
}

/// One skill's files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ManifestEntry {
    /// Its directory in the project.
    pub source: String,
    pub files: BTreeMap<String, ContentHash>,
}

/// XXH3 of a file's bytes, with CRLF read as LF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContentHash(pub u64);

impl Default for Manifest {
    fn default() -> Self {
        Self { version: VERSION, projects: BTreeMap::new() }
    }
}

impl Manifest {
    pub const FILE: &str = ".sklink-manifest.json";
    /// The write-ahead log of a build, which exists until the build has saved the manifest.
    pub const JOURNAL_FILE: &str = ".sklink-journal";

    /// The error completes "the manifest …".
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let manifest: Self = match serde_json::from_str(&sklink_syntax::decode_text(bytes).text) {
            _ if Self::has_newer_version(bytes) => return Err("was written by a newer sklink".to_owned()),
            Ok(manifest) => manifest,
            Err(error) => return Err(format!("is invalid: {error}")),
        };
        let mut entries = manifest.projects.values().flatten();
        match entries.find(|(directory, entry)| !entry.has_safe_paths(directory)) {
            Some((directory, _)) => Err(format!("lists a path outside the output, under `{directory}`")),
            None => Ok(manifest),
        }
    }

    /// Parses both sides of a manifest that contains git's conflict markers.
    pub fn parse_conflict(bytes: &[u8]) -> Option<[Self; 2]> {
        let (mut sides, mut is_in_side) = ([String::new(), String::new()], [true, true]);
        for line in sklink_syntax::decode_text(bytes).text.split_inclusive('\n') {
            match line.get(..7) {
                Some("<<<<<<<") => is_in_side = [true, false],
                Some("|||||||") => is_in_side = [false, false],
                Some("=======") => is_in_side = [false, true],
                Some(">>>>>>>") => is_in_side = [true, true],
                _ => sides
                    .iter_mut()
                    .zip(is_in_side)
                    .filter(|(_, is_in)| *is_in)
                    .for_each(|(side, _)| side.push_str(line)),
            }
        }
        let [ours, theirs] = sides.map(|side| Self::from_bytes(side.as_bytes()).ok());
        Some([ours?, theirs?])
    }

    /// Parses the project key, directory and entry on each line of a journal. Truncated lines are skipped.
    pub fn parse_journal(bytes: &[u8]) -> impl Iterator<Item = (String, String, ManifestEntry)> {
        let lines = bytes.split(|byte| *byte == b'\n');
        let entries = lines.filter_map(|line| serde_json::from_slice::<(String, String, ManifestEntry)>(line).ok());
        entries.filter(|(_, directory, entry)| entry.has_safe_paths(directory))
    }

    /// Whether the version, which is written first, is one that this program does not know.
    pub fn has_newer_version(bytes: &[u8]) -> bool {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        !bytes.starts_with(b"{\n  \"version\": 1,")
            && serde_json::from_str(&sklink_syntax::decode_text(bytes).text)
                .is_ok_and(|Versioned { version }| version > VERSION)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec_pretty(self).expect("the keys are strings");
        bytes.push(b'\n');
        bytes
    }

    /// Every file, as a path in the output.
    pub fn iter_paths(&self) -> impl Iterator<Item = String> {
        self.projects.values().flatten().flat_map(|(directory, entry)| entry.iter_paths(directory))
    }
}

impl ManifestEntry {
    pub fn iter_paths(&self, directory: &str) -> impl Iterator<Item = String> {
        self.files.keys().map(move |name| sklink_compiler::paths::join_path(directory, name))
    }

    fn has_safe_paths(&self, directory: &str) -> bool {
        let is_name =
            |part: &str| !(matches!(part, "" | "." | ".." | ".git") || cfg!(windows) && part.contains(['\\', ':']));
        let is_plain = |path: &str| path.split('/').all(is_name);
        (directory.is_empty() || is_plain(directory)) && self.files.keys().all(|name| is_plain(name))
    }
}

impl Serialize for ContentHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0))
    }
}

impl<'de> Deserialize<'de> for ContentHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::from_str_radix(<&str>::deserialize(deserializer)?, 16).map(Self).map_err(serde::de::Error::custom)
    }
}

/// Returns the real paths of the files that sklink wrote into `directory`, if that is an output directory.
pub(crate) fn list_output_files(file_system: &dyn FileSystem, directory: &Utf8Path) -> Option<Vec<Utf8PathBuf>> {
    let [manifest, journal] = [Manifest::FILE, Manifest::JOURNAL_FILE]
        .map(|name| file_system.read_with_limit(&directory.join(name), u64::MAX).ok());
    let mut paths = Vec::new();
    if let Some(bytes) = &manifest {
        match Manifest::from_bytes(bytes) {
            Ok(manifest) => paths.extend(manifest.iter_paths()),
            Err(_) => paths.extend(Manifest::parse_conflict(bytes).iter().flatten().flat_map(Manifest::iter_paths)),
        }
    }
    for (_, entry_directory, entry) in journal.iter().flat_map(|bytes| Manifest::parse_journal(bytes)) {
        paths.extend(entry.iter_paths(&entry_directory));
    }
    (manifest.is_some() || journal.is_some()).then(|| paths.iter().map(|path| directory.join(path)).collect())
}
