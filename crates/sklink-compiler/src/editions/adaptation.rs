//! The changes that a target makes to a linked skill.

use std::borrow::Cow;
use std::collections::BTreeMap;

use sklink_syntax::yaml::{self, Value};
use sklink_syntax::{FrontMatter, detect_line_ending, rewrite_mapping};

use super::fields::{AdaptedFields, adapt_fields};
use super::host_paths::HostPaths;
use super::replacement::Replacer;
use crate::host_profile::POLICY_FILE;
use crate::parse::get_content;
use crate::tracker::DependencyTracker;
use crate::{Content, Db, Document, Edition, Linked, is_markdown, parse_front_matter, read_text};

#[derive(Default)]
pub(crate) struct Adaptation {
    /// The files that are added or replaced, by their paths in the skill.
    pub(crate) changed_files: BTreeMap<String, Content>,
    /// The front matter keys that were removed because the host rejects them.
    pub(crate) rejected_keys: Vec<String>,
    /// Why the invocation policy cannot be merged into the skill's policy file.
    pub(crate) policy_error: Option<String>,
}

pub(super) fn adapt_files(
    tracker: &DependencyTracker,
    skill: Document,
    edition: Edition,
    linked: &Linked,
) -> Adaptation {
    let (db, mut adaptation) = (tracker.db, Adaptation::default());
    let Edition::Target(target) = edition else { return adaptation };
    let (replacer, host_paths) =
        (Replacer::new(tracker, target, Some(skill), linked), HostPaths { tracker, skill, target, linked });
    for (path, content) in linked.files.iter().filter(|(path, _)| *path == Linked::ENTRY || is_markdown(path)) {
        let Some(text) = get_page_text(db, content) else { continue };
        let front = (path == Linked::ENTRY).then(|| parse_entry_front_matter(db, skill, text)).flatten();
        let (head, body) = text.split_at(front.as_ref().map_or(0, |front| front.get_end_offset()));
        // The user's replacements come first, so that they override the profile.
        let replaced_body = replacer.replace_text(body);
        let new_body = host_paths.rewrite_paths(path, &replaced_body);
        let mut new_head = Cow::Borrowed(head);
        if let Some(front) = front {
            let AdaptedFields { fields, rejected_keys, needs_policy } =
                adapt_fields(&front.fields, target.spec(db), &replacer);
            if fields != front.fields {
                new_head = front.replace_fields(text, &fields).into();
            }
            adaptation.rejected_keys = rejected_keys;
            if needs_policy {
                match merge_manual_policy(db, linked.files.get(POLICY_FILE), detect_line_ending(text)) {
                    Ok(policy) => _ = adaptation.changed_files.insert(POLICY_FILE.to_owned(), Content::Text(policy)),
                    Err(error) => adaptation.policy_error = Some(error),
                }
            }
        }
        if new_head != head || new_body != body {
            adaptation.changed_files.insert(path.clone(), Content::Text([&*new_head, &*new_body].concat()));
        }
    }
    adaptation
}

/// Returns the text of `content`, unless it is a file that cannot be decoded.
pub(crate) fn get_page_text<'a>(db: &'a dyn Db, content: &'a Content) -> Option<&'a str> {
    match content {
        Content::Text(text) => Some(text),
        Content::Copy { path, .. } => {
            let decoded = read_text(db, db.intern_file(path)).ok()?;
            decoded.invalid_at.is_none().then_some(&decoded.text)
        }
    }
}

/// Parses the front matter of `text`, an edition of the entry of `skill`. It is usually the source's.
pub(super) fn parse_entry_front_matter<'db>(
    db: &'db dyn Db,
    skill: Document,
    text: &str,
) -> Option<Cow<'db, FrontMatter>> {
    let source_front = parse_front_matter(db, skill.entry(db)).ok()?;
    if text.starts_with(&get_content(db, skill.entry(db))[..source_front.get_end_offset()]) {
        return Some(Cow::Borrowed(source_front));
    }
    FrontMatter::parse_file(text).ok().map(Cow::Owned)
}

/// Returns the `existing` policy file, or a new one, with implicit invocation turned off.
fn merge_manual_policy(db: &dyn Db, existing: Option<&Content>, newline: &str) -> Result<String, String> {
    let source = existing.map_or(Some(""), |content| get_page_text(db, content)).ok_or("it is not UTF-8 text")?;
    let old = yaml::parse_document(source).map_err(|error| error.message)?;
    if !matches!(old, Value::Map(_) | Value::Null) {
        return Err("it is not a YAML mapping".to_owned());
    }
    let mut new = old.clone();
    new.set_path("policy.allow_implicit_invocation", Value::Literal("false".to_owned()));
    Ok(rewrite_mapping(source, &old, &new, if source.is_empty() { newline } else { detect_line_ending(source) }))
}
