//! What a target's host would drop, cut or misread, judged on the target's output.

use sklink_syntax::name::format_name_list;
use sklink_syntax::yaml::Value;
use sklink_syntax::{FrontMatter, find_code_blocks};

use super::dynamic_text::list_intentional_tokens;
use super::front_matter::LENGTH_LIMITS;
use super::hosted_skill::HostedSkill;
use crate::editions::Rendered;
use crate::host_profile::{MANUAL_KEY, POLICY_FILE};
use crate::parse::get_content;
use crate::tracker::DependencyTracker;
use crate::{Code, Diagnostic, Document, Edition, Layout, Location, locate_key, locate_range, paths};
use crate::{get_metadata, is_manual_only, parse_front_matter, resolve_conditions};

/// The keys without which a skill runs with more tools, without its checks, or in another context.
const BEHAVIOR_KEYS: [&str; 3] = ["disallowed-tools", "hooks", "context"];

pub(crate) fn check_target_output(tracker: &DependencyTracker, skill: Document, edition: Edition) -> Vec<Diagnostic> {
    let db = tracker.db;
    // Rendering records the dependencies of the replacements, which a target without a host has too.
    let rendered = Rendered::new(tracker, skill, edition);
    let Some((spec, profile)) = edition.get_spec(db).zip(edition.get_profile(db)) else { return Vec::new() };
    let Some(front) = rendered.parse_front_matter(db, skill) else { return Vec::new() };
    let is_plugin = spec.layout != Layout::Flat;
    let mut hosted = HostedSkill::from_rendered(db, skill, profile, &rendered, &front);
    hosted.is_in_agent_plugin = spec.is_agent_plugin && (spec.layout == Layout::Plugin || skill.plugin(db).is_some());
    hosted.check_budgets();
    hosted.check_discovery();
    hosted.check_lengthened_fields();
    if let Some(limits) = &profile.upload {
        hosted.check_upload_fields(limits);
        hosted.check_upload_size(limits);
    }
    hosted.check_ignored_keys(&rendered.adaptation.rejected_keys);
    hosted.check_unexpanded_syntax(edition, is_plugin);
    if let Some(error) = &rendered.adaptation.policy_error {
        let location = Location::from_path(paths::join_path(skill.get_directory(db), POLICY_FILE));
        let message = format!("cannot add the policy for `{MANUAL_KEY}` to this file: {error}");
        hosted.diagnostics.push(Diagnostic::new(Code::Unreadable, location, message).with_hint("correct or delete it"));
    }
    hosted.diagnostics
}

