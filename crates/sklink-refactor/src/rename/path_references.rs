//! Rewrites the paths that lead to a moved file or directory, and the relative paths in a moved file.

use std::ops::Range;

use sklink_compiler::{
    Db, File, Layout, Library, Mention, MentionKind, find_mentions, find_owner, parse_outline, paths,
};
use sklink_syntax::mention::{expand_to_term, find_occurrences};
use sklink_syntax::{encode_path, yaml};

use super::draft::Draft;
use super::urls::OwnUrls;
use crate::files::is_page;
use crate::occurrences::{Form, collect_occurrences};
use crate::symbols::Symbol;

pub(super) fn edit_paths(draft: &mut Draft, urls: &OwnUrls) {
    let mut moved_names: Vec<_> =
        draft.moves.iter_moves().map(|(from, _)| paths::get_file_name(from).to_owned()).collect();
    moved_names.dedup();
    for file in draft.list_files() {
        let (path, text) = (file.path(draft.db), draft.get_text(file));
        let mut editor = PathEditor { new_path: draft.map_path(path), draft, urls, file, path, text };
        if is_page(path) {
            editor.edit_link_blocks();
            editor.edit_destinations();
        }
        for span in moved_names.iter().flat_map(|name| find_occurrences(text, name)) {
            editor.edit_term(span);
        }
        editor.edit_paths_after_mentions();
        if paths::get_parent(path) != paths::get_parent(&editor.new_path) {
            let mut end = 0;
            for (offset, _) in text.match_indices(['/', '.']) {
                if offset >= end {
                    end = expand_to_term(text, offset..offset + 1).end;
                    editor.edit_term(offset..offset + 1);
                }
            }
        }
    }
}

/// Whether the sentence or the command that ends with `before` places a path in the project on which a skill runs.
fn is_in_other_project(before: &str) -> bool {
    const MAX_CONTEXT_BYTES: usize = 200;
    let context = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_CONTEXT_BYTES))..];
    let line = context.rsplit('\n').next().unwrap_or(context);
    let sentence = line.rsplit(". ").next().unwrap_or(line).to_lowercase();
    ["your project", "your repo", "your own", "user's project", "user's repo", "git clone "]
        .iter()
        .any(|it| sentence.contains(it))
}

struct PathEditor<'d, 'a> {
    draft: &'d mut Draft<'a>,
    urls: &'d OwnUrls,
    file: File,
    path: &'a str,
    new_path: String,
    text: &'a str,
}

