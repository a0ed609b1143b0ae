//! The markers `<!-- sklink:if NAMES -->`, `<!-- sklink:else -->` and `<!-- /sklink:if -->`.

use std::ops::Range;

use crate::SyntaxError;

/// The conditions of a text. Those inside a tracked copy belong to its source, and are not listed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Conditions {
    /// In source order. They are balanced if `errors` is empty.
    pub markers: Vec<ConditionMarker>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConditionMarker {
    pub range: Range<usize>,
    pub kind: MarkerKind,
    /// The names of targets or hosts, each with its range.
    pub names: Vec<(String, Range<usize>)>,
    /// The branch applies if none of `names` matches, instead of any.
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MarkerKind {
    If,
    ElseIf,
    Else,
    End,
}

/// The text between two markers of one condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The marker that opens it.
    pub marker: Range<usize>,
    pub content: Range<usize>,
    /// Its condition and every enclosing one hold.
    pub is_active: bool,
}

impl Conditions {
    pub fn is_empty(&self) -> bool {
        self.markers.is_empty() && self.errors.is_empty()
    }

    pub fn iter_names(&self) -> impl Iterator<Item = &(String, Range<usize>)> {
        self.markers.iter().flat_map(|marker| &marker.names)
    }

    /// Returns the offset of the outermost `if` that starts in `range` and is still open at its end.
    pub fn find_open_condition(&self, range: Range<usize>) -> Option<usize> {
        let mut open_offsets = Vec::new();
        for marker in self.markers.iter().filter(|marker| range.contains(&marker.range.start)) {
            match marker.kind {
                MarkerKind::If => open_offsets.push(marker.range.start),
                MarkerKind::End => _ = open_offsets.pop(),
                MarkerKind::ElseIf | MarkerKind::Else => {}
            }
        }
        open_offsets.first().copied()
    }

    /// Returns every branch in source order, given the names for which `is_match` is true.
    pub fn evaluate_branches(&self, is_match: &dyn Fn(&str) -> bool) -> Vec<Branch> {
        let mut branches = Vec::<Branch>::new();
        // The index of each open branch, and whether a later branch of its condition can still apply.
        let mut stack = Vec::<(usize, bool)>::new();
        for marker in self.markers.iter().filter(|_| self.errors.is_empty()) {
            let can_apply = if marker.kind == MarkerKind::If {
                stack.last().is_none_or(|(index, _)| branches[*index].is_active)
            } else {
                let (index, can_apply) = stack.pop().expect("the markers are balanced");
                branches[index].content.end = marker.range.start;
                can_apply
            };
            if marker.kind != MarkerKind::End {
                let has_match = marker.names.iter().any(|(name, _)| is_match(name));
                let is_active = can_apply && (marker.kind == MarkerKind::Else || has_match != marker.is_negated);
                stack.push((branches.len(), can_apply && !is_active));
                let content = marker.range.end..marker.range.end;
                branches.push(Branch { marker: marker.range.clone(), content, is_active });
            }
        }
        branches
    }

    /// Records the HTML comment at `range` of `text`, if it is a marker or a misspelling of one.
    pub(crate) fn add_comment(&mut self, text: &str, range: Range<usize>) {
        let Some((inside, _)) = text[range.clone()].trim_prefix("<!--").split_once("-->") else { return };
        let range = range.start..range.start + "<!---->".len() + inside.len();
        let inside = inside.trim();
        let prefixed = inside.strip_prefix("/sklink:").or(inside.strip_prefix("sklink:"));
        let Some(command) = prefixed.or((inside == "else" && self.has_open_condition()).then_some(inside)) else {
            return;
        };
        let is_separator = |c: char| c.is_whitespace() || c == ',' || c == '>';
        let words: Vec<_> = command.split(is_separator).filter(|word| !word.is_empty()).collect();
        let result = match (inside.starts_with('/'), &words[..]) {
            _ if prefixed.is_none() => Err(SyntaxError::new(0..0, "this comment is not a marker")),
            (true, ["if"]) => Ok((MarkerKind::End, &[][..])),
            (false, ["if", names @ ..]) => Ok((MarkerKind::If, names)),
            (false, ["else"]) => Ok((MarkerKind::Else, &[][..])),
            (false, ["else", "if", names @ ..]) => Ok((MarkerKind::ElseIf, names)),
            (_, [word, ..]) if is_misspelled_keyword(word) => {
                Err(SyntaxError::new(0..0, format!("`{inside}` is not a marker of a condition")))
            }
            _ => return,
        };
        let hint = "the markers are `sklink:if NAME`, `sklink:else if NAME`, `sklink:else` and `/sklink:if`";
        let (kind, words) = match result {
            Ok(parts) => parts,
            Err(error) => return self.errors.push(SyntaxError { range, ..error.with_hint(hint) }),
        };
        let mut marker = ConditionMarker { range: range.clone(), kind, names: Vec::new(), is_negated: false };
        if matches!(kind, MarkerKind::If | MarkerKind::ElseIf) && parse_names(text, words, &mut marker).is_none() {
            self.errors.push(
                SyntaxError::new(range, "a condition is a list of targets or hosts, optionally after `not`")
                    .with_hint("write `if claude, codex` or `if not claude`; nest two conditions to require both"),
            );
        }
        self.markers.push(marker);
    }

