//! Text that Claude Code executes or substitutes when it loads a SKILL.md.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sklink_syntax::yaml::Value;
use sklink_syntax::{Edit, Include, Link};

use super::budgets::get_entry_text;
use super::context::Lint;
use super::suppress::is_allowed;
use crate::FileRange;
use crate::linking::is_in_directive;
use crate::parse::get_content;
use crate::{Code, Db, Document, Edition, Fix, Host, Kind, locate_range, parse_front_matter, parse_outline};
use crate::{link_edition, list_targets, resolve_conditions};

impl Lint<'_> {
    pub(super) fn check_dynamic_text(&mut self) {
        let (db, file) = (self.db, self.document.entry(self.db));
        let mut targets = list_targets(db).iter().copied().map(Edition::Target);
        let claude_target = targets.find(|target| {
            target.get_profile(db).is_some_and(|it| it.expands_claude_syntax)
                && target.includes_skill(db, self.document)
        });
        let is_for_claude = claude_target.is_some()
            || self.tracker.get_hosts().is_empty() && list_targets(db).is_empty()
            || self.tracker.is_loaded_by(Host::Claude, self.document);
        let Ok(front) = parse_front_matter(db, file) else { return };
        if self.document.kind(db) != Kind::Skill || !is_for_claude {
            return;
        }
        self.check_dynamic_includes(
            claude_target.unwrap_or(Edition::Host(Host::Claude)),
            &get_argument_names(&front.fields),
        );
        if self.is_enabled(Code::AccidentalArgument) && !takes_arguments(&front.fields) {
            let (text, outline) = (get_content(db, file), parse_outline(db, file));
            let is_number = |range: &Range<usize>| text.as_bytes()[range.start + 1].is_ascii_digit();
            let found: Vec<_> = find_dynamic_ranges(text, outline.body.clone(), &[])
                .filter(is_number)
                .filter(|it| !is_in_directive(outline, it.start))
                .collect();
            if let Some(first) = found.first() {
                let message = format!(
                    "Claude Code replaces `{}` with an argument of the skill, if it gets that many",
                    &text[first.clone()]
                );
                let fix = Fix::new(
                    "Escape each with a backslash",
                    false,
                    found.iter().map(|it| Edit::new(it.start..it.start, "\\")),
                );
                let hint = "write a backslash before it, or declare `argument-hint` if it is meant";
                self.report_diagnostic(
                    self.create_diagnostic(Code::AccidentalArgument, file, first.clone(), message)
                        .with_hint(hint)
                        .with_fixes([fix]),
                );
            }
        }
    }

    fn check_dynamic_includes(&mut self, edition: Edition, names: &[&str]) {
        let (db, file) = (self.db, self.document.entry(self.db));
        if parse_outline(db, file).directives.is_empty() || self.checked.broken {
            return;
        }
        let (file, result) = (resolve_conditions(db, file, edition), link_edition(db, self.document, edition));
        let (directives, linked) = (&parse_outline(db, file).directives, get_entry_text(db, result));
        let dynamic_tokens: FxHashSet<_> = find_dynamic_ranges(linked, 0..linked.len(), names)
            .map(|range| get_stable_prefix(&linked[range]))
            .collect();
        for (ordinal, directive) in directives.iter().enumerate().filter(|_| !dynamic_tokens.is_empty()) {
            let is_under = |choice: &&crate::BlockChoice| {
                choice.trace.first().is_some_and(|site| site.file == file && site.ordinal == ordinal)
            };
            let picked = result.choices.iter().filter(is_under).flat_map(|choice| choice.iter_selected());
            let mut parts: Vec<_> = picked
                .filter_map(|it| {
                    Some((it, self.tracker.resolve_include(it, &Include::default())?.find_range_with_heading(db)?))
                })
                .collect();
            parts.extend(self.resolve_inline_include(self.document, &directive.link));
            let mut seen = FxHashSet::default();
            while let Some((owner, part)) = parts.pop() {
                if !seen.insert((part.file, part.range.clone())) {
                    continue;
                }
                let (text, outline) = self.tracker.read_markdown(part.file);
                let is_in_output = |range: &Range<usize>| {
                    !is_in_directive(outline, range.start)
                        && dynamic_tokens.contains(get_stable_prefix(&text[range.clone()]))
                        && !is_allowed(db, Code::LiveInclude, part.file, range.start)
                };
                if let Some(range) = find_dynamic_ranges(text, part.range.clone(), names).find(is_in_output) {
                    let found = &text[range.clone()];
                    let (message, escape) = if found.starts_with('$') {
                        (
                            format!(
                                "this brings `{found}` into SKILL.md, where Claude Code replaces it with an argument"
                            ),
                            "write a backslash before the `$`",
                        )
                    } else {
                        (format!("this brings {found} into SKILL.md, where Claude Code runs it on load"), "reword it")
                    };
                    let diagnostic = self
                        .create_diagnostic(Code::LiveInclude, file, directive.range.clone(), message)
                        .with_related(locate_range(db, part.file, range), "the included text")
                        .with_hint(format!("include it with `as: reference`, or {escape}"));
                    self.report_diagnostic(diagnostic);
                    break;
                }
                let inside = outline.directives.iter().filter(|inner| part.range.contains(&inner.range.start));
                parts.extend(inside.filter_map(|inner| self.resolve_inline_include(owner, &inner.link)));
            }
        }
    }

    fn resolve_inline_include<E>(&self, from: Document, link: &Result<Link, E>) -> Option<(Document, FileRange)> {
        let Ok(Link::Include(include @ Include { as_reference: false, .. })) = link else { return None };
        let target = self.tracker.resolve_document(&include.target, Some(from))?;
        Some((target, self.tracker.resolve_include(target, include)?.find_range_with_heading(self.db)?))
    }
}

