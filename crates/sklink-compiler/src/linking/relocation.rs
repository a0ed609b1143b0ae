//! Relocation of the resources that included text references, to `linked/<owner>/<resource path>`.

use sklink_syntax::name::to_slug;
use sklink_syntax::{Edit, Include, Markdown, encode_path, find_paths_in_prose};

use super::Linked;
use super::expand::is_in_directive;
use super::link_diagnostic::LinkDiagnostic;
use super::linker::{Job, JobKind, Linker};
use super::page::{Origin, OutputPage};
use crate::external_path::ExternalPath;
use crate::names::get_scope;
use crate::resources::get_directory_resources;
use crate::{Code, Document, Resource, Target, get_name, is_markdown, paths};

const SCRIPT_EXTENSIONS: [&str; 15] =
    ["py", "sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat", "cmd", "php", "lua"];

impl<'a> Linker<'a> {
    /// Emits the resources that `text` references, and returns the edits that rewrite their paths for `output_page`.
    pub(super) fn relocate_references(
        &mut self,
        output_page: &OutputPage,
        origin: &Origin,
        text: &str,
        outline: &Markdown,
    ) -> Vec<Edit> {
        let Some(owner) = origin.owner else { return Vec::new() };
        let from = paths::get_parent(origin.page.name);
        let mut edits = Vec::new();
        for reference in outline.references.iter().filter(|reference| !is_in_directive(outline, reference.range.start))
        {
            let written = reference.decode_path();
            let output_path = match self.find_resource(owner, from, &written) {
                Some(target) => self.emit_resource(output_page.is_deferred, owner, target),
                None if let Some((skill, target)) = self
                    .find_library_file(owner, from, &written)
                    .or_else(|| self.find_skill_file(owner, origin, &written)) =>
                {
                    self.emit_resource(output_page.is_deferred, skill, target)
                }
                // No lint reads a library, so the link is reported where its text is used.
                None if owner.is_library(self.db) && paths::escapes_base(&paths::resolve_path(from, &written)) => {
                    let source_path = origin.page.file.path(self.db);
                    let message = format!(
                        "{source_path} links to `{written}`, which is in no skill of the library and is not shipped"
                    );
                    let hint = "include a section without that link".to_owned();
                    self.report_diagnostic(LinkDiagnostic::new(Code::LeavesSkill, message).with_hint(hint));
                    continue;
                }
                // A path into a sibling skill keeps its target, relative to the skill's root.
                None => Some(paths::resolve_path(from, &written))
                    .filter(|path| paths::escapes_base(path))
                    .unwrap_or_default(),
            };
            if !output_path.is_empty() && paths::resolve_path(output_page.get_directory(), &written) != output_path {
                let slash = if written.ends_with('/') { "/" } else { "" };
                let path = encode_path(&paths::make_relative(output_page.get_directory(), &output_path));
                edits.push(Edit::new(
                    reference.range.clone(),
                    format!("{path}{slash}{}", reference.get_suffix().replace(' ', "%20")),
                ));
            }
        }
        let code = outline.code.iter().filter(|code| !is_in_directive(outline, code.range.start));
        let in_code = code.flat_map(|code| code.iter_path_words(text)).map(|word| (word.range, true));
        let may_name_files = text.contains('/') && !self.tracker.get_resources(owner).is_empty();
        let in_prose = if may_name_files { find_paths_in_prose(text, outline.body.clone()) } else { Vec::new() };
        let in_prose = in_prose
            .into_iter()
            .filter(|word| !is_in_directive(outline, word.range.start))
            .map(|word| (word.range, false));
        for (range, is_code) in in_code.chain(in_prose) {
            // Commands run from the skill's root, so paths in code are written from there.
            let written = &text[range.clone()];
            let target = self.find_resource(owner, "", written).or_else(|| self.find_resource(owner, from, written));
            let target = target.map(|target| (owner, target)).or_else(|| self.find_library_file(owner, "", written));
            // `SKILL.md`, `.` and directory names in prose are generic mentions, not references.
            let is_reference = |(document, target): &(Document, Target)| match target {
                Target::Entry => *document != owner,
                Target::Directory(name, _) => is_code && !name.is_empty(),
                Target::File(_) => true,
            };
            if let Some((document, target)) = target.filter(is_reference) {
                let output_path = self.emit_resource(output_page.is_deferred, document, target);
                if paths::resolve_path("", written) != output_path {
                    edits.push(Edit::new(range, output_path + if written.ends_with('/') { "/" } else { "" }));
                }
            }
        }
        edits
    }