    /// Returns the end of `section` of `text` without the trailing markers whose condition starts or ends outside it.
    pub(crate) fn exclude_unmatched_markers(&self, text: &str, section: Range<usize>) -> usize {
        let count_before = |offset| self.markers.partition_point(|marker| marker.range.start < offset);
        let (mut inside, mut end) =
            (&self.markers[count_before(section.start)..count_before(section.end)], section.end);
        let count_markers = |markers: &[ConditionMarker], kind| markers.iter().filter(|it| it.kind == kind).count();
        let mut surplus_ends =
            count_markers(inside, MarkerKind::End).saturating_sub(count_markers(inside, MarkerKind::If));
        while let [others @ .., last] = inside
            && text.get(last.range.end..end).is_some_and(|gap| gap.trim().is_empty())
            && text[..last.range.start].ends_with('\n')
            && (last.kind != MarkerKind::End || surplus_ends > 0)
        {
            surplus_ends -= usize::from(last.kind == MarkerKind::End);
            (inside, end) = (others, last.range.start);
        }
        end
    }

    fn has_open_condition(&self) -> bool {
        self.markers.last().is_some_and(|marker| marker.kind != MarkerKind::End)
    }

    /// Adds an error for each unbalanced marker.
    pub(crate) fn check_nesting(&mut self) {
        // Each open `if` marker, and whether it has an `else`.
        let mut stack = Vec::<(&Range<usize>, bool)>::new();
        for ConditionMarker { range, kind, .. } in &self.markers {
            match (kind, stack.last_mut()) {
                (MarkerKind::If, _) => stack.push((range, false)),
                (_, None) => self.errors.push(
                    SyntaxError::new(range.clone(), "no `sklink:if` is open here")
                        .with_hint("restore the opening marker, or remove this one"),
                ),
                (MarkerKind::End, _) => _ = stack.pop(),
                (_, Some((_, true))) => self.errors.push(
                    SyntaxError::new(range.clone(), "this branch follows the `sklink:else` of its condition")
                        .with_hint("make `sklink:else` the last branch"),
                ),
                (_, Some((_, has_else))) => *has_else = *kind == MarkerKind::Else,
            }
        }
        self.errors.extend(stack.into_iter().map(|(range, _)| {
            SyntaxError::new(range.clone(), "the condition is never closed")
                .with_hint("end it with `<!-- /sklink:if -->`, outside code")
        }));
    }
}

fn is_misspelled_keyword(word: &str) -> bool {
    let word = word.to_lowercase();
    ["if", "el", "endif", "end-if", "unless"].iter().any(|prefix| word.starts_with(prefix))
        || matches!(word.as_str(), "end" | "fi" | "esle")
}

/// Parses `words`, which are substrings of `text`, into the names and the negation of `marker`.
fn parse_names(text: &str, words: &[&str], marker: &mut ConditionMarker) -> Option<()> {
    let (words, has_not) = words.strip_prefix(&["not"]).map_or((words, false), |rest| (rest, true));
    let words: Vec<_> = words.iter().copied().filter(|word| *word != "or").collect();
    // `!a` is accepted alone. In a list, its scope would be ambiguous.
    let (words, is_negated) = match words[..] {
        [word] if !has_not && word.starts_with('!') => (vec![&word[1..]], true),
        _ => (words, has_not),
    };
    let parse_name = |word: &&str| {
        is_valid_target_name(word).then_some(())?;
        Some(((*word).to_owned(), text.substr_range(word)?.into()))
    };
    (marker.names, marker.is_negated) = (words.iter().map(parse_name).collect::<Option<_>>()?, is_negated);
    (!marker.names.is_empty()).then_some(())
}

/// Whether a condition can contain `name`, and a directory can have it.
pub fn is_valid_target_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !matches!(name, "not" | "or" | "and")
}
