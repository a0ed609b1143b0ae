//! Serves a skill's files. A path is looked up among the linker's outputs, never on disk.

use std::cell::OnceCell;

use sklink_compiler::{Content, Database, Db, Document, Linked, get_link_attributes, link_selected, paths};
use sklink_syntax::name::{find_similar_names, format_name_list, to_nfc};

use crate::error::to_unreadable_error;
use crate::load::{find_valid_skill, iter_linked_documents};
use crate::paging::read_indexed_page;
use crate::resource::{BINARY_MEDIA_TYPE, MAX_RESOURCE_BYTES, find_media_type};
use crate::sibling::normalize_request_path;
use crate::{Error, Page, PageContent, Resource, ResourcePage, Runtime};

/// How many paths an error lists.
const MAX_LISTED_PATHS: usize = 40;

impl Runtime {
    /// The largest file that is served, in bytes.
    pub const RESOURCE_LIMIT: u64 = MAX_RESOURCE_BYTES;

    /// A file of a skill, `SKILL.md` included. Any path that a load of the skill gave works, with no pins.
    ///
    /// A `path` such as `../other/notes.md` names a file of another skill, unless that skill is manual-only.
    pub fn resource(&self, skill: &str, path: &str) -> Result<Resource, Error> {
        self.resource_with(skill, path, &[])
    }

    /// Like [`Runtime::resource`]. `pins` resolve any pick in the file, unless an edit has invalidated them.
    pub fn resource_with(&self, name: &str, path: &str, pins: &[String]) -> Result<Resource, Error> {
        let sibling = self.find_model_sibling(name, path)?;
        let (name, path, pins) = sibling.as_ref().map_or((name, path, pins), |it| (&it.skill, &it.path, &[]));
        self.read_skill(name, |db| {
            self.access_output_file(db, name, path, pins, |path, content| read_resource(db, path, content))
        })
    }

    /// One page of [`Runtime::resource_with`]. After the first, a page of a source file costs only its own size.
    pub(crate) fn read_resource_page(
        &self,
        name: &str,
        path: &str,
        pins: &[String],
        cursor: Option<&str>,
    ) -> Result<ResourcePage, Error> {
        let sibling = self.find_model_sibling(name, path)?;
        let (name, path, pins) = sibling.as_ref().map_or((name, path, pins), |it| (&it.skill, &it.path, &[]));
        let read_page = |db: &Database| {
            self.access_output_file(db, name, path, pins, |path, content| {
                let page = read_content_page(db, path, content, cursor)?;
                let is_text = matches!(page.content, PageContent::Text(_));
                let media_type =
                    find_media_type(path).unwrap_or(if is_text { "text/plain" } else { BINARY_MEDIA_TYPE });
                Ok(ResourcePage { skill: name.to_owned(), path: path.to_owned(), media_type, page })
            })
        };
        // A cursor identifies the version of the file, so only the first page needs the comparison with the disk.
        if cursor.is_some() { self.read(read_page) } else { self.read_skill(name, read_page) }
    }

    /// Runs `job` on the output path and content that `path` names in skill `name`.
    fn access_output_file<T>(
        &self,
        db: &dyn Db,
        name: &str,
        path: &str,
        pins: &[String],
        job: impl FnOnce(&str, &Content) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let requested_path = normalize_request_path(path);
        let skill = find_valid_skill(db, name)?;
        let built = link_selected(db, skill);
        let link_with =
            |pins: &[String]| (!pins.is_empty()).then(|| self.link_for_request(db, skill, pins, None).ok())?;
        let (pinned, unpinned) = (link_with(pins), OnceCell::new());
        // A result that resolves a menu omits the menu's pages, but the variables still apply to them.
        let link_with_variables = || {
            let variables: Vec<_> = pins.iter().filter(|pin| pin.contains('=')).cloned().collect();
            (variables.len() < pins.len()).then(|| link_with(&variables))?
        };
        let find_output = |path: &str| {
            (pinned.as_ref().and_then(|linked| find_output_file(linked, path)))
                .or_else(|| find_output_file(unpinned.get_or_init(link_with_variables).as_ref()?, path))
                .or_else(|| find_output_file(built, path))
        };
        // A link in Markdown is percent-encoded, and may point at a heading or a cell.
        let decoded_path = percent_encoding::percent_decode_str(requested_path.split('#').next().unwrap_or_default())
            .decode_utf8_lossy();
        match find_output(&requested_path).or_else(|| find_output(&to_nfc(&decoded_path))) {
            Some((path, content)) => job(path, content),
            None => match find_non_default_sheet(db, built, &decoded_path) {
                Some(content) => job(&decoded_path, &content),
                None => Err(Error::UnknownResource {
                    skill: name.to_owned(),
                    path: path.to_owned(),
                    hint: suggest_resource_paths(built, &requested_path),
                }),
            },
        }
    }

