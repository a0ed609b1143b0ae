//! `removed-target`: a line names a skill, a command, an agent or a file that was renamed or deleted.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Db, File, is_frozen_path, paths};
use sklink_syntax::mention::{
    MentionForm, classify_mention, expand_to_term, find_line_span, find_occurrences, is_package_name,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::change::revision::Removal;
use crate::detect::candidate::{Candidate, RuleKey};
use crate::detect::context::{Cause, Context, Moment};
use crate::detect::targets::{ExistingTargets, NamedTarget, list_existing_targets};
use crate::finding::{Evidence, Level, PassageLocation, Repair};
use crate::history::work_tree::read_version;
use crate::inputs::Inputs;
use crate::text::consequence::Consequence;
use crate::text::tokens::Token;
use crate::text::words::WordSet;
use crate::veto::{describes_history, is_example, is_link_label, is_own_metadata};

/// A successor with a lower bigram similarity only absorbed a part of the file, or shares its boilerplate.
const MIN_RENAME_SIMILARITY: f32 = 0.55;

/// The removals that one token can refer to.
#[derive(Debug, PartialEq)]
pub(crate) struct RemovedName {
    token: Token,
    /// Whether `token` is a file name, as opposed to the name of a skill, a command or an agent.
    is_file_name: bool,
    /// Newest first.
    removals: Vec<(Removal, Moment)>,
}

fn index_removals<'a>(
    existing: &ExistingTargets,
    removals: impl Iterator<Item = (&'a Removal, Moment)>,
) -> Vec<RemovedName> {
    let (mut seen, mut by_name) = (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
    for (removal, moment) in
        removals.filter(|(removal, _)| !existing.has_path(&removal.path) && seen.insert(&removal.path))
    {
        let (file_name, target) = (paths::get_file_name(&removal.path), NamedTarget::from_path(&removal.path));
        let skill_directory = if target.is_some() { paths::get_parent(&removal.path) } else { "" };
        if is_frozen_path(&removal.path, skill_directory) {
            continue;
        }
        // The name of a skill's directory also finds the path of its SKILL.md.
        let file_name = Some(file_name).filter(|name| name.contains('.') && !name.eq_ignore_ascii_case("SKILL.md"));
        for key in file_name.map(|name| (name, true)).into_iter().chain(target.map(|target| (target.name, false))) {
            by_name.entry(key).or_default().push((removal.clone(), moment));
        }
    }
    let to_name = |((name, is_file_name), removals)| RemovedName { token: Token::new(name), is_file_name, removals };
    let mut names: Vec<_> =
        by_name.into_iter().map(to_name).filter(|name| !name.token.filter_keys.is_empty()).collect();
    names.sort_unstable_by(|a, b| (&a.token.text, a.is_file_name).cmp(&(&b.token.text, b.is_file_name)));
    names
}

#[salsa::tracked(returns(deref))]
pub(crate) fn list_committed_removals(db: &dyn Db, inputs: Inputs) -> Vec<RemovedName> {
    let revisions = Context::new(db, inputs).get_history().revisions.iter().enumerate();
    let removals =
        revisions.flat_map(|(index, it)| it.removals.iter().map(move |removal| (removal, Moment::Committed(index))));
    let mut removals = removals.filter(|_| inputs.git(db).is_some_and(|git| git.is_audit)).peekable();
    if removals.peek().is_some() { index_removals(list_existing_targets(db, inputs), removals) } else { Vec::new() }
}

#[salsa::tracked(returns(deref))]
pub(crate) fn find_committed_removals(db: &dyn Db, inputs: Inputs, file: File) -> Vec<Candidate> {
    let context = Context::new(db, inputs);
    find_references(context, context.files.indexes[&file], list_committed_removals(db, inputs))
}

#[salsa::tracked(returns(deref))]
pub(crate) fn detect_removed_targets(db: &dyn Db, inputs: Inputs) -> Vec<Candidate> {
    let (context, mut candidates) = (Context::new(db, inputs), Vec::new());
    if let Some(change) = context.get_pending_change().filter(|change| !change.revision.removals.is_empty()) {
        let removals = change.revision.removals.iter().map(|removal| (removal, Moment::Pending));
        let names = index_removals(list_existing_targets(db, inputs), removals);
        candidates.extend(context.iter_active_files().flat_map(|file| find_references(context, file, &names)));
    }
    if !list_committed_removals(db, inputs).is_empty() {
        let handles = context.iter_active_files().map(|file| context.get_handle(file));
        candidates.extend(handles.flat_map(|file| find_committed_removals(db, inputs, file)).cloned());
    }
    candidates
}

/// A part of a line that refers to a removed target.
struct Reference<'a> {
    span: Range<usize>,
    removal: &'a Removal,
    moment: Moment,
    form: ReferenceForm<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum ReferenceForm<'a> {
    /// A path relative to this directory.
    Path(&'a str),
    /// The name, invoked or called a skill.
    Name,
    /// The name in a code span or in bold, where it may also be a value or a term.
    QuotedName,
    /// `plugin:name`.
    QualifiedName,
    /// A file name or a hyphenated name, with nothing that ties it to the target.
    Bare,
}

fn find_references(context: Context, file: usize, names: &[RemovedName]) -> Vec<Candidate> {
    let (text, tokens) = (context.get_text(file), context.get_tokens(file));
    let mut candidates = Vec::new();
    for name in names {
        for span in tokens.find_token(text, &name.token) {
            let reference =
                match_path(context, file, span.clone(), name).or_else(|| match_name(context, file, span, name));
            let is_stale = |reference: &Reference| {
                !is_own_metadata(&text[find_line_span(text, reference.span.start)])
                    && !describes_history(context.get_path(file), text, reference.span.clone())
                    && context.had_token_at(file, &text[reference.span.clone()], reference.moment)
            };
            candidates
                .extend(reference.filter(is_stale).and_then(|reference| create_candidate(context, file, &reference)));
        }
    }
    candidates
}

fn match_path<'a>(
    context: Context<'a>,
    file: usize,
    span: Range<usize>,
    name: &'a RemovedName,
) -> Option<Reference<'a>> {
    let (text, from) = (context.get_text(file), context.get_path(file));
    let term = expand_to_term(text, span.clone());
    let is_path_end = if name.is_file_name {
        term.end == span.end
    } else {
        text[span.end..term.end].eq_ignore_ascii_case("/SKILL.md")
    };
    // `${PLUGIN_ROOT}/scripts/run.sh` and `@docs/rules.md` are relative to a directory above the file.
    let prefixes: &[char] = if text[..term.start].ends_with('}') { &['/', '@'] } else { &['@'] };
    let path = text[term.clone()].trim_start_matches(prefixes);
    let existing = list_existing_targets(context.db, context.inputs);
    if !is_path_end
        || is_link_label(text, term.clone())
        || path.starts_with(['/', '~'])
        || path.contains(':')
        || existing.resolves_from(from, path)
    {
        return None;
    }
    let is_bare = !path.contains('/');
    if is_bare && existing.has_name(path) {
        return None;
    }
    let owner = &context.files.entries[file].owner;
    let span = term.end - path.len()..term.end;
    // The skills of a collection run in another project, to which a path such as `docs/setup.md` refers.
    let is_in_collection = |path: &str| path.split('/').any(|part| matches!(part, "skills" | "commands" | "agents"));
    let is_about_repository = owner == from && !is_in_collection(from);
    for base in paths::iter_ancestors(paths::get_parent(from)) {
        let resolved = paths::resolve_path(base, path);
        let is_local = paths::strip_directory(owner, base).is_some() || base == paths::get_parent(from);
        if let Some((removal, moment)) = name.removals.iter().find(|(removal, _)| removal.path == resolved)
            && (is_local || !is_bare && (is_about_repository || is_in_collection(&resolved)))
        {
            return Some(Reference { span, removal, moment: *moment, form: ReferenceForm::Path(base) });
        }
    }
    let is_distinctive = is_bare && path.contains('-') && path.ends_with(".md");
    let (removal, moment) =
        name.removals.iter().find(|(removal, _)| is_distinctive && is_in_collection(&removal.path))?;
    Some(Reference { span, removal, moment: *moment, form: ReferenceForm::Bare })
}

