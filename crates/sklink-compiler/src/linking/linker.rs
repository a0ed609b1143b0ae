//! One linking pass over a document: its state, its pages and its dependencies on other documents.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::{Include, detect_line_ending};

use super::link_diagnostic::{LinkDiagnostic, LinkSite, Unresolved};
use super::page::{Origin, OutputPage, RenumberedPage};
use super::plan::{OpenBlock, Plan};
use super::{Content, Linked};
use crate::parse::{get_content, is_valid_utf8};
use crate::resources::{get_directory_resources, get_entry_page};
use crate::tracker::DependencyTracker;
use crate::{Code, Db, Document, Edition, File, Page, ReadError, Resolved, Resource};
use crate::{get_name, is_markdown, limits, parse_front_matter, parse_outline, paths, read_text};

pub(super) struct Linker<'a> {
    pub(super) db: &'a dyn Db,
    /// Every read of another document goes through it.
    pub(super) tracker: DependencyTracker<'a>,
    /// None for a file that belongs to no document.
    pub(super) host: Option<Document>,
    /// None keeps conditions unresolved, as the text of a tracked copy needs.
    pub(super) edition: Option<Edition>,
    pub(super) plan: &'a Plan<'a>,
    pub(super) linked: Linked,
    /// The link blocks being expanded, outermost first.
    pub(super) trace: Vec<LinkSite>,
    pub(super) open_blocks: Vec<OpenBlock>,
    pub(super) included: Vec<Document>,
    /// The block that first offered each catalog.
    pub(super) offered: FxHashMap<Document, Vec<LinkSite>>,
    /// The text depends on which catalogs are in the result.
    pub(super) has_binding: bool,
    /// Output paths of the files from other documents, written or still queued.
    pub(super) emitted_paths: FxHashSet<String>,
    /// The number of references to files of other documents.
    pub(super) external_file_count: usize,
    pub(super) jobs: VecDeque<Job<'a>>,
    /// The output directory for files from other documents.
    pub(super) linked_directory: String,
    /// The output pages in which an own heading has another anchor than in the source, by output path.
    pub(super) renumbered_pages: FxHashMap<String, RenumberedPage>,
    expanded_bytes: usize,
    reported: FxHashSet<(Option<LinkSite>, Option<LinkSite>, String)>,
}

/// A Markdown file still to be written.
pub(super) struct Job<'a> {
    pub(super) path: String,
    pub(super) owner: Document,
    pub(super) kind: JobKind<'a>,
    pub(super) trace: Vec<LinkSite>,
    /// The file is reachable only from a menu: it is emitted, but its catalogs are not selected.
    pub(super) is_deferred: bool,
}

pub(super) enum JobKind<'a> {
    Resource(&'a Resource),
    Include(Include),
}

pub(super) struct PassResult {
    pub(super) linked: Linked,
    pub(super) open_blocks: Vec<OpenBlock>,
    pub(super) included: Vec<Document>,
    pub(super) is_final: bool,
}

impl<'a> Linker<'a> {
    pub(super) fn new(db: &'a dyn Db, host: Option<Document>, edition: Option<Edition>, plan: &'a Plan) -> Self {
        let own = host.map_or(&[][..], |host| host.resources(db));
        let mut linked_directory = "linked".to_owned();
        while !get_directory_resources(own, &linked_directory).is_empty()
            || own.iter().any(|resource| resource.name == linked_directory)
        {
            linked_directory.push('_');
        }
        let (linked, trace, open_blocks, included, offered, emitted_paths, jobs, reported) = Default::default();
        Self {
            db,
            tracker: DependencyTracker::new(db, host),
            host,
            edition,
            plan,
            linked,
            trace,
            open_blocks,
            included,
            offered,
            emitted_paths,
            jobs,
            reported,
            linked_directory,
            renumbered_pages: FxHashMap::default(),
            has_binding: false,
            external_file_count: 0,
            expanded_bytes: 0,
        }
    }

