//! Reports a path that names no file, and suggests the intended file.

use rustc_hash::FxHashMap;
use sklink_syntax::name::{find_similar_names, to_nfc};

use super::context::Lint;
use super::path_context::is_in_sample;
use super::path_use::{PathUse, is_common_name};
use crate::parse::get_content;
use crate::{Code, Db, Document, get_name, paths};

/// The path to write instead of a dead one.
pub(super) struct Correction {
    pub(super) path: String,
    pub(super) is_certain: bool,
}

impl Lint<'_> {
    /// `expected` is the path relative to `owner`.
    pub(super) fn report_missing_file(&mut self, path_use: PathUse, owner: Document, expected: &str) {
        let (db, is_own) = (self.db, owner == self.document);
        if is_own && super::ignored_files::find_ignored_path(db, owner, expected).is_some() {
            return;
        }
        let spellings = [expected, &paths::resolve_path("", path_use.path)].map(|path| to_nfc(path).into_owned());
        let (slashed, file_name) =
            (paths::resolve_path("", &expected.replace('\\', "/")), paths::get_file_name(expected));
        let namesakes = index_by_file_name(db, owner).get(&fold_path(paths::get_file_name(&slashed)));
        let namesakes = namesakes.map_or_default(Vec::as_slice);
        let find_namesake = |predicate: &dyn Fn(&str) -> bool| {
            let mut matching = namesakes.iter().map(String::as_str).filter(|name| predicate(name));
            matching.next().map(|first| (first, matching.next().is_none()))
        };
        let find_spelling = |fold: fn(&str) -> String| {
            find_namesake(&|name| spellings.iter().any(|spelling| fold(spelling) == fold(name)))
        };
        let mut message = format!("`{}` has no file `{expected}`", get_name(db, owner));

        let (code, near) = if let Some((actual, is_unique)) = find_spelling(str::to_lowercase) {
            message = format!("`{}` differs from `{actual}` in letter case, so it fails on Linux", path_use.path);
            (Code::WrongCase, Some((actual, is_unique)))
        } else if let Some(actual) = find_namesake(&|name| name == slashed) {
            message = format!("`{}` has backslashes, which work only on Windows", path_use.path);
            (Code::DeadLink, Some(actual))
        } else if let Some(path) = path_use.link.and_then(|_| self.correct_misplaced_path(path_use)) {
            return self.report_misplaced_path(path_use, path);
        } else if is_own && self.is_foreign_path(path_use, expected, namesakes) {
            return;
        } else if let Some(actual) = find_spelling(fold_path) {
            (Code::DeadLink, Some(actual))
        } else if let Some((actual, is_unique)) =
            find_namesake(&|name| paths::get_file_name(name) == file_name && name != "SKILL.md")
                .filter(|(_, is_unique)| *is_unique || !is_common_name(file_name))
        {
            // A file in another directory may be another file, and so may one with a name that many directories have.
            let (written, mut segments) = (paths::resolve_path("", path_use.path), actual.split('/'));
            let lacks_directory = written.split('/').all(|expected| segments.any(|segment| segment == expected));
            let is_anchored = path_use.link.is_some() || actual.split('/').next() == written.split('/').next();
            let is_certain = is_unique && lacks_directory && is_anchored && !is_common_name(file_name);
            (Code::DeadLink, Some((actual, is_certain)))
        } else if is_own && let Some(other) = self.find_script_owner(path_use, expected) {
            let path = format!("../{}/{expected}", get_name(db, other));
            return self.report_dead_path(
                Code::DeadLink,
                path_use,
                message,
                Some(Correction { path, is_certain: false }),
            );
        } else if self.try_reserve_suggestion() {
            let names = || owner.resources(db).iter().map(|resource| resource.name.as_str());
            let siblings = || names().filter(|name| paths::get_parent(name) == paths::get_parent(expected));
            let near = find_similar_names(file_name, siblings().map(paths::get_file_name));
            let actual = siblings().find(|name| near.first() == Some(&paths::get_file_name(name)));
            (Code::DeadLink, actual.map(|actual| (actual, false)))
        } else {
            (Code::DeadLink, None)
        };
        let correction = near.and_then(|(actual, is_certain)| {
            Some(Correction { path: self.format_corrected_path(path_use, owner, expected, actual)?, is_certain })
        });
        self.report_dead_path(code, path_use, message, correction);
    }

    /// `path` is what `path_use` means.
    pub(super) fn report_misplaced_path(&mut self, path_use: PathUse, path: String) {
        let message = format!("`{}` does not exist relative to this file", path_use.path);
        self.report_dead_path(Code::DeadLink, path_use, message, Some(Correction { path, is_certain: true }));
    }

    pub(super) fn report_dead_path(
        &mut self,
        code: Code,
        path_use: PathUse,
        message: String,
        correction: Option<Correction>,
    ) {
        let file = path_use.page.file;
        if is_in_sample(self.db, file, path_use.range.start) {
            return;
        }
        let mut diagnostic = self.create_diagnostic(code, file, path_use.range.clone(), message);
        if let Some(Correction { path, is_certain }) = correction {
            diagnostic = diagnostic
                .with_hint(if is_certain { format!("write `{path}`") } else { format!("did you mean `{path}`?") })
                .with_fixes(path_use.create_fix(get_content(self.db, file), &path, is_certain));
        }
        self.report_diagnostic(diagnostic);
    }

    /// Returns another skill that has the script of a command, preferably one that the page names.
    fn find_script_owner(&mut self, path_use: PathUse, expected: &str) -> Option<Document> {
        (path_use.call.is_some() && self.try_reserve_suggestion()).then_some(())?;
        let (owners, text) = (self.tracker.find_script_owners(expected), get_content(self.db, path_use.page.file));
        owners.iter().find(|&&owner| text.contains(get_name(self.db, owner))).or(owners.first()).copied()
    }

    /// The text that replaces the path to `expected` with a path to `actual`, a file of `owner`.
    fn format_corrected_path(
        &self,
        path_use: PathUse,
        owner: Document,
        expected: &str,
        actual: &str,
    ) -> Option<String> {
        if owner != self.document {
            return Some(path_use.path.strip_suffix(expected)?.to_owned() + actual);
        }
        let dot = if path_use.path.starts_with("./") { "./" } else { "" };
        match paths::make_relative(
            if path_use.link.is_some() { paths::get_parent(path_use.page.name) } else { "" },
            actual,
        ) {
            path if path.starts_with("../") => Some(path),
            path => Some(format!("{dot}{path}")),
        }
    }
}

/// `path` without the differences of letter case, and of `_` and `-`.
fn fold_path(path: &str) -> String {
    to_nfc(path).to_lowercase().replace('_', "-")
}

/// The paths of a document's files, by their folded last part.
#[salsa::tracked]
fn index_by_file_name(db: &dyn Db, document: Document) -> FxHashMap<String, Vec<String>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    let resources = document.resources(db).iter().map(|resource| resource.name.as_str());
    for name in resources.chain([paths::get_file_name(document.get_path(db))]) {
        index.entry(fold_path(paths::get_file_name(name))).or_default().push(name.to_owned());
    }
    index
}
