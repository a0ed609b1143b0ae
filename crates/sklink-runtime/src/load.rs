//! Assembling one skill for one request.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde::Serialize;
use sklink_compiler::{
    Binding, BlockChoice, Code, Content, Db, Dependency, Diagnostic, Document, Kind, Library, LinkDiagnostic, Linked,
    Location, Reason, Severity,
};
use sklink_compiler::{check_edition, get_link_attributes, get_name, get_selected_edition, read_text};
use sklink_compiler::{link_selected, link_selected_request};
use sklink_syntax::FrontMatter;
use sklink_syntax::name::suggest_names;

use crate::index::{compute_profile, find_skill, get_skill_info};
use crate::{Error, Runtime};

/// The inputs that resolve a skill's picks. With the default, unresolved picks are rendered as menus.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// What the user wants, in any words.
    pub intent: Option<String>,
    /// Catalogs to take, by name, or the [`LoadReport::pins`] of an earlier load.
    pub pins: Vec<String>,
    /// Values for the `{key}` of a binding's sheet. They override a `key=value` among the pins.
    pub vars: BTreeMap<String, String>,
}

/// An assembled skill.
#[derive(Clone, Debug, PartialEq)]
pub struct Loaded {
    pub name: String,
    /// Its `SKILL.md`, front matter included.
    pub content: String,
    /// With these and no intent, a load gives the same content without a search.
    pub pins: Vec<String>,
    /// Paths for [`Runtime::link_resource`].
    pub resources: Vec<String>,
    /// Whether anything was ranked.
    pub searched: bool,
    /// Its warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// What each pick block did.
    pub choices: Vec<Choice>,
}

impl Loaded {
    /// The content without its front matter.
    pub fn body(&self) -> &str {
        &self.content[FrontMatter::find_body_start(&self.content)..]
    }
}

/// One pick block and its candidates.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    pub axes: Vec<String>,
    pub top: usize,
    pub optional: bool,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub name: String,
    /// None if it was not ranked, and 0 if it is not relevant.
    pub score: Option<f32>,
    pub taken: bool,
    /// Why it was taken or left, in words.
    pub reason: String,
}

impl Runtime {
    /// Assembles a skill. One with a broken link is an error, never a text with a hole.
    pub fn load(&self, name: &str, request: &Request) -> Result<Loaded, Error> {
        if let Some(key) = request.vars.keys().find(|key| key.contains('=')) {
            return Err(Error::Arguments(format!(
                "the variable name `{key}` holds a `=`; give its name and its value apart"
            )));
        }
        let pins: Vec<_> = request
            .pins
            .iter()
            .cloned()
            .chain(request.vars.iter().map(|(key, value)| format!("{key}={value}")))
            .collect();
        let intent = request.intent.as_deref().filter(|intent| !intent.trim().is_empty());
        self.read_skill(name, |db| {
            let skill = find_valid_skill(db, name)?;
            let for_request;
            let linked = if pins.is_empty() && intent.is_none() {
                link_selected(db, skill)
            } else {
                for_request = self.link_for_request(db, skill, &pins, intent)?;
                &for_request
            };
            let content = match &linked.files[Linked::ENTRY] {
                Content::Text(text) => text.clone(),
                Content::Copy { .. } => {
                    read_text(db, skill.entry(db)).map(|text| text.text.clone()).unwrap_or_default()
                }
            };
            Ok(Loaded {
                name: get_skill_info(db, skill).name,
                content,
                pins: linked.pins.clone(),
                resources: linked.files.keys().filter(|path| *path != Linked::ENTRY).cloned().collect(),
                searched: linked.searched,
                diagnostics: check_edition(db, skill, get_selected_edition(db))
                    .0
                    .into_iter()
                    .chain(report_unknown_variables(db, skill, &pins))
                    .chain(report_unreadable_catalogs(db).iter().filter(|_| !linked.choices.is_empty()).cloned())
                    .collect(),
                choices: linked.choices.iter().map(|block| describe_choice(db, block)).collect(),
            })
        })
    }

    pub(crate) fn link_for_request(
        &self,
        db: &dyn Db,
        skill: Document,
        pins: &[String],
        intent: Option<&str>,
    ) -> Result<Linked, Error> {
        let failure = Cell::new(None);
        let rank = |catalogs: &[Document]| {
            let profiles: Vec<_> = catalogs.iter().map(|&catalog| &**compute_profile(db, catalog)).collect();
            let scores = self.ranker().score_candidates(intent.unwrap_or_default(), &profiles);
            scores.inspect_err(|error| failure.set(Some(error.clone()))).map_err(|error| error.to_string())
        };
        let linked =
            link_selected_request(db, skill, sklink_compiler::Request { pins, ranker: intent.map(|_| &rank as _) });
        if let Some(error) = failure.take() {
            return Err(error);
        }
        if linked.diagnostics.iter().any(LinkDiagnostic::is_error) {
            let name = get_skill_info(db, skill).name;
            let diagnostics = linked.diagnostics.iter().map(|fault| fault.to_diagnostic(db, skill)).collect();
            return Err(if pins.is_empty() {
                Error::Broken { name, diagnostics }
            } else {
                Error::Pins { name, diagnostics }
            });
        }
        Ok(linked)
    }
}

