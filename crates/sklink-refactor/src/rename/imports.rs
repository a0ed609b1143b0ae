//! Finds the imports of a moved script, which name it without its extension.

use std::ops::Range;

use sklink_compiler::{File, find_owner, paths};
use sklink_syntax::mention::{find_line_span, find_occurrences};

use super::draft::Draft;

/// Returns the module name of the script at `path`.
pub(super) fn get_module_name(path: &str) -> Option<&str> {
    paths::get_file_name(path).rsplit_once('.').filter(|_| paths::has_script_extension(path)).map(|(stem, _)| stem)
}

/// Updates the plain imports of each renamed Python module in its own directory, and returns the other imports.
pub(super) fn edit_imports(draft: &mut Draft) -> Vec<(File, Range<usize>)> {
    let (db, moves, mut other_imports) = (draft.db, draft.moves.clone(), Vec::new());
    for (from, to) in moves.iter_moves() {
        let Some(module) = get_module_name(from) else { continue };
        let is_identifier =
            |name: &&str| !name.starts_with(char::is_numeric) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_python_rename =
            paths::get_parent(from) == paths::get_parent(to) && from.ends_with(".py") && to.ends_with(".py");
        let new_module = get_module_name(to).filter(is_identifier).filter(|_| is_python_rename);
        for file in draft.list_files().into_iter().filter(|file| find_owner(db, file.path(db)) == find_owner(db, from))
        {
            let (path, text) = (file.path(db), draft.get_text(file));
            let new_module =
                new_module.filter(|_| path.ends_with(".py") && paths::get_parent(path) == paths::get_parent(from));
            for span in find_occurrences(text, module) {
                let line = find_line_span(text, span.start);
                let (before, after) = (&text[line.start..span.start], &text[span.end..line.end]);
                match (new_module, before) {
                    (Some(name), "from " | "from .") if after.starts_with(" import ") => {
                        draft.edit_text(file, span, name)
                    }
                    (Some(name), "import " | "from . import ") if after.starts_with(" as ") => {
                        draft.edit_text(file, span, name)
                    }
                    // The alias keeps the uses of the module valid.
                    (Some(name), "import " | "from . import ") if after.is_empty() => {
                        draft.edit_text(file, span, format!("{name} as {module}"))
                    }
                    _ if ["import", "from ", "require", " -m "].iter().any(|it| before.contains(it)) => {
                        other_imports.push((file, span))
                    }
                    _ => {}
                }
            }
        }
    }
    other_imports
}
