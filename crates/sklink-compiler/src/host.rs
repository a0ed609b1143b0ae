//! Which skills a host loads, and the size of their listing.

use sklink_syntax::yaml::Value;

use crate::host_profile::ListingFormat;
use crate::{Db, Document, Host, HostProfile, Kind, Lints, get_metadata, parse_front_matter, paths};

/// Hosts estimate tokens from bytes at this rate.
pub(crate) const BYTES_PER_TOKEN: usize = 4;

/// The names and descriptions that a host keeps in context at all times.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Each listed skill, with its share of `size`.
    pub entries: Vec<(Document, usize)>,
    pub size: usize,
    pub budget: usize,
    /// What the sizes count.
    pub unit: &'static str,
}

/// The fields of a skill that a listing contains.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListingEntry {
    pub description: String,
    pub when_to_use: String,
    /// The host omits the skill, since only a user may invoke it.
    pub is_manual: bool,
}

impl ListingEntry {
    pub(crate) fn from_fields(fields: &Value, is_manual: bool) -> Self {
        let get_text = |key| fields.get_field(key).and_then(Value::as_text).unwrap_or_default().trim().to_owned();
        Self { description: get_text("description"), when_to_use: get_text("when_to_use"), is_manual }
    }

    /// The entry of `skill` as its source has it, for a host with `profile`.
    pub(crate) fn from_source(db: &dyn Db, skill: Document, profile: &HostProfile) -> Self {
        let metadata = get_metadata(db, skill);
        let fields = parse_front_matter(db, skill.entry(db)).map_or(&Value::Null, |front| &front.fields);
        let entry = Self::from_fields(fields, metadata.manual && !profile.reads_policy_file);
        Self { description: metadata.description.clone(), ..entry }
    }

    pub(crate) fn count_chars(&self) -> usize {
        self.description.chars().count() + self.when_to_use.chars().count()
    }
}

impl Host {
    /// Whether the host loads `document`: the project builds for the host, or the source is in its skills directory.
    pub fn loads_document(self, db: &dyn Db, document: Document) -> bool {
        let is_chosen = LintSettings::get(db).hosts(db).contains(&self) && !document.is_host_only(db);
        let contains_document = |directory| paths::strip_directory(directory, document.get_path(db)).is_some();
        document.kind(db) == Kind::Skill
            && (is_chosen || self.get_profile().skills_directory.is_some_and(contains_document))
    }

    /// The host's listing with the sources of `skills` installed, if its budget is known.
    pub fn compute_listing(self, db: &dyn Db, skills: impl IntoIterator<Item = Document>) -> Option<Listing> {
        let entries = skills.into_iter().map(|skill| (skill, ListingEntry::from_source(db, skill, self.get_profile())));
        self.measure_listing(db, entries)
    }

    pub(crate) fn measure_listing(
        self,
        db: &dyn Db,
        entries: impl Iterator<Item = (Document, ListingEntry)>,
    ) -> Option<Listing> {
        let (profile, directory) = (self.get_profile(), self.get_skills_directory());
        let limits = profile.listing?;
        let measure_entry = |(skill, entry): (Document, ListingEntry)| {
            let name = &get_metadata(db, skill).name;
            let size = match limits.format {
                ListingFormat::Fields => {
                    name.chars().count() + entry.count_chars().min(profile.max_entry_chars.unwrap_or(usize::MAX))
                }
                ListingFormat::LinesWithPath => {
                    format!("- {name}: {} (file: {directory}/{name}/SKILL.md)\n", entry.description).len()
                }
            };
            (skill, size)
        };
        let entries: Vec<_> = entries.filter(|(_, entry)| !entry.is_manual).map(measure_entry).collect();
        let configured_tokens = LintSettings::get(db).lints(db).context_tokens;
        let context_tokens = configured_tokens.map_or(limits.context_tokens, |tokens| tokens.get() as usize);
        Some(Listing {
            size: entries.iter().map(|(_, size)| size).sum(),
            entries,
            budget: context_tokens * BYTES_PER_TOKEN * limits.percent / 100,
            unit: if limits.format == ListingFormat::Fields { "characters" } else { "bytes" },
        })
    }
}

/// A skill's line in a listing, without the markup that each host adds.
pub fn format_listing_entry(db: &dyn Db, skill: Document) -> String {
    let entry = ListingEntry::from_source(db, skill, Host::Claude.get_profile());
    format!("{}: {} {}", get_metadata(db, skill).name, entry.description, entry.when_to_use).trim_end().to_owned()
}

/// The configured lint levels and hosts.
#[salsa::input(singleton)]
pub(crate) struct LintSettings {
    pub(crate) lints: Lints,
    #[returns(deref)]
    pub(crate) hosts: Vec<Host>,
}
