//! The skills that a `list` block selects. The selection reads front matter only, so an edit to a body leaves it unchanged.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use sklink_syntax::yaml::Value;
use sklink_syntax::{List, ListFilter};

use crate::invocation::is_manual_only;
use crate::names::get_scope;
use crate::{Db, Document, File, Globs, Kind, Library, NameStatus};
use crate::{get_metadata, get_name, get_name_status, parse_front_matter, paths};

/// The keys of a list's fields that are not read from the front matter.
const DERIVED_KEYS: [&str; 4] = ["name", "plugin", "path", "directory"];
/// Markdown in one of these directories is a prompt.
const PROMPT_DIRECTORIES: [&str; 6] = ["agents", "commands", "instructions", "prompts", "rules", "skills"];
const INSTRUCTION_FILE_PREFIXES: [&str; 4] = ["AGENTS.", "CLAUDE.", "GEMINI.", "QWEN."];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SkillSelector {
    pub(crate) filter: ListFilter,
    /// Relative to the project.
    pub(crate) directory: Option<String>,
    /// The front matter keys to read.
    pub(crate) keys: Vec<String>,
    includes_manual: bool,
    includes_host_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedSkill {
    pub document: Document,
    /// The name by which an agent loads it.
    pub name: String,
    /// The text of each key of the selector, which is empty if the skill lacks it.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SelectionError {
    InvalidGlob(String),
    /// The skill with this entry path matches, but its front matter has an error.
    BrokenSkill(String),
}

impl SkillSelector {
    /// Creates the selector of a `list` in `file`, whose text becomes a part of `host`.
    pub fn new(db: &dyn Db, list: &List, file: File, host: Option<Document>) -> Self {
        let keys = list.layout.list_keys().into_iter().filter(|key| !DERIVED_KEYS.contains(key));
        let directory = list
            .directory
            .as_ref()
            .map(|directory| paths::resolve_path(paths::get_parent(file.path(db)), &directory.replace('\\', "/")));
        Self {
            filter: list.filter.clone(),
            keys: keys.map(str::to_owned).collect(),
            includes_manual: host.is_none() && !is_prompt_path(file.path(db)),
            // A build does not load these skills, so only a text that no build compiles may list them.
            includes_host_only: host.map_or(directory.is_some(), |host| host.is_host_only(db)),
            directory,
        }
    }
}

/// Whether a host gives the file at `path`, which is outside every skill, to a model.
fn is_prompt_path(path: &str) -> bool {
    let name = paths::get_file_name(path).to_ascii_uppercase();
    let is_prompt_directory = |directory: &str| directory.starts_with('.') || PROMPT_DIRECTORIES.contains(&directory);
    let is_documentation = name.starts_with("README") || path.starts_with("docs/");
    INSTRUCTION_FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || !name.ends_with(".MD") && !name.ends_with(".MARKDOWN")
        || !is_documentation && paths::get_parent(path).split('/').any(is_prompt_directory)
}

/// Returns the selected skills in the order of their names. Internal skills and those of libraries are never selected.
pub fn select_skills<'db>(
    db: &'db dyn Db,
    selector: &SkillSelector,
) -> Result<&'db [ListedSkill], &'db SelectionError> {
    query_skills(db, Library::get(db), selector.clone()).as_deref()
}

#[salsa::tracked]
fn query_skills(db: &dyn Db, library: Library, selector: SkillSelector) -> Result<Vec<ListedSkill>, SelectionError> {
    let globs = Globs::compile(&selector.filter.globs).map_err(SelectionError::InvalidGlob)?;
    let excluded_globs = Globs::compile(&selector.filter.excluded_globs).map_err(SelectionError::InvalidGlob)?;
    let is_candidate = |&skill: &Document| {
        let name = get_name(db, skill);
        let matches_name = |globs: &Globs| {
            globs.is_match(name) || skill.plugin(db).is_some_and(|it| globs.is_match(&format!("{}:{name}", it.name)))
        };
        skill.kind(db) == Kind::Skill
            && (selector.includes_host_only || !skill.is_host_only(db))
            && selector.directory.as_ref().is_none_or(|it| paths::strip_directory(it, skill.get_path(db)).is_some())
            && matches_name(&globs)
            && !matches_name(&excluded_globs)
    };
    let candidates: Vec<_> = library.documents(db).iter().copied().filter(is_candidate).collect();
    let candidate_set: FxHashSet<_> = candidates.iter().collect();
    let mut skills = Vec::new();
    for &document in &candidates {
        let metadata = get_metadata(db, document);
        let is_repeated = matches!(
            get_name_status(db, document),
            NameStatus::DuplicateOf(other) | NameStatus::MirrorOf(other) if candidate_set.contains(other)
        );
        if is_repeated || metadata.internal || !selector.includes_manual && is_manual_only(db, document) {
            continue;
        }
        if metadata.attributes.broken {
            return Err(SelectionError::BrokenSkill(document.get_path(db).to_owned()));
        }
        let is_satisfied = |(key, allowed): &(String, Vec<String>)| {
            let texts = read_field(db, document, key);
            // An absent flag is false.
            allowed.iter().any(|text| texts.contains(&text.as_str()) || texts.is_empty() && text == "false")
        };
        if selector.filter.conditions.iter().all(is_satisfied) {
            let fields = selector.keys.iter().map(|key| read_field(db, document, key).join(", ")).collect();
            skills.push(ListedSkill { document, name: format_qualified_name(db, document), fields });
        }
    }
    skills.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(skills)
}

/// Returns the name of `skill`, with that of its plugin where names count per plugin.
pub(crate) fn format_qualified_name(db: &dyn Db, skill: Document) -> String {
    match skill.plugin(db).filter(|_| get_scope(db, skill).is_some()) {
        Some(plugin) => format!("{}:{}", plugin.name, get_name(db, skill)),
        None => get_name(db, skill).to_owned(),
    }
}

/// Returns the text at `key` in the front matter of `skill`, or the texts of a list.
fn read_field<'db>(db: &'db dyn Db, skill: Document, key: &str) -> Vec<&'db str> {
    match key {
        // The metadata is cached across processes, which spares reading the file.
        "description" => vec![&get_metadata(db, skill).description],
        "name" => vec![get_name(db, skill)],
        "plugin" => skill.plugin(db).map(|plugin| plugin.name.as_str()).into_iter().collect(),
        _ => {
            let field = parse_front_matter(db, skill.entry(db)).ok().and_then(|it| it.fields.get_nested_field(key));
            field.and_then(Value::as_text_list).unwrap_or_default()
        }
    }
}
