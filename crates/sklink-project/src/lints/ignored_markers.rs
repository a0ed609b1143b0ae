//! Tracked copies and conditions in MDX files, which have no HTML comments and are therefore not parsed.

use sklink_compiler::{Code, Db, Diagnostic, locate_range, parse_outline, read_text};
use sklink_syntax::tracked_copy;

use crate::Project;

pub(super) fn check_ignored_markers(project: &Project) -> Vec<Diagnostic> {
    let (db, other_paths) = (project.db(), project.list_other_files());
    let resources = db.documents().iter().flat_map(|document| document.resources(db));
    let paths = resources.map(|resource| &resource.path).chain(&other_paths).filter(|path| path.ends_with(".mdx"));
    let check_file = |path: &String| {
        let file = db.intern_file(path);
        read_text(db, file).ok().filter(|decoded| decoded.text.contains("sklink:"))?;
        let outline = parse_outline(db, file);
        let copies = outline.directives.iter().filter(|directive| directive.copy.is_some());
        let openers = copies.map(|copy| copy.range.start..copy.range.start + tracked_copy::OPEN.len());
        let conditions = outline.conditions.markers.iter().map(|marker| marker.range.clone());
        let location = locate_range(db, file, openers.chain(conditions).min_by_key(|range| range.start)?);
        let diagnostic = Diagnostic::new(Code::IgnoredMarker, location, "sklink ignores the markers in an MDX file");
        Some(diagnostic.with_hint("keep the marked text in a `.md` file, and import that file here"))
    };
    paths.filter_map(check_file).collect()
}