fn match_name<'a>(
    context: Context<'a>,
    file: usize,
    span: Range<usize>,
    name: &'a RemovedName,
) -> Option<Reference<'a>> {
    let (text, existing) = (context.get_text(file), list_existing_targets(context.db, context.inputs));
    let (token, (removal, moment)) = (&name.token.text, name.removals.first().filter(|_| !name.is_file_name)?);
    let is_hyphenated = token.contains('-');
    let form = match classify_mention(text, span.clone()) {
        Some(MentionForm::Qualified(plugin)) => {
            let directory = context.files.plugins.get(&text[plugin.clone()]);
            let is_in_plugin = |path: &str| match directory {
                Some(directory) => paths::strip_directory(directory, path).is_some(),
                None => path.split('/').rev().skip(2).any(|part| part == &text[plugin.clone()]),
            };
            let (removal, moment) = name.removals.iter().find(|(removal, _)| is_in_plugin(&removal.path))?;
            let exists = existing.has_named_target(token, directory.map_or("", String::as_str));
            let form = ReferenceForm::QualifiedName;
            return (!exists).then_some(Reference { span: plugin.start..span.end, removal, moment: *moment, form });
        }
        // `/resume` may be a command of the host, and `init` in a code span anything.
        Some(MentionForm::Invocation) if is_hyphenated => ReferenceForm::Name,
        Some(MentionForm::CodeSpan | MentionForm::Bold) if is_hyphenated => ReferenceForm::QuotedName,
        Some(MentionForm::CodeSpan) if *moment == Moment::Pending => ReferenceForm::QuotedName,
        Some(MentionForm::SkillWord)
            if is_hyphenated || text[span.end..].starts_with('`') || text[..span.start].ends_with("the ") =>
        {
            ReferenceForm::Name
        }
        Some(MentionForm::Path) if is_hyphenated => ReferenceForm::Bare,
        None if is_hyphenated && *moment == Moment::Pending && expand_to_term(text, span.clone()) == span => {
            ReferenceForm::Bare
        }
        _ => return None,
    };
    let is_vetoed = existing.has_name(token)
        || form != ReferenceForm::Name && is_used_as_package(context.db, context.inputs, token.to_string());
    (!is_vetoed).then_some(Reference { span, removal, moment: *moment, form })
}