/// The first command or placeholder in a part of a skill's `SKILL.md`. In any other file it would be plain text.
pub fn find_dynamic_text(db: &dyn Db, skill: Document, within: Range<usize>) -> Option<&str> {
    let (file, text) = (skill.entry(db), get_content(db, skill.entry(db)));
    let fields = &parse_front_matter(db, file).ok().filter(|_| skill.kind(db) == Kind::Skill)?.fields;
    list_intentional_tokens(text, within, fields).into_iter().next()
}

/// The commands and placeholders in a part of the `text` of a skill with `fields`.
pub(super) fn list_intentional_tokens<'a>(text: &'a str, within: Range<usize>, fields: &Value) -> Vec<&'a str> {
    // If no argument is declared, `$1` is a price or a shell parameter.
    let is_intentional =
        |token: &&str| takes_arguments(fields) || !token[1..].starts_with(|c: char| c.is_ascii_digit());
    find_dynamic_ranges(text, within, &get_argument_names(fields))
        .map(|range| &text[range])
        .filter(is_intentional)
        .collect()
}

fn takes_arguments(fields: &Value) -> bool {
    fields.get_field("arguments").or(fields.get_field("argument-hint")).is_some()
}

fn get_argument_names(fields: &Value) -> Vec<&str> {
    fields
        .get_field("arguments")
        .and_then(Value::as_text_list)
        .into_iter()
        .flatten()
        .flat_map(str::split_whitespace)
        .collect()
}

/// The part of `token` that linking preserves: the paths in a command may be rewritten.
fn get_stable_prefix(token: &str) -> &str {
    if token.starts_with('!') { "!" } else { token }
}

/// Commands that run, and placeholders for arguments. `names` are the arguments that the skill declares.
fn find_dynamic_ranges(text: &str, within: Range<usize>, names: &[&str]) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr2_iter(b'$', b'!', &text.as_bytes()[within.clone()]).filter_map(move |at| {
        let at = within.start + at;
        let (before, after) = (&text[..at], &text[at + 1..]);
        let run = |predicate: fn(char) -> bool| &after[..after.len() - after.trim_start_matches(predicate).len()];
        if text.as_bytes()[at] == b'$' {
            let word = run(|c| c.is_ascii_alphanumeric() || c == '_');
            let length = if word == "ARGUMENTS" || names.contains(&word) {
                word.len()
            } else {
                run(|c| c.is_ascii_digit()).len()
            };
            (length > 0 && !before.ends_with('\\')).then_some(at..at + 1 + length)
        } else if before.ends_with("```") && after.trim_start_matches([' ', '\r']).starts_with('\n') {
            Some(at - 3..at + 1)
        } else {
            let command =
                after.strip_prefix('`').filter(|_| before.is_empty() || before.ends_with(char::is_whitespace))?;
            let end = command.find(['`', '\n']).filter(|end| *end > 0 && command[*end..].starts_with('`'))?;
            Some(at..at + end + 3)
        }
    })
}
