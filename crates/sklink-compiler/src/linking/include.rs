//! `include`: a document, one of its files or a section, in place or as a reference.

use sklink_syntax::name::{format_name_list, suggest_names, to_slug};
use sklink_syntax::{Include, SectionError, encode_path};
use xxhash_rust::xxh3::xxh3_64;

use super::link_diagnostic::LinkDiagnostic;
use super::linker::{Job, JobKind, Linker};
use super::page::{Origin, OutputPage};
use crate::included_text::{IncludeError, IncludedText};
use crate::{Code, Document, Kind, Page, ResolvedInclude, get_name, is_markdown, limits, paths};

impl<'a> Linker<'a> {
    pub(super) fn expand_include(
        &mut self,
        output_page: &mut OutputPage,
        from: &Origin,
        include: &Include,
        level: usize,
    ) -> Option<String> {
        let owner = self.resolve_target(&include.target, from.owner)?;
        if owner.kind(self.db) == Kind::Catalog && !output_page.is_deferred {
            self.included.push(owner);
        }
        if !include.as_reference {
            return self.expand_included_text(output_page, owner, include, level);
        }
        let (origin, _) = self.find_included_text(owner, include)?;
        let path = self.emit_reference_file(output_page.is_deferred, owner, include);
        let title = match &origin.section {
            Some(section) => section.rsplit(" > ").next().unwrap_or(section).to_owned(),
            None => self.format_origin(&origin),
        };
        let title = title.replace('[', "\\[").replace(']', "\\]");
        Some(format!(
            "Read [{title}]({}) before you go on.",
            encode_path(&paths::make_relative(output_page.get_directory(), &path))
        ))
    }

    /// Emits an included text as a separate file and returns its output path.
    pub(super) fn emit_reference_file(&mut self, is_deferred: bool, owner: Document, include: &Include) -> String {
        let include = Include { target: String::new(), heading: true, as_reference: false, ..include.clone() };
        let mut path = self.get_linked_directory(owner);
        if include.file.is_some() || include.section.is_some() || !include.with.is_empty() {
            // Two headings can have one slug, and the same section can be filled in two ways.
            let label =
                include.section.as_deref().or(include.file.as_deref().map(paths::get_file_name)).unwrap_or("with");
            let label: String = to_slug(label.trim_suffix(".md")).chars().take(24).collect();
            path = format!("{path}.{label}-{:06x}", hash_reference_identity(&include));
        }
        path.push_str(".md");
        self.external_file_count += 1;
        if self.emitted_paths.insert(path.clone()) {
            let job = Job {
                path: path.clone(),
                owner,
                kind: JobKind::Include(include),
                trace: self.trace.clone(),
                is_deferred,
            };
            // A file that is needed both directly and from a menu is not deferred, so direct jobs go first.
            if is_deferred { self.jobs.push_back(job) } else { self.jobs.push_front(job) }
        }
        path
    }

    /// Returns the expanded text of `include`, whose target is `owner`.
    pub(super) fn expand_included_text(
        &mut self,
        output_page: &mut OutputPage,
        owner: Document,
        include: &Include,
        level: usize,
    ) -> Option<String> {
        let (origin, included) = self.find_included_text(owner, include)?;
        let title = self.format_origin(&origin);
        let is_same = |(file, section, _): &(_, _, _)| *file == origin.page.file && *section == origin.section;
        if let Some(first) = output_page.stack.iter().position(is_same) {
            let steps: Vec<_> =
                output_page.stack[first..].iter().map(|(.., title)| title.as_str()).chain([title.as_str()]).collect();
            let diagnostic =
                LinkDiagnostic::new(Code::IncludeCycle, format!("includes form a cycle: {}", steps.join(" → ")));
            return self.fail_with(
                diagnostic.with_hint("turn one of them into a `call`, or include only a section".to_owned()),
            );
        }
        if output_page.stack.len() > limits::MAX_INCLUDE_DEPTH {
            let diagnostic = LinkDiagnostic::new(
                Code::OverLimit,
                format!("includes nest more than {} deep", limits::MAX_INCLUDE_DEPTH),
            );
            return self.abort_pass(diagnostic.with_hint("include the innermost text directly".to_owned()));
        }
        // `sync` looks for the section among the headings of all branches.
        if output_page.is_in_tracked_copy && origin.page.file.view(self.db).is_some() {
            let (text, outline) = self.tracker.read_markdown(origin.page.file.get_source(self.db));
            if outline.get_included_range(text, include.section.as_deref(), include.heading).is_err() {
                let message =
                    format!("`{title}` is in several branches of a condition, so it cannot be a tracked copy");
                let hint = "move the heading above the condition, or use a link block".to_owned();
                return self.fail_with(LinkDiagnostic::new(Code::AmbiguousTarget, message).with_hint(hint));
            }
        }
        self.add_expanded_bytes(included.excerpt.text.len())?;
        let values = self.resolve_param_values(owner, &include.with, &included.excerpt.text)?;

        output_page.stack.push((origin.page.file, origin.section.clone(), title));
        let mut text = self.expand_excerpt(output_page, &origin, included, &values, level);
        output_page.stack.pop();
        if owner.kind(self.db) == Kind::Catalog
            && origin.section.is_none()
            && origin.page.file.get_source(self.db) == owner.entry(self.db)
        {
            for part in
                [self.render_shard_list(output_page, owner), self.render_binding_notes(output_page, owner, &values)]
            {
                if !part.is_empty() {
                    text.extend(["\n\n", &part]);
                }
            }
        }
        Some(text)
    }

