//! Duplicates as the notes of `drift --all`.

use rustc_hash::FxHashSet;
use sklink_compiler::{Db, paths};

use super::duplicate::Duplicate;
use crate::finding::{Finding, Kind, Level, PassageLocation, Repair, Rule, create_excerpt};
use crate::inputs::{FileList, get_text, parse_passages};
use crate::text::consequence::Consequence;

/// Returns a rule for each of `duplicates` that contains Markdown.
///
/// `remove_accepted` removes the findings that the project has accepted, and returns their count. Their locations are
/// removed from `duplicates` too.
pub(crate) fn create_duplicate_rules(
    db: &dyn Db,
    files: &FileList,
    duplicates: &mut Vec<Duplicate>,
    mut remove_accepted: impl FnMut(&mut Vec<Rule>) -> usize,
) -> Vec<Rule> {
    let mut rules: Vec<_> = duplicates.iter().filter_map(|duplicate| create_rule(db, files, duplicate)).collect();
    let list_copies = |rules: &[Rule]| -> FxHashSet<_> {
        let findings = rules.iter().flat_map(|rule| rule.findings.iter().map(move |finding| (rule, &finding.copy)));
        findings.map(|(rule, copy)| (rule.id.clone(), copy.path.clone())).collect()
    };
    let all_copies = list_copies(&rules);
    if remove_accepted(&mut rules) > 0 {
        let remaining_copies = list_copies(&rules);
        for duplicate in duplicates.iter_mut() {
            let is_accepted = |location: &PassageLocation| {
                let create_key = |name| (duplicate.id.clone(), paths::join_path(&location.path, name));
                let mut keys = duplicate.list_file_names().into_iter().map(create_key);
                keys.any(|key| all_copies.contains(&key) && !remaining_copies.contains(&key))
            };
            let copy_count = duplicate.locations.len() - 1;
            let copies: Vec<_> = duplicate.locations[1..].iter().filter(|it| !is_accepted(it)).cloned().collect();
            duplicate.saved_bytes = duplicate.saved_bytes * copies.len() / copy_count;
            duplicate.locations.splice(1.., copies);
        }
        duplicates.retain(|duplicate| duplicate.locations.len() > 1);
    }
    rules
}

fn create_rule(db: &dyn Db, files: &FileList, duplicate: &Duplicate) -> Option<Rule> {
    let find_markdown = |path: &str| {
        let entry = &files.entries[files.find_index(path)?];
        (!entry.is_script && entry.is_compared()).then_some(entry.file)
    };
    let locate = |location: &PassageLocation, name: &str| {
        if duplicate.kind.is_text() {
            return Some(location.clone());
        }
        let path = paths::join_path(&location.path, name);
        let text = get_text(db, find_markdown(&path)?);
        let end_line = text.lines().count().max(1) as u32;
        Some(PassageLocation { path, start_line: 1, end_line, span: 0..text.len(), ..location.clone() })
    };
    let create_finding = |name: &str, copy: &PassageLocation| {
        Some(Finding {
            copy: locate(copy, name)?,
            source: locate(&duplicate.locations[0], name)?,
            level: Level::Note,
            reason: "The same text is in several files.".to_owned(),
            diff: Vec::new(),
            consequence: Consequence::None,
            repair: Repair::Manual("the copies are identical".to_owned()),
            commit: None,
            uncommitted: false,
            tracked: false,
        })
    };
    let pairs = duplicate
        .list_file_names()
        .into_iter()
        .flat_map(|name| duplicate.locations[1..].iter().map(move |copy| (name, copy)));
    let findings: Vec<_> = pairs.filter_map(|(name, copy)| create_finding(name, copy)).collect();
    let source = findings.first()?.source.clone();
    let excerpt = match duplicate.kind.is_text() {
        true => duplicate.excerpt.clone(),
        false => create_excerpt(parse_passages(db, find_markdown(&source.path)?).get_all_words()),
    };
    let (id, weight) = (duplicate.id.clone(), duplicate.saved_bytes as f32);
    Some(Rule { id, excerpt, weight, ..Rule::new(Kind::Duplicate, source, "", findings) })
}