    /// Every file of a skill as `build` would write it, `SKILL.md` included.
    pub fn files(&self, skill: &str) -> Result<Vec<Resource>, Error> {
        self.read_skill(skill, |db| {
            link_selected(db, find_valid_skill(db, skill)?)
                .files
                .iter()
                .map(|(path, content)| read_resource(db, path, content))
                .collect()
        })
    }
}

fn find_output_file<'a>(linked: &'a Linked, path: &str) -> Option<(&'a String, &'a Content)> {
    linked.files.iter().find(|(output_path, _)| to_nfc(output_path) == path)
}

fn read_resource(db: &dyn Db, path: &str, content: &Content) -> Result<Resource, Error> {
    let bytes = match content {
        Content::Text(text) => text.as_bytes().into(),
        // Markdown comes from the text that was linked, so that it cannot be newer than the rest.
        Content::Copy { path: source, .. } => match get_linked_text(db, path, source) {
            Some(text) => text.as_bytes().into(),
            None => db
                .source()
                .read(source, MAX_RESOURCE_BYTES)
                .map(Into::into)
                .map_err(|error| to_unreadable_error(source, &error))?,
        },
    };
    Ok(Resource { path: path.to_owned(), bytes })
}

fn read_content_page(db: &dyn Db, path: &str, content: &Content, cursor: Option<&str>) -> Result<Page, Error> {
    if let (Content::Copy { path: source, .. }, Some(cursor)) = (content, cursor)
        && let Some(page) = read_indexed_page(db, db.intern_file(source), cursor)
    {
        return Ok(page);
    }
    let resource = read_resource(db, path, content)?;
    match resource.text() {
        Some(text) => Page::from_text(&text, cursor),
        None => Page::from_binary(&resource.bytes, cursor),
    }
}

fn get_linked_text<'db>(db: &'db dyn Db, path: &str, source: &str) -> Option<&'db str> {
    let is_page = path == Linked::ENTRY || sklink_compiler::is_markdown(path);
    let text = is_page.then(|| sklink_compiler::read_text(db, db.intern_file(source)))?.ok()?;
    (!text.transcoded).then_some(&text.text)
}

/// A binding's sheet for non-default variable values, which a build does not emit.
fn find_non_default_sheet(db: &dyn Db, built: &Linked, requested_path: &str) -> Option<Content> {
    let mut parts = requested_path.splitn(3, '/');
    let (linked, directory, sheet) = (parts.next()?, parts.next()?, parts.next()?);
    let is_named = |catalog: &Document| {
        linked.trim_end_matches('_') == "linked"
            && directory.rsplit("--").next() == Some(sklink_compiler::get_name(db, *catalog))
    };
    iter_linked_documents(db, built).filter(is_named).find_map(|catalog| {
        let resource = catalog.resources(db).iter().find(|resource| resource.name == sheet)?;
        let is_sheet = get_link_attributes(db, catalog).bindings.iter().any(|binding| binding.matches_path(sheet));
        is_sheet.then(|| Content::Copy { path: resource.path.clone(), executable: false })
    })
}

fn suggest_resource_paths(built: &Linked, requested_path: &str) -> String {
    let all = || built.files.keys().map(String::as_str).filter(|path| *path != Linked::ENTRY);
    let mut inside: Vec<_> = all().filter(|path| paths::strip_directory(requested_path, path).is_some()).collect();
    let mut prefix = "that is a directory, which holds";
    if inside.is_empty() {
        let mut similar_paths: Vec<_> = all()
            .filter(|path| paths::get_file_name(path).eq_ignore_ascii_case(paths::get_file_name(requested_path)))
            .take(3)
            .collect();
        if similar_paths.is_empty() {
            similar_paths = find_similar_names(requested_path, all());
        }
        if !similar_paths.is_empty() {
            return format!("did you mean {}?", format_name_list(similar_paths));
        }
        (inside, prefix) = (all().collect(), "its files are");
    }
    if inside.is_empty() {
        return "it has no file besides its instructions".to_owned();
    }
    if inside.len() > MAX_LISTED_PATHS {
        // Collapse the paths to the next directory level.
        let depth =
            if prefix == "its files are" || requested_path.is_empty() { 0 } else { requested_path.split('/').count() };
        inside = inside
            .into_iter()
            .map(|path| path.match_indices('/').nth(depth).map_or(path, |(end, _)| &path[..=end]))
            .collect();
        inside.dedup();
    }
    match inside.len().saturating_sub(5 * MAX_LISTED_PATHS) {
        0 => format!("{prefix} {}", format_name_list(inside)),
        more => format!("{prefix} {} and {more} more", format_name_list(&inside[..5 * MAX_LISTED_PATHS])),
    }
}
