//! Resolution, validation and selection of the configured targets.

use camino::Utf8PathBuf;
use sklink_compiler::{Code, Diagnostic, Host, Kind, Layout, SkillGlobs, TargetSpec, get_name, paths};
use sklink_syntax::is_valid_target_name;
use sklink_syntax::name::{find_similar_names, format_name_list, suggest_names};

use crate::plugin_config::PluginFormat;
use crate::{Config, Project, TargetConfig};

const PLUGIN_LAYOUT_HINT: &str = "set `layout = \"plugin\"`";

impl Config {
    /// Returns the targets with their defaults applied, sorted by name.
    pub fn list_target_specs(&self) -> Vec<TargetSpec> {
        let create_spec = |(name, target): (&String, &TargetConfig)| TargetSpec {
            name: name.clone(),
            host: target.host.or(Host::from_name(name)),
            layout: target.layout.unwrap_or(self.layout),
            is_agent_plugin: target.layout.unwrap_or(self.layout) != Layout::Flat
                && target
                    .plugin
                    .format
                    .or(self.plugin.format)
                    .map_or(target.host.or(Host::from_name(name)) == Some(Host::Agents), |format| {
                        format == PluginFormat::AgentPlugins
                    }),
            condition_host: None,
            skills: target.skills.clone(),
            exclude: target.exclude.clone(),
            values: target.values.clone(),
            replacements: target.replace.clone(),
            front_matter: target.front_matter.to_rules(),
        };
        self.targets.iter().map(create_spec).collect()
    }

    /// Returns the normalized output directory of the configured target `name`.
    pub fn get_target_output(&self, name: &str) -> String {
        let target = &self.targets[name];
        let host =
            target.host.or(Host::from_name(name)).filter(|_| target.layout.unwrap_or(self.layout) == Layout::Flat);
        match (&target.out, host.and_then(|host| host.get_profile().skills_directory)) {
            (Some(out), _) if camino::Utf8Path::new(out).is_absolute() => out.clone(),
            (Some(out), _) => paths::resolve_path("", &out.replace('\\', "/")),
            (None, Some(directory)) => directory.to_owned(),
            (None, None) => format!("dist/{name}"),
        }
    }

    /// Whether some output needs the files of plugins.
    pub fn has_mirror_output(&self) -> bool {
        self.layout != Layout::Flat
            || self.targets.values().any(|target| target.layout.is_some_and(|it| it != Layout::Flat))
    }

    /// Fails on the first invalid target, or if one of `selected_names` is not a target.
    pub(crate) fn validate_targets(&self, selected_names: &[String]) -> Result<(), Diagnostic> {
        if !self.plugin.is_empty() && !self.has_mirror_output() {
            return Err(self
                .create_error_at(&["plugin"], "`[plugin]` has no effect in the flat layout")
                .with_hint(PLUGIN_LAYOUT_HINT));
        }
        let plain_outputs = self.out.iter().map(|out| (paths::resolve_path("", out), "`out`".to_owned()));
        let host_outputs = self.hosts.iter().map(|host| (host.get_skills_directory().to_owned(), "`hosts`".to_owned()));
        let mut outputs: Vec<_> = plain_outputs.chain(host_outputs).collect();
        for (name, target) in &self.targets {
            self.validate_target(name, target)?;
            let output = self.get_target_output(name);
            // Most file systems of macOS and Windows ignore letter case.
            let contains = |a: &str, b: &str| paths::strip_directory(&a.to_lowercase(), &b.to_lowercase()).is_some();
            let overlaps = |other: &str| {
                !other.is_empty() && !output.is_empty() && (contains(other, &output) || contains(&output, other))
            };
            if let Some((other, owner)) = outputs.iter().find(|(other, _)| overlaps(other)) {
                let message =
                    format!("the output {output} of the target `{name}` overlaps {other}, the output of {owner}");
                let hint = "give each target an `out` that neither equals nor contains another";
                return Err(self.create_error_at(&["targets", name, "out"], message).with_hint(hint));
            }
            outputs.push((output, format!("the target `{name}`")));
        }
        let Some(name) = selected_names.iter().find(|name| !self.targets.contains_key(*name)) else { return Ok(()) };
        let hint = if self.targets.is_empty() {
            format!("add a `[targets.{name}]` table to sklink.toml")
        } else {
            format!("the targets are {}", format_name_list(self.targets.keys()))
        };
        Err(self.create_error_at(&["targets"], format!("no target is named `{name}`")).with_hint(hint))
    }

