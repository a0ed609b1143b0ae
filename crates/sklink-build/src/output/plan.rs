//! The changes and conflicts in one directory of an output. Planning does not write.

use std::borrow::Cow;
use std::io;

use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Diagnostic, Digest, Location, Source, limits, paths};
use sklink_project::{ContentHash, Disk, Manifest, ManifestEntry, real_path};

use super::bundle::{ARCHIVES_SOURCE, Bundle, Payload};
use super::directory::{Mode, Output};
use super::inspect::{Inspector, PathState};

const EDITED: &str = "was edited since sklink wrote it";

#[derive(Default)]
pub(super) struct Plan {
    pub(super) file_removals: Vec<String>,
    /// The directories at the paths of expected files.
    pub(super) directory_removals: Vec<String>,
    /// The action for each file of the bundle.
    pub(super) actions: Vec<FileAction>,
    /// Each path, with the rest of the sentence that describes its conflict.
    pub(super) conflicts: Vec<(String, Cow<'static, str>)>,
}

pub(super) enum FileAction {
    Keep {
        hash: ContentHash,
        stat_hash: u64,
    },
    /// `hint` explains a difference that a text diff does not show.
    Write {
        hint: Option<&'static str>,
    },
}

impl Output {
    /// Returns what sklink wrote into the bundle's directory, for this project or for one that no longer exists.
    pub(super) fn find_owned_entry(&self, bundle: &Bundle) -> Result<Option<&ManifestEntry>, Diagnostic> {
        if let Some(entry) = self.get_entries().get(bundle.directory) {
            if (entry.source == ARCHIVES_SOURCE) != (bundle.source == ARCHIVES_SOURCE) && self.mode != Mode::Force {
                let message = format!("{} cannot contain both a plugin and archives", self.display_path);
                let conflict = Diagnostic::new(Code::OutputConflict, Location::from_path(&self.display_path), message);
                return Err(conflict
                    .with_hint("give `build` and `pack` separate directories; `--force` replaces the other's files"));
            }
            return Ok(Some(entry));
        }
        let mut projects = self.manifest.projects.iter();
        match projects.find_map(|(project, entries)| Some((project, entries.get(bundle.directory)?))) {
            Some((project, _)) if self.mode != Mode::Force && self.real_path.join(project).is_dir() => {
                let path = self.to_display_path(bundle.directory);
                let project = paths::resolve_path(&self.display_path, project);
                let message = format!("{path} was built by another project, {project}");
                Err(Diagnostic::new(Code::OutputConflict, Location::from_path(path), message).with_hint(
                    "rename one of the skills; `sklink build --force` transfers the directory to this project",
                ))
            }
            other => Ok(other.map(|(_, entry)| entry)),
        }
    }

    pub(super) fn plan_changes(
        &self,
        bundle: &Bundle,
        owned: Option<&ManifestEntry>,
        disk: &Disk,
    ) -> Result<Plan, Diagnostic> {
        let mut planner = Planner {
            output: self,
            disk,
            inspector: Inspector::new(&self.real_path),
            removed_paths: FxHashSet::default(),
            plan: Plan::default(),
        };
        for (name, recorded) in owned.iter().flat_map(|entry| &entry.files) {
            if bundle.files.binary_search_by(|file| file.name.cmp(name)).is_err() {
                let path = paths::join_path(bundle.directory, name);
                planner.plan_removal(&path, *recorded).map_err(self.map_io_error(&path))?;
            }
        }
        for file in &bundle.files {
            let path = paths::join_path(bundle.directory, file.name);
            let recorded = owned.and_then(|entry| entry.files.get(file.name)).copied();
            let action =
                planner.plan_file(&path, file.payload, file.executable, recorded).map_err(self.map_io_error(&path))?;
            planner.plan.actions.push(action);
        }
        Ok(planner.plan)
    }

    /// Returns an error if executing `plan` would change a file or the manifest.
    pub(super) fn check_up_to_date(&self, bundle: &Bundle, plan: Plan) -> Result<(), Diagnostic> {
        let (mut outdated, mut hashes) = (Vec::new(), Vec::new());
        for (file, action) in bundle.files.iter().zip(plan.actions) {
            match action {
                FileAction::Keep { hash, .. } => hashes.push((file.name, hash)),
                FileAction::Write { hint } => outdated.push((paths::join_path(bundle.directory, file.name), hint)),
            }
        }
        outdated.extend(plan.file_removals.into_iter().map(|path| (path, None)));
        let is_recorded = self.get_entries().get(bundle.directory).is_some_and(|entry| {
            entry.source == bundle.source && entry.files.iter().map(|(name, hash)| (name.as_str(), *hash)).eq(hashes)
        });
        match outdated.split_first() {
            Some(((path, hint), others)) => {
                Err(self.create_outdated_error(path, others.len()).with_hints(hint.map(str::to_owned)))
            }
            None if is_recorded => Ok(()),
            None => Err(self.create_outdated_error(Manifest::FILE, 0)),
        }
    }
}

struct Planner<'a> {
    output: &'a Output,
    disk: &'a Disk,
    inspector: Inspector<'a>,
    /// In lowercase, since on a case-insensitive file system a removed file may match an expected name.
    removed_paths: FxHashSet<String>,
    plan: Plan,
}

