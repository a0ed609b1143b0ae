//! Skills that a host skips, lists twice or rejects on upload. Defects in a source's path are reported by the project.

use sklink_syntax::find_tag;
use sklink_syntax::name::is_well_formed;
use sklink_syntax::yaml::Value;

use super::budgets::get_entry_text;
use super::context::Lint;
use super::hosted_skill::HostedSkill;
use crate::{Code, Content, Diagnostic, Edition, Host, Kind, Location, UploadLimits};
use crate::{MANUAL_KEY, POLICY_FILE, get_metadata, get_name, link_edition, parse_front_matter};

impl Lint<'_> {
    /// Checks the skill for the entries of `hosts`, and for the host whose directory contains it.
    pub(super) fn check_directory_hosts(&mut self) {
        let (db, skill) = (self.db, self.document);
        for host in Host::DIRECTORY_HOSTS {
            if !self.is_checked_for(host) || skill.kind(db) != Kind::Skill {
                continue;
            }
            let Ok(front) = parse_front_matter(db, skill.entry(db)) else { return };
            let linked = link_edition(db, skill, Edition::Host(host));
            let mut hosted = HostedSkill {
                db,
                skill,
                profile: host.get_profile(),
                text: get_entry_text(db, linked),
                fields: &front.fields,
                files: linked.files.iter().map(|(path, content)| (path.as_str(), content)).collect(),
                is_in_agent_plugin: skill.plugin(db).is_some_and(|plugin| plugin.is_agent_plugin),
                diagnostics: Vec::new(),
            };
            if let Some(limits) = &Host::ClaudeAi.get_profile().upload
                && host == Host::Claude
                && self.tracker.get_hosts().contains(&host)
            {
                hosted.check_upload_fields(limits);
                let hint = "Claude Code loads it; turn this lint off if you do not upload it";
                hosted.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.hints.push(hint.to_owned()));
            }
            if hosted.profile.reads_policy_file
                && get_metadata(db, skill).manual
                && !skill.is_host_only(db)
                && self.tracker.get_hosts().contains(&host)
                && !linked.files.contains_key(POLICY_FILE)
            {
                let (name, display_name) = (host.as_str(), host.get_display_name());
                let message = format!("{display_name} ignores `{MANUAL_KEY}`, so the model can invoke the skill");
                let hint =
                    format!("`[targets.{name}]` in sklink.toml, in place of this host, also writes {POLICY_FILE}");
                hosted.report_at_key(Code::IgnoredKey, MANUAL_KEY, message, &hint);
            }
            hosted.check_budgets();
            hosted.check_discovery();
            self.checked.diagnostics.extend(hosted.diagnostics);
        }
    }
}

impl HostedSkill<'_> {
    pub(super) fn check_discovery(&mut self) {
        let (profile, host, name) = (self.profile, self.profile.display_name, get_name(self.db, self.skill));
        if profile.reserved_names.contains(&name) {
            let message = format!("{host} skips this skill, since the name `{name}` is reserved");
            self.report_at_key(Code::SkippedByHost, "name", message, "rename the skill");
        }
        if profile.requires_ascii_name && !(name.is_ascii() && is_well_formed(name)) {
            let message = format!("{host} skips this skill, since `{name}` is not a well-formed ASCII name");
            self.report_at_key(Code::SkippedByHost, "name", message, "rename the skill");
        }
        let metadata = self.fields.get_field("metadata");
        if profile.requires_metadata_mapping && metadata.is_some_and(|metadata| !matches!(metadata, Value::Map(_))) {
            let message = format!("{host} skips this skill, since `metadata` is not a mapping");
            let hint = "write `key: value` lines under `metadata`, or remove it";
            self.report_at_key(Code::SkippedByHost, "metadata", message, hint);
        }
        if !profile.is_recursive && profile.upload.is_none() {
            return;
        }
        let is_hidden = |path: &str| profile.is_recursive && path.split('/').any(|segment| segment.starts_with('.'));
        let mut nested = self.files.iter().filter(|(path, _)| path.ends_with("/SKILL.md") && !is_hidden(path));
        if let Some((first, Content::Copy { path, .. })) = nested.next() {
            let (code, message) = match nested.count() {
                _ if !profile.is_recursive => {
                    (Code::RejectedUpload, format!("{host} rejects the skill, since `{first}` is a second SKILL.md"))
                }
                0 => (Code::SkippedByHost, format!("{host} lists `{first}` as another skill")),
                count => (Code::SkippedByHost, format!("{host} lists `{first}` and {count} more as other skills")),
            };
            let hint = "rename the file if it is part of this skill, or move its directory out of the skill";
            self.diagnostics.push(Diagnostic::new(code, Location::from_path(path), message).with_hint(hint));
        }
    }

    pub(super) fn check_upload_fields(&mut self, limits: &UploadLimits) {
        let name = get_name(self.db, self.skill);
        let reserved_word = limits.reserved_words.iter().find(|word| name.contains(**word));
        let tag = self.fields.get_field("description").and_then(Value::as_text).and_then(find_tag);
        let defects = [
            tag.map(|tag| ("description", format!("the XML tag `{tag}`"), "remove the angle brackets")),
            reserved_word.map(|word| ("name", format!("the reserved word `{word}`"), "rename the skill")),
            (!name.is_ascii()).then(|| ("name", "a non-ASCII character".to_owned(), "rename the skill")),
        ];
        for (key, content, hint) in defects.into_iter().flatten() {
            let message = format!("`{key}` contains {content}, so claude.ai and the Skills API reject the skill");
            self.report_at_key(Code::RejectedUpload, key, message, hint);
        }
    }

    pub(super) fn check_upload_size(&mut self, limits: &UploadLimits) {
        let host = self.profile.display_name;
        let description = self.fields.get_field("description").and_then(Value::as_text).unwrap_or_default();
        let (length, limit) = (description.trim().chars().count(), limits.max_description_chars);
        if length > limit {
            let message = format!("`description` has {length} characters, and {host} rejects more than {limit}");
            self.report_at_key(Code::RejectedUpload, "description", message, "shorten it");
        }
        let (file_count, limit) = (self.files.len(), limits.max_files);
        if file_count > limit {
            let message = format!("the skill has {file_count} files, and {host} rejects more than {limit}");
            self.report_at_key(Code::RejectedUpload, "name", message, "merge files, or split the skill");
        }
        if self.files.iter().any(|(path, _)| *path == ".claude-plugin/plugin.json") {
            let message = format!("{host} rejects the skill, since it contains `.claude-plugin/plugin.json`");
            self.report_at_key(Code::RejectedUpload, "name", message, "move the skill to `skills/NAME` in its plugin");
        }
    }
}
