//! The extent of each section, and section lookup by name.

use std::collections::HashMap;
use std::ops::Range;

use crate::events::visit_events;
use crate::heading::TitleBuilder;
use crate::name::to_nfc;
use crate::tag::{TagKind, parse_tag_line};
use crate::{Heading, Markdown};

const PATH_SEPARATOR: &str = " > ";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SectionError {
    /// With the title of every section.
    Missing(Vec<String>),
    /// With the `Parent > Child` path of every match.
    Ambiguous(Vec<String>),
}

/// Normalizes `title` for comparison: removes emphasis and backticks, and collapses whitespace.
fn normalize_title(title: &str) -> String {
    let bare = to_nfc(title).replace(['`', '*'], "");
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A hash that is equal for titles whose [`normalize_title`] is equal. It does not allocate for NFC text.
fn hash_title(title: &str) -> u64 {
    let title = to_nfc(title);
    let significant = title.chars().filter(|c| !c.is_whitespace() && !matches!(c, '`' | '*'));
    significant.fold(0, |hash: u64, c| (hash.rotate_left(5) ^ u64::from(c)).wrapping_mul(0x517c_c1b7_2722_0a95))
}

fn hash_path(parent_hash: u64, child_hash: u64) -> u64 {
    parent_hash.rotate_left(17).wrapping_add(child_hash)
}

impl Markdown {
    /// The index in `headings` of the one section that `query` names, by its title or as `Parent > Child`. The query may
    /// repeat the heading's markup or omit it.
    pub fn find_section(&self, query: &str) -> Result<usize, SectionError> {
        let mut matches = self.match_sections(query, |heading| &heading.title);
        if matches.is_empty() {
            let mut title = TitleBuilder::default();
            visit_events(&format!("# {query}"), 0, &mut |event, _| title.push_event(&event));
            matches = self.match_sections(&title.into_heading().title, |heading| &heading.title);
        }
        if matches.is_empty() {
            matches = self.match_sections(query, Heading::get_rendered_title);
        }
        let format_path = |index| self.get_path(index, |heading| &heading.title).join(PATH_SEPARATOR);
        match matches[..] {
            [index] => Ok(index),
            [] => Err(SectionError::Missing(self.iter_sections().map(|(_, it)| normalize_title(&it.title)).collect())),
            _ => Err(SectionError::Ambiguous(matches.into_iter().map(format_path).collect())),
        }
    }

    fn match_sections(&self, query: &str, get_title: fn(&Heading) -> &str) -> Vec<usize> {
        let query = normalize_title(query);
        let select = |hash: u64, is_match: &dyn Fn(&[String]) -> bool| {
            let entries = &self.section_index[self.section_index.partition_point(|(key, _)| *key < hash)..];
            let candidates = entries.iter().take_while(|(key, _)| *key == hash).map(|(_, index)| *index);
            let matches: Vec<_> = candidates.filter(|index| is_match(&self.get_path(*index, get_title))).collect();
            (!matches.is_empty()).then_some(matches)
        };
        let segments: Vec<_> = query.split(PATH_SEPARATOR).map(str::to_owned).collect();
        let select_by_path = || {
            let [.., parent, child] = &segments[..] else { return None };
            let is_descendant = |path: &[String]| {
                let mut ancestors = path.iter();
                path.last() == Some(child) && segments.iter().all(|segment| ancestors.any(|title| title == segment))
            };
            // `Guide > Setup` names the direct child, even if a deeper section is called `Setup` too.
            select(hash_path(hash_title(parent), hash_title(child)), &|path| path.ends_with(&segments))
                .or_else(|| select(hash_title(child), &is_descendant))
        };
        select(hash_title(&query), &|path| path.last() == Some(&query)).or_else(select_by_path).unwrap_or_default()
    }

    /// The normalized titles from the outermost section to that of `heading`.
    fn get_path(&self, heading: usize, get_title: fn(&Heading) -> &str) -> Vec<String> {
        let mut path: Vec<_> = self.iter_ancestors(heading).map(|it| normalize_title(get_title(it))).collect();
        path.reverse();
        path
    }

    /// `heading`, and then the headings of the sections around it.
    fn iter_ancestors(&self, heading: usize) -> impl Iterator<Item = &Heading> {
        std::iter::successors(self.headings.get(heading), |heading| Some(&self.headings[heading.parent?]))
    }

    /// The shortest name by which [`Markdown::find_section`] finds `heading`, if any does.
    pub fn get_section_name(&self, heading: usize) -> Option<String> {
        let path = self.get_path(heading, |heading| &heading.title);
        let mut names = (0..path.len()).rev().map(|start| path[start..].join(PATH_SEPARATOR));
        names.find(|name| self.match_sections(name, |heading| &heading.title) == [heading])
    }

    /// The range from `heading` to the next heading of the same or a lower `level`. A section contains whole elements: it
    /// ends at the closing tag of the element around its heading, and no heading inside one of its elements ends it.
    pub fn get_section_range(&self, heading: usize) -> Range<usize> {
        self.headings[heading].range.start..self.headings[heading].section_end
    }

    /// The index of the document's title: the first block, and the only top-level heading of level 1.
    pub fn find_title(&self, text: &str) -> Option<usize> {
        let (index, first) = self.iter_sections().next()?;
        let above = text[self.body.start..first.range.start].trim();
        let is_first = above.is_empty() || above.starts_with("<!--") && above.find("-->") == Some(above.len() - 3);
        (first.level == 1 && is_first && first.section_end == self.body.end).then_some(index)
    }

    /// The heading of the innermost section that starts before `offset` and reaches it.
    pub fn find_heading_above(&self, offset: usize) -> Option<&Heading> {
        let count = self.headings.partition_point(|heading| heading.range.start < offset);
        let last = self.headings[..count].iter().rposition(|heading| !heading.nested)?;
        self.iter_ancestors(last).find(|heading| offset <= heading.section_end)
    }

    /// The headings that open sections, with their indices.
    pub fn iter_sections(&self) -> impl Iterator<Item = (usize, &Heading)> {
        self.headings.iter().enumerate().filter(|(_, heading)| !heading.nested)
    }

    /// The indices of the sections directly inside that of `heading`.
    pub fn iter_subsections(&self, heading: usize) -> impl Iterator<Item = usize> {
        let end = self.headings[heading].section_end;
        let descendants = (heading + 1..self.headings.len()).take_while(move |&it| self.headings[it].range.start < end);
        descendants.filter(move |&index| self.headings[index].parent == Some(heading))
    }

    /// Sets each heading's `parent` and `section_end`, and fills `section_index`.
    pub(crate) fn index_sections(&mut self, elements: Elements) {
        let mut boundaries = elements.into_boundaries().into_iter().peekable();
        // The open sections and, as `None`, the open elements.
        let mut stack = Vec::<Option<usize>>::new();
        // The innermost open section.
        let mut parent = None;
        let mut hashes = Vec::with_capacity(self.headings.len());
        for index in 0..=self.headings.len() {
            let start = self.headings.get(index).map_or(self.body.end, |heading| heading.range.start);
            while let Some((offset, is_opening)) = boundaries.next_if(|(offset, _)| *offset <= start) {
                if is_opening {
                    stack.push(None);
                    continue;
                }
                while let Some(Some(open)) = stack.pop() {
                    self.headings[open].section_end = offset;
                    parent = self.headings[open].parent;
                }
            }
            let Some(heading) = self.headings.get(index) else { break };
            let (level, hash) = (heading.level, hash_title(&heading.title));
            let both_hashes = [hash, heading.rendered_title.as_deref().map_or(hash, hash_title)];
            hashes.push(both_hashes);
            if heading.nested {
                self.headings[index].section_end = heading.range.end;
                continue;
            }
            while let Some(Some(open)) = stack.pop_if(|top| top.is_some_and(|top| self.headings[top].level >= level)) {
                self.headings[open].section_end = start;
                parent = self.headings[open].parent;
            }

            (self.headings[index].parent, self.headings[index].section_end) = (parent, self.body.end);
            stack.push(Some(index));
            for (variant, hash) in both_hashes.into_iter().enumerate() {
                self.section_index.push((hash, index));
                self.section_index.extend(parent.map(|parent| (hash_path(hashes[parent][variant], hash), index)));
            }
            parent = Some(index);
        }
        self.section_index.sort_unstable();
        self.section_index.dedup();
        self.section_index.shrink_to_fit();
    }
}

/// The elements whose opening and closing tags are on lines that contain only tags.
#[derive(Default)]
pub(crate) struct Elements<'a> {
    /// The name and the offset of each opening tag without a closing tag so far.
    open: Vec<(&'a str, usize)>,
    open_counts: HashMap<&'a str, usize>,
    /// The offset of each matched tag, and whether it is the opening one.
    boundaries: Vec<(usize, bool)>,
}

impl<'a> Elements<'a> {
    /// Records the tags of `line`, which starts at `offset`.
    pub(crate) fn add_line(&mut self, line: &'a str, offset: usize) {
        for tag in parse_tag_line(line).unwrap_or_default() {
            let count = self.open_counts.entry(tag.name).or_default();
            if tag.kind == TagKind::Opening {
                *count += 1;
                self.open.push((tag.name, offset));
            } else if tag.kind == TagKind::Closing && *count > 0 {
                // The tags that were opened later, such as `<br>`, have no closing tag.
                while let Some((name, start)) = self.open.pop() {
                    self.open_counts.entry(name).and_modify(|count| *count -= 1);
                    if name == tag.name {
                        self.boundaries.extend([(start, true), (offset, false)].into_iter().filter(|_| start < offset));
                        break;
                    }
                }
            }
        }
    }

    fn into_boundaries(mut self) -> Vec<(usize, bool)> {
        self.boundaries.sort_unstable();
        self.boundaries
    }
}
