//! One occurrence of a duplicate: whether it can be extracted, and the edits that replace it.

use std::ops::Range;

use sklink_compiler::{Db, Kind, Target, find_target, get_name, iter_pages, lookup_document, parse_outline, paths};
use sklink_syntax::tracked_copy::{self, CLOSE};
use sklink_syntax::{
    Edit, Markdown, Passage, PassageKind, Passages, apply_edits, apply_outermost_edits, find_paths_in_prose,
    get_line_prefix,
};

use super::catalog::CatalogFactory;
use super::extraction::ReplacementForm;
use super::include_target::IncludeTarget;
use crate::files::is_sample_skill;
use crate::finding::PassageLocation;
use crate::indent::{dedent_text, indent_text};
use crate::source_index::{SourceFile, SourceIndex};
use crate::tracked::needs_blank_line_before_marker;

pub(super) struct Occurrence<'a> {
    pub(super) location: PassageLocation,
    pub(super) source_file: &'a SourceFile<'a>,
    pub(super) span: Range<usize>,
    /// The dedented text.
    pub(super) text: String,
    hash: String,
    /// Equal for texts that differ only in the depth of their subheadings, which an include adapts.
    pub(super) content_hash: String,
    skips_heading_level: bool,
}

impl<'a> Occurrence<'a> {
    /// Fails with the reason why the text at `location` cannot be extracted.
    pub(super) fn from_location(
        sources: &'a SourceIndex<'a>,
        location: &PassageLocation,
        catalogs: &CatalogFactory,
    ) -> Result<Self, String> {
        let source_file = sources.find_file(&location.path).ok_or("file not found")?;
        if !paths::has_markdown_extension(&location.path) {
            return Err("only text in a Markdown file can be extracted".to_owned());
        } else if source_file.owner.is_some_and(|owner| owner.entry(sources.db) != source_file.file)
            && is_sample_skill(&location.path)
        {
            return Err("a SKILL.md inside a skill is copied unchanged".to_owned());
        } else if source_file.owner.is_some_and(|owner| catalogs.has_duplicate(owner)) {
            return Err("the whole skill exists twice; keep one and build the other from it".to_owned());
        }
        let span = match find_whole_section(sources.db, source_file, &location.span) {
            Some(_) => location.span.clone(),
            None => expand_to_blocks(source_file, location)?,
        };
        let text = dedent_text(source_file.text, span.clone());
        if let Some(reason) = find_file_dependency(sources, source_file, &span, &text) {
            return Err(reason);
        }
        let (hash, headings) = (tracked_copy::hash_text(&text), Markdown::parse_body(&text, 0).headings);
        let min_level = headings.iter().map(|heading| heading.level).min();
        let heading_above = parse_outline(sources.db, source_file.file).find_heading_above(span.start);
        let skips_heading_level = min_level.zip(heading_above).is_some_and(|(level, above)| level != above.level + 1);
        let content_hash = min_level.map_or_else(
            || hash.clone(),
            |min_level| {
                let edits =
                    headings.iter().flat_map(|heading| heading.build_level_edits(&text, heading.level - min_level + 1));
                tracked_copy::hash_text(&apply_outermost_edits(&text, 0..text.len(), edits.collect()))
            },
        );
        Ok(Self { location: location.clone(), source_file, span, text, hash, content_hash, skips_heading_level })
    }

