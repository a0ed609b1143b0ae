//! One skill's cost, by section and by file.

use serde::Serialize;
use sklink_compiler::{Db, Document};
use sklink_syntax::Markdown;

use super::cost::{Cost, get_linked_body, list_resource_tokens};
use super::tokens;
use crate::graph::NodeIds;

#[derive(Serialize)]
pub(crate) struct Detail {
    tokenizer: &'static str,
    #[serde(flatten)]
    pub(crate) cost: Cost,
    /// The sections of the linked body, in order.
    pub(crate) sections: Vec<Section>,
    pub(crate) files: Vec<File>,
}

#[derive(Serialize)]
pub(crate) struct Section {
    pub(crate) title: String,
    pub(crate) level: usize,
    /// Includes subsections. Moving the section to a reference saves this many tokens per load.
    pub(crate) tokens: usize,
}

#[derive(Serialize)]
pub(crate) struct File {
    pub(crate) path: String,
    pub(crate) tokens: Option<usize>,
}

impl Detail {
    pub(crate) fn from_skill(db: &dyn Db, skill: Document, ids: &NodeIds) -> Self {
        let body = get_linked_body(db, skill);
        let outline = Markdown::parse_body(body, 0);
        let sections = outline.iter_sections().map(|(index, heading)| Section {
            title: heading.title.clone(),
            level: heading.level,
            tokens: tokens::count_tokens(&body[outline.get_section_range(index)]),
        });
        Self {
            tokenizer: tokens::TOKENIZER,
            cost: Cost::from_skill(db, skill, ids),
            sections: sections.collect(),
            files: list_resource_tokens(db, skill)
                .map(|(path, tokens)| File { path: path.to_owned(), tokens })
                .collect(),
        }
    }
}
