//! A temporary project for benchmarks.

mod edit;
mod generate;
mod links;
mod prose;
mod replicate;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;

pub(super) use self::edit::Edit;
use self::edit::EditTarget;
use super::files;

/// Where a tree's skills come from.
pub(super) enum Source {
    /// Seeded skills with references, scripts and assets.
    Generated,
    /// Seeded skills that are a SKILL.md of about this size and nothing else.
    SingleFiles { bytes: usize },
    /// The SKILL.md files of real skills.
    Real(Vec<PathBuf>),
}

impl Source {
    pub(super) fn from_directory(directory: &Path) -> Result<Self> {
        replicate::find_skills(directory).map(Self::Real)
    }

    pub(super) fn get_skill_count(&self) -> Option<usize> {
        if let Self::Real(skills) = self { Some(skills.len()) } else { None }
    }
}

pub(super) struct Tree {
    /// In the system's temporary directory, so that this repository's ignore rules and history do not apply.
    temp_directory: TempDir,
    names: Vec<String>,
    edit_target: EditTarget,
}

impl Tree {
    pub(super) fn new(source: &Source, size: usize) -> Result<Self> {
        let temp_directory = tempfile::Builder::new().prefix("sklink-bench-").tempdir()?;
        let skills = temp_directory.path().join("project/skills");
        fs::create_dir_all(temp_directory.path().join("project/catalogs"))?;
        let names: Result<Vec<String>> = match source {
            Source::Generated => (0..size).map(|index| generate::write_skill(&skills, index)).collect(),
            Source::SingleFiles { bytes } => {
                (0..size).map(|index| generate::write_single_file_skill(&skills, index, *bytes)).collect()
            }
            Source::Real(originals) => replicate::copy_skills(originals, &skills, size),
        };
        let names = names?;
        let edit_target = EditTarget::from_skill(&skills, &names[0])?;
        Ok(Self { temp_directory, names, edit_target })
    }

    pub(super) fn count_skills(&self) -> usize {
        self.names.len()
    }

    pub(super) fn get_names(&self) -> &[String] {
        &self.names
    }

    /// Returns a skill that no edit changes, unless it is the only skill.
    pub(super) fn get_last_name(&self) -> &str {
        &self.names[self.names.len() - 1]
    }

    pub(super) fn get_root(&self) -> PathBuf {
        self.temp_directory.path().join("project")
    }

    pub(super) fn get_skills_directory(&self) -> PathBuf {
        self.get_root().join("skills")
    }

    pub(super) fn get_output_directory(&self) -> PathBuf {
        self.get_root().join("dist/skills")
    }

    /// A path beside the project, on the same file system and removed with it.
    pub(super) fn get_scratch_path(&self, name: &str) -> PathBuf {
        self.temp_directory.path().join(name)
    }

    /// Removes the output and the cache.
    pub(super) fn remove_build_outputs(&self) -> Result<()> {
        files::remove_directory(&self.get_root().join("dist"))?;
        files::remove_directory(&self.get_root().join(".sklink"))
    }

    pub(super) fn ensure_skills_exist(&self, output: &Path) -> Result<()> {
        for name in &self.names {
            ensure!(files::get_skill_path(output, name).is_file(), "`{name}` is missing from {}", output.display());
        }
        Ok(())
    }

    /// A new change to one sentence: of a shared section where the tree has links, else of one skill.
    pub(super) fn create_edit(&self) -> Edit {
        self.edit_target.create_edit(self.get_output_directory())
    }

    /// A new change to one skill of a peer's copy of this tree.
    pub(super) fn create_peer_edit(&self, skills: &Path, output: PathBuf) -> Result<Edit> {
        Ok(EditTarget::from_skill(skills, &self.names[0])?.create_edit(output))
    }
}