impl Planner<'_> {
    fn plan_removal(&mut self, path: &str, recorded: ContentHash) -> io::Result<()> {
        // Anything but a regular file was put there by someone else, and is left alone.
        if let PathState::File { digest, .. } = self.inspector.inspect_path(path)? {
            if self.output.mode == Mode::Force || is_unedited(digest, recorded) {
                self.removed_paths.insert(path.to_lowercase());
                self.plan.file_removals.push(path.to_owned());
            } else {
                self.plan.conflicts.push((path.to_owned(), EDITED.into()));
            }
        }
        Ok(())
    }

    fn plan_file(
        &mut self,
        path: &str,
        payload: Payload,
        is_executable: bool,
        recorded: Option<ContentHash>,
    ) -> io::Result<FileAction> {
        let is_forced = self.output.mode == Mode::Force;
        let mut hint = None;
        match self.inspector.inspect_path(path)? {
            PathState::Missing => {}
            PathState::File { .. }
                if recorded.is_none()
                    && self.removed_paths.contains(&path.to_lowercase())
                    && !self.has_exact_name(path)? => {}
            PathState::File { digest, executable, stat_hash } => {
                let expected = match payload {
                    Payload::Bytes(bytes) => Digest::from_bytes(bytes),
                    Payload::Copy(source) => self.disk.digest(source)?,
                };
                if digest == expected && (executable == is_executable || !self.output.compares_modes) {
                    return Ok(FileAction::Keep { hash: ContentHash(digest.content), stat_hash });
                } else if digest == expected {
                    hint = Some("only its executable bit differs; on Windows, set it with `git add --chmod`");
                } else if digest.content == expected.content {
                    hint = Some("only its line endings differ; .gitattributes must treat sources and outputs alike");
                } else if !is_forced && recorded.is_none() {
                    self.plan.conflicts.push((path.to_owned(), "was not written by sklink".into()));
                } else if !is_forced
                    && !recorded.is_some_and(|recorded| is_unedited(digest, recorded))
                    && !self.has_merge_conflict(path, payload)?
                {
                    self.plan.conflicts.push((path.to_owned(), EDITED.into()));
                }
            }
            PathState::Directory => {
                let mut files = self.inspector.list_files(path)?.into_iter();
                match files.find(|file| !is_forced && self.plan.file_removals.binary_search(file).is_err()) {
                    Some(file) => {
                        let file = self.output.to_display_path(&file);
                        let reason = format!("must be a file, but is a directory that contains {file}");
                        self.plan.conflicts.push((path.to_owned(), reason.into()));
                    }
                    None => self.plan.directory_removals.push(path.to_owned()),
                }
            }
            PathState::Blocked(blocker) if !self.removed_paths.insert(blocker.to_lowercase()) => {}
            PathState::Blocked(blocker) if is_forced => self.plan.file_removals.push(blocker),
            PathState::Blocked(blocker) => {
                self.plan.conflicts.push((blocker, "is a symlink or a file that sklink did not write".into()));
            }
        }
        Ok(FileAction::Write { hint })
    }

    /// Whether the file at `path` is stored under exactly that name, and not merely matched case-insensitively.
    fn has_exact_name(&self, path: &str) -> io::Result<bool> {
        Ok(real_path::canonicalize_path(&self.output.real_path.join(path))?.ends_with(path))
    }

    /// Whether git left conflict markers in the file at `path`. Markers that `payload` also contains are content.
    fn has_merge_conflict(&self, path: &str, payload: Payload) -> io::Result<bool> {
        let real_path = self.output.real_path.join(path);
        if real_path.metadata()?.len() > limits::MAX_MARKDOWN_BYTES || !has_conflict_markers(&std::fs::read(real_path)?)
        {
            return Ok(false);
        }
        Ok(!match payload {
            Payload::Bytes(bytes) => has_conflict_markers(bytes),
            Payload::Copy(source) => {
                self.disk.read(source, limits::MAX_MARKDOWN_BYTES).is_ok_and(|bytes| has_conflict_markers(&bytes))
            }
        })
    }
}

/// Whether a file with `digest` has the `recorded` content, or is empty, as after a power failure.
fn is_unedited(digest: Digest, recorded: ContentHash) -> bool {
    digest.content == recorded.0 || digest == Digest::from_bytes(&[])
}

fn has_conflict_markers(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|byte| *byte == b'\n');
    lines.any(|line| line.starts_with(b"<<<<<<<")) && lines.any(|line| line.starts_with(b">>>>>>>"))
}
