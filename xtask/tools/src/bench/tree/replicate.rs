//! Fills a tree with copies of real skills, in one flat directory that every peer can read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::bench::files::{self, get_skill_path};

/// Leaves room for a number within the 64 characters that a name may have.
const MAX_STEM_CHARS: usize = 56;

pub(super) fn find_skills(directory: &Path) -> Result<Vec<PathBuf>> {
    let directory = directory.canonicalize().with_context(|| format!("cannot find {}", directory.display()))?;
    let mut skills = Vec::new();
    let mut walk = WalkDir::new(&directory).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let path = entry?.into_path();
        if let Some(file) = ["SKILL.md", "skill.md"].iter().map(|name| path.join(name)).find(|file| file.is_file()) {
            skills.push(file);
            walk.skip_current_dir();
        }
    }
    ensure!(!skills.is_empty(), "{} contains no SKILL.md", directory.display());
    Ok(skills)
}

/// A skill is named after its directory, with a number added from the second use of that name on.
pub(super) fn copy_skills(originals: &[PathBuf], skills: &Path, size: usize) -> Result<Vec<String>> {
    let mut used_names = HashSet::new();
    let mut names = Vec::new();
    for original in originals.iter().cycle().take(size) {
        let directory = original.parent().context("the skill path has no parent directory")?;
        let directory_name =
            directory.file_name().context("the skill directory has no name")?.to_string_lossy().to_lowercase();
        let mut name = directory_name.replace(|letter: char| !letter.is_alphanumeric(), "-");
        let stem: String = name.chars().take(MAX_STEM_CHARS).collect();
        let mut number = 1;
        while !used_names.insert(name.clone()) {
            number += 1;
            name = format!("{}-{number}", stem.trim_end_matches('-'));
        }
        files::copy_directory(directory, &skills.join(&name))?;
        fs::remove_file(skills.join(&name).join(original.strip_prefix(directory)?))?;
        files::write_file(&get_skill_path(skills, &name), replace_skill_name(&files::read_file(original)?, &name))?;
        names.push(name);
    }
    Ok(names)
}

fn replace_skill_name(text: &str, name: &str) -> String {
    let Some(start) = text.find("\nname:").map(|newline| newline + 1) else { return text.into() };
    let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
    format!("{}name: {name}{}", &text[..start], &text[end..])
}
