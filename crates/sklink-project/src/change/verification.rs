//! Applies a change to an overlay of the project, and checks the result.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use camino::Utf8PathBuf;
use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Diagnostic, get_link_attributes};

use super::diagnostics::find_added_diagnostics;
use super::file_change::FileChange;
use super::move_overlay::MoveOverlay;
use super::moves::{list_moved_files, resolve_moves};
use super::overlay::OverlayFileSystem;
use super::patch::format_patch;
use super::rejection::Rejection;
use super::source_change::SourceChange;
use super::symlinks::SymlinkChange;
use crate::file_system::FileSystem;
use crate::project::Project;

/// A command's own condition on the project before and after its change.
pub trait Invariant: Fn(&Project, &Project) -> Result<(), Rejection> {}

impl<F: Fn(&Project, &Project) -> Result<(), Rejection>> Invariant for F {}

#[derive(Clone, Debug, Default)]
pub struct VerifiedChange {
    pub files: Vec<FileChange>,
    /// The paths to rename after `files` are written, each with its new name.
    pub moves: Vec<(String, String)>,
    pub symlinks: Vec<SymlinkChange>,
    /// The diagnostics that the change adds by design.
    pub warnings: Vec<Diagnostic>,
    pub(super) real_moves: Vec<(Utf8PathBuf, Utf8PathBuf)>,
    /// The new path of each moved file, by its old path.
    moved_files: BTreeMap<String, String>,
    result: Option<ChangedProject>,
}

#[derive(Clone)]
struct ChangedProject(Project);

impl fmt::Debug for ChangedProject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("ChangedProject").field(&self.0.root()).finish()
    }
}

impl VerifiedChange {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.moves.is_empty() && self.symlinks.is_empty()
    }

    /// Lists the files that are written or deleted.
    pub fn list_paths(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.path.as_str()).collect()
    }

    /// Formats a patch that `git apply` accepts, unless a file is binary or not UTF-8.
    pub fn format_diff(&self) -> String {
        format_patch(&self.files, &self.moved_files, &self.symlinks)
    }

    /// Returns the in-memory project with this change applied. `None` if no change was verified.
    pub fn get_changed_project(&self) -> Option<&Project> {
        self.result.as_ref().map(|result| &result.0)
    }

    /// Appends `next`, which was verified on [`VerifiedChange::get_changed_project`]. Neither may have moves.
    pub fn append_change(&mut self, next: Self) {
        assert!(self.moves.is_empty() && next.moves.is_empty(), "changes with moves cannot be composed");
        let mut files: BTreeMap<_, _> = self.files.drain(..).map(|file| (file.real_path.clone(), file)).collect();
        for mut file in next.files {
            if let Some(first) = files.remove(&file.real_path) {
                // The edits of `next` are relative to the intermediate text.
                let converts_to_utf8 = first.converts_to_utf8 || file.converts_to_utf8;
                let (after, edits) = Default::default();
                file = FileChange { before: None, after, edits, converts_to_utf8, old: first.old, ..file };
            }
            files.insert(file.real_path.clone(), file);
        }
        self.files = files.into_values().filter(|file| file.old != file.new).collect();
        self.files.sort_by(|a, b| a.get_sort_key().cmp(&b.get_sort_key()));
        self.warnings.extend(next.warnings);
        self.result = next.result.or(self.result.take());
    }
}

impl SourceChange {
    /// Verifies a change that has no invariant of its own. It costs about as much as opening and checking the project.
    pub fn verify(&self, project: &Project) -> Result<VerifiedChange, Rejection> {
        self.verify_with_invariant(project, |_: &Project, _: &Project| Ok(()))
    }