/// A query, so that an edit to one file does not execute the per-file queries of the others.
#[salsa::tracked(returns(copy))]
fn is_used_as_package(db: &dyn Db, inputs: Inputs, name: String) -> bool {
    let (context, token) = (Context::new(db, inputs), Token::new(&name));
    context.iter_active_files().any(|file| {
        let text = context.get_text(file);
        context.get_tokens(file).find_token(text, &token).into_iter().any(|span| is_package_name(text, span))
    })
}

/// Returns the one file that the removed file became, if it was renamed.
fn find_renamed_file(context: Context, removal: &Removal) -> Option<usize> {
    let read_bigrams =
        |blob| read_version(context.db, context.inputs, blob).ok().map(|text| WordSet::from_bigrams(text));
    let old_bigrams = read_bigrams(removal.blob).filter(|_| !removal.successors.is_empty())?;
    let mut renames = removal.successors.iter().filter(|&&(file, blob)| {
        let new_bigrams = blob.map_or_else(|| Some(WordSet::from_bigrams(context.get_text(file))), read_bigrams);
        new_bigrams.is_some_and(|new_bigrams| old_bigrams.compute_similarity(&new_bigrams) >= MIN_RENAME_SIMILARITY)
    });
    let (first, get_name) =
        (renames.next()?.0, |file| NamedTarget::from_path(context.get_path(file)).map(|it| it.name));
    // The editions of one skill have one name.
    renames.all(|other| get_name(first).is_some() && get_name(other.0) == get_name(first)).then_some(first)
}

/// Returns the text that refers to `new_path` in the way in which `reference` refers to the removed file.
fn format_new_reference(context: Context, reference: &Reference, old: &str, new_path: &str) -> Option<String> {
    let new_name = NamedTarget::from_path(new_path).map(|target| target.name);
    match reference.form {
        ReferenceForm::Path(base) => {
            let relative = paths::make_relative(base, new_path);
            Some(if old.starts_with("./") && !relative.starts_with("../") { format!("./{relative}") } else { relative })
        }
        ReferenceForm::Name | ReferenceForm::QuotedName => new_name.map(str::to_owned),
        ReferenceForm::QualifiedName => Some(format!("{}:{}", context.files.find_plugin(new_path)?, new_name?)),
        ReferenceForm::Bare => None,
    }
}