    fn validate_target(&self, name: &str, target: &TargetConfig) -> Result<(), Diagnostic> {
        let fail_at = |keys: &[&str], message: String, hint: &str| {
            Err(self.create_error_at(&[&["targets", name], keys].concat(), message).with_hint(hint))
        };
        if !is_valid_target_name(name) {
            let hint = "use letters, digits, `-`, `_` and `.`; `not`, `or` and `and` are reserved";
            return fail_at(&[], format!("`{name}` is not a valid name for a target"), hint);
        }
        if target.host.or(Host::from_name(name)).is_none() {
            let hosts = Host::ALL.map(Host::as_str);
            let named_host = hosts.into_iter().find(|host| name.to_lowercase().contains(host));
            if let Some(host) = named_host.or(find_similar_names(name, hosts).first().copied()) {
                let hint = format!("add `host = \"{host}\"`, or choose a name that resembles no host");
                return fail_at(&[], format!("the target `{name}` has no `host`, and its name is not one"), &hint);
            }
        }
        for (key, patterns) in target.list_patterns() {
            if let Err(error) = SkillGlobs::parse_patterns(patterns) {
                return fail_at(&[key], error, "write a name, or a glob such as `review-*`");
            }
        }
        if !target.plugin.is_empty() && target.layout.unwrap_or(self.layout) == Layout::Flat {
            return fail_at(&["plugin"], "`plugin` has no effect in the flat layout".to_owned(), PLUGIN_LAYOUT_HINT);
        }
        if target.replace.contains_key("") {
            return fail_at(&["replace", ""], "`replace` has an empty key".to_owned(), "write the text to replace");
        }
        let rules = &target.front_matter;
        let dropped = rules.drop.iter().map(|key| ("drop", key));
        let renamed = rules.rename.iter().flat_map(|(old, new)| [("rename", old), ("rename", new)]);
        for (rule, key) in dropped.chain(renamed).chain(rules.set.keys().map(|key| ("set", key))) {
            if matches!(key.split('.').next(), Some("name" | "description")) {
                let hint = "every skill needs its own `name` and `description`; `replace` applies to the description";
                return fail_at(&["front_matter", rule], format!("`front_matter.{rule}` cannot change `{key}`"), hint);
            } else if key.split('.').any(str::is_empty) {
                let hint = "write a key such as `license` or `metadata.version`";
                return fail_at(&["front_matter", rule], format!("`{key}` is not a front matter key"), hint);
            }
        }
        Ok(())
    }
}

impl Project {
    /// Limits diagnostics to the targets with `names`, and makes requests use the first. Empty `names` select none.
    pub fn select_targets(&mut self, names: &[String]) -> Result<(), Diagnostic> {
        if self.selected_targets != names {
            self.config.validate_targets(names)?;
            self.selected_targets = names.to_vec();
            self.set_targets();
        }
        Ok(())
    }

    pub(crate) fn set_targets(&mut self) {
        let selected_name = self.selected_targets.first().map(String::as_str);
        self.db.set_targets(self.config.list_target_specs(), !self.config.out.is_empty(), selected_name);
    }

    pub(crate) fn is_in_selected_target(&self, diagnostic: &Diagnostic) -> bool {
        self.selected_targets.is_empty() || self.selected_targets.iter().any(|name| diagnostic.applies_to(name))
    }

    /// Reports each pattern of `skills` and `exclude` that matches no skill.
    pub(crate) fn check_target_patterns(&self) -> Vec<Diagnostic> {
        let db = &self.db;
        let iter_skills =
            || db.documents().iter().copied().filter(|it| it.kind(db) == Kind::Skill && !it.is_host_only(db));
        let mut diagnostics = Vec::new();
        for (name, target) in &self.config.targets {
            for (key, patterns) in target.list_patterns() {
                for (index, pattern) in patterns.iter().enumerate() {
                    let Ok(globs) = SkillGlobs::parse_patterns(&patterns[index..=index]) else { continue };
                    if !iter_skills().any(|skill| globs.matches_skill(db, skill)) {
                        let location = self.config.locate_key(&["targets", name, key, &index.to_string()]);
                        let message = format!("`{pattern}` in `{key}` matches no skill");
                        let hint = suggest_names(pattern, iter_skills().map(|skill| get_name(db, skill)));
                        let diagnostic = Diagnostic::new(Code::UnmatchedPattern, location, message).with_hints(hint);
                        diagnostics.push(diagnostic.name_editions(vec![name.clone()]));
                    }
                }
            }
        }
        diagnostics
    }

    /// Returns the real path of the output of the configured target `name`, or an error if it overlaps a source.
    pub fn resolve_target_output(&self, name: &str) -> Result<Utf8PathBuf, Diagnostic> {
        let is_host_directory = |host: &Host| {
            let own_directories = [self.root.clone(), self.root.join("skills")];
            host.get_profile().skills_directory.is_some_and(|it| own_directories.iter().any(|own| own.ends_with(it)))
        };
        let output = match self.config.get_target_output(name) {
            output if self.config.targets[name].out.is_some() => output,
            output if self.relocate_default_output(&output) == output && !Host::ALL.iter().any(is_host_directory) => {
                output
            }
            // Inside one host's directory, that of a host would be loaded as more skills.
            _ => self.relocate_default_output(&format!("dist/{name}")),
        };
        self.resolve_output_directory(output.as_ref())
            .map_err(|error| Diagnostic { location: self.config.locate_key(&["targets", name, "out"]), ..error })
    }
}
