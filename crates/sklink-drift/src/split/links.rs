//! Keeps links valid while subsections move from a skill to catalogs.

use sklink_compiler::{find_target, index_anchors, parse_outline, paths};
use sklink_syntax::{AnchorIndex, Edit, Excerpt, Markdown, Reference, Slugger, encode_path};

use super::catalogs::Catalog;
use crate::section::Section;
use crate::source_index::SourceFile;

pub(super) struct LinkRewriter<'a> {
    section: &'a Section<'a>,
    catalogs: &'a [Catalog<'a>],
    /// For each heading of the skill: the index of the catalog that it moves to, and its anchor after the change.
    destinations: Vec<(Option<usize>, String)>,
    old_anchors: Vec<String>,
}

impl<'a> LinkRewriter<'a> {
    pub(super) fn new(section: &'a Section<'a>, catalogs: &'a [Catalog<'a>]) -> Self {
        let (mut skill_slugger, mut catalog_sluggers) = (Slugger::default(), vec![Slugger::default(); catalogs.len()]);
        let destinations = section.outline.headings.iter().map(|heading| {
            let catalog = find_catalog(catalogs, heading.range.start);
            let slugger = catalog.map_or(&mut skill_slugger, |index| &mut catalog_sluggers[index]);
            (catalog, slugger.next_anchor(heading.get_rendered_title()))
        });
        let destinations = destinations.collect();
        Self { section, catalogs, destinations, old_anchors: section.outline.get_heading_anchors() }
    }

    /// Returns the edits for the links in `excerpt`, which is the text of the catalog at `index`.
    pub(super) fn create_catalog_edits(&self, index: usize, excerpt: &Excerpt) -> Vec<Edit> {
        let (db, owner) = (self.section.sources.db, self.section.owner);
        let directory = paths::get_parent(&self.catalogs[index].path);
        let create_edit = |link: &Reference| {
            let written = link.decode_path();
            let name = if written.is_empty() { paths::get_file_name(owner.get_path(db)) } else { &written };
            // A link to a sibling skill is resolved by that skill's name, from a catalog too.
            find_target(db, owner, "", name)?;
            let path = paths::resolve_path(owner.get_directory(db), name);
            let slash = if written.ends_with('/') { "/" } else { "" };
            let relative_path = encode_path(&paths::make_relative(directory, &path)) + slash;
            let target = match self.find_heading(link).filter(|_| path == owner.get_path(db)) {
                Some(heading) if self.destinations[heading].0 == Some(index) => {
                    format!("#{}", self.destinations[heading].1)
                }
                Some(heading) => format!("{relative_path}#{}", self.get_skill_anchor(heading)),
                // A heading in a tracked copy, or an HTML id.
                None if written.is_empty() && has_anchor(&excerpt.outline, link) => return None,
                None => relative_path + &link.get_suffix().replace(' ', "%20"),
            };
            Some(Edit::new(link.range.clone(), target))
        };
        iter_editable_links(&excerpt.outline).filter_map(create_edit).collect()
    }

    /// Returns the edits for the links in `source_file` to headings of the skill that move or get another anchor.
    pub(super) fn create_redirect_edits(&self, source_file: &SourceFile) -> Vec<Edit> {
        let db = self.section.sources.db;
        let (is_skill, directory) =
            (source_file.file == self.section.source_file.file, paths::get_parent(source_file.file.path(db)));
        let create_edit = |link: &Reference| {
            let written = link.decode_path();
            let targets_skill = is_skill && written.is_empty()
                || paths::resolve_path(directory, &written) == self.section.owner.get_path(db);
            let is_moved = is_skill && find_catalog(self.catalogs, link.range.start).is_some();
            let heading = self.find_heading(link).filter(|_| targets_skill && !is_moved)?;
            let anchor = self.get_skill_anchor(heading);
            let start = link.range.start + source_file.text[link.range.clone()].find('#')? + 1;
            (anchor != self.old_anchors[heading]).then(|| Edit::new(start..link.range.end, anchor))
        };
        iter_editable_links(parse_outline(db, source_file.file)).filter_map(create_edit).collect()
    }

    fn find_heading(&self, link: &Reference) -> Option<usize> {
        index_anchors(self.section.sources.db, self.section.source_file.file).find_heading(&link.decode_fragment()?)
    }

    /// A request may not select the catalog of a moved heading, so a link to it leads to the pick block's heading.
    fn get_skill_anchor(&self, heading: usize) -> &str {
        &self.destinations[if self.destinations[heading].0.is_some() { self.section.index } else { heading }].1
    }
}

/// Returns the index of the catalog whose subsection contains `offset`.
fn find_catalog(catalogs: &[Catalog], offset: usize) -> Option<usize> {
    let index = catalogs.partition_point(|catalog| catalog.section.body.end <= offset);
    catalogs.get(index).is_some_and(|catalog| catalog.section.start <= offset).then_some(index)
}

fn has_anchor(outline: &Markdown, link: &Reference) -> bool {
    link.decode_fragment().is_some_and(|fragment| AnchorIndex::new(outline).resolve_fragment(&fragment).is_some())
}

/// The text of a tracked copy must keep matching its hash.
fn iter_editable_links(outline: &Markdown) -> impl Iterator<Item = &Reference> {
    outline.references.iter().filter(|link| outline.find_directive_at(link.range.start).is_none())
}
