//! Selects duplicate sections and passages, so that no copy is listed twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::paths;

use super::duplicate::{Duplicate, DuplicateKind, Usage, create_id};
use super::inventory::has_shared_name;
use super::runs::{PassageUsages, has_enough_words, is_in_several_files};
use super::sections::{SectionContent, list_sections};
use crate::finding::{PassageLocation, create_excerpt};
use crate::passages::corpus::{PassageId, PassageRange};

/// The passages that occur in several files.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct RepeatedTexts {
    /// The sorted occurrences of each text.
    pub(super) occurrences: Vec<Vec<PassageId>>,
    /// The files that repeat enough consecutive words to contain a duplicate, sorted.
    pub(super) files: Vec<u32>,
    /// The files that have copies as a whole, and so can get no markers.
    pub(super) copied_files: FxHashSet<u32>,
}

impl PassageUsages<'_> {
    /// Selects the candidates that save the most bytes first.
    pub(super) fn select_texts(&mut self, repeated: &RepeatedTexts) -> Vec<Duplicate> {
        let (mut duplicates, mut candidates) = (Vec::new(), self.group_sections(&repeated.files));
        // A selection can split other runs. The next round finds their remaining parts.
        loop {
            candidates.extend(self.find_runs(&repeated.occurrences));
            let mut queue: BinaryHeap<_> = candidates.drain(..).filter_map(|it| self.weigh_candidate(it)).collect();
            if queue.is_empty() {
                return duplicates;
            }
            while let Some((_, Reverse(mut ranges))) = queue.pop() {
                let range_count = ranges.len();
                self.retain_available(&mut ranges);
                if ranges.len() == range_count {
                    duplicates.push(self.select_duplicate(ranges, &repeated.copied_files));
                } else if is_in_several_files(&ranges) {
                    self.extend_run(&mut ranges);
                    queue.extend(self.weigh_candidate(ranges));
                }
            }
        }
    }

    fn weigh_candidate(&self, mut ranges: Vec<PassageRange>) -> Option<(usize, Reverse<Vec<PassageRange>>)> {
        self.retain_available(&mut ranges);
        let text = self.corpus.get_text(*ranges.first()?);
        (is_in_several_files(&ranges) && has_enough_words(text))
            .then(|| (text.len() * (ranges.len() - 1), Reverse(ranges)))
    }

    fn get_sections(&self, file: u32) -> &[SectionContent] {
        list_sections(self.db, self.files.entries[file as usize].file)
    }

    fn group_sections(&self, files: &[u32]) -> Vec<Vec<PassageRange>> {
        let mut groups = FxHashMap::<u64, Vec<PassageRange>>::default();
        for &file in files {
            for &SectionContent { passage_range: (index, last), hash, .. } in self.get_sections(file) {
                groups.entry(hash).or_default().push(PassageRange { first: PassageId { file, index }, last });
            }
        }
        groups.into_values().filter(|ranges| is_in_several_files(ranges)).collect()
    }

    /// Returns the byte range of the section whose whole content is `range`.
    fn find_section_span(&self, range: PassageRange) -> Option<Range<usize>> {
        let sections = self.get_sections(range.first.file);
        let index = sections.binary_search_by_key(&(range.first.index, range.last), |it| it.passage_range).ok()?;
        Some(sections[index].span.clone())
    }

    fn select_duplicate(&mut self, ranges: Vec<PassageRange>, copied_files: &FxHashSet<u32>) -> Duplicate {
        let mut locations: Vec<_> = ranges.iter().map(|&range| self.corpus.locate_range(range)).collect();
        let section_spans: Vec<_> = ranges.iter().map(|&range| self.find_section_span(range)).collect();
        self.extend_to_sections(&ranges, &section_spans, &mut locations);
        let rank = |&index: &usize| {
            let PassageLocation { path, span, declared, .. } = &locations[index];
            // An include can name a whole section of a skill or a catalog.
            let is_owned = self.files.entries[ranges[index].first.file as usize].owner != *path || *declared;
            let is_includable = is_owned && section_spans[index].as_ref() == Some(span);
            [
                !(is_includable && *declared),
                !is_includable,
                !declared,
                !copied_files.contains(&ranges[index].first.file),
                self.get_available_usage(ranges[index]) != Some(Usage::Source),
                !has_shared_name(paths::get_parent(path)),
                paths::get_file_name(path) != "SKILL.md",
            ]
        };
        let source_index = (0..ranges.len()).min_by_key(rank).unwrap_or_default();
        locations[..=source_index].rotate_right(1);
        ranges.iter().for_each(|&range| self.set_usage(range, Usage::Copy));
        self.set_usage(ranges[source_index], Usage::Source);
        let words = self.corpus.get_text(ranges[0]);
        Duplicate {
            id: create_id(words),
            kind: if section_spans.contains(&None) { DuplicateKind::Passage } else { DuplicateKind::Section },
            saved_bytes: locations[1..].iter().map(|location| location.span.len()).sum(),
            locations,
            excerpt: create_excerpt(words),
            directory: None,
        }
    }

    /// Extends `locations` over the markup at the ends of their sections, such as a final `---`, if all have the same.
    fn extend_to_sections(
        &self,
        ranges: &[PassageRange],
        section_spans: &[Option<Range<usize>>],
        locations: &mut [PassageLocation],
    ) {
        let get_margins = |index: usize| {
            let (text, span) = (self.get_file_text(ranges[index].first.file), &locations[index].span);
            let section = section_spans[index].as_ref()?;
            Some([text.get(section.start..span.start)?, text.get(span.end..section.end)?])
        };
        let Some(margins) = (0..ranges.len()).map(get_margins).collect::<Option<Vec<_>>>() else { return };
        if margins.iter().any(|other| other.map(str::trim) != margins[0].map(str::trim)) {
            return;
        }
        for (location, [before, after]) in locations.iter_mut().zip(margins) {
            location.span = location.span.start - before.len()..location.span.end + after.len();
            location.start_line -= before.matches('\n').count() as u32;
            location.end_line += after.matches('\n').count() as u32;
        }
    }
}