    pub(super) fn find_included_text(
        &mut self,
        owner: Document,
        include: &Include,
    ) -> Option<(Origin<'a>, &'a IncludedText)> {
        let Some(ResolvedInclude { page, .. }) = self.tracker.resolve_include(owner, include) else {
            let file = include.file.as_deref().unwrap_or_default();
            let pages = self
                .tracker
                .get_resources(owner)
                .iter()
                .map(|resource| resource.name.as_str())
                .filter(|name| is_markdown(name));
            let message = format!("`{}` has no Markdown file `{file}`", get_name(self.db, owner));
            return self
                .fail_with(LinkDiagnostic::new(Code::MissingTarget, message).with_hint(suggest_names(file, pages)));
        };
        let page = Page { file: self.resolve_file(owner, page.file), ..page };
        let file_label = self.format_origin(&Origin { owner: Some(owner), page, section: None });
        let section = include.section.as_deref().unwrap_or_default();
        match self.tracker.extract_included_text(owner, page.file, include) {
            Err(IncludeError::Unreadable) => {
                let message = format!("{} cannot be read as UTF-8 text", page.file.path(self.db));
                self.fail_with(LinkDiagnostic::new(Code::BrokenTarget, message))
            }
            // Conditions may leave no text for this edition.
            Ok(included) if included.excerpt.text.is_empty() && page.file.view(self.db).is_none() => {
                let subject = if section.is_empty() {
                    format!("`{file_label}`")
                } else {
                    format!("the section `{section}` of `{file_label}`")
                };
                self.fail_with(LinkDiagnostic::new(Code::BrokenTarget, format!("{subject} has no text to include")))
            }
            Ok(included) if self.edition.is_none() && !included.excerpt.outline.conditions.errors.is_empty() => {
                let message =
                    format!("the text of `{file_label}` starts or ends inside a condition, so it cannot be copied");
                let hint = "move the condition's markers inside the section, or use a link block".to_owned();
                self.fail_with(LinkDiagnostic::new(Code::BrokenTarget, message).with_hint(hint))
            }
            Ok(included) => Some((Origin { owner: Some(owner), page, section: include.section.clone() }, included)),
            Err(IncludeError::Section(SectionError::Missing(titles))) => {
                let hint =
                    suggest_names(section.rsplit(" > ").next().unwrap_or(section), titles.iter().map(String::as_str));
                self.fail_with(
                    LinkDiagnostic::new(Code::MissingTarget, format!("`{file_label}` has no section `{section}`"))
                        .with_hint(hint),
                )
            }
            Err(IncludeError::Section(SectionError::Ambiguous(paths))) => {
                let hint = if paths.iter().all(|path| *path == paths[0]) {
                    "rename one of the headings".to_owned()
                } else {
                    format!("write one of {}", format_name_list(paths.iter().take(8)))
                };
                let message = format!("`{file_label}` has {} sections called `{section}`", paths.len());
                self.fail_with(LinkDiagnostic::new(Code::AmbiguousTarget, message).with_hint(hint))
            }
        }
    }
}

/// Hashes the fields that distinguish the reference files of one document. The result is part of a file name.
///
/// It is the top 24 bits of the XXH3-64 of the UTF-8 text `FILE SECTION {"KEY": "VALUE", …}`, without the two spaces.
/// `FILE` and `SECTION` are `None` or `Some("TEXT")`, and the keys are sorted. In quotes, a backslash precedes `"` and
/// `\`, and tab, CR and LF are written `\t`, `\r` and `\n`.
fn hash_reference_identity(include: &Include) -> u64 {
    let quote = |text: &str| {
        let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\t", "\\t"), ("\r", "\\r"), ("\n", "\\n")];
        format!("\"{}\"", escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)))
    };
    let [file, section] = [&include.file, &include.section]
        .map(|field| field.as_deref().map_or("None".to_owned(), |text| format!("Some({})", quote(text))));
    let values: Vec<_> = include.with.iter().map(|(key, value)| format!("{}: {}", quote(key), quote(value))).collect();
    xxh3_64(format!("{file}{section}{{{}}}", values.join(", ")).as_bytes()) >> 40
}
