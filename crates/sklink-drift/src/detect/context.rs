//! What every detector reads, and the parts of a finding that they all build.

use std::ops::Range;

use sklink_compiler::{Db, File};
use sklink_git::Commit;
use sklink_syntax::PassageKind;
use sklink_syntax::mention::{find_line_span, find_occurrences, is_in_code_span};
use xxhash_rust::xxh3::xxh3_64;

use crate::change::revision::Revision;
use crate::editions::are_editions;
use crate::finding::{Finding, Level, PassageLocation, Repair};
use crate::history::commits::{History, read_history};
use crate::history::work_tree::{WorkTreeChange, diff_work_tree, find_pending_change, read_version};
use crate::inputs::{FileList, Inputs, get_text, index_tokens, list_active_files, parse_passages};
use crate::text::consequence::Consequence;
use crate::text::diff::{DiffSegment, diff_words};
use crate::text::tokens::TokenIndex;

/// When a change was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Moment {
    /// Between the base commit and the work tree.
    Pending,
    /// In this revision of the history.
    Committed(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) inputs: Inputs,
    pub(crate) files: &'db FileList,
}

impl<'db> Context<'db> {
    pub(crate) fn new(db: &'db dyn Db, inputs: Inputs) -> Self {
        Self { db, inputs, files: inputs.files(db) }
    }

    pub(crate) fn get_handle(self, file: usize) -> File {
        self.files.entries[file].file
    }

