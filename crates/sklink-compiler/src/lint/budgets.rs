//! The size limits of hosts, checked on the skill as each host gets it.

use std::cmp::Reverse;

use sklink_syntax::FrontMatter;
use sklink_syntax::yaml::Value;

use super::context::{Lint, locate_key};
use super::hosted_skill::HostedSkill;
use crate::editions::get_page_text;
use crate::host::{BYTES_PER_TOKEN, ListingEntry};
use crate::host_profile::MANUAL_KEY;
use crate::{BuildTarget, Code, Db, Diagnostic, Document, Edition, Host, Kind, Linked, Listing};
use crate::{get_metadata, is_manual_only, link_document, link_selected, list_targets, render_skill};

const MAX_RECOMMENDED_LINES: usize = 500;
const SIZE_HINT: &str =
    "move detail to `references/`, or give an include `as: reference`; `sklink stats NAME` shows what is large";

/// A skill's SKILL.md as `build` emits it for the selected edition.
pub fn get_linked_entry(db: &dyn Db, skill: Document) -> &str {
    get_entry_text(db, link_selected(db, skill))
}

pub(super) fn get_entry_text<'a>(db: &'a dyn Db, linked: &'a Linked) -> &'a str {
    linked.files.get(Linked::ENTRY).and_then(|content| get_page_text(db, content)).unwrap_or_default()
}

/// Counts without carriage returns, so that every checkout gets the same warnings.
fn count_bytes(text: &str) -> usize {
    text.len() - memchr::memmem::find_iter(text.as_bytes(), b"\r\n").count()
}

impl HostedSkill<'_> {
    pub(super) fn check_budgets(&mut self) {
        let (profile, host) = (self.profile, self.profile.display_name);
        let is_manual = self.fields.get_field(MANUAL_KEY).and_then(Value::as_bool) == Some(true);
        if let Some(limit) = profile.max_entry_chars.filter(|_| !is_manual)
            && let characters = ListingEntry::from_fields(self.fields, false).count_chars()
            && characters > limit
        {
            let message = format!(
                "the skill's entry in the listing has {characters} characters, and {host} truncates it at {limit}"
            );
            let hint = "shorten `description` and `when_to_use`, which count together";
            self.report_at_key(Code::SkillOverBudget, "description", message, hint);
        }
        if let Some(limit) = profile.max_body_tokens
            && let tokens = count_bytes(self.get_body()) / BYTES_PER_TOKEN
            && tokens > limit
        {
            let message =
                format!("the linked body has about {tokens} tokens, and {host} keeps {limit} when it compacts");
            self.report_at_key(Code::SkillOverBudget, "name", message, SIZE_HINT);
        }
        if let Some(limit) = profile.max_agent_plugin_bytes.filter(|_| self.is_in_agent_plugin)
            && let size = count_bytes(self.text)
            && size > limit
        {
            let message = format!(
                "the linked SKILL.md has {size} bytes, and {host} truncates an Agent Plugin's skill at {limit}"
            );
            self.report_at_key(Code::SkillOverBudget, "name", message, SIZE_HINT);
        }
    }
}

impl Lint<'_> {
    pub(super) fn check_body_length(&mut self) {
        if self.document.kind(self.db) != Kind::Skill || !self.is_enabled(Code::LongBody) {
            return;
        }
        let text = get_entry_text(self.db, link_document(self.db, self.document));
        let body = &text[FrontMatter::find_body_start(text)..];
        let (tokens, lines) = (count_bytes(body) / BYTES_PER_TOKEN, body.lines().count());
        let is_over_token_limit = tokens > Host::BODY_TOKENS;
        // For Claude Code, the same limit has a warning of its own.
        if if is_over_token_limit { !self.is_checked_for(Host::Claude) } else { lines > MAX_RECOMMENDED_LINES } {
            let message = format!(
                "the linked body has {lines} lines and about {tokens} tokens, and the specification advises under {MAX_RECOMMENDED_LINES} and {}",
                Host::BODY_TOKENS
            );
            self.report_diagnostic(self.create_key_diagnostic(Code::LongBody, "name", message).with_hint(SIZE_HINT));
        }
    }
}

/// The listing entry of `skill` in the output of `target`.
#[salsa::tracked]
pub fn get_target_listing_entry(db: &dyn Db, skill: Document, target: BuildTarget) -> ListingEntry {
    let front = render_skill(db, skill, Edition::Target(target)).parse_front_matter(db, skill);
    let fields = front.as_ref().map_or(&Value::Null, |front| &front.fields);
    let set_value = target.spec(db).front_matter.set.get(MANUAL_KEY).and_then(Value::as_bool);
    let reads_policy_file = Edition::Target(target).get_profile(db).is_some_and(|profile| profile.reads_policy_file);
    let is_manual = if reads_policy_file { is_manual_only(db, skill) } else { get_metadata(db, skill).manual };
    ListingEntry::from_fields(fields, set_value.unwrap_or(is_manual))
}

/// One warning for each host and each target whose listing is over its budget.
pub(super) fn check_listings(db: &dyn Db, documents: &[Document]) -> Vec<Diagnostic> {
    let check_host = |host: Host| {
        let skills = documents.iter().copied().filter(|skill| host.loads_document(db, *skill));
        report_oversized_listing(db, host, host.compute_listing(db, skills)?)
    };
    let check_target = |&target: &BuildTarget| {
        let (edition, host) = (Edition::Target(target), target.spec(db).host?);
        let is_built = |skill: &Document| {
            skill.kind(db) == Kind::Skill && !skill.is_host_only(db) && edition.includes_skill(db, *skill)
        };
        let skills = documents.iter().copied().filter(is_built);
        let entries = skills.map(|skill| (skill, get_target_listing_entry(db, skill, target).clone()));
        Some(
            report_oversized_listing(db, host, host.measure_listing(db, entries)?)?
                .name_editions(vec![edition.get_key(db)]),
        )
    };
    let host_diagnostics = Host::DIRECTORY_HOSTS.into_iter().filter_map(check_host);
    host_diagnostics.chain(list_targets(db).iter().filter_map(check_target)).collect()
}

/// The warning is at the longest entry.
fn report_oversized_listing(db: &dyn Db, host: Host, mut listing: Listing) -> Option<Diagnostic> {
    if listing.size <= listing.budget {
        return None;
    }
    listing.entries.sort_by_key(|(_, size)| Reverse(*size));
    let (count, unit) = (listing.entries.len(), listing.unit);
    let message = format!(
        "the listing of {count} skills has {} {unit}, and {} has a budget of {}, so it drops descriptions",
        listing.size,
        host.get_display_name(),
        listing.budget
    );
    let locate_description = |skill| locate_key(db, skill, "description");
    let diagnostic = Diagnostic::new(Code::ListingOverBudget, locate_description(listing.entries[0].0), message)
        .with_hint(
            "this is the longest entry: shorten descriptions, install fewer skills, or serve them with `sklink serve`",
        )
        .with_hint("for a larger context window, set `context_tokens` under `[lints]` in sklink.toml");
    let next_longest = listing.entries.iter().skip(1).take(2);
    Some(
        next_longest.fold(diagnostic, |it, (skill, size)| {
            it.with_related(locate_description(*skill), format!("{size} {unit}"))
        }),
    )
}
