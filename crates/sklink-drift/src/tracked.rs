//! Tracked copies: whether each matches its source, and the edits that update it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::{Consequence, Finding, Kind, Level, PassageLocation, Repair, Rule, diff_words};
use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Diagnostic, File, expand_tracked_copies, locate_range, parse_outline};
use sklink_syntax::tracked_copy::{TrackedCopy, hash_text};
use sklink_syntax::{Directive, Edit, Link, Passages};

use crate::change::revision::Revision;
use crate::detect::context::Context;
use crate::indent::indent_text;
use crate::source_index::{SourceFile, SourceFiles};

pub(crate) struct ResolvedCopy<'a> {
    pub(crate) source_file: &'a SourceFile<'a>,
    pub(crate) directive: &'a Directive,
    copy: &'a TrackedCopy,
    link: &'a Link,
    /// The current text of its source.
    source_text: &'a str,
    /// Whether `source_text` references files of another skill or contains a pick block.
    pub(crate) needs_build: bool,
}

/// Every tracked copy whose source resolves, and diagnostics for the others.
pub(crate) fn resolve_tracked_copies<'a>(sources: &'a SourceFiles) -> (Vec<ResolvedCopy<'a>>, Vec<Diagnostic>) {
    let (db, source_files) = (sources.db, sources.list_files_with_links());
    let files: Vec<File> = source_files.iter().map(|source_file| source_file.file).collect();
    db.map_parallel(&files, |db, &file| expand_tracked_copies(db, file).len());
    let (mut copies, mut diagnostics) = (Vec::new(), Vec::new());
    for source_file in source_files {
        let directives = &parse_outline(db, source_file.file).directives;
        for directive in directives
            .iter()
            .filter(|directive| source_file.text[directive.range.clone()].trim_start().starts_with("<!--"))
        {
            if let Err(error) = &directive.link {
                let location = locate_range(db, source_file.file, directive.range.clone());
                diagnostics.push(
                    Diagnostic::new(sklink_compiler::Code::MalformedLink, location, &error.message)
                        .with_hints(error.hint.clone()),
                );
            }
        }
        for spliced in expand_tracked_copies(db, source_file.file) {
            let directive = &directives[spliced.directive];
            match (&spliced.text, &directive.copy, &directive.link) {
                (Ok(current), Some(copy), Ok(link)) => {
                    copies.push(ResolvedCopy {
                        source_file,
                        directive,
                        copy,
                        link,
                        source_text: current,
                        needs_build: spliced.needs_build,
                    });
                }
                (Err(errors), ..) => diagnostics.extend(errors.iter().cloned()),
                _ => {}
            }
        }
    }
    (copies, diagnostics)
}

impl ResolvedCopy<'_> {
    pub(crate) fn get_drift_kind(&self) -> Option<Kind> {
        if self.copy.is_edited(self.source_text) {
            Some(Kind::Edited)
        } else {
            (self.copy.text_hash != Some(hash_text(self.source_text))).then_some(Kind::Stale)
        }
    }

    /// The byte range from the end of the opening marker to the start of the closing marker.
    fn get_content_range(&self) -> Range<usize> {
        self.copy.opener.end..self.copy.closer
    }

    /// The edits that update the text and the marker's hash. `None` if the marker cannot store a hash.
    ///
    /// Must not be called for a copy that was edited in place.
    pub(crate) fn create_update_edits(&self) -> Option<Vec<Edit>> {
        create_copy_update(self.source_file.text, self.copy, self.link, self.source_text)
    }

    fn is_list(&self) -> bool {
        matches!(self.link, Link::List(_))
    }

    fn to_finding(&self, sources: &SourceFiles, context: Context, file: File, source: PassageLocation) -> Finding {
        let source_index = context.files.indexes.get(&file).copied();
        let (content_range, passages) = (self.get_content_range(), self.source_file.passages);
        let first = passages.as_slice().partition_point(|passage| passage.span().start < content_range.start);
        let end = passages.as_slice().partition_point(|passage| passage.span().start < content_range.end);
        let old = if first < end { passages.get_words_between(first, end - 1) } else { "" };
        let current = Passages::parse_file(&format!("\n{}", self.source_text));
        let new = current.get_all_words().trim_end();
        let copy_hashes: FxHashSet<u64> = passages.as_slice()[first..end].iter().map(|passage| passage.hash).collect();
        let changes_source = |revision: &&Revision| {
            revision
                .edits
                .iter()
                .any(|(document, edit)| Some(*document) == source_index && copy_hashes.contains(&edit.old))
        };
        let revision = context
            .list_revisions()
            .into_iter()
            .find(changes_source)
            .filter(|_| self.get_drift_kind() == Some(Kind::Stale) && !self.is_list());
        let steps = end - first != current.as_slice().len();
        let reason = match self.get_drift_kind() {
            Some(Kind::Edited) => "The tracked copy differs from the text that was last synced.",
            _ if self.is_list() => "The listed skills changed after the list was last synced.",
            _ => "The source changed after the tracked copy was last synced.",
        };
        Finding {
            copy: locate_passage(sources, self.source_file.file, self.directive.range.clone()),
            source,
            reason: reason.to_owned(),
            repair: Repair::CopySource { is_paired_by_position: false },
            level: Level::Error,
            diff: diff_words(old, new),
            consequence: Consequence::classify_change(old, new, false, steps).min(Consequence::Wording),
            commit: revision.and_then(|revision| revision.commit.clone()),
            uncommitted: revision.is_some_and(|revision| revision.commit.is_none()),
            tracked: true,
        }
    }
}

