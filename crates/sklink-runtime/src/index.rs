//! Skill lookup, listing and search.

use std::sync::Arc;

use serde::Serialize;
use sklink_compiler::{Database, Db, Document, Kind, Library, NameStatus, Resolved};
use sklink_compiler::{Edition, ListingEntry, get_selected_edition, get_target_listing_entry};
use sklink_compiler::{
    check_document, fill_values, get_link_attributes, get_metadata, get_name, get_name_status, is_manual_only,
    link_selected, lookup_link_target, lookup_name, read_text,
};
use sklink_syntax::FrontMatter;
use sklink_syntax::name::{format_name_list, suggest_names};

use crate::rank::{Profile, Record};
use crate::{Error, Runtime, SkillInfo};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub skill: SkillInfo,
    /// Higher is better. Scores compare only within one search.
    pub score: f32,
}

impl Runtime {
    /// The skills to offer a model, by name. Internal, manual-only and [`Runtime::unreadable`] ones are omitted.
    pub fn skills(&self) -> Arc<[SkillInfo]> {
        self.read(|db| build_skill_index(db).skills.clone())
    }

    /// The skills that only a user may invoke, by name, for a menu of commands. Never show them to a model.
    pub fn list_manual_skills(&self) -> Vec<SkillInfo> {
        self.read(|db| build_skill_index(db).manual_skills.clone())
    }

    /// The paths of skills that cannot be listed: their front matter has an error, or their directory cannot be read.
    pub fn unreadable(&self) -> Vec<String> {
        let mut paths: Vec<_> = self.read(|db| {
            let broken_skills = iter_skill_documents(db).filter(|&skill| get_link_attributes(db, skill).broken);
            broken_skills.map(|skill| skill.get_path(db).to_owned()).collect()
        });
        paths.extend(self.list_scan_errors().into_iter().map(|error| error.location.path));
        paths
    }

    /// One skill, listed or not.
    pub fn skill(&self, name: &str) -> Result<SkillInfo, Error> {
        self.read(|db| Ok(get_skill_info(db, find_skill(db, name)?)))
    }

    /// Like [`Runtime::skill`], for a `name` that a model supplied: a manual-only skill is an error.
    pub fn find_skill_for_model(&self, name: &str) -> Result<SkillInfo, Error> {
        self.read(|db| match find_skill(db, name)? {
            skill if is_hidden_from_model(db, skill) => Err(Error::ManualOnly { name: get_skill_info(db, skill).name }),
            skill => Ok(get_skill_info(db, skill)),
        })
    }

    /// The best `limit` skills for a request, best first.
    pub fn search(&self, request: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        // Rank outside the read lock: loading a model must not block edits.
        let (skills, profiles) = self
            .read(|db| (build_skill_index(db).skills.clone(), compute_profiles(db, &build_skill_index(db).documents)));
        let best = self.ranker().best(request, &profiles.iter().map(Arc::as_ref).collect::<Vec<_>>(), limit)?;
        Ok(best.into_iter().map(|(index, score)| Hit { skill: skills[index].clone(), score }).collect())
    }

    /// Performs the initialization that the first search or pick would otherwise trigger, such as loading a model.
    pub fn prepare_search(&self) -> Result<(), Error> {
        let profiles = self.read(|db| compute_profiles(db, db.documents()));
        self.ranker().prepare(&profiles.iter().map(Arc::as_ref).collect::<Vec<_>>())
    }

    /// Whether some skill has a file besides its `SKILL.md`.
    pub fn has_resources(&self) -> bool {
        self.read(|db| has_resources(db))
    }
}

#[derive(PartialEq)]
pub(crate) struct SkillIndex {
    pub(crate) skills: Arc<[SkillInfo]>,
    pub(crate) documents: Vec<Document>,
    manual_skills: Vec<SkillInfo>,
}

#[salsa::tracked]
pub(crate) fn build_skill_index(db: &dyn Db) -> SkillIndex {
    let is_listed = |&skill: &Document| {
        !get_metadata(db, skill).internal
            && !get_link_attributes(db, skill).broken
            && !matches!(get_name_status(db, skill), NameStatus::DuplicateOf(_) | NameStatus::MirrorOf(_))
    };
    let mut entries: Vec<_> =
        iter_skill_documents(db).filter(is_listed).map(|skill| (get_skill_info(db, skill), skill)).collect();
    entries.sort_by(|a, b| a.0.name.cmp(&b.0.name));
    entries.dedup_by(|a, b| a.0.name == b.0.name);
    let manual_skills =
        entries.extract_if(.., |(_, skill)| is_hidden_from_model(db, *skill)).map(|(info, _)| info).collect();
    let (skills, documents): (Vec<_>, _) = entries.into_iter().unzip();
    SkillIndex { skills: skills.into(), documents, manual_skills }
}

