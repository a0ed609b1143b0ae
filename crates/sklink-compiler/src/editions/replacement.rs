//! A target's `replace` table: one pass, in which the leftmost and then the longest match wins.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use sklink_syntax::name::is_well_formed;
use sklink_syntax::{Edit, apply_outermost_edits};

use crate::tracker::DependencyTracker;
use crate::{BuildTarget, Db, Document, Edition, Kind, Linked};

struct Replacements {
    patterns: AhoCorasick,
    /// Indexed by pattern.
    texts: Vec<String>,
}

#[salsa::tracked(no_eq, returns(as_ref))]
fn compile_replacements(db: &dyn Db, target: BuildTarget) -> Option<Replacements> {
    let table = Some(&target.spec(db).replacements).filter(|table| !table.is_empty())?;
    let patterns = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(table.keys());
    Some(Replacements {
        patterns: patterns.expect("the table is under 2 GiB"),
        texts: table.values().cloned().collect(),
    })
}

pub(super) struct Replacer<'a> {
    tracker: &'a DependencyTracker<'a>,
    target: BuildTarget,
    /// The skill in whose scope names resolve.
    skill: Option<Document>,
    linked: &'a Linked,
    replacements: Option<&'a Replacements>,
    /// The skill's file paths that contain a pattern. Files are not renamed, so a reference to one is kept.
    protected_paths: Vec<&'a str>,
}

impl<'a> Replacer<'a> {
    pub(super) fn new(
        tracker: &'a DependencyTracker<'a>,
        target: BuildTarget,
        skill: Option<Document>,
        linked: &'a Linked,
    ) -> Self {
        let replacements = compile_replacements(tracker.db, target);
        let has_match = |path: &&str| replacements.is_some_and(|table| table.patterns.is_match(*path));
        let protected_paths = linked.files.keys().map(String::as_str).filter(has_match).collect();
        Self { tracker, target, skill, linked, replacements, protected_paths }
    }

    pub(super) fn replace_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let Some(Replacements { patterns, texts }) = self.replacements else { return text.into() };
        let edits = patterns.find_iter(text).filter(|found| {
            !self.is_in_file_reference(text, found.range()) && !self.is_in_skill_reference(text, found.range())
        });
        let edits: Vec<_> = edits.map(|found| Edit::new(found.range(), &texts[found.pattern().as_usize()])).collect();
        if edits.is_empty() { text.into() } else { apply_outermost_edits(text, 0..text.len(), edits).into() }
    }

    /// Whether `range` is in the name of one of the target's skills, or in a path to its files. Skills are not renamed.
    fn is_in_skill_reference(&self, text: &str, range: Range<usize>) -> bool {
        // No name or path that is looked up is longer, which keeps the scan linear in a text without separators.
        const MAX_CONTEXT_BYTES: usize = 256;
        let before = &text[text.ceil_char_boundary(range.start.saturating_sub(MAX_CONTEXT_BYTES))..range.start];
        let after = &text[range.end..text.floor_char_boundary(range.end + MAX_CONTEXT_BYTES)];
        let expand_range = |is_part: fn(char) -> bool| {
            let start = range.start - (before.len() - before.trim_end_matches(is_part).len());
            &text[start..range.end + after.len() - after.trim_start_matches(is_part).len()]
        };
        let find_skill = |name: &str| {
            let (db, document) = (self.tracker.db, self.tracker.resolve_document(name, self.skill)?);
            (document.kind(db) == Kind::Skill && Edition::Target(self.target).includes_skill(db, document))
                .then_some(document)
        };
        let word = expand_range(|c| c.is_alphanumeric() || "-_./".contains(c)).trim_end_matches('.');
        if let Some((name, inside)) = word.rsplit_once("../").and_then(|(_, path)| path.split_once('/'))
            && find_skill(name)
                .is_some_and(|it| inside.is_empty() || self.tracker.find_target(it, "", inside).is_some())
        {
            return true;
        }
        // A key that is a whole name was written to replace that word, except in a call.
        let name = expand_range(|c| c.is_alphanumeric() || c == '-');
        is_well_formed(name)
            && find_skill(name).is_some_and(|skill| name.len() > range.len() || self.linked.calls.contains(&skill))
    }

    /// Whether `range` is a part of a reference to one of the skill's files. A match that is a file's whole path
    /// with a directory was written to replace that reference.
    fn is_in_file_reference(&self, text: &str, range: Range<usize>) -> bool {
        let is_reference = |reference: &str, needs_link: bool| {
            reference.match_indices(&text[range.clone()]).any(|(offset, _)| {
                let Some((before, rest)) = range.start.checked_sub(offset).and_then(|at| text.split_at_checked(at))
                else {
                    return false;
                };
                let is_link = before.ends_with("](") || before.ends_with("./");
                rest.starts_with(reference) && (is_link || !needs_link && reference.len() > range.len())
            })
        };
        self.protected_paths
            .iter()
            .filter(|path| **path != &text[range.clone()] || !path.contains('/'))
            .any(|path| is_reference(path, false) || is_reference(crate::paths::get_file_name(path), true))
    }
}
