//! Plugin and marketplace manifests, and the paths that they declare.

use camino::Utf8Path;
use serde_json::Value;
use sklink_compiler::{Code, Diagnostic, Location, paths};
use sklink_syntax::LineIndex;

use crate::file_system::{FileSystem, is_missing, is_transient};

/// Relative to the plugin's directory. The first manifest that has a `name` names the plugin.
pub const PLUGIN_MANIFESTS: [&str; 6] = [
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".github/plugin/plugin.json",
    AGENT_PLUGIN_MANIFEST,
    "gemini-extension.json",
];

/// Relative to the marketplace's directory.
pub const MARKETPLACE_MANIFESTS: [&str; 4] = [
    ".claude-plugin/marketplace.json",
    ".cursor-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
];

/// Many programs have a file of this name, so it counts only with the schema of Agent Plugins.
const AGENT_PLUGIN_MANIFEST: &str = "plugin.json";
const AGENT_PLUGIN_SCHEMA: &str = "https://agent-plugins.org/schemas/";

/// The keys whose value may be a path or a list of paths in the plugin.
const PATH_KEYS: [&str; 7] = ["skills", "agents", "commands", "hooks", "mcpServers", "lspServers", "outputStyles"];

pub(crate) fn is_manifest_name(name: &str) -> bool {
    matches!(name, "plugin.json" | "marketplace.json" | "gemini-extension.json")
}

pub(crate) fn is_marketplace_manifest(path: &str) -> bool {
    strip_manifest_path(path, &MARKETPLACE_MANIFESTS).is_some()
}

fn strip_manifest_path<'a>(path: &'a str, manifests: &[&str]) -> Option<(usize, &'a str)> {
    manifests.iter().enumerate().find_map(|(index, manifest)| match path.strip_suffix(manifest)? {
        "" => Some((index, "")),
        directory => Some((index, directory.strip_suffix('/')?)),
    })
}

pub(crate) struct HostManifest {
    pub(crate) path: String,
    /// The directory of the plugin or the marketplace.
    pub(crate) directory: String,
    /// Its index in [`PLUGIN_MANIFESTS`]; `None` for a marketplace.
    pub(crate) plugin_rank: Option<usize>,
    /// Reading it failed with a transient error.
    pub(crate) needs_retry: bool,
    text: String,
    json: Result<Value, Diagnostic>,
}

/// A path that a manifest declares.
pub(crate) struct DeclaredPath<'a> {
    /// One of [`PATH_KEYS`], or `source` for the directory of a marketplace's plugin.
    pub(crate) key: &'static str,
    /// Relative to the project.
    pub(crate) path: String,
    pub(crate) written: &'a str,
}

impl HostManifest {
    /// Reads the manifests among `candidate_paths`, in the order of their paths.
    pub(crate) fn read_manifests(
        file_system: &dyn FileSystem,
        root: &Utf8Path,
        mut candidate_paths: Vec<String>,
    ) -> Vec<Self> {
        candidate_paths.sort_unstable();
        candidate_paths.dedup();
        candidate_paths.into_iter().filter_map(|path| Self::read_manifest(file_system, root, path)).collect()
    }

    fn read_manifest(file_system: &dyn FileSystem, root: &Utf8Path, path: String) -> Option<Self> {
        match file_system.read_file(&root.join(&path)) {
            Ok(bytes) => Self::from_text(path, &sklink_syntax::decode_text(&bytes).text),
            Err(error) if is_missing(&error) => None,
            Err(error) => {
                let message = format!("cannot read `{path}`: {error}");
                let json = Err(Diagnostic::new(Code::Unreadable, Location::from_path(&*path), message));
                Some(Self { needs_retry: is_transient(&error), json, ..Self::from_text(path, "")? })
            }
        }
    }

    /// Returns `None` if the file at `path`, whose content is `text`, is not a manifest.
    pub(crate) fn from_text(path: String, text: &str) -> Option<Self> {
        let (plugin_rank, directory) = match strip_manifest_path(&path, &PLUGIN_MANIFESTS) {
            Some((rank, directory)) => (Some(rank), directory.to_owned()),
            None => (None, strip_manifest_path(&path, &MARKETPLACE_MANIFESTS)?.1.to_owned()),
        };
        let json = serde_json::from_str(text).map_err(|error| create_syntax_warning(&path, text, &error));
        let manifest = Self { path, directory, plugin_rank, needs_retry: false, text: text.to_owned(), json };
        let has_schema = || match &manifest.json {
            Ok(json) => json["$schema"].as_str().is_some_and(|schema| schema.starts_with(AGENT_PLUGIN_SCHEMA)),
            Err(_) => manifest.text.contains(AGENT_PLUGIN_SCHEMA),
        };
        (!manifest.is_agent_plugin() || has_schema()).then_some(manifest)
    }

