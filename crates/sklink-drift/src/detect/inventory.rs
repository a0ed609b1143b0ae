//! `inventory`: a list of sibling skills lacks one that the pending change added.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sklink_compiler::Db;
use sklink_syntax::mention::{classify_mention, find_occurrences};
use sklink_syntax::{PassageKind, Passages};

use crate::detect::candidate::{Candidate, RuleKey};
use crate::detect::context::{Cause, Context, Moment};
use crate::detect::targets::NamedTarget;
use crate::finding::{Evidence, Finding, Repair, create_excerpt};
use crate::inputs::{Inputs, parse_passages};
use crate::text::consequence::Consequence;
use crate::text::tokens::Token;

/// A shorter list is a set of examples.
const MIN_LISTED_COUNT: usize = 4;
/// A list is meant to be complete if it names this fraction of all siblings.
const MIN_FAMILY_FRACTION: f32 = 0.65;
/// The same for the siblings that share the first word of the new name.
const MIN_PREFIX_FRACTION: f32 = 0.7;

/// The skills, commands or agents in one directory.
#[derive(Default)]
struct Family<'a> {
    existing: Vec<Token>,
    /// Each name with its file.
    added: Vec<(&'a str, usize)>,
}

#[salsa::tracked(returns(deref))]
pub(crate) fn detect_incomplete_inventories(db: &dyn Db, inputs: Inputs) -> Vec<Candidate> {
    let context = Context::new(db, inputs);
    let Some(change) = context.get_pending_change() else { return Vec::new() };
    let find_target = |file| NamedTarget::from_path(context.get_path(file)).map(|target| (target, file));
    let mut families: BTreeMap<_, Family> = BTreeMap::new();
    for (target, file) in change.revision.created.iter().filter_map(|&file| find_target(file)) {
        if context.files.entries[file].is_compared() {
            families.entry((target.parent, target.noun)).or_default().added.push((target.name, file));
        }
    }
    let old_files = (0..context.files.entries.len()).filter(|&file| !families.is_empty() && !change.is_created(file));
    for (target, _) in old_files.filter_map(find_target).collect::<Vec<_>>() {
        if let Some(family) = families.get_mut(&(target.parent, target.noun)) {
            family.existing.push(Token::new(target.name));
        }
    }

    let mut candidates = Vec::new();
    for ((parent, noun), family) in families.iter().filter(|(_, family)| family.existing.len() >= MIN_LISTED_COUNT) {
        let key = RuleKey::from_evidence(Evidence::Inventory, parent, true);
        for file in
            context.iter_active_files().filter(|&it| !context.files.entries[it].is_script && !change.is_created(it))
        {
            for (span, listed) in find_lists(context, file, &family.existing) {
                let finding = check_list(context, file, span, &listed, family, noun);
                let weight = listed.len() as f32 / family.existing.len() as f32;
                candidates.extend(finding.map(|(excerpt, finding)| Candidate {
                    key: key.clone(),
                    excerpt,
                    weight,
                    finding,
                }));
            }
        }
    }
    candidates
}