fn create_candidate(context: Context, file: usize, reference: &Reference) -> Option<Candidate> {
    let (text, Reference { span, removal, moment, form }) = (context.get_text(file), reference);
    let (old, target) = (&text[span.clone()], NamedTarget::from_path(&removal.path));
    let is_path = matches!(form, ReferenceForm::Path(_)) || old.ends_with(".md");
    let (noun, name) = target.filter(|_| !is_path).map_or(("file", &*removal.path), |it| (it.noun, it.name));
    let renamed_file = find_renamed_file(context, removal).filter(|&renamed| context.is_active(renamed));
    let new_path = renamed_file.map(|renamed| context.get_path(renamed));
    let new_reference = new_path.and_then(|path| format_new_reference(context, reference, old, path));
    // An illustration may use any name, so it is worth a look only while the author knows the answer.
    let is_illustration = is_example(text, span.clone());
    let line = &text[find_line_span(text, span.start)];
    let has_new_name = new_reference
        .as_ref()
        .is_some_and(|new| find_occurrences(line, new).count() > find_occurrences(old, new).count());
    let is_unmarked = matches!(form, ReferenceForm::Bare | ReferenceForm::QuotedName);
    if has_new_name || is_illustration && is_unmarked && *moment != Moment::Pending {
        return None;
    }

    let identity = format!("{name} {}", new_path.unwrap_or_default());
    let source = match renamed_file {
        Some(renamed) => context.locate_span(renamed, 0..0, &identity),
        None => {
            let (path, hash) = (removal.path.clone(), xxh3_64(identity.as_bytes()));
            PassageLocation { path, start_line: 1, end_line: 1, span: 0..0, hash, declared: false }
        }
    };
    let reason = match new_path
        .map(|path| NamedTarget::from_path(path).filter(|it| !is_path && it.name != name).map_or(path, |it| it.name))
    {
        Some(new_name) => format!("The {noun} `{name}` was renamed to `{new_name}`."),
        None => format!("The {noun} `{name}` was deleted."),
    };
    let cause = Cause { source, commit: find_removing_commit(context, removal, *moment), reason };
    let mut finding =
        context.create_token_finding(file, span.clone(), new_reference.as_deref().unwrap_or_default(), cause);
    finding.consequence = if is_path { Consequence::Path } else { Consequence::Command };
    if new_reference.is_none() {
        finding.repair = Repair::Manual(format!("no single text replaces `{old}` in this sentence"));
    }
    let is_certain = match form {
        // A command is invoked with a slash.
        ReferenceForm::QuotedName => noun != "command" && old.contains('-'),
        ReferenceForm::Bare => is_path,
        _ => true,
    };
    // A comment in a script, or a file's own former path, usually records where something came from.
    let is_provenance =
        renamed_file == Some(file) || context.files.entries[file].is_script && line.starts_with(['#', '/', '*']);
    if renamed_file.is_some() && is_certain && !is_illustration && !is_provenance {
        finding.level = Level::Warning;
    }
    let subject = target.map_or(&*removal.path, |target| target.name);
    Some(Candidate {
        key: RuleKey::from_evidence(Evidence::RemovedTarget, subject, *moment == Moment::Pending),
        excerpt: subject.to_owned(),
        weight: f32::from(!is_unmarked) + f32::from(target.is_some()) / 2.0,
        finding,
    })
}

fn find_removing_commit<'a>(context: Context<'a>, removal: &Removal, moment: Moment) -> Option<&'a sklink_git::Commit> {
    let mut pending = context.get_history().revisions.iter().filter(|it| moment == Moment::Pending && it.is_pending);
    let revision = pending.find(|revision| revision.removals.iter().any(|other| other.path == removal.path));
    revision.map_or_else(|| context.find_commit(moment, None), |revision| revision.commit.as_ref())
}
