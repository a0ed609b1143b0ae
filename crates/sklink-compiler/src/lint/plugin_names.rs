//! `plugin:name`, where the plugin is one of the project's.

use sklink_syntax::find_qualified_names;

use super::context::Lint;
use super::path_use::is_sample_page;
use crate::parse::get_content;
use crate::resources::get_directory_resources;
use crate::{Code, Page, Plugin, Resolved, is_markdown, paths};

impl Lint<'_> {
    pub(super) fn check_plugin_names(&mut self, page: Page) {
        let (db, plugins) = (self.db, self.tracker.get_plugins());
        // A skill that contains its own commands or agents may use any name for them.
        if plugins.is_empty()
            || is_sample_page(page)
            || ["commands", "agents"].iter().any(|own| {
                get_directory_resources(self.document.resources(db), own).iter().any(|it| is_markdown(&it.name))
            })
        {
            return;
        }
        let text = get_content(db, page.file);
        for (prefix, member) in find_qualified_names(text) {
            let Some(plugin) = plugins.get(&text[prefix.clone()]) else { continue };
            let (written, name) = (&text[prefix.start..member.end], &text[member.clone()]);
            // `npm run docs:build`, `docs:latest` and `oven/bun:1-slim` are not references, even if a plugin has that name.
            let before = &text[..prefix.start];
            let is_command = before.strip_suffix('/').is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
            let is_file =
                text[member.end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            let is_reference = (is_command || before.ends_with(['`', '*', '"']))
                && written.contains('-')
                && !is_file
                && !name.ends_with("-name")
                && !is_other_identifier(before, &text[member.end..]);
            let mentions_skill = || {
                let before = before.rsplit(char::is_whitespace).take(3);
                let mut near = before.chain(text[member.end..].split(char::is_whitespace).take(2));
                near.any(|word| word.to_lowercase().contains("skill"))
            };
            // A workflow's name is defined in its code, and a tree that contains only skills may be a partial copy of
            // its plugins.
            if is_reference
                && *self.tracker.resolve_name(written, None) == Resolved::Missing
                && !self.has_any_path(
                    plugin,
                    &[&format!("skills/{name}"), &format!("agents/{name}.md"), &format!("commands/{name}.md")],
                )
                && (mentions_skill()
                    || !self.has_any_path(plugin, &["workflows"])
                        && self.has_any_path(plugin, &[".claude-plugin", "agents", "commands"]))
            {
                let message = format!("the plugin `{}` has no skill, agent or command `{name}`", plugin.name);
                self.report_diagnostic(self.create_diagnostic(
                    Code::UnknownMember,
                    page.file,
                    prefix.start..member.end,
                    message,
                ));
            }
        }
    }

    pub(super) fn has_any_path(&self, plugin: &Plugin, names: &[&str]) -> bool {
        names
            .iter()
            .map(|name| paths::join_path(&plugin.directory, name))
            .any(|path| self.tracker.check_path_exists(&path))
    }
}

/// Whether the text around a `prefix:name` makes it an identifier of another system, as in "the `app:base-url` meta tag".
fn is_other_identifier(before: &str, after: &str) -> bool {
    const NOUNS: [&str; 12] = [
        "meta",
        "tag",
        "label",
        "event",
        "script",
        "task",
        "key",
        "attribute",
        "property",
        "scope",
        "permission",
        "image",
    ];
    let noun = after.trim_start_matches(['`', '*', '"', ' ']).split(|c: char| !c.is_alphabetic()).next();
    before.ends_with("name=\"") || noun.is_some_and(|noun| NOUNS.contains(&noun.trim_suffix('s')))
}
