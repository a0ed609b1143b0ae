//! Loading of the manifest, with recovery from a kill, a power failure or a merge conflict.

use std::io::ErrorKind;

use sklink_compiler::{Code, Diagnostic, Location, paths};
use sklink_project::{ContentHash, Manifest};

use super::directory::{Mode, Output};
use super::inspect::{Inspector, PathState};

impl Output {
    pub(super) fn load_manifest(&mut self) -> Result<(), Diagnostic> {
        let Some(bytes) = self.read_optional_file(Manifest::FILE)? else { return Ok(()) };
        let error = match Manifest::from_bytes(&bytes) {
            Ok(manifest) => {
                self.manifest = manifest;
                return Ok(());
            }
            Err(error) => error,
        };
        self.is_changed = true;
        if let Some(sides) = Manifest::parse_conflict(&bytes) {
            return self.merge_conflict_sides(sides);
        }
        let hint = if Manifest::has_newer_version(&bytes) {
            "upgrade sklink"
        } else if self.mode == Mode::Force || bytes.is_empty() {
            // A power failure can leave the file empty.
            return Ok(());
        } else {
            "restore it, or run `sklink build --force` to replace it and every output file that differs"
        };
        let location = Location::from_path(self.to_display_path(Manifest::FILE));
        Err(Diagnostic::new(Code::OutputConflict, location, format!("the manifest {error}")).with_hint(hint))
    }

    /// Takes the union of both sides. A file that both sides rebuilt contains git's merge result, so its current
    /// content counts as written by sklink.
    fn merge_conflict_sides(&mut self, [mut ours, theirs]: [Manifest; 2]) -> Result<(), Diagnostic> {
        let mut inspector = Inspector::new(&self.real_path);
        for (project, entries) in theirs.projects {
            for (directory, their_entry) in entries {
                let entries = ours.projects.entry(project.clone()).or_default();
                let entry = entries.entry(directory.clone()).or_insert_with(|| their_entry.clone());
                for (name, their_hash) in their_entry.files {
                    let path = paths::join_path(&directory, &name);
                    let hash = entry.files.entry(name).or_insert(their_hash);
                    if *hash != their_hash
                        && let PathState::File { digest, .. } =
                            inspector.inspect_path(&path).map_err(self.map_io_error(&path))?
                    {
                        *hash = ContentHash(digest.content);
                    }
                }
            }
        }
        self.manifest = ours;
        Ok(())
    }

    /// Adds to the manifest the files that a killed build logged and wrote, and removes the directories that it
    /// created for the others.
    pub(super) fn replay_journal(&mut self) -> Result<(), Diagnostic> {
        let Some(bytes) = self.read_optional_file(Manifest::JOURNAL_FILE)? else { return Ok(()) };
        (self.is_changed, self.is_manifest_unchanged) = (true, false);
        let mut inspector = Inspector::new(&self.real_path);
        for (project, directory, logged_entry) in Manifest::parse_journal(&bytes) {
            for (name, logged_hash) in logged_entry.files {
                let path = paths::join_path(&directory, &name);
                match inspector.inspect_path(&path).map_err(self.map_io_error(&path))? {
                    PathState::File { digest, .. } if digest.content == logged_hash.0 => {
                        let entries = self.manifest.projects.entry(project.clone()).or_default();
                        let entry = entries.entry(directory.clone()).or_default();
                        entry.source.clone_from(&logged_entry.source);
                        entry.files.insert(name, logged_hash);
                    }
                    PathState::Missing if self.mode != Mode::Check => inspector.remove_empty_ancestors(&path),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn read_optional_file(&self, name: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        match std::fs::read(self.real_path.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            result => result.map(Some).map_err(self.map_io_error(name)),
        }
    }
}