    pub(super) fn find_heading(&self, sources: &SourceIndex<'a>) -> Option<&'a str> {
        parse_outline(sources.db, self.source_file.file)
            .find_heading_above(self.span.start)
            .map(|heading| heading.title.as_str())
    }

    pub(super) fn create_replacement_edits(
        &self,
        sources: &SourceIndex,
        address: &IncludeTarget,
        form: ReplacementForm,
    ) -> Vec<Edit> {
        let is_built = self
            .source_file
            .owner
            .is_some_and(|owner| iter_pages(sources.db, owner).any(|page| page.file == self.source_file.file));
        if form == ReplacementForm::Link && is_built {
            vec![Edit::new(
                self.span.clone(),
                indent_text(self.source_file.text, self.span.start, &address.format_link_block()),
            )]
        } else {
            self.create_marker_edits(&address.format_marker(&self.hash))
        }
    }

    /// The include that yields exactly this occurrence in the files of `copies`, if it is a whole section or file.
    pub(super) fn to_include_target(&self, sources: &SourceIndex, copies: &[Self]) -> Option<IncludeTarget> {
        let (db, source_file) = (sources.db, self.source_file);
        let owner = source_file.owner?;
        let page = iter_pages(db, owner).find(|page| page.file == source_file.file)?;
        let section = find_whole_section(db, source_file, &self.span)?;
        // A whole catalog comes with the list of its shards.
        let has_shard_list =
            owner.kind(db) == Kind::Catalog && !owner.resources(db).is_empty() && page.file == owner.entry(db);
        // A build would copy the files that the text names, and rewrite their paths.
        let names_own_file = find_paths_in_prose(&self.text, 0..self.text.len()).into_iter().any(|word| {
            matches!(
                find_target(db, owner, paths::get_parent(page.name), &self.text[word.range]),
                Some(Target::File(_))
            )
        });
        let includers = || copies.iter().map(|copy| copy.source_file.owner);
        // A build does not read the skills that only a host loads.
        let is_hidden = owner.is_host_only(db) && includers().flatten().any(|includer| !includer.is_host_only(db));
        (!(has_shard_list && section.is_none() || names_own_file || is_hidden)).then_some(())?;

        let own_name = get_name(db, owner);
        let mut names =
            std::iter::once(own_name.to_owned()).chain(owner.plugin(db).map(|it| format!("{}:{own_name}", it.name)));
        let name = names.find(|name| includers().all(|includer| lookup_document(db, name, includer) == Some(owner)))?;
        let file = (page.file != owner.entry(db)).then(|| ("file", page.name.to_owned()));
        let fields = [Some(("include", name)), file, section.map(|name| ("section", name))];
        Some(IncludeTarget(fields.into_iter().flatten().collect()))
    }

    /// Fails with the reason why this occurrence cannot become a copy.
    pub(super) fn check_markers(&self) -> Result<(), String> {
        if self.skips_heading_level {
            Err("its subheadings skip a level, which an include would change".to_owned())
        } else if !self.can_insert_markers() {
            Err("markers would change how the text reads here".to_owned())
        } else {
            Ok(())
        }
    }

    /// Inserts the markers around the text without changing it.
    fn create_marker_edits(&self, opener: &str) -> Vec<Edit> {
        let lines = |lines: &str| indent_text(self.source_file.text, self.span.start, lines);
        let blank_line = if needs_blank_line_before_marker(&self.text) { "\n" } else { "" };
        // The placeholder makes the text's own first line get its prefix.
        let before = lines(&format!("{opener}\n."));
        vec![
            Edit::new(self.span.start..self.span.start, &before[..before.len() - 1]),
            Edit::new(self.span.end..self.span.end, lines(&format!("\n{blank_line}{CLOSE}"))),
        ]
    }

    /// Whether the surrounding top-level blocks parse to the same text once the markers are inserted.
    fn can_insert_markers(&self) -> bool {
        let text = self.source_file.text;
        let passages = self.source_file.passages;
        // An item stands for its top-level list, so that the cost does not depend on the length of the list.
        let find_outermost = |index: usize| {
            let chain = std::iter::once(index).chain(passages.iter_ancestors(index)).map(|at| &passages.as_slice()[at]);
            let is_top_level_list =
                |passage: &&Passage| passage.kind == PassageKind::List && passage.parent().is_none();
            chain.filter(|passage| !is_top_level_list(passage)).last().unwrap_or(&passages.as_slice()[index]).span()
        };
        let count_passages_before =
            |offset| passages.as_slice().partition_point(|passage| passage.span().start < offset);
        let start = count_passages_before(self.span.start + 1)
            .checked_sub(1)
            .map_or(self.span.start, |index| find_outermost(index).start);
        let start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        // The block after the text is included, since a marker could change how it parses.
        let next_index = count_passages_before(self.span.end);
        let end = if next_index < passages.as_slice().len() { find_outermost(next_index).end } else { text.len() };
        let opener = format!("{} {{include: trial}} -->", tracked_copy::OPEN);
        let Ok(edited) = apply_edits(text, start..end, self.create_marker_edits(&opener)) else { return false };
        let (before, after) = (format!("\n{}", &text[start..end]), format!("\n{edited}"));
        let is_inserted_copy = |copy: &tracked_copy::TrackedCopy| {
            after[copy.opener.clone()].contains(&opener) && copy.text_hash.as_ref() == Some(&self.hash)
        };
        let words = |text: &str| Passages::parse_file(text).get_all_words().replace(' ', "");
        Markdown::parse_body(&after, 0)
            .directives
            .iter()
            .any(|found| found.link.is_ok() && found.copy.as_ref().is_some_and(is_inserted_copy))
            && words(&before) == words(&after)
    }
}

/// If `span` is all that an include takes from `source_file`, returns that include's `section`.
fn find_whole_section(db: &dyn Db, source_file: &SourceFile, span: &Range<usize>) -> Option<Option<String>> {
    let outline = parse_outline(db, source_file.file);
    let spans_whole = |section: Option<&str>| {
        let range = outline.get_included_range(source_file.text, section, false);
        range.is_ok_and(|range| std::ptr::eq(source_file.text[range].trim(), &source_file.text[span.clone()]))
    };
    let heading_count = outline.headings.partition_point(|heading| heading.range.start < span.start);
    let name = heading_count.checked_sub(1).and_then(|index| outline.get_section_name(index));
    match name.filter(|name| spans_whole(Some(name))) {
        Some(name) => Some(Some(name)),
        None => spans_whole(None).then_some(None),
    }
}

/// The byte range of `location` as complete blocks: several list items include their markers.
fn expand_to_blocks(source_file: &SourceFile, location: &PassageLocation) -> Result<Range<usize>, String> {
    let (all, mut span) = (source_file.passages.as_slice(), location.span.clone());
    if all.binary_search_by_key(&span.start, |passage| passage.span().start).is_err() {
        // It is a whole section, and starts with markup such as `>`.
        return Ok(span);
    }
    let from = all.partition_point(|passage| passage.span().start < span.start);
    let first = all[from..]
        .iter()
        .find(|passage| passage.hash == location.hash)
        .ok_or("the passage is no longer at this location")?;
    if first.kind == PassageKind::Row {
        return Err("table rows cannot be extracted without their table".to_owned());
    }
    if first.parent().is_some_and(|list| all[list].kind == PassageKind::List) && first.span().end < span.end {
        let line = source_file.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        span.start -= source_file.text[line..span.start].trim_start_matches([' ', '\t', '>']).len();
    }
    let quotes = |offset| get_line_prefix(source_file.text, offset).matches('>').count();
    let last = all[from..].iter().take_while(|passage| passage.span().start < span.end);
    let mut starts = last.filter(|passage| passage.parent() == first.parent()).map(|passage| passage.span().start);
    if starts.any(|start| quotes(start) != quotes(first.span().start)) {
        return Err("part of the text is in a quote and part is not".to_owned());
    }
    // A build separates included text with blank lines, which inside a block quote contain `>`.
    let is_text = |line: &str| line.contains(|c: char| !c.is_whitespace() && c != '>');
    let mut neighbours = source_file.text[..span.start]
        .rsplit('\n')
        .nth(1)
        .into_iter()
        .chain(source_file.text[span.end..].split('\n').nth(1));
    if quotes(span.start) > 0 && neighbours.any(is_text) {
        return Err("the text is joined to other text in a quote".to_owned());
    }
    Ok(span)
}

/// The reason why the text at `span` would change meaning in another file, if any.
pub(super) fn find_file_dependency(
    sources: &SourceIndex,
    source_file: &SourceFile,
    span: &Range<usize>,
    text: &str,
) -> Option<String> {
    let (db, outline) = (sources.db, parse_outline(sources.db, source_file.file));
    let inside = |range: &Range<usize>| span.contains(&range.start);
    let directory = source_file.owner.and_then(|owner| {
        paths::strip_directory(owner.get_directory(db), paths::get_parent(source_file.file.path(db)))
    });
    let is_own_file = |reference: &str| {
        let target =
            source_file.owner.and_then(|owner| find_target(db, owner, directory.unwrap_or_default(), reference));
        reference != "." && target.is_some_and(|target| !matches!(target, Target::Entry | Target::Directory("", _)))
    };
    let words =
        outline.code.iter().filter(|code| inside(&code.range)).flat_map(|code| code.iter_path_words(source_file.text));
    let named = words
        .filter(|word| word.from_skill_directory || is_own_file(&source_file.text[word.range.clone()]))
        .map(|word| word.range);
    let linked = outline.references.iter().map(|link| link.range.clone());
    let notes = outline.footnote_uses.iter().chain(&outline.footnote_definitions).map(|note| note.range.clone());
    if let Some(range) = linked.chain(notes).filter(inside).chain(named).next() {
        let name = source_file.text[range].lines().next().unwrap_or_default();
        return Some(format!("the text names `{name}`, which would mean something else in a catalog"));
    }
    let has_params =
        || source_file.owner.is_some_and(|owner| !sklink_compiler::get_link_attributes(db, owner).params.is_empty());
    let remove_whitespace = |text: &str| text.split_whitespace().collect::<String>();
    if outline.directives.iter().any(|directive| inside(&directive.range)) {
        Some("the text contains a link block or a tracked copy".to_owned())
    } else if text.contains("{{") && has_params() {
        Some("the text contains a parameter of its own skill".to_owned())
    } else if remove_whitespace(&outline.extract_excerpt(source_file.text, span.clone()).text)
        != remove_whitespace(&source_file.text[span.clone()])
    {
        Some("the text uses a link definition of its file, or has an unclosed code fence".to_owned())
    } else {
        None
    }
}
