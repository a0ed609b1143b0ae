//! The token counts of one skill.

use std::borrow::Cow;

use serde::Serialize;
use sklink_compiler::{Content, Db, Document, Linked};
use sklink_compiler::{format_listing_entry, is_markdown, limits, link_selected, read_text};
use sklink_syntax::{FrontMatter, decode_text};

use super::tokens;
use crate::graph::NodeIds;

#[derive(Serialize)]
pub(crate) struct Cost {
    pub(crate) name: String,
    pub(crate) path: String,
    #[serde(flatten)]
    pub(crate) tokens: Tokens,
    /// Scripts, assets and binary files, which an agent runs or uses without reading them.
    pub(crate) uncounted_files: usize,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Tokens {
    pub(crate) listing: usize,
    pub(crate) body: usize,
    pub(crate) on_demand: usize,
}

impl Cost {
    pub(super) fn from_skill(db: &dyn Db, skill: Document, ids: &NodeIds) -> Self {
        let files: Vec<_> = list_resource_tokens(db, skill).map(|(_, tokens)| tokens).collect();
        let tokens = Tokens {
            listing: tokens::count_tokens(&format_listing_entry(db, skill)),
            body: tokens::count_tokens(get_linked_body(db, skill)),
            on_demand: files.iter().flatten().sum(),
        };
        let uncounted_files = files.iter().filter(|tokens| tokens.is_none()).count();
        Self { name: ids.get_document_id(db, skill), path: skill.get_path(db).to_owned(), tokens, uncounted_files }
    }
}

pub(super) fn get_linked_body(db: &dyn Db, skill: Document) -> &str {
    let entry = sklink_compiler::get_linked_entry(db, skill);
    entry[FrontMatter::find_body_start(entry)..].trim()
}

/// Lists the output files other than SKILL.md, with a token count for those that an agent reads.
pub(super) fn list_resource_tokens(db: &dyn Db, skill: Document) -> impl Iterator<Item = (&str, Option<usize>)> {
    let files = link_selected(db, skill).files.iter().filter(|(name, _)| *name != Linked::ENTRY);
    files.map(|(name, content)| {
        (name.as_str(), read_resource_text(db, name, content).map(|text| tokens::count_tokens(&text)))
    })
}

fn read_resource_text<'a>(db: &'a dyn Db, name: &str, content: &'a Content) -> Option<Cow<'a, str>> {
    match content {
        Content::Text(text) => Some(text.into()),
        Content::Copy { path, .. } if is_markdown(name) => {
            Some(read_text(db, db.intern_file(path)).ok()?.text.as_str().into())
        }
        _ if name.split('/').any(|directory| matches!(directory, "scripts" | "assets")) => None,
        Content::Copy { path, .. } => {
            let decoded = decode_text(&db.source().read(path, limits::MAX_MARKDOWN_BYTES).ok()?);
            (decoded.invalid_at.is_none() && !decoded.text.contains('\0')).then_some(decoded.text.into())
        }
    }
}
