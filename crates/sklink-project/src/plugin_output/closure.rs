//! The transitive closure of the files that one plugin refers to.

use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Db, Dependency, Document, paths};

use super::package::{Package, iter_descendants};
use super::references::{PathReference, ReferenceKind, find_file_references, has_script_extension};

/// Only a reference to one of their files ships anything of these directories.
const TEST_DIRECTORIES: [&str; 6] = ["test", "tests", "__tests__", "fixtures", "__fixtures__", "evals"];
/// The pages that describe the repository, and whose links the plugin does not need. In uppercase.
const REPOSITORY_PAGES: [&str; 8] =
    ["README", "CHANGELOG", "CONTRIBUTING", "SECURITY", "LICENSE", "AGENTS", "CLAUDE", "GEMINI"];
/// What a runtime or a package manager reads in the directories above a script, by the script's extensions.
const PROJECT_FILES: [(&[&str], &[&str]); 3] = [
    (
        &["js", "mjs", "cjs", "ts", "mts", "cts"],
        &[
            "package.json",
            "package-lock.json",
            "npm-shrinkwrap.json",
            "bun.lock",
            "pnpm-lock.yaml",
            "yarn.lock",
            "tsconfig.json",
            "deno.json",
        ],
    ),
    (&["py"], &["pyproject.toml", "uv.lock", "requirements.txt", ".python-version", "__init__.py"]),
    (&["rb"], &["Gemfile", "Gemfile.lock"]),
];
const MODULE_SUFFIXES: [&str; 8] = [".js", ".mjs", ".cjs", ".ts", ".tsx", ".json", ".py", ".rb"];
const PYTHON_PATH_DIRECTORIES: [&str; 4] = ["", "src", "lib", "scripts"];

/// The file that contains a reference.
#[derive(Clone, Copy)]
pub(super) struct Referrer<'a> {
    /// Its directory in the output.
    pub(super) directory: &'a str,
    /// The directory of its skill in the output.
    pub(super) skill_directory: Option<&'a str>,
    pub(super) is_script: bool,
}

pub(super) struct Closure<'p, 'a> {
    pub(super) package: &'p mut Package<'a>,
    plugin_directory: &'p str,
    /// The files whose references are followed, and those among them that are not read yet.
    reached_files: FxHashSet<String>,
    pending_files: Vec<String>,
    /// Each with whether the references of its scripts are followed.
    shipped_directories: FxHashSet<(String, bool)>,
    has_reported_output: bool,
}

impl<'p, 'a> Closure<'p, 'a> {
    pub(super) fn new(package: &'p mut Package<'a>, plugin_directory: &'p str) -> Self {
        let (reached_files, pending_files, shipped_directories) = Default::default();
        Self {
            package,
            plugin_directory,
            reached_files,
            pending_files,
            shipped_directories,
            has_reported_output: false,
        }
    }

    /// Ships the file or the directory at `path`, and follows the references of all its files.
    pub(super) fn add_component(&mut self, path: &str) {
        let candidates = &self.package.candidates;
        let files = candidates.get_key_value(path).into_iter().chain(iter_descendants(candidates, path));
        for file in files.map(|(file, _)| file.clone()).collect::<Vec<_>>() {
            if is_test_file(path, &file) { self.package.ship_file(&file) } else { self.add_file(file) }
        }
    }

    /// Follows the references of the pages and scripts of `document`, which is at `directory` in the output.
    pub(super) fn add_document(&mut self, document: Document, directory: &str) {
        let db = self.package.db;
        let resources = document.resources(db).iter().filter(|resource| !is_test_file("", &resource.name));
        let resources = resources.map(|resource| (resource.name.as_str(), resource.path.as_str(), resource.executable));
        for (name, path, is_executable) in resources.chain([("SKILL.md", document.get_path(db), false)]) {
            let is_script = is_script(name, is_executable);
            if is_script || is_followed_page(name) {
                let parent = paths::join_path(directory, paths::get_parent(name));
                let referrer = Referrer { directory: &parent, skill_directory: Some(directory), is_script };
                self.add_references(find_file_references(db, db.intern_file(path)), referrer);
            }
        }
    }

