//! Finds where a text uses the name of a skill or a catalog as a name. The graph, the language server and `rename` read
//! this query; drift applies the same [`classify_mention`] to the names that no longer exist.

mod directory;
mod index;

use std::ops::Range;

use rustc_hash::FxHashMap;
use sklink_syntax::FrontMatter;
use sklink_syntax::mention::{MentionForm, NameContext, classify_mention, is_identifier_char};

use self::directory::SplitPath;
pub use self::index::has_distinctive_name;
use self::index::{
    NameIndex, has_package_use, index_document_names, is_between_underscores, resolve_name_in_file,
    shadows_built_in_command,
};
use crate::names::index_plugins;
use crate::parse::get_content;
use crate::{Db, Document, File, find_owner, paths};

/// Manifests name packages and plugins, and refer to a skill by its path only.
const MANIFEST_NAMES: [&str; 7] = [
    "Cargo.toml",
    "marketplace.json",
    "package-lock.json",
    "package.json",
    "plugin.json",
    "pyproject.toml",
    "requirements.txt",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The byte range of the name, without a plugin's prefix.
    pub range: Range<usize>,
    pub target: Document,
    pub kind: MentionKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MentionKind {
    /// The document's directory in a path, with the rest of that path.
    Directory(String),
    /// A component of a URL, which may lead to another repository.
    Url,
    /// Called a skill, or listed under a key or a heading that announces skills.
    Skill,
    /// `plugin:name`, `/name` or `$name`, which may also denote a command.
    Invocation,
    /// In a code span or in bold.
    Marked,
    /// A proper noun in prose, or a value in data. It follows a rename, but is too weak for an edge.
    Unmarked,
}

/// Returns the mentions in `file`, which may be any text file, in order.
#[salsa::tracked(returns(deref))]
pub fn find_mentions(db: &dyn Db, file: File) -> Vec<Mention> {
    let (text, path, index) = (get_content(db, file), file.path(db), index_document_names(db));
    let is_markdown = paths::has_markdown_extension(path);
    let mut finder = MentionFinder {
        db,
        file,
        text,
        index,
        is_markdown,
        is_manifest: MANIFEST_NAMES.contains(&paths::get_file_name(path)) || path.ends_with(".lock"),
        body_start: if is_markdown { FrontMatter::find_body_start(text) } else { 0 },
        package_uses: FxHashMap::default(),
    };
    index.find_names(text).filter_map(|span| finder.classify_name(span)).collect()
}

struct MentionFinder<'a> {
    db: &'a dyn Db,
    file: File,
    text: &'a str,
    index: &'a NameIndex,
    is_markdown: bool,
    is_manifest: bool,
    body_start: usize,
    /// Whether the file installs or imports a package of each name.
    package_uses: FxHashMap<&'a str, bool>,
}

