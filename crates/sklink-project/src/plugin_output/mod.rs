//! The files of a mirror or plugin output that belong to no skill: each plugin's manifest and components, in the form
//! of the target's host, and what they refer to.

mod closure;
mod commands;
mod definition;
mod file_rules;
mod hooks;
mod manifest;
mod marketplace;
mod mcp;
mod package;
mod references;
mod selection;

use std::collections::BTreeMap;

use serde_json::Value;
use sklink_compiler::{Code, Content, Db, Dependency, Diagnostic, Edition, Host, Kind, Layout};
use sklink_compiler::{
    PageRenderer, apply_lint_levels, get_output_directory, is_markdown, list_targets, paths, resolve_conditions,
};

use self::definition::Definitions;
use self::file_rules::FileRules;
use self::package::Package;
pub use self::package::PluginOutput;
use crate::lints::uncompiled;
use crate::plugin_config::{PluginConfig, PluginFormat};
use crate::plugin_manifests::HostManifest;
use crate::{Config, Project};

impl Project {
    /// Plans the files outside skills for an output of `edition` in `layout`, which is not flat.
    pub fn plan_plugin_output(&self, edition: Edition, layout: Layout) -> PluginOutput {
        let db = self.db();
        let skills = db
            .documents()
            .iter()
            .filter(|it| it.kind(db) == Kind::Skill && !it.is_host_only(db) && edition.includes_skill(db, **it));
        let mut package = Package {
            db,
            layout,
            edition,
            target_name: edition.get_spec(db).map(|spec| spec.name.as_str()),
            candidates: self.get_unowned_files().iter().map(|file| (file.path.clone(), file)).collect(),
            skills: skills.map(|&skill| (get_output_directory(db, skill, layout).to_owned(), skill)).collect(),
            converted_sources: Default::default(),
            output: PluginOutput::default(),
        };
        let skills = &package.skills;
        package.candidates.retain(|path, _| !paths::iter_ancestors(path).any(|ancestor| skills.contains_key(ancestor)));
        // A skill at the root of the output has all of its files.
        if !package.skills.contains_key("")
            && let Err(error) = plan_files(&mut package, self.config(), edition)
        {
            package.output.diagnostics.push(error);
        }
        package.output.omitted_paths = file_rules::list_omitted_paths(&package, self.get_unowned_files());
        let PluginOutput { files, dependencies, diagnostics, .. } = &mut package.output;
        let copied = files
            .values()
            .filter_map(|it| if let Content::Copy { path, .. } = it { Some(path.as_str()) } else { None });
        dependencies.extend(copied.chain(package.converted_sources).map(|path| Dependency::File(path.to_owned())));
        merge_repeated_warnings(diagnostics);
        apply_lint_levels(db, diagnostics);
        package.output
    }

    /// Returns the diagnostics of the plugin files in every configured output.
    pub(crate) fn check_plugin_outputs(&self) -> Vec<Diagnostic> {
        let (db, config) = (self.db(), self.config());
        let targets = list_targets(db).iter().map(|&target| (Edition::Target(target), target.spec(db).layout));
        let default_output =
            (config.targets.is_empty() || !config.out.is_empty()).then_some((Edition::Default, config.layout));
        let outputs = targets.chain(default_output).filter(|(_, layout)| *layout != Layout::Flat);
        outputs.flat_map(|(edition, layout)| self.plan_plugin_output(edition, layout).diagnostics).collect()
    }
}

fn plan_files(package: &mut Package, config: &Config, edition: Edition) -> Result<(), Diagnostic> {
    let mut tables = vec![(vec!["plugin"], &config.plugin)];
    tables.extend(package.target_name.map(|name| (vec!["targets", name, "plugin"], &config.targets[name].plugin)));
    let rules = FileRules::from_tables(package, config, &tables)?;
    let mut metadata: serde_json::Map<_, _> = tables.iter().flat_map(|(_, table)| table.to_metadata()).collect();
    let (mut renderer, config_file) = (PageRenderer::new(package.db, edition), package.db.intern_file(Config::FILE));
    for value in metadata.values_mut() {
        package::visit_strings(value, &mut |text| {
            *text = renderer.fill_values(config_file, text);
        });
    }
    let has_root_plugin = package.layout == Layout::Plugin || metadata.contains_key("name");
    let host = edition.get_spec(package.db).and_then(|spec| spec.host);
    let format = choose_format(package, &tables, host, has_root_plugin || !metadata.is_empty());

    let Definitions { plugins, marketplaces } = Definitions::from_package(package, format, has_root_plugin);
    if !metadata.is_empty() && plugins.first().is_none_or(|plugin| !plugin.directory.is_empty()) {
        let message = "the keys of `[plugin]` describe a plugin at the project's root, which has no manifest";
        return Err(config.create_error_at(&["plugin"], message).with_hint("add `name`, or remove the keys"));
    }
    let mut entries = BTreeMap::<_, Vec<&Value>>::new();
    for entry in marketplaces.iter().flat_map(HostManifest::list_plugins) {
        entries.entry(entry.directory).or_default().push(entry.json);
    }
    for plugin in &plugins {
        selection::select_plugin_files(
            package,
            plugin,
            entries.get(&plugin.directory).map_or_default(Vec::as_slice),
            format,
        );
    }
    if !plugins.is_empty() || !marketplaces.is_empty() {
        selection::ship_documentation(package, "");
    }
    rules.apply_to_package(package);
    render_pages(package, renderer);

    let Some(format) = format else {
        marketplaces.iter().for_each(|marketplace| package.ship_file(&marketplace.path));
        return Ok(());
    };
    let no_metadata = serde_json::Map::new();
    let mut manifests = marketplace::Manifests::new();
    for plugin in &plugins {
        let metadata = if plugin.directory.is_empty() { &metadata } else { &no_metadata };
        manifests.insert(plugin.directory.clone(), manifest::convert_plugin(package, plugin, format, metadata));
    }
    let source = marketplaces.first().filter(|marketplace| marketplace.directory.is_empty());
    for marketplace in marketplaces.iter().filter(|marketplace| marketplace.directory.is_empty()) {
        package.remove_converted_file(&marketplace.path);
    }
    marketplace::convert_marketplace(package, source, &manifests, &metadata, format);
    rules.remove_excluded_files(package);
    Ok(())
}

