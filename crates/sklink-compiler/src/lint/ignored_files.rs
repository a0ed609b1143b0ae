//! References from a skill's pages and scripts to its own files that git ignores, and that are therefore not emitted.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::is_script_path;
use sklink_syntax::name::to_nfc;

use crate::parse::get_content;
use crate::{Code, Db, Diagnostic, Document, iter_pages, locate_range, paths};

/// Reports the first reference to each ignored path of `document`.
pub(super) fn check_ignored_references(db: &dyn Db, document: Document) -> Vec<Diagnostic> {
    if document.ignored_paths(db).is_empty() {
        return Vec::new();
    }
    // An import names a module without its extension.
    let modules =
        document.ignored_paths(db).iter().filter(|path| is_script_path(path) && !is_shared_path(db, document, path));
    let modules: FxHashMap<_, _> = modules.filter_map(|path| Some((path.rsplit_once('.')?.0, path.as_str()))).collect();
    let scripts =
        document.resources(db).iter().filter(|resource| resource.executable || is_script_path(&resource.name));
    let scripts = scripts.map(|resource| (resource.name.as_str(), db.intern_file(&resource.path), true));

    let (mut reported, mut diagnostics) = (FxHashSet::default(), Vec::new());
    for (name, file, is_script) in iter_pages(db, document).map(|page| (page.name, page.file, false)).chain(scripts) {
        for PathToken { range, path, is_module } in find_path_tokens(get_content(db, file), is_script) {
            let find_ignored = |base| {
                let path = paths::resolve_path(base, &to_nfc(&path));
                find_ignored_path(db, document, &path)
                    .or_else(|| modules.get(path.as_str()).copied().filter(|_| is_module))
            };
            let ignored = [paths::get_parent(name), ""].into_iter().find_map(find_ignored);
            if let Some(ignored) = ignored.filter(|ignored| reported.insert(*ignored)) {
                let message = format!("git ignores `{ignored}`, so it is not shipped with the skill that refers to it");
                let hint =
                    "track it with `git add --force`, or correct the pattern that `git check-ignore --verbose` shows";
                diagnostics.push(
                    Diagnostic::new(Code::IgnoredReference, locate_range(db, file, range), message).with_hint(hint),
                );
            }
        }
    }
    diagnostics
}

/// Returns the ignored path of `document` that is `path` or contains it.
pub(super) fn find_ignored_path<'db>(db: &'db dyn Db, document: Document, path: &str) -> Option<&'db str> {
    let ignored_paths = document.ignored_paths(db);
    let find_index = |ancestor: &str| ignored_paths.binary_search_by(|ignored| ignored.as_str().cmp(ancestor)).ok();
    let ignored_path = paths::iter_ancestors(path).find_map(find_index).map(|index| ignored_paths[index].as_str());
    ignored_path.filter(|ignored_path| !is_shared_path(db, document, ignored_path))
}

/// Whether `path` is a shared file or contains one. It is shipped from its source, even if git ignores the copy.
fn is_shared_path(db: &dyn Db, document: Document, path: &str) -> bool {
    document.shared_files(db).iter().any(|file| paths::strip_directory(path, &file.name).is_some())
}

struct PathToken {
    range: Range<usize>,
    path: String,
    is_module: bool,
}

/// Finds the words of `text` that may be paths and, in the import statements of a script, module names.
fn find_path_tokens(text: &str, is_script: bool) -> impl Iterator<Item = PathToken> {
    text.lines().flat_map(move |line| {
        let statement = line.trim_start();
        let is_python_import = is_script && ["import ", "from "].iter().any(|keyword| statement.starts_with(keyword));
        let is_import =
            is_python_import || is_script && [" from ", "require", "import("].iter().any(|word| line.contains(word));
        let words = line.split(|c: char| !(c.is_alphanumeric() || "_-./$%".contains(c)));
        words.filter_map(move |word| {
            let word = word.trim_end_matches('.');
            let range = text.substr_range(word)?;
            let is_module = is_python_import || is_import && word.starts_with('.');
            let path = match word.split_once('/') {
                // The variable in `$DIR/lib` or `${DIR}/lib` stands for a directory of the skill.
                Some((first, rest)) if first.starts_with('$') => rest.to_owned(),
                Some(("", rest)) if text[..range.start].ends_with(['}', ')', '"']) => rest.to_owned(),
                Some(("", _)) => return None,
                Some(_) => word.replace("%20", " "),
                None if is_python_import => word.trim_start_matches('.').replace('.', "/"),
                None if word.contains('.') => word.replace("%20", " "),
                None => return None,
            };
            Some(PathToken { range: range.start..range.end, path, is_module })
        })
    })
}