    pub(crate) fn get_path(self, file: usize) -> &'db str {
        &self.files.entries[file].path
    }

    pub(crate) fn get_text(self, file: usize) -> &'db str {
        get_text(self.db, self.get_handle(file))
    }

    pub(crate) fn get_tokens(self, file: usize) -> &'db TokenIndex {
        index_tokens(self.db, self.get_handle(file))
    }

    /// Whether `offset` is in a script, a code block or a code span.
    pub(crate) fn is_in_code(self, file: usize, offset: usize) -> bool {
        let is_in_code_block = || {
            let passages = parse_passages(self.db, self.get_handle(file)).as_slice();
            let last = passages[..passages.partition_point(|passage| passage.span().start <= offset)].last();
            last.is_some_and(|passage| passage.kind == PassageKind::Code && passage.span().contains(&offset))
        };
        self.files.entries[file].is_script || is_in_code_span(self.get_text(file), offset) || is_in_code_block()
    }

    pub(crate) fn is_active(self, file: usize) -> bool {
        self.files.entries[file].is_active(self.db)
    }

    pub(crate) fn iter_active_files(self) -> impl Iterator<Item = usize> + Clone {
        list_active_files(self.db, self.inputs).iter().copied()
    }

    pub(crate) fn get_history(self) -> &'db History {
        read_history(self.db, self.inputs)
    }

    /// Returns None if nothing changed since the base commit.
    pub(crate) fn get_pending_change(self) -> Option<&'db WorkTreeChange> {
        find_pending_change(self.db, self.inputs).filter(|change| !change.is_empty())
    }

    pub(crate) fn get_uncommitted_change(self) -> Option<&'db WorkTreeChange> {
        Some(diff_work_tree(self.db, self.inputs, self.inputs.git(self.db)?.head))
    }

    /// Returns the revisions of the history, newest first, starting with the uncommitted changes.
    pub(crate) fn list_revisions(self) -> Vec<&'db Revision> {
        let mut revisions: Vec<_> = self.get_history().revisions.iter().collect();
        if let Some(change) = self.get_uncommitted_change() {
            revisions[0] = &change.revision;
        }
        revisions
    }

    /// Returns the text that `file` had at `moment`, or None if it did not exist.
    pub(crate) fn read_text_at(self, file: usize, moment: Moment) -> Option<&'db str> {
        match moment {
            Moment::Pending => {
                let change = self.get_pending_change().filter(|change| !change.is_created(file))?;
                Some(change.find_diff(file).map_or_else(|| self.get_text(file), |diff| &diff.old_text))
            }
            Moment::Committed(revision) => {
                let find_blob = |file| self.get_history().find_blob_at(file, revision);
                // An edition that was created later inherited its text.
                let mut editions =
                    (0..self.files.entries.len()).filter(|&it| are_editions(self.get_path(it), self.get_path(file)));
                let blob = find_blob(file).or_else(|| editions.find_map(find_blob))?;
                read_version(self.db, self.inputs, blob).ok().map(String::as_str)
            }
        }
    }

    /// Whether `file` already had `token` at `moment`. An author who wrote it later knew of the change.
    pub(crate) fn had_token_at(self, file: usize, token: &str, moment: Moment) -> bool {
        self.read_text_at(file, moment).is_some_and(|text| find_occurrences(text, token).next().is_some())
    }

    /// Returns the commit that made the change to `source_file` at `moment`, or None if it is uncommitted.
    pub(crate) fn find_commit(self, moment: Moment, source_file: Option<usize>) -> Option<&'db Commit> {
        let revisions = &self.get_history().revisions;
        let revision = match (moment, source_file) {
            (Moment::Committed(revision), _) => &revisions[revision],
            (Moment::Pending, Some(file)) => {
                let is_cause =
                    |it: &&Revision| it.is_pending && (it.touched.contains(&file) || it.created.contains(&file));
                self.list_revisions().into_iter().filter(is_cause).min_by_key(|revision| revision.is_merge)?
            }
            (Moment::Pending, None) => return None,
        };
        revision.commit.as_ref()
    }

    /// Returns the location of `span`, identified by the hash of `identity`.
    pub(crate) fn locate_span(self, file: usize, span: Range<usize>, identity: &str) -> PassageLocation {
        let find_line = |offset| self.get_tokens(file).find_line_by_offset(offset) as u32 + 1;
        PassageLocation {
            path: self.get_path(file).to_owned(),
            start_line: find_line(span.start),
            end_line: find_line(span.end.saturating_sub(1).max(span.start)),
            span,
            hash: xxh3_64(identity.replace('\r', "").as_bytes()),
            declared: false,
        }
    }

    /// Returns a note for the token at `span`, whose diff shows its line with `new_token` in its place.
    pub(crate) fn create_token_finding(
        self,
        file: usize,
        span: Range<usize>,
        new_token: &str,
        cause: Cause,
    ) -> Finding {
        let text = self.get_text(file);
        let line = find_line_span(text, span.start);
        let (prefix, old_token, suffix) =
            (&text[line.start..span.start], &text[span.clone()], &text[span.end..line.end.max(span.end)]);
        let diff = [
            (!prefix.is_empty()).then(|| DiffSegment::Same(prefix.to_owned())),
            Some(DiffSegment::Removed(old_token.to_owned())),
            (!new_token.is_empty()).then(|| DiffSegment::Added(new_token.to_owned())),
            (!suffix.is_empty()).then(|| DiffSegment::Same(suffix.to_owned())),
        ];
        let diff = diff.into_iter().flatten().collect();
        let mut finding = cause.into_finding(self.locate_span(file, span, &text[line]), old_token, new_token);
        let is_in_longer_path = prefix.strip_suffix('/').is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
        if is_in_longer_path && new_token.matches('/').count() > old_token.matches('/').count() {
            finding.repair = Repair::Manual(format!("`{old_token}` has another directory here; edit the path by hand"));
        }
        // A token is a name or a value, whatever its spelling.
        Finding { diff, consequence: finding.consequence.min(Consequence::Command), ..finding }
    }
}

/// The change that made a location stale.
#[derive(Clone)]
pub(crate) struct Cause<'a> {
    pub(crate) source: PassageLocation,
    /// None if the change is uncommitted.
    pub(crate) commit: Option<&'a Commit>,
    pub(crate) reason: String,
}

impl Cause<'_> {
    /// Returns a note that `copy`, which states `old_text`, should state `new_text`.
    pub(crate) fn into_finding(self, copy: PassageLocation, old_text: &str, new_text: &str) -> Finding {
        let [old, new] = [old_text, new_text].map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        Finding {
            copy,
            source: self.source,
            level: Level::Note,
            reason: self.reason,
            diff: diff_words(&old, &new),
            consequence: Consequence::classify_change(&old, &new, false, false).min(Consequence::Wording),
            repair: Repair::Replace(new_text.replace("\r\n", "\n")),
            uncommitted: self.commit.is_none(),
            commit: self.commit.cloned(),
            tracked: false,
        }
    }
}
