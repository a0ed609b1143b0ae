//! Fixes for dead paths whose file, or whose page, git shows as moved.

use std::sync::PoisonError;

use rustc_hash::FxHashMap;
use sklink_compiler::{Code, Db, Diagnostic, Fix, find_owner, limits, parse_outline, paths, read_text};
use sklink_git::{MoveHistory, Repository, Result, pair_moves};
use sklink_syntax::Edit;

use crate::project::Project;

/// Puts a certain fix first among those of each dead path that history explains. Reads git only if there is a dead path.
pub fn add_move_fixes(project: &Project, diagnostics: &mut [Diagnostic]) -> Result<()> {
    let mut dead_paths =
        diagnostics.iter_mut().filter(|it| it.code == Code::DeadLink && it.location.span.is_some()).peekable();
    if dead_paths.peek().is_none() {
        return Ok(());
    }
    let Some(repository) = Repository::discover(project.root())? else { return Ok(()) };
    let Some(head) = repository.read_head()? else { return Ok(()) };
    let history = &mut *project.move_history.lock().unwrap_or_else(PoisonError::into_inner);
    history.update_to_head(&repository, head)?;
    let new_paths = FxHashMap::from_iter(find_uncommitted_moves(project, &repository, history)?);
    let old_paths = new_paths.iter().map(|(old, new)| (new.clone(), old.clone())).collect();
    let mut tracer = MoveTracer { project, repository: &repository, history, new_paths, old_paths };
    for diagnostic in dead_paths {
        if let Some(fix) = tracer.create_fix(diagnostic)? {
            diagnostic.fixes.retain(|other| !other.edits().eq(fix.edits()));
            diagnostic.fixes.iter_mut().for_each(|other| other.certain = false);
            diagnostic.fixes.insert(0, fix);
        }
    }
    Ok(())
}

/// Pairs the files of HEAD that the work tree lacks with the files of documents that HEAD lacks.
fn find_uncommitted_moves(
    project: &Project,
    repository: &Repository,
    history: &MoveHistory,
) -> Result<Vec<(String, String)>> {
    let (db, file_system) = (project.db(), project.file_system());
    let is_deleted = |(path, _): &(&str, _)| !file_system.has_path(&project.root().join(path));
    let deleted = repository.read_files(history.iter_head_files().filter(is_deleted).collect())?;
    if deleted.is_empty() {
        return Ok(Vec::new());
    }
    let mut paths: Vec<_> = db.documents().iter().map(|document| document.get_path(db)).collect();
    paths.extend(db.documents().iter().flat_map(|document| document.resources(db)).map(|it| it.path.as_str()));
    paths.retain(|path| !history.has_head_file(path));
    paths.sort_unstable();
    paths.dedup();
    let read_file = |path| Some((path, db.source().read(path, limits::MAX_MARKDOWN_BYTES).ok()?));
    Ok(pair_moves(&deleted, &paths.into_iter().filter_map(read_file).collect::<Vec<_>>()))
}

struct MoveTracer<'a> {
    project: &'a Project,
    repository: &'a Repository,
    history: &'a mut MoveHistory,
    /// The uncommitted moves, by the path in HEAD and by the path in the work tree.
    new_paths: FxHashMap<String, String>,
    old_paths: FxHashMap<String, String>,
}

impl MoveTracer<'_> {
    fn create_fix(&mut self, diagnostic: &Diagnostic) -> Result<Option<Fix>> {
        let (db, page) = (self.project.db(), diagnostic.location.path.as_str());
        let (file, (start, end)) = (db.intern_file(page), diagnostic.location.span.unwrap_or_default());
        let (Some(skill), Ok(decoded)) = (find_owner(db, page), read_text(db, file)) else { return Ok(None) };
        let references = &parse_outline(db, file).references;
        let link =
            references.binary_search_by_key(&start, |link| link.range.start).ok().map(|index| &references[index]);
        let written = link.map_or(decoded.text[start..end].into(), |link| link.decode_path());

        // A command's word starts with the variable or the installed directory that the path is relative to.
        let (page_directory, skill_directory) = (paths::get_parent(page), skill.get_directory(db));
        let installed = format!("skills/{}/", paths::get_file_name(skill_directory));
        let prefix_length = match written.split_once('/') {
            Some((variable, _)) if variable.starts_with(['$', '{', '<']) => variable.len() + 1,
            _ => written.find(&installed).filter(|_| link.is_none()).map_or(0, |offset| offset + installed.len()),
        };
        let (prefix, path) = written.split_at(prefix_length);
        let base = match link {
            _ if prefix.contains("PLUGIN_ROOT") => skill.plugin(db).map_or_default(|plugin| &*plugin.directory),
            Some(_) => page_directory,
            None if prefix.is_empty() && path.starts_with("../") && !decoded.text[..start].ends_with('/') => {
                page_directory
            }
            None => skill_directory,
        };
        let mut candidates = vec![paths::resolve_path(base, path)];
        if link.is_some() && !path.starts_with("../") {
            candidates.push(paths::resolve_path(skill_directory, path));
        }
        let mut target = self.find_first_target(candidates)?;
        if target.is_none() && !prefix.contains("PLUGIN_ROOT") {
            let origins = self.list_origins(if base == page_directory { page } else { skill.get_path(db) })?;
            let candidates = origins.iter().map(|origin| paths::resolve_path(paths::get_parent(origin), path));
            target = self.find_first_target(candidates.collect())?;
        }
        // A path to a file outside every skill would break when the skill is installed.
        let is_shipped = |target: &String| prefix.contains("PLUGIN_ROOT") || find_owner(db, target).is_some();
        let Some(target) = target.filter(is_shipped) else { return Ok(None) };

        let corrected = paths::make_relative(base, &target) + if path.ends_with('/') { "/" } else { "" };
        let dot = if path.starts_with("./") && !corrected.starts_with("../") { "./" } else { "" };
        let replacement = format!("{prefix}{dot}{corrected}");
        let edits = match link {
            Some(link) if prefix.is_empty() => link.replace_path(&decoded.text, &replacement),
            _ if corrected.contains(' ') => return Ok(None),
            _ => vec![Edit::new(start..end, replacement + link.map_or_default(|link| link.get_suffix()))],
        };
        Ok((corrected != path)
            .then(|| Fix::new(format!("Change to `{corrected}`, following a move in git"), true, edits)))
    }

    /// Returns the current path of the first of `candidates` that exists or was moved.
    fn find_first_target(&mut self, candidates: Vec<String>) -> Result<Option<String>> {
        for path in candidates.into_iter().filter(|path| !paths::escapes_base(path)) {
            if let Some(file) = self.find_current_path(&path)? {
                return Ok(Some(file));
            }
            // A skill's directory moves with its entry.
            if let Some(entry) = self.find_current_path(&paths::join_path(&path, "SKILL.md"))? {
                return Ok(entry.strip_suffix("/SKILL.md").map(str::to_owned));
            }
        }
        Ok(None)
    }

    fn find_current_path(&mut self, path: &str) -> Result<Option<String>> {
        let Some(head_path) = self.history.find_destination(self.repository, path)? else { return Ok(None) };
        let path = self.new_paths.get(&head_path).cloned().unwrap_or(head_path);
        Ok(self.project.db().source().exists(&path).then_some(path))
    }

    /// Lists the earlier paths of the file at `path`, newest first.
    fn list_origins(&mut self, path: &str) -> Result<Vec<String>> {
        let head_path = self.old_paths.get(path);
        let origins = self.history.list_origins(self.repository, head_path.map_or(path, String::as_str))?;
        Ok(head_path.cloned().into_iter().chain(origins).collect())
    }
}