    /// Ships everything that the files added so far refer to.
    pub(super) fn follow_references(&mut self) {
        while let Some(path) = self.pending_files.pop() {
            let (db, file) = (self.package.db, self.package.candidates[&path]);
            let is_script = is_script(&path, file.executable);
            if is_script {
                self.ship_project_files(&path);
            }
            if is_script || is_followed_page(&path) {
                self.package.output.dependencies.insert(Dependency::File(file.path.clone()));
                let referrer = Referrer { directory: paths::get_parent(&path), skill_directory: None, is_script };
                self.add_references(find_file_references(db, db.intern_file(&file.path)), referrer);
            }
        }
    }

    pub(super) fn add_references(&mut self, references: &[PathReference], referrer: Referrer) {
        let root = self.plugin_directory;
        let ancestors = paths::iter_ancestors(referrer.directory);
        let ancestors: Vec<_> = ancestors.filter(|ancestor| paths::strip_directory(root, ancestor).is_some()).collect();
        let own_directories = [referrer.directory, referrer.skill_directory.unwrap_or(referrer.directory)];
        for PathReference { path, kind } in references {
            let is_resolved = match kind {
                ReferenceKind::PluginRoot => self.add_path(root, path, referrer),
                ReferenceKind::Relative => own_directories.iter().any(|base| self.add_path(base, path, referrer)),
                ReferenceKind::Computed => ancestors.iter().any(|base| self.add_path(base, path, referrer)),
                ReferenceKind::PythonModule => ancestors.iter().any(|base| self.add_module(base, path, referrer)),
                ReferenceKind::Mention => false,
            };
            if !is_resolved && matches!(kind, ReferenceKind::Mention | ReferenceKind::Relative) {
                self.add_mentioned_file(path, referrer);
            }
        }
    }

    /// Returns whether `written` names a file or a directory of the plugin, relative to `base`.
    fn add_path(&mut self, base: &str, written: &str, referrer: Referrer) -> bool {
        let path = paths::resolve_path(base, written);
        // An ancestor of the referrer is the base of further paths.
        if paths::strip_directory(self.plugin_directory, &path).is_none_or(str::is_empty)
            || paths::strip_directory(&path, referrer.directory).is_some()
        {
            return false;
        }
        let suffixes = if referrer.is_script { MODULE_SUFFIXES.as_slice() } else { &[] };
        let typescript_path = path.strip_suffix(".js").filter(|_| referrer.is_script).map(|stem| format!("{stem}.ts"));
        let alternatives = typescript_path.into_iter().chain(suffixes.iter().map(|suffix| format!("{path}{suffix}")));
        let mut alternatives = std::iter::once(path.clone()).chain(alternatives);
        let Some(file) = alternatives.find(|file| self.package.candidates.contains_key(file)) else {
            self.check_default_output(&path);
            return !is_test_file(self.plugin_directory, &format!("{path}/"))
                && !self.is_hidden(&path)
                && self.ship_directory(&path, true);
        };
        let parent = paths::get_parent(&file);
        // An entry point may open any file beside it by a computed name.
        if !referrer.is_script
            && parent != self.plugin_directory
            && is_script(&file, self.package.candidates[&file].executable)
        {
            self.ship_directory(parent, false);
        }
        self.add_file(file);
        true
    }

    /// Reports a needed script at `path` if it is in `dist`, which the scan skips while it is the output.
    fn check_default_output(&mut self, path: &str) {
        let package = &mut *self.package;
        if path.starts_with("dist/") && has_script_extension(path) && !self.has_reported_output {
            package.output.dependencies.insert(Dependency::Path(path.to_owned()));
            self.has_reported_output = package.db.source().exists(path);
            if self.has_reported_output {
                let message = "the plugin refers to this file, which is not shipped";
                let hint = "if `dist` is the default output, set another `out`; if git ignores the file, track it";
                package.report_problem(Code::DeadLink, path, message, hint);
            }
        }
    }

