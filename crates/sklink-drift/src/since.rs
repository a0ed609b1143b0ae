//! `--since`: removes the findings that predate the base commit.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_git::ObjectId;
use sklink_syntax::{Markdown, Passages};

use crate::detect::context::Context;
use crate::finding::{Finding, PassageLocation, Rule};
use crate::history::work_tree::{match_files, read_version};

/// A file's content in a base commit.
struct BaseFile {
    hashes: FxHashSet<u64>,
    text: String,
}

/// Removes each finding whose copy and source both have the text that they had in `base`, and returns their count.
pub(crate) fn remove_preexisting(context: Context, base: ObjectId, rules: &mut Vec<Rule>) -> usize {
    let read_base_file = |path: &str| {
        let origins = &match_files(context.db, context.inputs, base).origins;
        let blob = context
            .files
            .find_index(path)
            .filter(|&file| !is_added(context, file))
            .and_then(|file| Some(origins.get(file)?.as_ref()?.1));
        let text = blob
            .and_then(|blob| read_version(context.db, context.inputs, blob).ok())
            .map_or_default(|it| normalize_newlines(it));
        BaseFile { hashes: Passages::parse_file(&text).as_slice().iter().map(|passage| passage.hash).collect(), text }
    };
    let read_current_text = |location: &PassageLocation| {
        let text = context.files.find_index(&location.path).map(|file| context.get_text(file));
        text.map(|text| normalize_newlines(&text[location.span.clone()]))
    };
    let mut base_files: FxHashMap<String, BaseFile> = FxHashMap::default();
    let mut is_preexisting = |finding: &mut Finding| {
        let Finding { copy, source, tracked, .. } = &*finding;
        for path in [&copy.path, &source.path] {
            base_files.entry(path.clone()).or_insert_with(|| read_base_file(path));
        }
        let (copy_base, source_base) = (&base_files[&copy.path], &base_files[&source.path]);
        if *tracked {
            read_current_text(copy).is_some_and(|text| copy_base.text.contains(&text))
                && read_current_text(source).is_some_and(|text| has_section(&source_base.text, &text))
        } else {
            copy_base.hashes.contains(&copy.hash) && source_base.hashes.contains(&source.hash)
        }
    };
    let old_rules = rules.iter_mut().filter(|rule| !rule.is_pending);
    let count = old_rules.map(|rule| rule.findings.extract_if(.., &mut is_preexisting).count()).sum();
    rules.retain(|rule| !rule.findings.is_empty());
    count
}

/// Whether the pending change added `file`, even though it may resemble a file that the change removed.
fn is_added(context: Context, file: usize) -> bool {
    let history = context.get_history();
    let first_change = history.get_blob_changes(file).last();
    context.get_uncommitted_change().is_some_and(|change| change.is_created(file))
        || first_change.is_some_and(|change| change.old.is_none() && history.revisions[change.revision].is_pending)
}

/// Whether a section of `base` ends with `section`. One with links counts as changed, since what it includes may have.
fn has_section(base: &str, section: &str) -> bool {
    let outline = Markdown::parse_file(base);
    let mut ends = outline.iter_sections().map(|(index, _)| outline.get_section_range(index).end).chain([base.len()]);
    !Passages::parse_file(&format!("\n{section}")).has_links()
        && ends.any(|end| base[..end].trim_end().ends_with(section))
}

fn normalize_newlines(text: &str) -> String {
    text.replace("\r\n", "\n")
}
