//! Git's ignore rules and index for each directory of a scan. `.gitignore` files apply with or without a repository.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use sklink_compiler::Code;
use sklink_git::{EntryMode, IgnorePatterns, Index, Worktree};
use sklink_syntax::name::to_nfc;

use super::result::Scan;
use crate::file_system::{FileKind, FileSystem, is_missing, is_transient};
use crate::real_path;

/// The repository and the ignore files that apply in one directory.
#[derive(Clone, Default)]
pub(super) struct GitRules {
    pub(super) repository: Option<Arc<Repository>>,
    innermost_file: Option<Arc<IgnoreFile>>,
}

pub(super) struct Repository {
    pub(super) top_directory: Utf8PathBuf,
    pub(super) worktree: Worktree,
    /// Read on first use: most scans meet no ignored path.
    index: OnceLock<Index>,
}

struct IgnoreFile {
    directory: Utf8PathBuf,
    patterns: IgnorePatterns,
    outer: Option<Arc<Self>>,
}

impl GitRules {
    pub(super) fn has_patterns(&self) -> bool {
        self.innermost_file.is_some()
    }

    pub(super) fn ignores_path(&self, real: &Utf8Path, is_directory: bool) -> bool {
        let mut files = std::iter::successors(self.innermost_file.as_deref(), |file| file.outer.as_deref());
        files.find_map(|file| file.patterns.match_path(&to_git_path(&file.directory, real), is_directory)) == Some(true)
    }
}

/// Reads git's files for one scan, and collects the errors.
pub(super) struct GitReader<'a> {
    file_system: &'a dyn FileSystem,
    root: &'a Utf8Path,
    root_rules: OnceLock<GitRules>,
    /// The rules at the top of each worktree that the scan has reached, so that its index is read once.
    worktrees: Mutex<FxHashMap<Utf8PathBuf, Option<GitRules>>>,
    errors: Mutex<Scan>,
}

impl<'a> GitReader<'a> {
    pub(super) fn new(file_system: &'a dyn FileSystem, root: &'a Utf8Path) -> Self {
        let (root_rules, worktrees, errors) = Default::default();
        Self { file_system, root, root_rules, worktrees, errors }
    }

    /// Returns the rules that the parent directory of `real` passes on, and whether they ignore `real` or an ancestor.
    pub(super) fn load_rules_at(&self, real: &Utf8Path) -> (GitRules, bool) {
        if real.starts_with(self.root) {
            let root_rules = self.root_rules.get_or_init(|| self.load_enclosing_rules(self.root));
            self.descend_to(root_rules.clone(), self.root, real)
        } else {
            (self.load_enclosing_rules(real), false)
        }
    }

    /// Loads the rules of the repository above `real`. A path that the repository ignores is no part of it.
    fn load_enclosing_rules(&self, real: &Utf8Path) -> GitRules {
        let top_directory = real.ancestors().find(|directory| self.file_system.has_path(&directory.join(".git")));
        match top_directory.map(|top_directory| self.descend_to(GitRules::default(), top_directory, real)) {
            Some((rules, false)) => rules,
            _ => GitRules::default(),
        }
    }

    fn descend_to(&self, mut rules: GitRules, ancestor: &Utf8Path, real: &Utf8Path) -> (GitRules, bool) {
        let (mut current, mut is_ignored) = (ancestor.to_owned(), false);
        for component in real.strip_prefix(ancestor).into_iter().flatten() {
            if self.file_system.has_path(&current.join(".git")) && self.enter_worktree(&mut rules, &current) {
                is_ignored = false;
            }
            self.add_gitignore(&mut rules, &current);
            current.push(component);
            is_ignored |= rules.has_patterns()
                && rules.ignores_path(&current, current != real || self.file_system.is_directory(real));
        }
        (rules, is_ignored)
    }

    /// Replaces `rules` with those of the repository in `directory`. Returns false if there is none.
    pub(super) fn enter_worktree(&self, rules: &mut GitRules, directory: &Utf8Path) -> bool {
        let mut worktrees = self.worktrees.lock().unwrap_or_else(PoisonError::into_inner);
        let opened = worktrees.entry(directory.to_owned()).or_insert_with(|| self.open_worktree(directory));
        opened.clone().map(|opened| *rules = opened).is_some()
    }