    pub fn verify_with_invariant(
        &self,
        project: &Project,
        invariant: impl Invariant,
    ) -> Result<VerifiedChange, Rejection> {
        let _span = tracing::info_span!("verify_change").entered();
        let mut change = self.resolve_change(project)?;
        if change.is_empty() {
            return Ok(change);
        }
        let overlay = open_overlay(project, &mut change)?;
        let dead_lines = LazyCell::new(|| {
            let dead_links = project
                .collect_diagnostics()
                .into_iter()
                .filter(|it| matches!(it.code, Code::DeadLink | Code::WrongCase));
            dead_links.map(|it| (it.location.path, it.location.start_line)).collect::<FxHashSet<_>>()
        });
        let was_behind_dead_link = |it: &Diagnostic| {
            it.code == Code::DeadAnchor && dead_lines.contains(&(it.location.path.clone(), it.location.start_line))
        };
        let mut rejections = Vec::new();
        for diagnostic in &find_added_diagnostics(project, &overlay, &change.moves) {
            // A link block is added only on request, and always needs a build.
            if diagnostic.code == Code::ShippedUncompiled
                || was_hidden(project, diagnostic)
                || was_behind_dead_link(diagnostic)
            {
                change.warnings.push(diagnostic.clone());
            } else {
                let reason = format!("the change would add {}: {}", diagnostic.code.get_id(), diagnostic.message);
                rejections.push(Rejection::new(&diagnostic.location.path, reason));
            }
        }
        Rejection::require_none(rejections)?;
        invariant(project, &overlay)?;
        Ok(VerifiedChange { result: Some(ChangedProject(overlay)), ..change })
    }

    /// Verifies the files, and that the project still opens. It is for a change whose diagnostics are expected.
    pub fn verify_without_diagnostics(&self, project: &Project) -> Result<VerifiedChange, Rejection> {
        let mut change = VerifiedChange { files: self.resolve_files(project)?, ..VerifiedChange::default() };
        let result = (!change.is_empty()).then(|| open_overlay(project, &mut change)).transpose()?;
        Ok(VerifiedChange { result: result.map(ChangedProject), ..change })
    }

    /// Opens an in-memory project with this change applied, without checking it.
    pub fn preview_project(&self, project: &Project) -> Result<Project, Rejection> {
        open_overlay(project, &mut self.resolve_change(project)?)
    }

    fn resolve_change(&self, project: &Project) -> Result<VerifiedChange, Rejection> {
        let real_moves = resolve_moves(project, &self.moves)?;
        let symlinks = self.symlinks.iter().map(|it| it.resolve_paths(project)).collect::<Result<_, _>>()?;
        let (files, moves) = (self.resolve_files(project)?, self.moves.clone());
        Ok(VerifiedChange { files, moves, symlinks, real_moves, ..VerifiedChange::default() })
    }
}

fn open_overlay(project: &Project, change: &mut VerifiedChange) -> Result<Project, Rejection> {
    let mut file_system: Arc<dyn FileSystem> = Arc::new(OverlayFileSystem::new(project.file_system(), &change.files));
    if !change.moves.is_empty() || !change.symlinks.is_empty() {
        change.moved_files = list_moved_files(&*file_system, project.root(), &change.real_moves);
        file_system = Arc::new(MoveOverlay::new(file_system, project.root(), &change.real_moves, &change.symlinks));
    }
    let mut overlay = project.reopen_on(file_system).map_err(|error| {
        Rejection::new(&error.location.path, format!("the project would not open: {}", error.message))
    })?;
    // An editor's buffer would hide the new content.
    let buffers = project.disk().list_buffers();
    for file in change.files.iter().filter(|file| buffers.iter().any(|(path, _)| *path == file.path)) {
        overlay.set_buffer(&file.path, (!file.edits.is_empty()).then(|| file.after.clone()));
    }
    Ok(overlay)
}

/// Whether `diagnostic` is in a document whose front matter was invalid before the change, so that no lint ran on it.
fn was_hidden(project: &Project, diagnostic: &Diagnostic) -> bool {
    let db = project.db();
    sklink_compiler::find_owner(db, &diagnostic.location.path)
        .is_some_and(|owner| get_link_attributes(db, owner).broken)
}