/// Resolves `name` to a skill that `build` would emit.
pub(crate) fn find_valid_skill(db: &dyn Db, name: &str) -> Result<Document, Error> {
    let skill = find_skill(db, name)?;
    match check_edition(db, skill, get_selected_edition(db)) {
        (diagnostics, true) => Err(Error::Broken { name: get_skill_info(db, skill).name, diagnostics }),
        _ => Ok(skill),
    }
}

/// A warning for each catalog whose axes cannot be parsed, since a pick may select another catalog instead.
#[salsa::tracked]
fn report_unreadable_catalogs(db: &dyn Db) -> Vec<Diagnostic> {
    let is_unreadable = |document: &&Document| {
        document.kind(db) == Kind::Catalog
            && get_link_attributes(db, **document).broken
            && get_link_attributes(db, **document).axes.is_empty()
    };
    let warn = |catalog: &Document| {
        let message = format!("no pick can offer `{}`, since its front matter has an error", get_name(db, *catalog));
        let warning = Diagnostic::new(Code::BrokenTarget, Location::from_path(catalog.get_path(db)), message);
        Diagnostic { severity: Severity::Warning, ..warning.with_hint("`sklink check` shows it") }
    };
    Library::get(db).documents(db).iter().filter(is_unreadable).map(warn).collect()
}

/// A warning for each variable that nothing in the skill declares, whichever catalogs are picked.
fn report_unknown_variables(db: &dyn Db, skill: Document, pins: &[String]) -> Vec<Diagnostic> {
    let given: Vec<_> = pins.iter().filter_map(|pin| Some(pin.split_once('=')?.0)).collect();
    if given.is_empty() {
        return Vec::new();
    }
    let declared = iter_linked_documents(db, link_selected(db, skill))
        .chain([skill])
        .map(|document| get_link_attributes(db, document));
    let known: Vec<_> = declared
        .flat_map(|traits| {
            traits.params.keys().map(String::as_str).chain(traits.bindings.iter().flat_map(Binding::list_template_keys))
        })
        .collect();
    let warn = |key: &str| {
        let warning = Diagnostic::new(
            Code::BadPin,
            Location::from_path(skill.get_path(db)),
            format!("nothing in this skill uses the variable `{key}`"),
        );
        Diagnostic { severity: Severity::Warning, ..warning.with_hints(suggest_names(key, known.iter().copied())) }
    };
    given.into_iter().filter(|key| !known.contains(key)).map(warn).collect()
}

/// The other documents that `linked` depends on.
pub(crate) fn iter_linked_documents(db: &dyn Db, linked: &Linked) -> impl Iterator<Item = Document> {
    linked
        .dependencies
        .iter()
        .filter_map(move |read| if let Dependency::Attributes(path) = read { db.find_document(path) } else { None })
}

fn describe_choice(db: &dyn Db, block: &BlockChoice) -> Choice {
    let candidate = |candidate: &sklink_compiler::Candidate| {
        let is_irrelevant = candidate.score == Some(0.0);
        let reason = match candidate.reason {
            Reason::Pinned => "pinned".into(),
            Reason::Fits => "the block has room for all that remain".into(),
            Reason::Ranked => "fits the intent".into(),
            Reason::SoleOnAxis => "the only one for its axis".into(),
            Reason::OnMenu if is_irrelevant => "on the menu: nothing in the intent matches it".into(),
            Reason::OnMenu if candidate.score.is_some() => "on the menu: the intent does not settle the choice".into(),
            Reason::OnMenu => "on the menu: there is no intent".into(),
            Reason::AlreadyPresent => "another link brings it in".into(),
            Reason::ExcludedBy(other) => format!("shut out by `{}`: a bundle shares no axis", get_name(db, other)),
            Reason::BlockFull | Reason::NotRequested if is_irrelevant => "nothing in the intent matches it".into(),
            Reason::BlockFull => "the block is full".into(),
            Reason::NotRequested if block.pick.optional => "the block is optional, and no pin names it".into(),
            Reason::NotRequested => "its axes are covered".into(),
        };
        Candidate {
            name: get_name(db, candidate.catalog).to_owned(),
            score: candidate.score,
            taken: candidate.reason.is_selected(),
            reason,
        }
    };
    Choice {
        axes: block.pick.axes.clone(),
        top: block.pick.top,
        optional: block.pick.optional,
        candidates: block.candidates.iter().map(candidate).collect(),
    }
}