    fn open_worktree(&self, directory: &Utf8Path) -> Option<GitRules> {
        let worktree = self.file_system.open_worktree(directory).unwrap_or_else(|error| {
            self.report_error(
                Code::UnreadableRepository,
                &directory.join(".git"),
                &error,
                "only .gitignore files apply",
            );
            None
        })?;
        let repository = Arc::new(Repository { top_directory: directory.to_owned(), worktree, index: OnceLock::new() });
        let mut rules = GitRules { repository: Some(repository.clone()), innermost_file: None };
        for path in &repository.worktree.exclude_files {
            self.add_ignore_file(&mut rules, directory, path);
        }
        Some(rules)
    }

    pub(super) fn add_gitignore(&self, rules: &mut GitRules, directory: &Utf8Path) {
        self.add_ignore_file(rules, directory, &directory.join(".gitignore"));
    }

    fn add_ignore_file(&self, rules: &mut GitRules, directory: &Utf8Path, path: &Utf8Path) {
        let bytes = match self.file_system.read_file(path) {
            Ok(bytes) => bytes,
            // `core.excludesFile` may be a directory or `/dev/null`, and a global file may be another user's.
            Err(error) if is_missing(&error) || !self.is_regular_file(path) => return,
            Err(error) => return self.report_error(Code::Unreadable, path, &error, "its patterns do not apply"),
        };
        let ignores_case = rules.repository.as_ref().is_some_and(|repository| repository.worktree.ignores_case);
        let patterns = IgnorePatterns::from_text(&sklink_syntax::decode_text(&bytes).text, ignores_case);
        if !patterns.is_empty() {
            let outer = rules.innermost_file.take();
            rules.innermost_file = Some(Arc::new(IgnoreFile { directory: directory.to_owned(), patterns, outer }));
        }
    }

    fn is_regular_file(&self, path: &Utf8Path) -> bool {
        self.file_system.read_metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::File)
    }

    pub(super) fn get_index<'r>(&self, repository: &'r Repository) -> &'r Index {
        repository.index.get_or_init(|| {
            self.file_system.read_index(&repository.worktree).unwrap_or_else(|error| {
                let effect = "tracked files that match an ignore pattern are left out";
                self.report_error(Code::UnreadableRepository, &repository.worktree.index_path, &error, effect);
                Index::default()
            })
        })
    }

    /// Whether the index contains `real` or a path below it. No pattern ignores such a path.
    pub(super) fn is_tracked(&self, rules: &GitRules, real: &Utf8Path) -> bool {
        self.query_index(rules, real, |index, path| index.contains_path(path).then_some(())).is_some()
    }

    pub(super) fn is_ignored_and_untracked(&self, real: &Utf8Path) -> bool {
        let (rules, is_ignored) = self.load_rules_at(real);
        is_ignored && !self.is_tracked(&rules, real)
    }

    pub(super) fn get_index_mode(&self, rules: &GitRules, real: &Utf8Path) -> Option<EntryMode> {
        self.query_index(rules, real, Index::get_mode)
    }

    fn query_index<T>(
        &self,
        rules: &GitRules,
        real: &Utf8Path,
        query: impl Fn(&Index, &str) -> Option<T>,
    ) -> Option<T> {
        let repository = rules.repository.as_ref()?;
        let (index, path) = (self.get_index(repository), to_git_path(&repository.top_directory, real));
        // On macOS, git composes the names that the file system stores decomposed.
        query(index, &path).or_else(|| query(index, &to_nfc(&path)))
    }

    fn report_error(&self, code: Code, path: &Utf8Path, error: &io::Error, effect: &str) {
        let path = real_path::to_relative_path(self.root, path);
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let hint = "make it readable; `git status` shows whether git can read it";
        errors.report_problem(code, &path, format!("cannot read `{path}`, so {effect}: {error}"), hint);
        if code == Code::Unreadable && errors.ignore_file_error.is_none() {
            errors.ignore_file_error = errors.problems.last().cloned();
        }
        errors.failed_paths.extend(is_transient(error).then_some(path));
    }

    pub(super) fn take_errors(&self) -> Scan {
        std::mem::take(&mut self.errors.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Returns `real` relative to its ancestor `directory`, with `/` separators.
fn to_git_path<'a>(directory: &Utf8Path, real: &'a Utf8Path) -> Cow<'a, str> {
    let suffix = real.as_str().get(directory.as_str().len()..).unwrap_or_default();
    let path = suffix.trim_start_matches(std::path::is_separator);
    if cfg!(windows) { path.replace('\\', "/").into() } else { path.into() }
}
