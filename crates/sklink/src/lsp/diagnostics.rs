//! The diagnostics that the client displays for each file, and which files must be published again.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lsp_types::{self as lsp, PublishDiagnosticsParams, Uri};
use sklink_compiler::{Database, Diagnostic};
use sklink_ide::{CheckResult, Problem, SearchResult};

use super::buffers::Buffers;
use super::converter::Converter;

#[derive(Default)]
pub(super) struct Diagnostics {
    checked: BTreeMap<String, Vec<Diagnostic>>,
    /// These two are converted when they arrive, because they stay displayed while the text changes.
    linted: BTreeMap<String, Vec<lsp::Diagnostic>>,
    searched: BTreeMap<String, Vec<lsp::Diagnostic>>,
    published: HashMap<String, (Uri, Vec<lsp::Diagnostic>)>,
    /// The files whose diagnostics may differ from the published ones.
    dirty_paths: BTreeSet<String>,
}

impl Diagnostics {
    pub(super) fn get_check_diagnostics(&self, path: &str) -> &[Diagnostic] {
        self.checked.get(path).map_or(&[], Vec::as_slice)
    }

    pub(super) fn iter_background_diagnostics(&self, path: &str) -> impl Iterator<Item = &lsp::Diagnostic> {
        self.linted.get(path).into_iter().chain(self.searched.get(path)).flatten()
    }

    pub(super) fn set_check_result(&mut self, result: CheckResult) {
        let by_path = group_by_path(result.diagnostics.into_iter().map(|it| (it.location.path.clone(), it)));
        if result.is_complete {
            replace_all(&mut self.checked, by_path, &mut self.dirty_paths);
        } else {
            result.changed_paths.iter().for_each(|path| drop(self.checked.remove(path)));
            self.checked.extend(by_path);
        }
        // In a changed text, the same byte offsets can be other columns.
        self.dirty_paths.extend(result.changed_paths);
    }

    pub(super) fn set_search_result(&mut self, buffers: &Buffers, db: Option<&Database>, result: &SearchResult) {
        let converted = Converter::new(&buffers.uris, db).convert_problems(result.iter_problems());
        replace_all(&mut self.searched, group_by_path(converted), &mut self.dirty_paths);
    }

    pub(super) fn set_project_lints(&mut self, buffers: &Buffers, db: Option<&Database>, lints: &[Diagnostic]) {
        let converted = Converter::new(&buffers.uris, db).convert_problems(lints.iter().map(Problem::Diagnostic));
        replace_all(&mut self.linted, group_by_path(converted), &mut self.dirty_paths);
    }

    /// Returns the notifications for the files whose diagnostics differ from the published ones.
    pub(super) fn take_changed(&mut self, buffers: &Buffers, db: Option<&Database>) -> Vec<PublishDiagnosticsParams> {
        let (mut converter, mut notifications) = (Converter::new(&buffers.uris, db), Vec::new());
        let mut paths = Vec::from_iter(std::mem::take(&mut self.dirty_paths));
        // Open files come first.
        paths.sort_by_key(|path| buffers.get_buffer(path).is_none());
        for path in paths {
            let checked =
                self.get_check_diagnostics(&path).iter().map(|it| converter.convert_problem(Problem::Diagnostic(it)));
            let current: Vec<_> = checked.chain(self.iter_background_diagnostics(&path).cloned()).collect();
            let (uri, mut displayed) = (buffers.uris.to_uri(&path), Vec::new());
            match self.published.remove(&path) {
                Some((published_uri, diagnostics)) if published_uri == uri => displayed = diagnostics,
                // The client has opened the file under another URI.
                Some((published_uri, _)) => {
                    notifications.push(PublishDiagnosticsParams::new(published_uri, None, Vec::new()))
                }
                None => {}
            }
            if displayed != current {
                let version = buffers.get_buffer(&path).map(|buffer| buffer.version);
                notifications.push(PublishDiagnosticsParams::new(uri.clone(), version, current.clone()));
            }
            self.published.extend((!current.is_empty()).then_some((path, (uri, current))));
        }
        notifications
    }
}

fn group_by_path<T>(items: impl Iterator<Item = (String, T)>) -> BTreeMap<String, Vec<T>> {
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    items.for_each(|(path, item)| by_path.entry(path).or_default().push(item));
    by_path
}

/// Sets `stored` to `current`, and adds each path whose value differs to `dirty_paths`.
fn replace_all<T: PartialEq>(
    stored: &mut BTreeMap<String, T>,
    current: BTreeMap<String, T>,
    dirty_paths: &mut BTreeSet<String>,
) {
    let mut previous = std::mem::replace(stored, current);
    dirty_paths.extend(
        stored
            .iter()
            .filter(|&(path, value)| previous.remove(path).as_ref() != Some(value))
            .map(|(path, _)| path.clone()),
    );
    dirty_paths.extend(previous.into_keys());
}