impl<'a> PathEditor<'_, 'a> {
    /// Updates `file` in the includes of a file that stays in its document.
    fn edit_link_blocks(&mut self) {
        let db = self.draft.db;
        for occurrence in collect_occurrences(db, self.file).into_iter().filter(|it| it.form == Form::Value) {
            let Symbol::File(target) = occurrence.symbol else { continue };
            let directory = find_owner(db, target.path(db)).map_or("", |owner| owner.get_directory(db));
            let (new_directory, new_target) = (self.draft.map_path(directory), self.draft.map_path(target.path(db)));
            match paths::strip_directory(&new_directory, &new_target) {
                Some(name) if Some(name) != paths::strip_directory(directory, target.path(db)) => {
                    self.draft.edit_declaration(self.file, occurrence.range, yaml::format_scalar(name));
                }
                _ => self.draft.keep_text(self.file, occurrence.range),
            }
        }
    }

    fn edit_destinations(&mut self) {
        for reference in &parse_outline(self.draft.db, self.file).references {
            let (start, written) = (reference.range.start, &self.text[reference.range.clone()]);
            let (range, path) =
                (start..start + written.find(['#', '?']).unwrap_or(written.len()), reference.decode_path());
            let new_path = match path.strip_prefix('/') {
                Some(path) => self.rewrite_path(path, &[""], false).map(|path| format!("/{path}")),
                None => self.rewrite_path(&path, &self.list_bases(), true),
            };
            match new_path.filter(|_| !path.is_empty()) {
                Some(new_path) if new_path == path => self.draft.keep_text(self.file, range),
                Some(new_path) => self.draft.edit_destination(self.file, range, encode_path(&new_path)),
                None => {}
            }
        }
    }

    /// Updates the path that contains `span`.
    fn edit_term(&mut self, span: Range<usize>) {
        let (text, term) = (self.text, expand_to_term(self.text, span.clone()));
        let end = text[span.end..term.end].find(':').map_or(term.end, |length| span.end + length);
        if text[term.start..end].contains("://") {
            if let Some(path) = self.urls.get_project_path(&text[term.start..end]) {
                self.edit_path(end - path.len()..end, &[""]);
            }
            return;
        }
        let start = text[term.start..span.start].rfind([':', '@']).map_or(term.start, |index| term.start + index + 1);
        let (before, path) = (&text[..start], &text[start..end]);
        // A variable such as `${PLUGIN_ROOT}` or `$SKILL_DIR` stands for a directory above the file.
        let after_variable = match path.split_once('/') {
            Some(("", rest))
                if before.ends_with(['}', ')', '>'])
                    || before.ends_with('"') && before.trim_suffix('"').ends_with(['}', ')']) =>
            {
                Some(rest)
            }
            Some((_, rest)) if before.ends_with('$') => Some(rest),
            _ => None,
        };
        match after_variable {
            Some(rest) => self.edit_path(end - rest.len()..end, &self.list_bases()),
            None if path.starts_with('/') && paths::get_file_name(self.path).starts_with(".git") => {
                self.edit_path(start + 1..end, &[paths::get_parent(self.path)]);
            }
            // A word may be the name of a directory by chance.
            None if path.starts_with(['/', '~']) || !path.contains(['.', '/']) => {}
            None if !path.contains(char::is_alphanumeric) => {}
            None if is_in_other_project(before) && find_owner(self.draft.db, self.path).is_some() => {}
            None => self.edit_path(start..end, &self.list_bases()),
        }
    }

    fn edit_path(&mut self, range: Range<usize>, bases: &[&str]) {
        let written = &self.text[range.clone()];
        let is_relative_to_file = written.starts_with("./") || written.starts_with("../");
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        let is_link_label = after.trim_start_matches('`').starts_with("](");
        let is_code_span = before.ends_with('`') && after.starts_with('`');
        match self
            .rewrite_path(written, bases, is_relative_to_file)
            .or_else(|| self.rewrite_file_name(written, is_link_label))
        {
            Some(new_path) if new_path == written => self.draft.keep_text(self.file, range),
            // A shell would split the path, so it needs the user's quoting.
            Some(new_path)
                if new_path.contains(' ')
                    && !written.contains(' ')
                    && !is_code_span
                    && !is_link_label
                    && !before.ends_with(['"', '\'']) => {}
            Some(new_path) => self.draft.edit_text(self.file, range, new_path),
            None => {}
        }
    }

    /// Lists the directories to which a path in the file may be relative, nearest first.
    fn list_bases(&self) -> Vec<&'a str> {
        paths::iter_ancestors(paths::get_parent(self.path)).collect()
    }

    /// Returns the path that leads, after the rename, to what `written` leads to from the first of `bases` that has it.
    fn rewrite_path(&self, written: &str, bases: &[&str], is_relative_to_file: bool) -> Option<String> {
        let (db, directory, new_directory) =
            (self.draft.db, paths::get_parent(self.path), paths::get_parent(&self.new_path));
        let owner_directory = find_owner(db, self.path).map(|owner| owner.get_directory(db));
        // A short path in a skill, such as `README.md` or `docs/`, is in the project on which the skill runs.
        let is_short = !written.trim_end_matches('/').contains('/');
        let is_allowed = |base: &&&str| {
            **base == directory
                || owner_directory.is_some_and(|owner| paths::strip_directory(owner, base).is_some())
                || !is_short && !written.starts_with("../")
                || bases.len() == 1
        };
        let resolve = |&base| Some((base, paths::resolve_path(base, written))).filter(|(_, it)| db.source().exists(it));
        let (base, target) = bases.iter().filter(is_allowed).find_map(resolve)?;

        let moved_base = self.draft.map_path(base);
        let new_base = match find_owner(db, &self.new_path) {
            _ if base == directory && is_relative_to_file => new_directory,
            _ if paths::strip_directory(&moved_base, &self.new_path).is_some() => &moved_base,
            Some(new_owner) if Some(base) == owner_directory => new_owner.get_directory(db),
            _ => new_directory,
        };
        let new_target = self.map_sibling_path(written, &target).unwrap_or_else(|| self.draft.map_path(&target));
        if paths::resolve_path(new_base, written) == new_target {
            return Some(written.to_owned());
        }
        // Where one component changes, the path keeps its form.
        let mut changed_components = target.split('/').zip(new_target.split('/')).filter(|(old, new)| old != new);
        let substituted = changed_components.next().and_then(|(old, new)| {
            let mut candidates =
                find_occurrences(written, old).map(|it| [&written[..it.start], new, &written[it.end..]].concat());
            candidates.find(|candidate| paths::resolve_path(new_base, candidate) == new_target)
        });
        let relative_path = paths::make_relative(new_base, &new_target);
        let prefix = if written.starts_with("./") && !relative_path.starts_with("../") { "./" } else { "" };
        let suffix = if written.ends_with('/') && !relative_path.ends_with('/') { "/" } else { "" };
        substituted.or(Some(format!("{prefix}{relative_path}{suffix}")))
    }

    /// A build makes all skills siblings, so `../NAME/` stays right when one of two siblings moves to another directory.
    fn map_sibling_path(&self, written: &str, target: &str) -> Option<String> {
        let db = self.draft.db;
        let (own, other) = (find_owner(db, self.path)?, find_owner(db, target)?);
        let [own_directory, other_directory] = [own, other].map(|document| document.get_directory(db));
        let are_siblings = own != other
            && written.starts_with("../")
            && Library::get(db).layout(db) != Layout::Mirror
            && paths::get_parent(own_directory) == paths::get_parent(other_directory)
            && !own.is_single_file(db)
            && !other.is_single_file(db);
        let [new_own, new_other, new_target] =
            [own_directory, other_directory, target].map(|it| self.draft.map_path(it));
        paths::strip_directory(&new_other, &new_target).filter(|_| are_siblings).map(|inner_path| {
            paths::join_path(
                &paths::join_path(paths::get_parent(&new_own), paths::get_file_name(&new_other)),
                inner_path,
            )
        })
    }

    /// Returns the new name of the moved file that `written` names without its directory, if no other has that name.
    fn rewrite_file_name(&self, written: &str, is_link_label: bool) -> Option<String> {
        let db = self.draft.db;
        let (from, to) = self.draft.moves.iter_moves().find(|(from, _)| paths::get_file_name(from) == written)?;
        let owner = find_owner(db, from).filter(|&owner| Some(owner) == find_owner(db, self.path));
        // A name of one word, such as `config.json`, is as likely to be a file of the user.
        let is_distinctive = written.contains(['-', '_']);
        let scope = owner
            .map(|owner| owner.get_directory(db))
            .filter(|_| is_distinctive || is_link_label)
            .or(is_distinctive.then_some(""))?;
        let is_namesake =
            |path: &&String| paths::get_file_name(path) == written && paths::strip_directory(scope, path).is_some();
        (self.draft.all_paths.iter().filter(is_namesake).count() == 1).then(|| paths::get_file_name(to).to_owned())
    }

    /// Updates the rest of a path such as `~/.claude/skills/NAME/scripts/run.py`, whose start is not in the project.
    fn edit_paths_after_mentions(&mut self) {
        let db = self.draft.db;
        for Mention { range, target, kind } in find_mentions(db, self.file) {
            let MentionKind::Directory(inner_path) = kind else { continue };
            let (directory, inner_range) = (target.get_directory(db), range.end + 1..range.end + 1 + inner_path.len());
            let new_target = self.draft.map_path(&paths::join_path(directory, inner_path));
            if let Some(new_inner_path) = paths::strip_directory(&self.draft.map_path(directory), &new_target)
                && new_inner_path != inner_path
                && self.text.get(inner_range.clone()) == Some(inner_path)
            {
                self.draft.edit_text(self.file, inner_range, new_inner_path);
            }
        }
    }
}