impl MentionFinder<'_> {
    fn classify_name(&mut self, range: Range<usize>) -> Option<Mention> {
        let (db, text, name) = (self.db, self.text, &self.text[range.clone()]);
        let path = SplitPath::from_name(text, range.clone());
        if let Some(path) = &path
            && let Some(target) = path.resolve_directory(db, self.file, self.index.get_documents(name))
        {
            let kind = if path.is_url { MentionKind::Url } else { MentionKind::Directory(path.inner_path.to_owned()) };
            return Some(Mention { range, target, kind });
        }
        let (form, context) = (classify_mention(text, range.clone()), NameContext::new(text, range.clone()));
        let form = if is_between_underscores(text, &range) {
            self.is_markdown.then_some(Some(MentionForm::Bold))?
        } else {
            form
        };
        if let Some(MentionForm::Qualified(plugin)) = &form
            && !text[plugin.clone()].eq_ignore_ascii_case("skill")
        {
            let target = if index_plugins(db).contains_key(&text[plugin.clone()]) {
                resolve_name_in_file(db, &text[plugin.start..range.end], self.file)?
            } else {
                // Without a manifest, the name under which the skills are installed is unknown.
                let is_candidate = |it: &Document| it.plugin(db).is_none() && has_distinctive_name(db, *it);
                let is_marked = self.is_markdown && text[..plugin.start].ends_with(['`', '/', '*']);
                resolve_name_in_file(db, name, self.file).filter(|it| is_marked && is_candidate(it))?
            };
            return Some(Mention { range, target, kind: MentionKind::Invocation });
        }
        let target = resolve_name_in_file(db, name, self.file)?;
        let is_in_front_matter = range.start < self.body_start;
        if form != Some(MentionForm::SkillWord)
            && (context.denotes_other_entity() || is_in_front_matter && context.is_free_label())
        {
            return None;
        }
        let is_distinctive = !self.is_manifest
            && has_distinctive_name(db, target)
            && !*self.package_uses.entry(name).or_insert_with(|| has_package_use(text, name));
        let has_evidence = || self.has_contextual_evidence(&context, range.clone(), target);
        let kind = match form {
            Some(MentionForm::Path) => return None,
            Some(MentionForm::Qualified(_)) => MentionKind::Skill,
            Some(MentionForm::Invocation) => {
                let is_command = is_distinctive && !context.is_route() || context.is_typed_command(self.is_markdown);
                (is_command && !shadows_built_in_command(db, target)).then_some(MentionKind::Invocation)?
            }
            // "A test skill" is any skill for testing.
            Some(MentionForm::SkillWord) => {
                let before = &text[..range.start];
                let is_definite =
                    before.ends_with(['`', '*', '"', '\'']) || before.ends_with("the ") || before.ends_with("The ");
                (is_distinctive || is_definite || name.contains('-') || context.is_used())
                    .then_some(MentionKind::Skill)?
            }
            None if text[..range.start].ends_with("skills\\") => MentionKind::Directory(String::new()),
            None if !self.is_standalone(range.clone(), path.as_ref()) => return None,
            None if context.is_beside_skill_word(is_distinctive) => MentionKind::Skill,
            _ if context.is_listed_as_skill() || context.has_translated_skill_noun() => MentionKind::Skill,
            _ if is_distinctive && is_in_front_matter && context.is_declared_dependency() => MentionKind::Skill,
            Some(MentionForm::CodeSpan | MentionForm::Bold) => {
                (is_distinctive || context.is_used() || has_evidence()).then_some(MentionKind::Marked)?
            }
            None if is_in_front_matter && context.is_cross_reference() => MentionKind::Unmarked,
            None => {
                // A description says what a skill does, often in the words of its name.
                let is_name = context.is_proper_noun() || !is_in_front_matter && context.is_noun_phrase();
                (is_distinctive && is_name || has_evidence()).then_some(MentionKind::Unmarked)?
            }
        };
        Some(Mention { range, target, kind })
    }

    /// Whether the name at `range` is no part of a file name, a host name, an address or a path. Names that slashes
    /// separate are no path.
    fn is_standalone(&self, range: Range<usize>, path: Option<&SplitPath>) -> bool {
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        if let Some(SplitPath { directory, inner_path, .. }) = path {
            let mut components = directory.split('/').chain(inner_path.split_terminator('/'));
            return (directory.contains('/') || !inner_path.is_empty())
                && components.all(|it| !self.index.get_documents(it).is_empty());
        }
        let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_identifier_char));
        let is_fragment = before.ends_with('#');
        !(has_extension
            || is_fragment
            || before.ends_with(['.', '/', '\\', '@', '$', '<'])
            || after.starts_with(['/', '(']))
    }

    /// Whether the context shows that an ordinary word is the name of `target`.
    fn has_contextual_evidence(&self, context: &NameContext, range: Range<usize>, target: Document) -> bool {
        let db = self.db;
        let is_other_name = |word: &str| {
            word != &self.text[range.clone()] && word.contains('-') && !self.index.get_documents(word).is_empty()
        };
        !self.is_manifest
            && (context.is_link_label()
                || context.is_heading() && self.is_markdown && find_owner(db, self.file.path(db)) == Some(target)
                || context.has_sibling_item(is_other_name))
    }
}