    pub(crate) fn is_agent_plugin(&self) -> bool {
        self.plugin_rank.is_some_and(|rank| PLUGIN_MANIFESTS[rank] == AGENT_PLUGIN_MANIFEST)
    }

    pub(crate) fn get_name(&self) -> Option<&str> {
        self.json.as_ref().ok()?["name"].as_str()
    }

    pub(crate) fn get_error(&self) -> Option<&Diagnostic> {
        self.json.as_ref().err()
    }

    /// Returns the plugin that this manifest describes, or the local plugins of a marketplace.
    pub(crate) fn list_plugins(&self) -> Vec<DeclaredPlugin<'_>> {
        let Ok(json) = &self.json else { return Vec::new() };
        if self.plugin_rank.is_some() {
            return vec![DeclaredPlugin { directory: self.directory.clone(), source: None, json }];
        }
        let plugin_root =
            paths::resolve_path(&self.directory, json["metadata"]["pluginRoot"].as_str().unwrap_or_default());
        let entries = json["plugins"].as_array().into_iter().flatten();
        let plugins = entries.filter_map(|entry| {
            let source = &entry["source"];
            let local_path = source["path"].as_str().filter(|_| source["source"] == "local");
            let local_path =
                local_path.or(source["url"].as_str().filter(|url| url.starts_with("./") && source["source"] == "url"));
            let written = source.as_str().or(local_path).filter(|written| is_literal_path(written))?;
            // `pluginRoot` is the base of a bare name only.
            let directory =
                paths::resolve_path(if written.starts_with('.') { &self.directory } else { &plugin_root }, written);
            Some(DeclaredPlugin { directory, source: Some(written), json: entry })
        });
        plugins.collect()
    }

    pub(crate) fn list_declared_paths(&self) -> Vec<DeclaredPath<'_>> {
        let mut declared = Vec::new();
        for plugin in self.list_plugins() {
            declared.extend(PATH_KEYS.into_iter().filter_map(|key| plugin.get_component_paths(key)).flatten());
            declared.extend(plugin.source.map(|written| DeclaredPath {
                key: "source",
                path: plugin.directory,
                written,
            }));
        }
        declared
    }

    /// Returns the location of the first JSON string that equals `written`.
    pub(crate) fn locate_string(&self, written: &str) -> Location {
        let literal = Value::from(written).to_string();
        match self.text.find(&literal) {
            Some(start) => Location::new(&*self.path, &LineIndex::new(&self.text), start..start + literal.len()),
            None => Location::from_path(&*self.path),
        }
    }
}

/// A plugin's manifest, or its entry in a marketplace.
pub(crate) struct DeclaredPlugin<'a> {
    pub(crate) directory: String,
    /// The `source` of a marketplace entry.
    pub(crate) source: Option<&'a str>,
    pub(crate) json: &'a Value,
}

impl<'a> DeclaredPlugin<'a> {
    /// Returns the paths under `key`, or `None` if the key is absent.
    pub(crate) fn get_component_paths(&self, key: &'static str) -> Option<Vec<DeclaredPath<'a>>> {
        let value = self.json.get(key)?;
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let written_paths = values.iter().filter_map(Value::as_str).filter(|written| is_literal_path(written));
        let resolve = |written| DeclaredPath { key, path: paths::resolve_path(&self.directory, written), written };
        Some(written_paths.map(resolve).collect())
    }
}

/// Whether `written` is a relative path, as opposed to a URL, a glob or a path with a variable.
fn is_literal_path(written: &str) -> bool {
    !written.contains([':', '*', '$']) && !written.starts_with(['/', '~'])
}

fn create_syntax_warning(path: &str, text: &str, error: &serde_json::Error) -> Diagnostic {
    let lines = LineIndex::new(text);
    let start = lines.get_line_start(error.line().max(1)).unwrap_or_default();
    let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
    let message = format!("the manifest is not valid JSON, so no host loads it: {error}");
    Diagnostic::new(Code::UnportableFile, Location::new(path, &lines, start..end), message)
}
