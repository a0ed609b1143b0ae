//! Build targets, and the editions of a skill that they select.

use std::collections::BTreeMap;

use sklink_syntax::name::{format_name_list, suggest_names};
use sklink_syntax::yaml::Value;

use crate::{Db, Document, Globs, Host, HostProfile, Kind, Layout, get_name};

/// The settings of a target that affect the content of its skills.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetSpec {
    pub name: String,
    pub host: Option<Host>,
    /// The host that conditions match in place of `host`, for an archive of a target for another host.
    pub condition_host: Option<Host>,
    pub layout: Layout,
    /// Its plugins have the format of Agent Plugins.
    pub is_agent_plugin: bool,
    /// Globs of names, or of directories if they contain `/`. `None` selects every skill.
    pub skills: Option<Vec<String>>,
    pub exclude: Vec<String>,
    pub values: BTreeMap<String, String>,
    pub replacements: BTreeMap<String, String>,
    pub front_matter: FrontMatterRules,
}

/// Applied in the order of the fields. A dot in a key descends into a mapping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrontMatterRules {
    pub rename: BTreeMap<String, String>,
    pub drop: Vec<String>,
    pub set: BTreeMap<String, Value>,
}

impl TargetSpec {
    /// A target that has every skill, and applies only the profile of `host`.
    pub fn from_host(host: Host) -> Self {
        Self { name: host.as_str().to_owned(), host: Some(host), ..Self::default() }
    }
}

#[salsa::input(debug)]
#[derive(PartialOrd, Ord)]
pub struct BuildTarget {
    pub spec: TargetSpec,
}

#[salsa::input(singleton)]
pub(crate) struct TargetSettings {
    #[returns(deref)]
    pub(crate) targets: Vec<BuildTarget>,
    /// The configuration has an `out` of its own besides the targets.
    #[returns(copy)]
    pub(crate) has_default_output: bool,
    /// The edition that requests get.
    #[returns(copy)]
    pub(crate) selected: Edition,
}

/// The audience for which a skill is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Edition {
    /// No name matches in a condition.
    #[default]
    Default,
    /// An entry of `hosts`: its name matches in a condition, and nothing else changes.
    Host(Host),
    Target(BuildTarget),
}

pub fn list_targets(db: &dyn Db) -> &[BuildTarget] {
    TargetSettings::get(db).targets(db)
}

pub fn get_selected_edition(db: &dyn Db) -> Edition {
    TargetSettings::get(db).selected(db)
}

/// Finds a configured target. The error is a hint that lists valid names.
pub fn find_target_by_name(db: &dyn Db, name: &str) -> Result<BuildTarget, String> {
    let targets = list_targets(db);
    let names = || targets.iter().map(|target| target.spec(db).name.as_str());
    targets.iter().copied().find(|target| target.spec(db).name == name).ok_or_else(|| match targets {
        [] => format!("add a `[targets.{name}]` table to sklink.toml"),
        _ => suggest_names(name, names()).unwrap_or_else(|| format!("the targets are {}", format_name_list(names()))),
    })
}

/// Every edition that a condition can tell from another: the default one, each host and each target.
pub fn iter_all_editions(db: &dyn Db) -> impl Iterator<Item = Edition> {
    let targets = list_targets(db).iter().copied().map(Edition::Target);
    std::iter::once(Edition::Default).chain(Host::ALL.map(Edition::Host)).chain(targets)
}

/// The names that a condition may contain: the targets, then the other hosts.
pub fn list_condition_names(db: &dyn Db) -> Vec<&str> {
    let mut names: Vec<_> = list_targets(db).iter().map(|target| target.spec(db).name.as_str()).collect();
    let hosts: Vec<_> = Host::ALL.map(Host::as_str).into_iter().filter(|host| !names.contains(host)).collect();
    names.extend(hosts);
    names
}

impl Edition {
    pub fn get_spec(self, db: &dyn Db) -> Option<&TargetSpec> {
        if let Self::Target(target) = self { Some(target.spec(db)) } else { None }
    }

    pub fn get_host(self, db: &dyn Db) -> Option<Host> {
        if let Self::Host(host) = self { Some(host) } else { self.get_spec(db)?.host }
    }

    pub(crate) fn get_profile(self, db: &dyn Db) -> Option<&'static HostProfile> {
        self.get_host(db).map(Host::get_profile)
    }

    /// Its entry in [`Diagnostic::editions`](crate::Diagnostic::editions). Only a target's does not start with `@`.
    pub fn get_key(self, db: &dyn Db) -> String {
        match self {
            Self::Default => "@".to_owned(),
            Self::Host(host) => format!("@{}", host.as_str()),
            Self::Target(target) => target.spec(db).name.clone(),
        }
    }

    /// Whether `name` in a condition is its target or its host.
    pub fn matches_name(self, db: &dyn Db, name: &str) -> bool {
        let host = self.get_spec(db).and_then(|spec| spec.condition_host).or(self.get_host(db));
        host.is_some_and(|host| host.as_str() == name) || self.get_spec(db).is_some_and(|spec| spec.name == name)
    }

    /// Whether `skills` and `exclude` select `document`. They select every catalog.
    pub fn includes_skill(self, db: &dyn Db, document: Document) -> bool {
        let Self::Target(target) = self else { return true };
        let (skills, exclude) = compile_skill_globs(db, target);
        let is_match = |globs: &SkillGlobs| globs.matches_skill(db, document);
        document.kind(db) != Kind::Skill || skills.as_ref().is_none_or(is_match) && !is_match(exclude)
    }
}

/// Globs of skills. One that contains `/` matches a skill's directory, and any other its name.
pub struct SkillGlobs {
    names: Globs,
    directories: Globs,
}

impl SkillGlobs {
    /// The error describes the first invalid pattern.
    pub fn parse_patterns(patterns: &[String]) -> Result<Self, String> {
        let compile = |has_slash| Globs::compile(patterns.iter().filter(|pattern| pattern.contains('/') == has_slash));
        Ok(Self { names: compile(false)?, directories: compile(true)? })
    }

    pub fn matches_skill(&self, db: &dyn Db, skill: Document) -> bool {
        self.names.is_match(get_name(db, skill)) || self.directories.covers_path(skill.get_directory(db))
    }
}

#[salsa::tracked(no_eq)]
fn compile_skill_globs(db: &dyn Db, target: BuildTarget) -> (Option<SkillGlobs>, SkillGlobs) {
    let compile =
        |patterns: &[String]| SkillGlobs::parse_patterns(patterns).expect("the configuration validates globs");
    (target.spec(db).skills.as_deref().map(compile), compile(&target.spec(db).exclude))
}
