//! `<!-- sklink:allow W104 -->` in Markdown, and `# sklink:allow W103` in front matter.

use std::ops::Range;

use super::context::Lint;
use crate::parse::get_content;
use crate::{Code, Db, Diagnostic, File, Page, find_owner, parse_outline};

const ALLOW: &str = "sklink:allow";

#[derive(Default, PartialEq, Eq)]
struct Suppressions {
    /// Each code with the bytes in which its diagnostics may start, in order.
    allowed: Vec<(Code, Range<usize>)>,
    errors: Vec<(Range<usize>, String)>,
}

pub(super) fn is_suppressed(db: &dyn Db, diagnostic: &Diagnostic) -> bool {
    let path = &diagnostic.location.path;
    // A diagnostic without a span may be about a file that cannot contain a comment, so `allow-file` in its skill's
    // entry applies.
    let (file, start) = match diagnostic.location.span {
        Some((start, _)) => (db.intern_file(path), start),
        None => match find_owner(db, path) {
            Some(owner) => (owner.entry(db), usize::MAX - 1),
            None => return false,
        },
    };
    is_allowed(db, diagnostic.code, file, start)
}

pub(super) fn is_allowed(db: &dyn Db, expected_code: Code, file: File, start: usize) -> bool {
    let allowed = &parse_suppressions(db, file).allowed;
    let before = allowed.partition_point(|(code, range)| (*code, range.start) <= (expected_code, start));
    allowed[..before].last().is_some_and(|(code, range)| *code == expected_code && range.contains(&start))
}

#[salsa::tracked]
fn parse_suppressions(db: &dyn Db, file: File) -> Suppressions {
    let (text, outline) = (get_content(db, file), parse_outline(db, file));
    let front = &text[..outline.body.start];
    let in_front_matter = front.match_indices("\n# sklink:").map(|(at, _)| at + 1..find_line_end(text, at + 1));
    let mut found = Suppressions::default();
    let (mut line, mut block_end) = (0..0, 0);
    for comment in in_front_matter.chain(outline.pragmas.iter().cloned()) {
        let words = text[comment.clone()].trim_start_matches("<!--").trim_end_matches("-->");
        let Some(words) = words.trim_start_matches(['#', ' ', '\t', '\r', '\n']).strip_prefix(ALLOW) else { continue };
        if comment.end > line.end {
            line = text[..comment.start].rfind('\n').map_or(0, |at| at + 1)..find_line_end(text, comment.end);
        }
        let Range { start: line_start, end: line_end } = line;
        let is_alone = text[line_start..comment.start].trim_matches([' ', '\t', '>']).is_empty()
            && text[comment.end..line_end].trim().is_empty();
        let (words, scope) = match words.strip_prefix("-file") {
            Some(words) => (words, 0..usize::MAX),
            None if comment.start < front.len() => (words, 0..front.len()),
            None if is_alone => {
                if block_end <= line_end {
                    block_end = find_next_block_end(text, line_end);
                }
                (words, line_start..block_end)
            }
            None => (words, line_start..line_end),
        };
        // A colon starts the reason.
        let names = words.split(':').next().unwrap_or_default();
        let mut names = names.split([',', ' ', '\t', '\r', '\n']).filter(|name| !name.is_empty()).peekable();
        if names.peek().is_none() {
            found.errors.push((comment.clone(), "the comment names no lint".to_owned()));
        }
        for name in names {
            match Code::parse_lint(name) {
                Ok(code) => found.allowed.push((code, scope.clone())),
                Err(message) => found.errors.push((comment.clone(), message)),
            }
        }
    }
    found.allowed.sort_by_key(|(code, range)| (*code, range.start));
    found.allowed.dedup_by(|(code, range), (kept_code, kept)| {
        let overlaps = code == kept_code && range.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(range.end);
        }
        overlaps
    });
    found
}

fn find_line_end(text: &str, from: usize) -> usize {
    text[from..].find('\n').map_or(text.len(), |at| from + at)
}

/// The end of the lines that follow `from`: at the next blank line, or where the code fence that they open closes.
fn find_next_block_end(text: &str, from: usize) -> usize {
    let rest = text[from..].trim_start();
    let mut fence = None;
    let in_block = |line: &&str| {
        let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
        let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(length) if marks == line && marks.len() >= length => fence = None,
            None if marks.len() >= 3 => fence = Some(marks.len()),
            _ => {}
        }
        fence.is_some() || !line.is_empty()
    };
    text.len() - rest.len() + rest.split_inclusive('\n').take_while(in_block).map(str::len).sum::<usize>()
}

impl Lint<'_> {
    pub(super) fn check_suppressions(&mut self, page: Page) {
        for (range, message) in &parse_suppressions(self.db, page.file).errors {
            let hint = format!("write `{ALLOW} W104, W105: the reason`");
            self.report_diagnostic(
                self.create_diagnostic(Code::BadSuppression, page.file, range.clone(), message).with_hint(hint),
            );
        }
    }
}
