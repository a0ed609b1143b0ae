//! Gives identical sections and passages one source: an existing copy if an include can name it, else a new catalog.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Kind, parse_outline, paths};
use sklink_project::change::{PlanBuilder, SourceChange, check_writable};

use super::catalog::CatalogFactory;
use super::extraction::{ExtractedText, ReplacementForm};
use super::include_target::IncludeTarget;
use super::naming::list_catalog_names;
use super::occurrence::Occurrence;
use super::selection::{Extent, SelectedDuplicate, StaleRanges, is_overlapping};
use crate::duplicates::DuplicateKind;
use crate::error::Error;
use crate::finding::{PassageLocation, create_excerpt};
use crate::report::Report;
use crate::source_index::SourceIndex;

/// Text that starts like this is a part of an HTML table or list, and means nothing by itself.
const HTML_FRAGMENT_PREFIXES: [&str; 7] = ["</", "<table", "<tbody", "<td", "<th>", "<tr>", "<li>"];

/// Byte ranges, by the path of their file.
type RangeMap<'a> = FxHashMap<&'a str, Vec<Range<usize>>>;

pub(super) struct TextExtractor<'a> {
    sources: &'a SourceIndex<'a>,
    stale_ranges: &'a StaleRanges<'a>,
    form: ReplacementForm,
    name: Option<&'a str>,
    catalogs: CatalogFactory<'a>,
    /// The files that have copies as a whole, into which their markers would spread.
    copied_paths: FxHashSet<String>,
    /// What earlier steps have made copies.
    extracted_ranges: RangeMap<'a>,
    /// What earlier steps have made sources.
    source_ranges: RangeMap<'a>,
    /// The first locations of the duplicates so far. Markers in one of them would set it apart from its copies.
    listed_ranges: RangeMap<'a>,
    /// The number of duplicates that need their id.
    pub(super) skipped_count: usize,
}

impl<'a> TextExtractor<'a> {
    pub(super) fn new(
        sources: &'a SourceIndex<'a>,
        report: &Report,
        stale_ranges: &'a StaleRanges<'a>,
        form: ReplacementForm,
        name: Option<&'a str>,
    ) -> Self {
        let shared_files = sources.db.documents().iter().flat_map(|document| document.shared_files(sources.db));
        let mut copied_paths: FxHashSet<_> = shared_files.map(|shared| shared.source.clone()).collect();
        for duplicate in report.duplicates.iter().filter(|duplicate| !duplicate.kind.is_text()) {
            let names = duplicate.list_file_names().into_iter();
            copied_paths.extend(names.map(|name| paths::join_path(&duplicate.locations[0].path, name)));
        }
        let (catalogs, (extracted_ranges, source_ranges, listed_ranges)) =
            (CatalogFactory::new(sources), Default::default());
        Self {
            sources,
            stale_ranges,
            form,
            name,
            catalogs,
            copied_paths,
            extracted_ranges,
            source_ranges,
            listed_ranges,
            skipped_count: 0,
        }
    }

    pub(super) fn iter_edited_paths(&self) -> impl Iterator<Item = &str> {
        self.extracted_ranges.keys().copied()
    }