impl HostedSkill<'_> {
    /// Reports the fields that exceed the specification's limits in the output only. An upload has its own check.
    fn check_lengthened_fields(&mut self) {
        let Ok(source) = parse_front_matter(self.db, self.skill.entry(self.db)) else { return };
        for (key, limit) in LENGTH_LIMITS {
            let count_chars = |fields: &Value| {
                fields.get_field(key).and_then(Value::as_text).map_or(0, |text| text.trim().chars().count())
            };
            let length = count_chars(self.fields);
            if length > limit && count_chars(&source.fields) <= limit && self.profile.upload.is_none() {
                let message = format!("`{key}` has {length} characters, and the specification allows {limit}");
                self.report_at_key(
                    Code::FieldOverLimit,
                    key,
                    message,
                    "shorten it, or the text that the target inserts",
                );
            }
        }
    }

    fn check_ignored_keys(&mut self, rejected_keys: &[String]) {
        let profile = self.profile;
        if let Some(first) = rejected_keys.first() {
            let effect =
                if rejected_keys.iter().any(|key| key == MANUAL_KEY) && get_metadata(self.db, self.skill).manual {
                    ", and the model can invoke the skill"
                } else {
                    ""
                };
            let (host, keys) = (profile.display_name, format_name_list(rejected_keys));
            let message = format!("{host} rejects keys outside the specification, so the output lacks {keys}{effect}");
            let hint = "to confirm it, list the keys under the target's `front_matter.drop`, or `rename` them to `metadata.KEY`";
            self.report_at_key(Code::IgnoredKey, first, message, hint);
        }
        if self.fields.get_field(MANUAL_KEY).and_then(Value::as_bool) == Some(true) && !profile.reads_key(MANUAL_KEY) {
            let message = format!("the host ignores `{MANUAL_KEY}`, so the model can invoke the skill");
            let hint = "add the skill to the target's `exclude`, or the key to its `front_matter.drop`";
            self.report_at_key(Code::IgnoredKey, MANUAL_KEY, message, hint);
        }
        let states_key = |fields: &Value| fields.get_field(MANUAL_KEY).is_some();
        let has_source_key =
            parse_front_matter(self.db, self.skill.entry(self.db)).is_ok_and(|it| states_key(&it.fields));
        if !profile.reads_policy_file
            && !has_source_key
            && !states_key(self.fields)
            && is_manual_only(self.db, self.skill)
        {
            let message = format!("the host ignores the policy in {POLICY_FILE}, so the model can invoke the skill");
            let hint = "add `disable-model-invocation: true` to the front matter, or `false` if that is intended";
            self.report_at_key(Code::IgnoredKey, "name", message, hint);
        }
        // Other tools use `context` for a description.
        let is_set = |key: &str| {
            self.fields.get_field(key).is_some_and(|value| key != "context" || value.as_text() == Some("fork"))
        };
        let ignored_keys: Vec<_> =
            BEHAVIOR_KEYS.into_iter().filter(|key| is_set(key) && !profile.reads_key(key)).collect();
        if let Some(first) = ignored_keys.first() {
            let message = format!("the host ignores {}", format_name_list(&ignored_keys));
            let hint = "if the skill works without that, list the keys under the target's `front_matter.drop`";
            self.report_at_key(Code::IgnoredKey, first, message, hint);
        }
    }

    /// Reports the first use of each variable, of arguments and of commands.
    fn check_unexpanded_syntax(&mut self, edition: Edition, is_plugin: bool) {
        let (db, body, expands_syntax) = (self.db, self.get_body(), self.profile.expands_claude_syntax);
        let mut reported = Vec::new();
        for start in memchr::memmem::find_iter(body.as_bytes(), b"${CLAUDE_") {
            let name =
                body[start + 2..].split(|c: char| !c.is_ascii_uppercase() && c != '_').next().unwrap_or_default();
            let is_expanded = expands_syntax && (is_plugin || !name.starts_with("CLAUDE_PLUGIN_"));
            // With a default, as in `${NAME:-.}`, it is a shell expression for any host.
            if body[start + 2 + name.len()..].starts_with('}') && !is_expanded && !reported.contains(&name) {
                reported.push(name);
                let token = &body[start..start + name.len() + 3];
                let scope = if expands_syntax { " outside a plugin" } else { "" };
                self.report_token(edition, token, format!("the host does not expand `{token}`{scope}"));
            }
        }
        let Some(front) = parse_front_matter(db, self.skill.entry(db)).ok().filter(|_| !expands_syntax) else { return };
        let (arguments, commands): (Vec<_>, Vec<_>) = list_intentional_tokens(body, 0..body.len(), &front.fields)
            .into_iter()
            .partition(|token| token.starts_with('$'));
        // In a code block, `$1` is usually a parameter of the shell or of awk.
        let code_blocks = if arguments.is_empty() { Vec::new() } else { find_code_blocks(body) };
        let is_shell_parameter = |token: &str| {
            let start = body.substr_range(token).map_or(0, |range| range.start);
            let next_block = code_blocks.get(code_blocks.partition_point(|block| block.end <= start));
            token[1..].starts_with(|c: char| c.is_ascii_digit()) && next_block.is_some_and(|it| it.contains(&start))
        };
        if let Some(token) = arguments.iter().find(|token| !is_shell_parameter(token)) {
            self.report_token(edition, token, format!("the host does not replace `{token}` with an argument"));
        }
        if let Some(token) = commands.first() {
            self.report_token(
                edition,
                token,
                format!("the host does not run {token} on load, so its output is missing"),
            );
        }
    }

    fn report_token(&mut self, edition: Edition, token: &str, message: String) {
        let (db, view) = (self.db, resolve_conditions(self.db, self.skill.entry(self.db), edition));
        let (text, body) = (get_content(db, view), self.get_body());
        // The token's line tells it from the uses that were rewritten.
        let offset = body.substr_range(token).map_or(0, |range| range.start);
        let rest_of_line = body[offset..].lines().next().unwrap_or(token);
        let body_start = FrontMatter::find_body_start(text);
        let start = text[body_start..].find(rest_of_line).or_else(|| text[body_start..].find(token));
        let location = match start.map(|start| body_start + start) {
            Some(start) => locate_range(db, view, start..start + token.len()),
            None => locate_key(db, self.skill, "name"),
        };
        let hint = "put it in a `sklink:if` condition with an alternative, or add it to the target's `replace`";
        self.diagnostics.push(Diagnostic::new(Code::UnexpandedSyntax, location, message).with_hint(hint));
    }
}