    fn add_module(&mut self, base: &str, module: &str, referrer: Referrer) -> bool {
        let top_name = module.split('/').next().unwrap_or_default();
        PYTHON_PATH_DIRECTORIES.iter().any(|directory| {
            let path = paths::join_path(&paths::join_path(base, directory), top_name);
            let files = &self.package.candidates;
            let is_module = files.contains_key(&format!("{path}.py"))
                || iter_descendants(files, &path).any(|(file, _)| file.ends_with(".py"));
            let referrer = Referrer { is_script: true, directory: "", ..referrer };
            is_module && self.add_path("", &path, referrer)
        })
    }

    /// A mention may as well mean a file of the user's project, so only a script's references are followed from it.
    fn add_mentioned_file(&mut self, written: &str, referrer: Referrer) {
        let resolved = [referrer.directory, self.plugin_directory].map(|base| paths::resolve_path(base, written));
        let is_in_plugin = |path: &String| paths::strip_directory(self.plugin_directory, path).is_some();
        let Some(path) = resolved.into_iter().find(|path| self.package.candidates.contains_key(path)) else { return };
        // A bare name such as `package.json` or `CLAUDE.md` is the user's, unless a script opens it.
        let is_ambiguous = !written.contains('/')
            && !referrer.is_script
            && !has_script_extension(written)
            && paths::get_parent(&path) != referrer.directory;
        let is_page = paths::has_markdown_extension(&path);
        if !is_in_plugin(&path)
            || is_ambiguous
            || self.is_hidden(&path)
            || is_test_file(self.plugin_directory, &path)
            || is_page && !is_followed_page(&path)
        {
            return;
        }
        if is_page {
            self.package.ship_file(&path);
        } else {
            self.add_file(path);
        }
    }

    /// A path such as `.claude/skills` or `.github/workflows/ci.yml` usually means the user's project.
    fn is_hidden(&self, path: &str) -> bool {
        paths::strip_directory(self.plugin_directory, path).is_some_and(|inside| inside.starts_with('.'))
    }

    fn add_file(&mut self, path: String) {
        self.package.ship_file(&path);
        if self.reached_files.insert(path.clone()) {
            self.pending_files.push(path);
        }
    }

    /// Ships `directory` without its tests, and returns whether it exists.
    pub(super) fn ship_directory(&mut self, directory: &str, follows_scripts: bool) -> bool {
        if iter_descendants(&self.package.candidates, directory).next().is_none() {
            return false;
        }
        if self.shipped_directories.insert((directory.to_owned(), follows_scripts)) {
            let files = iter_descendants(&self.package.candidates, directory).map(|(path, _)| path);
            for path in files.filter(|path| !is_test_file(directory, path)).cloned().collect::<Vec<_>>() {
                if follows_scripts && has_script_extension(&path) {
                    self.add_file(path)
                } else {
                    self.package.ship_file(&path)
                }
            }
        }
        true
    }

    /// Ships the files that declare the dependencies of the script at `path`.
    pub(super) fn ship_project_files(&mut self, path: &str) {
        let extension = path.rsplit('.').next().unwrap_or_default();
        let Some((_, names)) = PROJECT_FILES.iter().find(|(extensions, _)| extensions.contains(&extension)) else {
            return;
        };
        let ancestors = paths::iter_ancestors(paths::get_parent(path));
        for directory in ancestors.filter(|ancestor| paths::strip_directory(self.plugin_directory, ancestor).is_some())
        {
            names.iter().for_each(|name| self.package.ship_file(&paths::join_path(directory, name)));
        }
    }
}

fn is_script(path: &str, is_executable: bool) -> bool {
    has_script_extension(path) || is_executable && !paths::get_file_name(path).contains('.')
}

fn is_followed_page(path: &str) -> bool {
    let stem = paths::get_file_name(path).split('.').next().unwrap_or_default();
    paths::has_markdown_extension(path) && !REPOSITORY_PAGES.contains(&stem)
}

/// Whether the file at `path` is in a directory of tests below `base`.
fn is_test_file(base: &str, path: &str) -> bool {
    let inside = paths::strip_directory(base, path).unwrap_or_default();
    paths::get_parent(inside).split('/').any(|name| TEST_DIRECTORIES.contains(&name))
}