    /// Adds one step to `builder` and returns its result, unless `selected` is skipped or refused.
    pub(super) fn extract_text(
        &mut self,
        mut selected: SelectedDuplicate,
        builder: &mut PlanBuilder,
    ) -> Result<Option<ExtractedText>, Error> {
        if !selected.duplicate.kind.is_text() {
            selected.locations.iter_mut().for_each(|location| self.select_body(location));
        }
        let mut refusals = Vec::new();
        let (source, copies) = self.collect_occurrences(&selected, &mut refusals);
        if let Some(file) = self.sources.find_file(&selected.locations[0].path) {
            self.listed_ranges.entry(&file.path).or_default().push(selected.locations[0].span.clone());
        }
        let has_declared_source = source.as_ref().is_some_and(|(source, _)| self.is_declared(source));
        let extent = self.measure_text(&selected.locations[0]);
        let is_selected = |copy_count| selected.is_requested || has_declared_source || extent.is_large(copy_count);
        let copy_count = (copies.len() + usize::from(source.is_some())).saturating_sub(1);
        // A duplicate that would be too small in any case needs no explanation.
        if is_selected(copy_count + refusals.len()) {
            add_refusals(builder, &selected, &refusals);
        } else {
            self.skipped_count += 1;
            return Ok(None);
        }
        if copy_count == 0 || !is_selected(copy_count) {
            self.skipped_count += usize::from(refusals.is_empty());
            return Ok(None);
        }
        let first = &copies[0].location;
        let mut all = copies.iter().chain(source.iter().map(|(source, _)| source)).filter(|_| !has_declared_source);
        if let Err(reason) = all.try_for_each(|it| self.stale_ranges.check_range(&it.location.path, &it.span)) {
            builder.add_refusal(&first.path, first.start_line, reason);
            return Ok(None);
        }

        let text = &copies[0].text;
        let excerpt = Some(selected.duplicate.excerpt.clone()).filter(|it| !it.is_empty());
        let excerpt = excerpt.unwrap_or_else(|| create_excerpt(&text.split_whitespace().collect::<Vec<_>>().join(" ")));
        let mut change = SourceChange::default();
        let (source_path, include_target) = match source {
            Some((source, include_target)) => {
                self.source_ranges.entry(&source.source_file.path).or_default().push(source.span);
                (source.location.path, include_target)
            }
            None => {
                let headings: Vec<_> = copies.iter().filter_map(|copy| copy.find_heading(self.sources)).collect();
                let names = list_catalog_names(&headings, text);
                let name = self.name.or_else(|| self.catalogs.find_available_name(&names));
                let description = format!("Shared text that begins: {excerpt}");
                let (catalog, include_target) =
                    self.catalogs.create_catalog(name, &names[0], &description, text, &first.path)?;
                change.create_file(&catalog.path, catalog.text);
                (catalog.path, include_target)
            }
        };
        for copy in &copies {
            self.extracted_ranges.entry(&copy.source_file.path).or_default().push(copy.span.clone());
            change.edit_file(
                &copy.location.path,
                copy.create_replacement_edits(self.sources, &include_target, self.form),
            );
        }
        builder.add_step(&first.path, first.start_line, copies.len(), change);
        Ok(Some(ExtractedText { source_path, excerpt, copy_count: copies.len(), saved_bytes: text.len() * copy_count }))
    }

    /// Narrows the `location` of a whole file to its text below the title.
    fn select_body(&mut self, location: &mut PassageLocation) {
        let Some(file) = self.sources.find_file(&location.path) else { return };
        let range = parse_outline(self.sources.db, file.file).get_included_range(file.text, None, false);
        let body = range.ok().and_then(|range| file.text.substr_range(file.text[range].trim()));
        (location.span, location.start_line) = (body.map_or(0..0, Into::into), 1);
        self.copied_paths.remove(&location.path);
    }

    fn measure_text(&self, location: &PassageLocation) -> Extent {
        let text = self.sources.find_file(&location.path).map_or("", |file| &file.text[location.span.clone()]);
        // Markers around a comment, such as a license notice, would only triple it.
        let is_comment = text.starts_with("<!--") && text.find("-->") == Some(text.len() - "-->".len());
        let is_html_fragment = HTML_FRAGMENT_PREFIXES.iter().any(|prefix| text.starts_with(prefix));
        Extent::default().add_text(if is_comment || is_html_fragment { "" } else { text })
    }

    fn is_declared(&self, occurrence: &Occurrence) -> bool {
        occurrence.location.declared || overlaps_any(&self.source_ranges, &occurrence.location)
    }