    pub(super) fn link_document(mut self, document: Document) -> PassResult {
        let db = self.db;
        let entry = self.link_entry(document);
        self.linked.files.insert(Linked::ENTRY.to_owned(), entry);
        for resource in document.resources(db) {
            // Names are emitted in NFC, unless the entry references the stored form.
            let stored = paths::strip_directory(document.get_directory(db), &resource.path).unwrap_or(&resource.name);
            let path = if stored != resource.name && get_content(db, document.entry(db)).contains(stored) {
                stored
            } else {
                &resource.name
            };
            let content = self.link_resource(document, resource, path, false);
            // A page whose text is all inside a condition exists only in some editions.
            let has_conditions = || !parse_outline(db, db.intern_file(&resource.path)).conditions.is_empty();
            if !matches!(&content, Content::Text(text) if text.trim().is_empty() && has_conditions()) {
                self.linked.files.insert(path.to_owned(), content);
            }
        }
        while let Some(job) = self.jobs.pop_front() {
            self.trace = job.trace;
            let content = match job.kind {
                JobKind::Resource(resource) => self.link_resource(job.owner, resource, &job.path, job.is_deferred),
                JobKind::Include(include) => {
                    let mut output_page = OutputPage::new(&job.path, job.is_deferred);
                    let text = self.expand_included_text(&mut output_page, job.owner, &include, 0).unwrap_or_default();
                    self.check_pending_links(&mut output_page);
                    // The skill's line ending keeps a committed output up to date when git converts both to CRLF.
                    Content::Text((text + "\n").replace('\n', detect_line_ending(get_content(db, document.entry(db)))))
                }
            };
            self.linked.files.insert(job.path, content);
        }
        self.retarget_cross_page_links();

        let has_new_catalog = self.has_binding && self.included.iter().any(|catalog| !self.plan.is_present(*catalog));
        let is_final = self.is_over_limit() || self.open_blocks.is_empty() && !has_new_catalog;
        self.linked.dependencies = self.tracker.into_dependencies();
        PassResult { linked: self.linked, open_blocks: self.open_blocks, included: self.included, is_final }
    }

    fn link_entry(&mut self, document: Document) -> Content {
        let page = self.resolve_page(document, get_entry_page(self.db, document));
        let (source, body) = (get_content(self.db, page.file), parse_outline(self.db, page.file).body.start);
        let compiled = self.link_page(document, page, Linked::ENTRY, false);
        let Ok(front) = parse_front_matter(self.db, document.entry(self.db)) else {
            return Content::Text(String::new());
        };
        let front_matter = self.fill_front_matter(document, front.to_portable(source, get_name(self.db, document)));
        let is_as_stored = read_text(self.db, page.file).is_ok_and(|text| !text.transcoded);
        match compiled {
            None if is_as_stored && front_matter == source[..front.get_end_offset()] => {
                Content::Copy { path: page.file.path(self.db).to_owned(), executable: false }
            }
            Some(compiled) if body == front.get_end_offset() => Content::Text(front_matter + &compiled),
            _ => Content::Text(front_matter + &source[front.get_end_offset()..]),
        }
    }

    fn link_resource(&mut self, owner: Document, resource: &'a Resource, path: &str, is_deferred: bool) -> Content {
        let source_path = self.tracker.get_resource_path(owner, resource);
        let page =
            is_markdown(&resource.name).then(|| Page { name: &resource.name, file: self.db.intern_file(source_path) });
        // A later copy of the file could succeed, and would emit its link blocks unexpanded.
        if let Some(page) = page.filter(|_| Some(owner) != self.host)
            && let Err(ReadError::Failed(cause)) = read_text(self.db, page.file)
        {
            self.report_diagnostic(LinkDiagnostic::new(
                Code::BrokenTarget,
                format!("cannot read {source_path}: {cause}"),
            ));
        }
        if let Some(stored) = page.filter(|page| is_valid_utf8(self.db, page.file)) {
            let page = self.resolve_page(owner, stored);
            let text = get_content(self.db, page.file);
            match self.link_page(owner, page, path, is_deferred) {
                Some(body) => {
                    return Content::Text(text[..parse_outline(self.db, page.file).body.start].to_owned() + &body);
                }
                None if page != stored => return Content::Text(text.to_owned()),
                None => {}
            }
        }
        Content::Copy { path: source_path.to_owned(), executable: resource.executable }
    }