/// Keeps the first of the warnings that several plugins have, with the count of the others.
fn merge_repeated_warnings(diagnostics: &mut Vec<Diagnostic>) {
    let mut other_counts = BTreeMap::<String, usize>::new();
    diagnostics.retain(|it| {
        it.code != Code::UnsupportedComponent
            || *other_counts.entry(it.message.clone()).and_modify(|count| *count += 1).or_default() == 0
    });
    for diagnostic in diagnostics {
        if let Some(count @ 1..) = other_counts.get(&diagnostic.message) {
            diagnostic.message += &format!(" (and {count} more like it)");
        }
    }
}

/// Returns `None` if the manifests of every host are shipped as they are.
fn choose_format(
    package: &mut Package,
    tables: &[(Vec<&str>, &PluginConfig)],
    host: Option<Host>,
    needs_manifest: bool,
) -> Option<PluginFormat> {
    if let Some(format) = tables.iter().rev().find_map(|(_, table)| table.format) {
        return Some(format);
    }
    let has_manifest = |name: &str| package.candidates.keys().any(|path| path.ends_with(name));
    match host {
        // Codex reads this format too.
        None => needs_manifest.then_some(PluginFormat::Claude),
        Some(Host::Claude) => Some(PluginFormat::Claude),
        Some(Host::Codex) => Some(PluginFormat::Codex),
        Some(Host::Cursor) => Some(PluginFormat::Cursor),
        Some(Host::Copilot) if has_manifest(".github/plugin/plugin.json") => None,
        Some(Host::Gemini) if has_manifest("gemini-extension.json") => None,
        Some(Host::Agents | Host::Copilot) => Some(PluginFormat::AgentPlugins),
        Some(host) => {
            if needs_manifest || has_manifest("plugin.json") {
                let message = format!("sklink cannot generate a plugin for {}", host.get_display_name());
                let hint = "set the target's `plugin.format`, or use `layout = \"flat\"`";
                package.report_problem(Code::UnsupportedComponent, Config::FILE, &message, hint);
            }
            None
        }
    }
}

/// Applies the conditions, values and replacements of the edition to the shipped Markdown.
fn render_pages(package: &mut Package, mut renderer: PageRenderer) {
    let is_page = |path: &&String| {
        (is_markdown(path) || path.ends_with("/SKILL.md")) && !selection::is_legal_notice(paths::get_file_name(path))
    };
    let pages: Vec<_> = package.output.files.keys().filter(is_page).cloned().collect();
    for path in pages {
        let Some(Content::Copy { path: source, .. }) = package.output.files.get(&path) else { continue };
        let file = package.db.intern_file(source);
        let view = resolve_conditions(package.db, file, package.edition);
        // No host loads a README, whose link blocks are examples.
        if !paths::get_file_name(&path).eq_ignore_ascii_case("README.md")
            && let Some(mut warning) = uncompiled::check_file(package.db, view, "the plugin ships this file")
        {
            warning.hints =
                vec!["only skills are linked; use a tracked copy, or move the text into a skill".to_owned()];
            let names = Vec::from_iter(package.target_name.map(str::to_owned));
            package.output.diagnostics.push(if names.is_empty() { warning } else { warning.name_editions(names) });
        }
        match renderer.render_page(file) {
            // A condition has removed the whole file.
            Some(text) if text.trim().is_empty() => package.remove_converted_file(&path),
            Some(text) => package.write_text(&path, text),
            None => {}
        }
    }
    package.output.diagnostics.append(&mut renderer.diagnostics);
    package.output.dependencies.append(&mut renderer.dependencies);
}