#[salsa::tracked(returns(copy))]
fn has_resources(db: &dyn Db) -> bool {
    iter_skill_documents(db).any(|skill| !skill.resources(db).is_empty())
        || iter_skill_documents(db).any(|skill| link_selected(db, skill).files.len() > 1)
}

#[salsa::tracked(no_eq)]
pub(crate) fn compute_profile(db: &dyn Db, document: Document) -> Arc<Profile> {
    let (head, text) =
        (get_metadata(db, document), read_text(db, document.entry(db)).map_or_default(|text| text.text.as_str()));
    let body = &text[FrontMatter::find_body_start(text)..];
    Arc::new(Profile::new(Record { name: &head.name, description: &head.description, keywords: &head.keywords, body }))
}

fn compute_profiles(db: &Database, documents: &[Document]) -> Vec<Arc<Profile>> {
    db.map_parallel(documents, |db, &document| compute_profile(db, document).clone())
}

fn iter_skill_documents(db: &dyn Db) -> impl Iterator<Item = Document> {
    let edition = get_selected_edition(db);
    let is_served =
        move |document: &Document| document.kind(db) == Kind::Skill && edition.includes_skill(db, *document);
    Library::get(db).documents(db).iter().copied().filter(is_served)
}

/// The listing entry of `skill` for the selected target, if there is one.
fn get_selected_entry(db: &dyn Db, skill: Document) -> Option<&ListingEntry> {
    let Edition::Target(target) = get_selected_edition(db) else { return None };
    Some(get_target_listing_entry(db, skill, target))
}

fn is_hidden_from_model(db: &dyn Db, skill: Document) -> bool {
    is_manual_only(db, skill) || get_selected_entry(db, skill).is_some_and(|entry| entry.is_manual)
}

pub(crate) fn get_skill_info(db: &dyn Db, skill: Document) -> SkillInfo {
    let head = get_metadata(db, skill);
    let plugin = skill.plugin(db).filter(|_| {
        *get_name_status(db, skill) == NameStatus::Unique
            && matches!(lookup_name(db, &head.name, None), Resolved::Several(_))
    });
    let name = plugin.map_or_else(|| head.name.clone(), |plugin| format!("{}:{}", plugin.name, head.name));
    let get_source_description = || fill_values(db, skill.entry(db), &head.description);
    let description =
        get_selected_entry(db, skill).map_or_else(get_source_description, |entry| entry.description.clone());
    SkillInfo { name, description, location: None }
}

/// Resolves `requested_name` to a skill.
pub(crate) fn find_skill(db: &dyn Db, requested_name: &str) -> Result<Document, Error> {
    let hint = match lookup_name(db, requested_name, None) {
        Resolved::One(document) if !get_selected_edition(db).includes_skill(db, document) => {
            format!("the target `{}` leaves it out", get_selected_edition(db).get_key(db))
        }
        Resolved::One(document) if document.kind(db) == Kind::Skill => {
            return Ok(if let NameStatus::DuplicateOf(first) = get_name_status(db, document) {
                *first
            } else {
                document
            });
        }
        Resolved::One(_) => {
            "that is a catalog, which a skill includes or picks: load the skill, with this name as a pin".to_owned()
        }
        Resolved::Several(all)
            if all.iter().any(|&one| matches!(get_name_status(db, one), NameStatus::ConflictsWith(_))) =>
        {
            let diagnostics = all.iter().flat_map(|&one| check_document(db, one).diagnostics.clone()).collect();
            return Err(Error::Broken { name: get_name(db, all[0]).to_owned(), diagnostics });
        }
        Resolved::Several(all) => {
            format!(
                "several plugins have one, so write one of {}",
                format_name_list(all.iter().map(|&one| get_skill_info(db, one).name))
            )
        }
        Resolved::Missing if lookup_link_target(db, requested_name, None) != Resolved::Missing => {
            "that is in a library, whose text only links supply: load the skill that includes or calls it".to_owned()
        }
        Resolved::Missing => {
            suggest_names(requested_name, build_skill_index(db).skills.iter().map(|skill| skill.name.as_str()))
                .unwrap_or_else(|| suggest_by_topic(db, requested_name))
        }
    };
    Err(Error::UnknownSkill { name: requested_name.to_owned(), hint })
}

/// Suggests skills by topic, for a `requested_name` that is not a misspelling of an existing name.
fn suggest_by_topic(db: &dyn Db, requested_name: &str) -> String {
    let SkillIndex { skills, documents, .. } = build_skill_index(db);
    let profiles: Vec<_> = documents.iter().map(|&skill| &**compute_profile(db, skill)).collect();
    match crate::rank::Ranker::default().best(requested_name, &profiles, 3).unwrap_or_default() {
        _ if skills.is_empty() => "there are no skills".to_owned(),
        none if none.is_empty() => format!("none of the {} skills is like it, so list or search them", skills.len()),
        best => {
            format!("the closest in topic are {}", format_name_list(best.iter().map(|&(index, _)| &skills[index].name)))
        }
    }
}
