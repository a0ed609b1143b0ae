//! What each skill costs in an agent's context, measured after linking. These types are the JSON of `stats`.

mod cost;
mod detail;
mod extraction;
pub(crate) mod tokens;

use std::cmp::Reverse;

use serde::Serialize;
use sklink_compiler::{Host, Kind, check_document, check_edition, get_selected_edition};
use sklink_project::Project;

use self::cost::Cost;
pub(crate) use self::cost::Tokens;
pub(crate) use self::detail::Detail;
use self::extraction::Extraction;
use crate::graph::NodeIds;

#[derive(Serialize)]
pub(crate) struct Stats {
    pub(crate) tokenizer: &'static str,
    /// Sorted by body size, descending.
    pub(crate) skills: Vec<Cost>,
    /// Skills with an error, which are not built.
    pub(crate) left_out: Vec<String>,
    pub(crate) total: Tokens,
    pub(crate) body_limit: usize,
    pub(crate) hosts: Vec<Budget>,
    pub(crate) extraction: Extraction,
}

/// The listing of all skills, in the unit of one host's budget.
#[derive(Serialize)]
pub(crate) struct Budget {
    host: &'static str,
    pub(crate) title: &'static str,
    pub(crate) size: usize,
    pub(crate) budget: usize,
    pub(crate) unit: &'static str,
}

impl Stats {
    pub(crate) fn from_project(project: &Project, ids: &NodeIds) -> anyhow::Result<Self> {
        let db = project.db();
        let edition = get_selected_edition(db);
        let is_counted = |document: &sklink_compiler::Document| {
            edition.includes_skill(db, *document) && document.kind(db) == Kind::Skill
        };
        let skills: Vec<_> = db.documents().iter().copied().filter(is_counted).collect();
        let checked = db.map_parallel(&skills, |db, &skill| (!check_document(db, skill).redundant).then_some(skill));
        let (broken, skills): (Vec<_>, Vec<_>) =
            checked.into_iter().flatten().partition(|it| check_edition(db, *it, edition).1);
        let duplicates = extraction::find_duplicates(project)?;
        let mut costs = db.map_parallel(&skills, |db, &skill| Cost::from_skill(db, skill, ids));
        costs.sort_by_key(|cost| Reverse(cost.tokens.body));

        let sum = |part: fn(Tokens) -> usize| costs.iter().map(|cost| part(cost.tokens)).sum();
        let budget = |host: Host| {
            let listing = host.compute_listing(db, skills.iter().copied())?;
            Some(Budget {
                host: host.as_str(),
                title: host.get_display_name(),
                size: listing.size,
                budget: listing.budget,
                unit: listing.unit,
            })
        };
        let hosts = edition.get_host(db).map_or(Host::DIRECTORY_HOSTS.to_vec(), |host| vec![host]);
        Ok(Self {
            tokenizer: tokens::TOKENIZER,
            left_out: broken.iter().map(|skill| ids.get_document_id(db, *skill)).collect(),
            total: Tokens { listing: sum(|it| it.listing), body: sum(|it| it.body), on_demand: sum(|it| it.on_demand) },
            body_limit: Host::BODY_TOKENS,
            hosts: hosts.into_iter().filter_map(budget).collect(),
            extraction: Extraction::new(db, &duplicates, &costs),
            skills: costs,
        })
    }
}