    fn find_resource(&self, owner: Document, from: &str, written: &str) -> Option<Target<'a>> {
        if written.is_empty() {
            return None;
        }
        self.tracker.find_target(owner, from, written)
    }

    /// Resolves a path from a library's document to another of its documents, which no host has either.
    fn find_library_file(&self, owner: Document, from: &str, written: &str) -> Option<(Document, Target<'a>)> {
        (owner.is_library(self.db) && written.starts_with("../")).then_some(())?;
        let path = paths::resolve_path(&paths::join_path(owner.get_directory(self.db), from), written);
        let sibling = self.tracker.find_library_owner(&path)?;
        let name = paths::strip_directory(sibling.get_directory(self.db), &path)?;
        Some((sibling, if name.is_empty() { Target::Entry } else { self.find_resource(sibling, "", name)? }))
    }

    /// Resolves a link from the catalog `owner` to a file of a skill, written as its source path.
    fn find_skill_file(&self, owner: Document, origin: &Origin, written: &str) -> Option<(Document, Target<'a>)> {
        let external = ExternalPath::new(self.db, owner, origin.page, written)?;
        let (skill, name) = external.resolve_from_catalog(&self.tracker, owner)?;
        let is_sibling = Some(skill) != self.host && external.split_sibling_directory().0 == get_name(self.db, skill);
        Some((skill, self.find_resource(skill, "", &name).filter(|_| !is_sibling)?))
    }

    /// Queues `target` for output and returns its path in the compiled skill.
    pub(super) fn emit_resource(&mut self, is_deferred: bool, owner: Document, target: Target<'a>) -> String {
        let (name, files) = match target {
            Target::Entry if Some(owner) == self.host => return Linked::ENTRY.to_owned(),
            // Under its own name, hosts that search recursively would load it as a second skill.
            Target::Entry => return self.emit_reference_file(is_deferred, owner, &Include::default()),
            Target::File(script) if is_script(script) => {
                let base_directory =
                    if script.name.starts_with("scripts/") { "scripts" } else { paths::get_parent(&script.name) };
                (script.name.as_str(), get_directory_resources(self.tracker.get_resources(owner), base_directory))
            }
            Target::File(resource) => (resource.name.as_str(), std::slice::from_ref(resource)),
            Target::Directory(name, resources) => (name, resources),
        };
        if Some(owner) == self.host {
            return name.to_owned();
        }
        self.external_file_count += 1;
        let base_directory = self.get_linked_directory(owner);
        let output_path = paths::join_path(&base_directory, name);
        // The marker avoids iterating over a large directory for each reference to it.
        if self.emitted_paths.insert(format!("{output_path}/")) {
            for resource in files {
                let path = paths::join_path(&base_directory, &resource.name);
                if self.emitted_paths.insert(path.clone()) {
                    self.linked.emitted_sources.extend(is_markdown(&resource.name).then(|| resource.path.clone()));
                    self.jobs.push_back(Job {
                        path,
                        owner,
                        kind: JobKind::Resource(resource),
                        trace: self.trace.clone(),
                        is_deferred,
                    });
                }
            }
        }
        output_path
    }

    pub(super) fn get_linked_directory(&self, owner: Document) -> String {
        let own_scope = self.host.and_then(|host| get_scope(self.db, host));
        let has_plain_name = owner.is_library(self.db)
            && self.tracker.resolve_document(get_name(self.db, owner), self.host) == Some(owner);
        match get_scope(self.db, owner).filter(|theirs| Some(*theirs) != own_scope && !has_plain_name) {
            Some(plugin) => format!("{}/{}--{}", self.linked_directory, to_slug(plugin), get_name(self.db, owner)),
            None => paths::join_path(&self.linked_directory, get_name(self.db, owner)),
        }
    }
}

fn is_script(resource: &Resource) -> bool {
    let extension = paths::get_file_name(&resource.name).rsplit_once('.').map(|(_, extension)| extension);
    // Some file systems mark every file executable, so the bit is used only for a file without an extension.
    resource.name.starts_with("scripts/")
        || extension.map_or(resource.executable, |own| SCRIPT_EXTENSIONS.contains(&own))
}