/// Returns each top-level block of `file` that names enough of `names`, with those names.
fn find_lists<'a>(context: Context, file: usize, names: &'a [Token]) -> Vec<(Range<usize>, BTreeSet<&'a str>)> {
    let (text, tokens) = (context.get_text(file), context.get_tokens(file));
    let present: Vec<_> = names.iter().filter(|name| tokens.may_contain(&name.filter_keys)).collect();
    if present.len() < MIN_LISTED_COUNT {
        return Vec::new();
    }
    let passages = parse_passages(context.db, context.get_handle(file));
    let mut lists: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
    for name in present {
        for span in find_occurrences(text, &name.text) {
            let Some(block) = find_top_level_block(passages, span.start) else { continue };
            let is_name = name.text.contains('-')
                || passages.as_slice()[block].kind == PassageKind::Table
                || context.is_in_code(file, span.start)
                || classify_mention(text, span).is_some();
            if is_name {
                lists.entry(block).or_default().insert(&name.text);
            }
        }
    }
    let get_span = |block: usize| passages.as_slice()[block].span();
    let is_complete = |listed: &BTreeSet<&str>| listed.len() as f32 >= MIN_FAMILY_FRACTION * names.len() as f32;
    // An index may divide the names among several tables or lists, one for each category.
    let is_part = |&(&block, listed): &(&usize, &BTreeSet<&str>)| {
        listed.len() > 1 && matches!(passages.as_slice()[block].kind, PassageKind::Table | PassageKind::List)
    };
    let parts: Vec<_> = lists.iter().filter(is_part).collect();
    let all_listed: BTreeSet<&str> = parts.iter().flat_map(|(_, listed)| listed.iter().copied()).collect();
    // Within a skill, several lists are several selections.
    let is_outside_skills = context.files.entries[file].owner == context.get_path(file);
    let is_divided = is_outside_skills
        && !lists.values().any(is_complete)
        && is_complete(&all_listed)
        && all_listed.len() >= 2 * MIN_LISTED_COUNT;
    if let (true, [(first, _), .., (last, _)]) = (is_divided, &parts[..]) {
        return vec![(get_span(**first).start..get_span(**last).end, all_listed)];
    }
    lists.retain(|_, listed| listed.len() >= MIN_LISTED_COUNT);
    lists.into_iter().map(|(block, listed)| (get_span(block), listed)).collect()
}

fn find_top_level_block(passages: &Passages, offset: usize) -> Option<usize> {
    let last = passages.as_slice().partition_point(|passage| passage.span().start <= offset).checked_sub(1)?;
    let block = passages.iter_ancestors(last).last().unwrap_or(last);
    passages.as_slice()[block].span().contains(&offset).then_some(block)
}

fn get_prefix(name: &str) -> Option<&str> {
    name.split_once('-').map(|(prefix, _)| prefix)
}

/// Whether a list that names `listed` is meant to contain `added` too.
fn should_contain(listed: &BTreeSet<&str>, family: &Family, added: &str) -> bool {
    let has_prefix = |name: &str| get_prefix(name).is_some() && get_prefix(name) == get_prefix(added);
    let listed_count = listed.iter().filter(|name| has_prefix(name)).count();
    let prefix_count = family.existing.iter().filter(|name| has_prefix(&name.text)).count();
    let first_prefix = listed.first().and_then(|name| get_prefix(name));
    let is_other_group =
        listed_count == 0 && first_prefix.is_some() && listed.iter().all(|it| get_prefix(it) == first_prefix);
    listed_count >= MIN_LISTED_COUNT && listed_count as f32 >= MIN_PREFIX_FRACTION * prefix_count as f32
        || !is_other_group && listed.len() as f32 >= MIN_FAMILY_FRACTION * family.existing.len() as f32
}

/// Returns the missing names and their finding, if the list at `span` lacks any.
fn check_list(
    context: Context,
    file: usize,
    span: Range<usize>,
    listed: &BTreeSet<&str>,
    family: &Family,
    noun: &str,
) -> Option<(String, Finding)> {
    let text = context.get_text(file);
    let section_start = text[..span.start].rfind("\n#").unwrap_or(0);
    let section = &text[section_start..text[span.end..].find("\n#").map_or(text.len(), |length| span.end + length)];
    let is_missing = |(name, _): &&(&str, usize)| {
        find_occurrences(section, name).next().is_none() && should_contain(listed, family, name)
    };
    let missing: Vec<_> = family.added.iter().filter(is_missing).collect();
    let source_file = missing.first()?.1;

    let names = missing.iter().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let (listed_count, total_count) = (listed.len(), family.existing.len());
    let cause = Cause {
        source: context.locate_span(source_file, 0..0, &names),
        commit: context.find_commit(Moment::Pending, Some(source_file)),
        reason: format!("The list names {listed_count} of {total_count} sibling {noun}s, but not the new {names}."),
    };
    let old = listed.iter().map(|name| format!("`{name}`,")).collect::<Vec<_>>().join(" ");
    let finding = Finding {
        consequence: Consequence::Step,
        repair: Repair::Manual(format!("the entry for {names} has to be written")),
        ..cause.into_finding(context.locate_span(file, span, &old), &old, &format!("{old} {names}"))
    };
    Some((create_excerpt(&names), finding))
}
