//! Zip archives whose bytes depend only on the paths, the contents and the executable bits of their files.

use std::io::{Cursor, Read, Write};

use sklink_compiler::Linked;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipArchive, ZipWriter};

#[derive(PartialEq, Eq)]
pub(super) struct SkillFile {
    /// Relative to the skill.
    pub(super) path: String,
    pub(super) bytes: Vec<u8>,
    pub(super) executable: bool,
}

/// An archive, with the files that it was created from.
pub(super) struct Archive {
    pub(super) bytes: Vec<u8>,
    files: Vec<SkillFile>,
}

impl Archive {
    /// Stores `files`, which are sorted by path, under `directory`. A file that `previous` has is not compressed again.
    pub(super) fn from_files(files: Vec<SkillFile>, directory: &str, previous: Option<&Self>) -> ZipResult<Self> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let mut reader = previous.map(|previous| ZipArchive::new(Cursor::new(&previous.bytes))).transpose()?;
        let previous_files = previous.map_or_default(|previous| previous.files.as_slice());
        for file in &files {
            let name = sklink_compiler::paths::join_path(directory, &file.path);
            let index = previous_files.binary_search_by(|other| other.path.cmp(&file.path)).ok();
            if let Some((reader, index)) = reader.as_mut().zip(index.filter(|&index| previous_files[index] == *file)) {
                writer.raw_copy_file_rename(reader.by_index_raw(index)?, name)?;
                continue;
            }
            // `DEFAULT` has the fixed timestamp 1980-01-01.
            let options =
                SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Deflated).system(System::Unix);
            writer.start_file(name, options.unix_permissions(if file.executable { 0o755 } else { 0o644 }))?;
            writer.write_all(&file.bytes)?;
        }
        Ok(Self { bytes: writer.finish()?.into_inner(), files })
    }
}

/// Returns the text of `SKILL.md` at the root of the archive in `bytes`.
pub(super) fn read_entry_text(bytes: &[u8]) -> ZipResult<String> {
    let mut text = String::new();
    ZipArchive::new(Cursor::new(bytes))?.by_name(Linked::ENTRY)?.read_to_string(&mut text)?;
    Ok(text)
}
