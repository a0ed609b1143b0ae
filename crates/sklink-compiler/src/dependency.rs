//! Serializable dependencies of a document's queries, other than its own files.

use serde::{Deserialize, Serialize};

use crate::conditions::{resolve_view, summarize_conditions};
use crate::host::LintSettings;
use crate::included_text::extract_included_text;
use crate::names::{find_script_owners, hash_names_and_axes, hash_plugins, index_by_axis};
use crate::parse::check_path_exists;
use crate::{Db, Document, ListedSkill, Resolved, SkillSelector};
use crate::{
    find_owner, get_metadata, get_name, get_name_status, hash_file, hash_value, lookup_link_target, lookup_value,
    select_skills,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Dependency {
    /// The bytes of a file.
    File(String),
    /// The text that an include takes from the file at `path`. Without `section`, it is the body.
    Section {
        path: String,
        section: Option<String>,
        has_heading: bool,
        /// The names that match in the file's conditions.
        names: Vec<String>,
    },
    /// The name, kind, plugin and link attributes of the document with this entry path.
    Attributes(String),
    /// All metadata of that document.
    Metadata(String),
    /// The list of that document's resources.
    Resources(String),
    /// Whether that document shares its name.
    NameStatus(String),
    /// What a name resolves to, in the scope of a plugin's directory.
    Name(String, Option<String>),
    /// The catalogs on an axis.
    Axis(String),
    /// The existence and the owner of a path.
    Path(String),
    /// The names of the documents that have a script at this path.
    Script(String),
    /// Every name and axis, for a suggestion.
    NamesAndAxes,
    Plugins,
    /// The hosts whose budgets are checked.
    Hosts,
    /// The value that fills the placeholder `name` in the file at `path`, or that none does.
    Value {
        name: String,
        path: String,
    },
    /// The skills that a list selects, with the fields that it shows.
    List(Box<SkillSelector>),
}

/// Identifies the value of a [`Dependency`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    value_hash: u64,
    /// For a section, the hash of its file, which spares parsing an unchanged file.
    file_hash: Option<u64>,
}

impl Dependency {
    pub fn compute_fingerprint(&self, db: &dyn Db) -> Fingerprint {
        // The file is hashed last, so that its hash reflects a failure to read the section.
        Fingerprint { value_hash: self.hash_current_value(db), file_hash: self.hash_section_file(db) }
    }

    /// Returns the current fingerprint if the value is the same as at `recorded`, else `None`.
    pub fn revalidate_fingerprint(&self, db: &dyn Db, recorded: Fingerprint) -> Option<Fingerprint> {
        if recorded.file_hash.is_some() && recorded.file_hash == self.hash_section_file(db) {
            return Some(recorded);
        }
        Some(self.compute_fingerprint(db)).filter(|current| current.value_hash == recorded.value_hash)
    }

    /// Returns the path of the file from which the value is read, if it is read from one file.
    pub fn get_file_path(&self) -> Option<&str> {
        match self {
            Self::File(path) | Self::Section { path, .. } | Self::Attributes(path) | Self::Metadata(path) => Some(path),
            _ => None,
        }
    }

    /// Returns the reason for recompiling when the value changes.
    pub fn describe_change(&self) -> String {
        match self {
            Self::File(path) | Self::Section { path, section: None, .. } => format!("{path} changed"),
            Self::Section { path, section: Some(section), .. } => format!("the section `{section}` of {path} changed"),
            Self::Attributes(entry) | Self::Metadata(entry) => format!("the front matter of {entry} changed"),
            Self::Resources(entry) => format!("the files beside {entry} changed"),
            Self::NameStatus(entry) => format!("a document with the same name as {entry} changed"),
            Self::Name(name, _) => format!("the name `{name}` resolves differently"),
            Self::Axis(axis) => format!("the catalogs on `{axis}` changed"),
            Self::Path(path) => format!("{path} was created or deleted"),
            Self::Script(path) => format!("the skills that have {path} changed"),
            Self::NamesAndAxes => "the project's names changed".to_owned(),
            Self::Plugins => "the project's plugins changed".to_owned(),
            Self::Hosts => "the selected hosts changed".to_owned(),
            Self::Value { name, .. } => format!("the value `{name}` changed"),
            Self::List(selector) => format!("the list of `{}` changed", selector.filter.globs.join(", ")),
        }
    }

    fn hash_section_file(&self, db: &dyn Db) -> Option<u64> {
        if let Self::Section { path, .. } = self { Some(hash_file(db, path)) } else { None }
    }

    fn hash_current_value(&self, db: &dyn Db) -> u64 {
        let get_path = |document: &Document| document.get_path(db);
        match self {
            Self::File(path) => hash_file(db, path),
            Self::Section { path, section, has_heading, names } => {
                let file = db.intern_file(path);
                let view = resolve_view(db, file, |name| names.iter().any(|own| own == name));
                let included = extract_included_text(db, view, section.clone(), *has_heading);
                let text = included.map(|included| (&included.excerpt.text, &included.fragments));
                hash_value(&(text, summarize_conditions(db, file)))
            }
            Self::Attributes(entry) => hash_value(&db.find_document(entry).map(|document| {
                let metadata = get_metadata(db, document);
                (&metadata.name, &metadata.attributes, document.kind(db), document.plugin(db))
            })),
            Self::Metadata(entry) => hash_value(&db.find_document(entry).map(|document| get_metadata(db, document))),
            Self::Resources(entry) => hash_value(&db.find_document(entry).map(|document| document.resources(db))),
            Self::NameStatus(entry) => hash_value(&db.find_document(entry).map(|document| {
                let status = get_name_status(db, document);
                (std::mem::discriminant(status), status.get_other_document().as_ref().map(get_path))
            })),
            Self::Name(name, scope) => match lookup_link_target(db, name, scope.as_deref()) {
                Resolved::Missing => 0,
                Resolved::One(document) => hash_value(get_path(&document)),
                Resolved::Several(documents) => hash_value(&documents.iter().map(get_path).collect::<Vec<_>>()),
            },
            Self::Axis(axis) => {
                hash_value(&index_by_axis(db).get(axis).into_iter().flatten().map(get_path).collect::<Vec<_>>())
            }
            Self::Path(path) => hash_value(&(check_path_exists(db, path), find_owner(db, path).as_ref().map(get_path))),
            Self::Script(path) => {
                hash_value(&find_script_owners(db, path).iter().map(|&owner| get_name(db, owner)).collect::<Vec<_>>())
            }
            Self::NamesAndAxes => hash_names_and_axes(db),
            Self::Plugins => hash_plugins(db),
            Self::Hosts => hash_value(LintSettings::get(db).hosts(db)),
            Self::Value { name, path } => hash_value(&lookup_value(db, db.intern_file(path), name.clone())),
            Self::List(selector) => hash_value(&select_skills(db, selector).map(|skills| {
                let hash_skill = |ListedSkill { document, name, fields }: &ListedSkill| {
                    hash_value(&(get_path(document), document.plugin(db), name, fields))
                };
                skills.iter().map(hash_skill).collect::<Vec<_>>()
            })),
        }
    }
}