/// Returns the number of tracked copies in `file` that `sync` would update or refuse.
pub(crate) fn count_outdated_copies(db: &dyn sklink_compiler::Db, file: File) -> usize {
    let directives = &parse_outline(db, file).directives;
    let is_outdated = |spliced: &&sklink_compiler::SplicedCopy| {
        let text_hash = directives[spliced.directive].copy.as_ref().and_then(|copy| copy.text_hash.clone());
        spliced.needs_build || spliced.text.as_deref().ok().map(hash_text) != text_hash
    };
    expand_tracked_copies(db, file).iter().filter(is_outdated).count()
}

/// Returns the edits that give `copy`, which is in `text`, the text `source_text` and its hash.
pub fn create_copy_update(text: &str, copy: &TrackedCopy, link: &Link, source_text: &str) -> Option<Vec<Edit>> {
    let (content_range, current) = (copy.opener.end..copy.closer, hash_text(source_text));
    let mut edits = Vec::new();
    // A valid version 1 hash stays until the text changes, so that an upgrade changes no file.
    if !copy.has_valid_hash || copy.text_hash.as_ref() != Some(&current) {
        edits.push(copy.create_hash_edit(text, &current)?);
    }
    if copy.text_hash != Some(current) {
        // Formatters put blank lines inside the markers.
        let padded = text[content_range.clone()]
            .lines()
            .nth(1)
            .is_some_and(|line| line.trim_matches([' ', '\t', '>']).is_empty());
        let blank_line = |is_needed: bool| if is_needed { "\n" } else { "" };
        let padded = padded && copy.text_hash.is_some();
        let lines = format!(
            "\n{}{}\n{}.",
            blank_line(padded),
            format_new_text(&text[content_range.clone()], link, source_text),
            blank_line(padded || needs_blank_line_before_marker(source_text))
        );
        // The placeholder makes the closing marker's line get its prefix.
        let lines = indent_text(text, copy.opener.start, &lines);
        edits.push(Edit::new(content_range, &lines[..lines.len() - 1]));
    }
    Some(edits)
}

/// Returns `source_text`. In a list, a row whose cells are unchanged keeps its padding.
fn format_new_text(old_text: &str, link: &Link, source_text: &str) -> String {
    let remove_padding = |row: &str| {
        let cells = row.split('|').map(str::trim);
        cells
            .map(|cell| if cell.trim_matches('-').is_empty() { &cell[..cell.len().min(1)] } else { cell })
            .collect::<Vec<_>>()
            .join("|")
    };
    let old_lines = old_text.lines();
    let old_rows = old_lines.map(|line| line.trim_start_matches([' ', '\t', '>'])).filter(|line| line.starts_with('|'));
    let old_rows: FxHashMap<_, _> =
        old_rows.filter(|_| matches!(link, Link::List(_))).map(|row| (remove_padding(row), row)).collect();
    let lines = source_text.split('\n').map(|line| old_rows.get(&remove_padding(line)).copied().unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

/// Whether `text` ends in an HTML block or a table, which would absorb a marker on the next line.
pub(crate) fn needs_blank_line_before_marker(text: &str) -> bool {
    let last_block = text.rsplit("\n\n").next().unwrap_or(text);
    last_block.lines().any(|line| line.trim_start().starts_with(['<', '|']))
}

/// One rule for each source and drift kind.
pub(crate) fn group_drifted_copies(sources: &SourceFiles, context: Context, copies: &[ResolvedCopy]) -> Vec<Rule> {
    let mut rules: BTreeMap<(Kind, String, usize, usize), Rule> = BTreeMap::new();
    for copy in copies {
        let Some(kind) = copy.get_drift_kind() else { continue };
        let source = match copy.link {
            Link::Include(include) => sources.resolve_include(copy.source_file, include),
            // A list has many sources, so its marker stands for them.
            _ => Some((copy.source_file.file, copy.copy.opener.clone())),
        };
        let Some((file, range)) = source else { continue };
        let source = PassageLocation { declared: true, ..locate_passage(sources, file, range) };
        let rule = rules.entry((kind, source.path.clone(), source.span.start, source.span.end)).or_insert_with(|| {
            let words = Passages::parse_file(&format!("\n{}", copy.source_text));
            Rule::new(kind, source.clone(), words.get_all_words().trim_end(), Vec::new())
        });
        rule.findings.push(copy.to_finding(sources, context, file, source));
    }
    rules.into_values().collect()
}

fn locate_passage(sources: &SourceFiles, file: File, range: Range<usize>) -> PassageLocation {
    let text = sklink_compiler::read_text(sources.db, file).map_or("", |text| &text.text[range.clone()]);
    let start = range.end - text.trim_start().len();
    let span = start..start + text.trim().len();
    let lines = locate_range(sources.db, file, span.clone());
    let path = sources.find_file_index(file).map_or(lines.path, |index| sources.files[index].path.clone());
    PassageLocation {
        path,
        start_line: lines.start_line as u32,
        end_line: lines.end_line as u32,
        span,
        hash: 0,
        declared: false,
    }
}