    /// The compiled body of a whole file, if it differs from the source.
    fn link_page(&mut self, owner: Document, page: Page<'a>, path: &str, is_deferred: bool) -> Option<String> {
        let (source, outline) = (get_content(self.db, page.file), parse_outline(self.db, page.file));
        let values = self.get_default_values(owner);
        if Some(owner) == self.host
            && outline.directives.is_empty()
            && values.is_empty()
            && !self.has_value_placeholder(page.file, source)
        {
            return None;
        }
        let origin = Origin { owner: Some(owner), page, section: None };
        let body = self.expand_page(&mut OutputPage::new(path, is_deferred), &origin, source, outline, &values);
        Some(body).filter(|body| *body != source[outline.body.clone()])
    }

    /// Reports `diagnostic` at the link block being expanded.
    pub(super) fn report_diagnostic(&mut self, mut diagnostic: LinkDiagnostic) {
        let key = (self.trace.first().cloned(), self.trace.last().cloned(), diagnostic.message.clone());
        if self.reported.insert(key) {
            diagnostic.trace = self.trace.clone();
            self.linked.diagnostics.push(diagnostic);
        }
    }

    pub(super) fn fail_with<T>(&mut self, diagnostic: LinkDiagnostic) -> Option<T> {
        self.report_diagnostic(diagnostic);
        None
    }

    /// Adds `bytes` to the skill's expanded size. Returns `None` once the limit is exceeded.
    pub(super) fn add_expanded_bytes(&mut self, bytes: usize) -> Option<()> {
        if self.is_over_limit() {
            return None;
        }
        self.expanded_bytes =
            self.expanded_bytes.saturating_add(bytes).saturating_add(limits::BYTES_PER_INCLUDE * self.trace.len());
        if !self.is_over_limit() {
            return Some(());
        }
        let message = format!("links expand to over {} MiB", limits::MAX_EXPANDED_BYTES >> 20);
        self.fail_with(
            LinkDiagnostic::new(Code::OverLimit, message)
                .with_hint("check for a text that is included repeatedly at each nesting level".to_owned()),
        )
    }

    /// Reports an exceeded limit and ends the pass.
    pub(super) fn abort_pass<T>(&mut self, diagnostic: LinkDiagnostic) -> Option<T> {
        self.expanded_bytes = usize::MAX;
        self.fail_with(diagnostic)
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.expanded_bytes > limits::MAX_EXPANDED_BYTES
    }

    /// Resolves `target_name` in the scope of `from` to a document without front matter errors.
    pub(super) fn resolve_target(&mut self, target_name: &str, from: Option<Document>) -> Option<Document> {
        match self.tracker.resolve_name(target_name, from) {
            Resolved::One(target)
                if target.is_host_only(self.db) && from.is_some_and(|from| !from.is_host_only(self.db)) =>
            {
                let message = format!("`{target_name}` is {}, which is not a source", target.get_path(self.db));
                let hint = "add its directory to `sources` in sklink.toml".to_owned();
                self.fail_with(LinkDiagnostic::new(Code::MissingTarget, message).with_hint(hint))
            }
            Resolved::One(target) if self.tracker.get_link_attributes(*target).broken => {
                let message =
                    format!("`{target_name}` cannot be linked, since {} has an error", target.get_path(self.db));
                self.fail_with(
                    LinkDiagnostic::new(Code::BrokenTarget, message).with_hint("fix its front matter first".to_owned()),
                )
            }
            Resolved::One(target) => Some(*target),
            Resolved::Missing => {
                let diagnostic =
                    LinkDiagnostic::new(Code::MissingTarget, format!("no skill or catalog is named `{target_name}`"));
                self.fail_with(LinkDiagnostic {
                    unresolved: Some(Unresolved::Name(target_name.to_owned())),
                    ..diagnostic
                })
            }
            Resolved::Several(all) => {
                let entry_paths = all[..2].iter().map(|one| one.get_path(self.db)).collect::<Vec<_>>().join(" and ");
                let diagnostic =
                    LinkDiagnostic::new(Code::AmbiguousTarget, format!("`{target_name}` names both {entry_paths}"));
                self.fail_with(diagnostic.with_hint("rename one, or write `plugin:name`".to_owned()))
            }
        }
    }

    /// Returns the files whose link blocks are being expanded.
    pub(super) fn get_enclosing_files(&self) -> BTreeSet<File> {
        self.trace.iter().map(|site| site.file.get_source(self.db)).collect()
    }
}