    /// Returns the occurrence that stays as the source, if any can, and those that become copies.
    fn collect_occurrences(
        &self,
        selected: &SelectedDuplicate,
        refusals: &mut Vec<(PassageLocation, String)>,
    ) -> (Option<(Occurrence<'a>, IncludeTarget)>, Vec<Occurrence<'a>>) {
        let mut copies = Vec::new();
        for location in selected.locations.iter().filter(|location| !overlaps_any(&self.extracted_ranges, location)) {
            match Occurrence::from_location(self.sources, location, &self.catalogs) {
                Ok(occurrence) => copies.push(occurrence),
                Err(reason) => refusals.push((location.clone(), reason)),
            }
        }
        let common_hash = find_most_common_hash(&copies);
        let can_be_source = |occurrence: &Occurrence| {
            self.is_declared(occurrence)
                || self.name.is_none()
                    // What is later added to a section would otherwise appear in the middle of other sections.
                    && selected.duplicate.kind != DuplicateKind::Passage
                    && (selected.is_requested || !is_template(&occurrence.location.path))
                    && Some(&occurrence.content_hash) == common_hash.as_ref()
                    && check_writable(self.sources.project, &occurrence.location.path).is_ok()
        };
        let mut candidates = copies.iter().enumerate().filter(|(_, occurrence)| can_be_source(occurrence));
        let source = candidates.find_map(|(index, it)| Some((index, it.to_include_target(self.sources, &copies)?)));
        let source = source.map(|(index, include_target)| (copies.remove(index), include_target));
        let expected_hash = source.as_ref().map(|(source, _)| source.content_hash.clone()).or(common_hash);
        if !selected.is_requested {
            copies.retain(|Occurrence { location, .. }| {
                !is_template(&location.path)
                    && (!overlaps_any(&self.listed_ranges, location) || overlaps_any(&self.source_ranges, location))
            });
        }
        copies.retain(|copy| {
            let is_in_catalog =
                copy.source_file.owner.is_some_and(|owner| owner.kind(self.sources.db) == Kind::Catalog);
            let result = if Some(&copy.content_hash) != expected_hash.as_ref() {
                // The build output must not change.
                Err("its emphasis or list markers differ from the other copies'; make them equal first".to_owned())
            } else if self.copied_paths.contains(&copy.location.path) {
                Err("the whole file has copies, which would get its markers too".to_owned())
            } else if is_in_catalog && !selected.is_requested {
                Err(format!("a catalog gets markers only with `sklink extract {}`", selected.duplicate.id))
            } else {
                check_writable(self.sources.project, &copy.location.path).and_then(|()| copy.check_markers())
            };
            result.map_err(|reason| refusals.push((copy.location.clone(), reason))).is_ok()
        });
        (source, copies)
    }
}

/// Without an id, the copies that have one reason share one refusal.
fn add_refusals(builder: &mut PlanBuilder, selected: &SelectedDuplicate, refusals: &[(PassageLocation, String)]) {
    for same_reason in refusals.chunk_by(|a, b| !selected.is_requested && a.1 == b.1) {
        let (location, reason) = &same_reason[0];
        let suffix = match same_reason.len() {
            1 => String::new(),
            count => format!(" ({count} copies of {})", selected.duplicate.id),
        };
        builder.add_refusal(&location.path, location.start_line, format!("{reason}{suffix}"));
    }
}

/// Whether an agent copies the file at `path` into its output, where markers do not belong.
fn is_template(path: &str) -> bool {
    paths::get_file_name(path) != "SKILL.md"
        && (paths::get_parent(path).split('/').any(|name| matches!(name, "assets" | "templates"))
            || paths::get_file_name(path).contains("template"))
}

fn overlaps_any(ranges: &RangeMap, location: &PassageLocation) -> bool {
    ranges.get(location.path.as_str()).into_iter().flatten().any(|range| is_overlapping(range, &location.span))
}

/// Of equally frequent hashes, the first is returned.
fn find_most_common_hash(occurrences: &[Occurrence]) -> Option<String> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    let hashes = occurrences.iter().map(|occurrence| &occurrence.content_hash);
    hashes.clone().for_each(|hash| *counts.entry(hash).or_default() += 1);
    hashes.min_by_key(|hash| std::cmp::Reverse(counts[hash.as_str()])).cloned()
}
