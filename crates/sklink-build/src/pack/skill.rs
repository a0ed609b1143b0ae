//! The two archives of one skill.

use std::collections::BTreeSet;
use std::io::ErrorKind;

use sklink_compiler::{
    BuildTarget, Code, Content, Database, Db, Diagnostic, Document, Edition, Host, Layout, Linked, TargetSpec,
};
use sklink_compiler::{MANUAL_KEY, ReadError, SPECIFICATION_KEYS};
use sklink_compiler::{check_archive, check_edition, get_name, is_manual_only, locate_key, paths, render_skill};
use sklink_syntax::name::format_name_list;
use sklink_syntax::yaml::Value;
use sklink_syntax::{FrontMatter, Markdown};

use super::archive::{Archive, SkillFile};

/// The editions that `pack` writes.
pub(super) struct Editions {
    pub(super) upload: Edition,
    pub(super) index: Edition,
    /// The index's edition of a manual-only skill, which has the key or the policy file of every host.
    manual_index: Edition,
    /// The target's front matter rules make manual-only skills available to the model.
    overrides_manual_key: bool,
}

impl Editions {
    pub(super) fn new(db: &Database, target: Option<BuildTarget>) -> Self {
        // A target selects the skills and their text. The profile is that of the archive's reader.
        let create_spec = |host| match target.map(|target| target.spec(db).clone()) {
            Some(spec) => TargetSpec {
                host: Some(host),
                condition_host: spec.host,
                layout: Layout::Flat,
                is_agent_plugin: false,
                ..spec
            },
            None => TargetSpec::from_host(host),
        };
        let mut manual_spec = create_spec(Host::Agents);
        let rules = &mut manual_spec.front_matter;
        let overrides_manual_key = rules.drop.iter().any(|key| key == MANUAL_KEY)
            || rules.set.get(MANUAL_KEY).and_then(Value::as_bool) == Some(false);
        rules.set.insert(MANUAL_KEY.to_owned(), Value::Literal("true".to_owned()));
        let [upload, index, manual_index] = [create_spec(Host::ClaudeAi), create_spec(Host::Agents), manual_spec]
            .map(|spec| Edition::Target(BuildTarget::new(db, spec)));
        Self { upload, index, manual_index, overrides_manual_key }
    }
}

#[derive(Default)]
pub(super) struct PackedSkill {
    /// `None` after an error, and for a manual-only skill.
    pub(super) upload_archive: Option<Vec<u8>>,
    /// `None` after an error.
    pub(super) index_archive: Option<Vec<u8>>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// A manual-only skill gets an upload archive only if `is_requested`, since claude.ai would let the model invoke it.
pub(super) fn pack_skill(db: &Database, skill: Document, editions: &Editions, is_requested: bool) -> PackedSkill {
    let mut packed = PackedSkill::default();
    let is_manual = is_manual_only(db, skill) && !editions.overrides_manual_key;
    let index_edition = if is_manual { editions.manual_index } else { editions.index };
    let upload_edition = (!is_manual || is_requested).then_some(editions.upload);
    let (diagnostics, mut is_broken) = check_edition(db, skill, upload_edition.unwrap_or(index_edition));
    packed.diagnostics = diagnostics;
    if upload_edition.is_some() && !is_broken {
        let (diagnostics, is_index_broken) = check_edition(db, skill, index_edition);
        packed.diagnostics.extend(diagnostics.into_iter().filter(|_| is_index_broken).filter(Diagnostic::is_error));
        is_broken = is_index_broken;
    }
    if is_broken {
        return packed;
    }
    // `check_archive` repeats these as errors, whatever their level is.
    packed.diagnostics.retain(|diagnostic| diagnostic.code != Code::RejectedUpload);
    let rejections = check_archive(db, skill, upload_edition.unwrap_or(index_edition), upload_edition.is_some());
    if !rejections.is_empty() {
        packed.diagnostics.extend(rejections);
        return packed;
    }
    if upload_edition.is_none() {
        // Any host may install from the index, and `create_archives` reports the keys that it drops.
        packed.diagnostics.retain(|diagnostic| !matches!(diagnostic.code, Code::IgnoredKey | Code::UnexpandedSyntax));
        let name = get_name(db, skill);
        let message =
            format!("`{name}.zip` is left out: only a user may invoke the skill, and claude.ai would let the model");
        let hint = format!("the index has the skill; to upload it anyway, run `sklink pack --only {name}`");
        packed
            .diagnostics
            .push(Diagnostic::new(Code::ManualUpload, locate_key(db, skill, MANUAL_KEY), message).with_hint(hint));
    }
    if let Err(error) = create_archives(db, skill, upload_edition, index_edition, is_manual, &mut packed) {
        packed.diagnostics.push(error);
    }
    packed
}

fn create_archives(
    db: &Database,
    skill: Document,
    upload_edition: Option<Edition>,
    index_edition: Edition,
    is_manual: bool,
    packed: &mut PackedSkill,
) -> Result<(), Diagnostic> {
    let name = get_name(db, skill);
    let create_archive = |files, directory, previous| {
        Archive::from_files(files, directory, previous).map_err(|error| {
            Diagnostic::new(
                Code::WriteFailed,
                locate_key(db, skill, "name"),
                format!("cannot compress `{name}`: {error}"),
            )
        })
    };
    let mut index_files = read_files(db, skill, index_edition)?;
    let dropped_keys = drop_extra_keys(&mut index_files, is_manual);
    let upload_archive =
        upload_edition.map(|edition| create_archive(read_files(db, skill, edition)?, name, None)).transpose()?;
    // The profile of claude.ai has reported the keys of an upload.
    if let Some(first_key) = dropped_keys.first().filter(|_| upload_archive.is_none()) {
        let message =
            format!("the archive lacks {}, since the specification has no such keys", format_name_list(&dropped_keys));
        let hint = "to confirm it, pack a target that lists the keys under `front_matter.drop`";
        packed
            .diagnostics
            .push(Diagnostic::new(Code::IgnoredKey, locate_key(db, skill, first_key), message).with_hint(hint));
    }
    packed.diagnostics.extend(check_external_links(db, skill, &index_files));
    packed.index_archive = Some(create_archive(index_files, "", upload_archive.as_ref())?.bytes);
    packed.upload_archive = upload_archive.map(|archive| archive.bytes);
    Ok(())
}

/// Reads the files of `skill` in `edition`, and stops at the size that an upload may not reach.
fn read_files(db: &Database, skill: Document, edition: Edition) -> Result<Vec<SkillFile>, Diagnostic> {
    let max_bytes = Host::ClaudeAi.get_profile().upload.expect("claude.ai takes uploads").max_bytes;
    let create_size_error = || {
        let message =
            format!("the skill's files have {} MB or more, which the Skills API rejects", max_bytes / 1_000_000);
        Diagnostic::new(Code::RejectedArchive, locate_key(db, skill, "name"), message)
            .with_hint("remove its largest files")
    };
    let (mut files, mut remaining_bytes) = (Vec::new(), max_bytes - 1);
    for (name, content) in render_skill(db, skill, edition).list_files() {
        let (bytes, executable) = match content {
            Content::Text(text) => (text.clone().into_bytes(), false),
            Content::Copy { path, executable } => match db.source().read(path, remaining_bytes) {
                Ok(bytes) => (bytes, *executable),
                Err(error) if error.kind() == ErrorKind::FileTooLarge => return Err(create_size_error()),
                Err(error) => return Err(ReadError::Failed(error.to_string()).to_diagnostic(path)),
            },
        };
        remaining_bytes = remaining_bytes.checked_sub(bytes.len() as u64).ok_or_else(create_size_error)?;
        files.push(SkillFile { path: name.to_owned(), bytes, executable });
    }
    Ok(files)
}

/// Removes the front matter keys outside the specification from the entry among `files`, and returns them.
fn drop_extra_keys(files: &mut [SkillFile], keeps_manual_key: bool) -> Vec<String> {
    let Some(entry) = files.iter_mut().find(|file| file.path == Linked::ENTRY) else { return Vec::new() };
    let text = String::from_utf8_lossy(&entry.bytes).into_owned();
    let Ok(front) = FrontMatter::parse_file(&text) else { return Vec::new() };
    let is_kept = |(key, _): &(String, Value)| {
        SPECIFICATION_KEYS.contains(&key.as_str()) || keeps_manual_key && key == MANUAL_KEY
    };
    let (kept, dropped): (Vec<_>, Vec<_>) = front.fields.as_entries().iter().cloned().partition(is_kept);
    if !dropped.is_empty() {
        entry.bytes = (front.replace_fields(&text, &Value::Map(kept)) + &text[front.get_end_offset()..]).into_bytes();
    }
    dropped.into_iter().map(|(key, _)| key).collect()
}

/// Reports the links in `files` that leave the skill, since each archive is installed alone.
fn check_external_links(db: &Database, skill: Document, files: &[SkillFile]) -> Option<Diagnostic> {
    let mut targets = BTreeSet::new();
    for file in
        files.iter().filter(|file| paths::has_markdown_extension(&file.path) && !file.path.starts_with("assets/"))
    {
        let text = String::from_utf8_lossy(&file.bytes);
        let links = if text.contains("../") { Markdown::parse_file(&text).references } else { Vec::new() };
        let resolved = links.iter().map(|link| paths::resolve_path(paths::get_parent(&file.path), &link.decode_path()));
        let own_directory = format!("../{}", get_name(db, skill));
        targets.extend(
            resolved.filter(|path| paths::escapes_base(path) && paths::strip_directory(&own_directory, path).is_none()),
        );
    }
    let others = if targets.len() > 1 { format!(" and {} more", targets.len() - 1) } else { String::new() };
    let message = format!("the skill links to `{}`{others}, which its archive does not contain", targets.first()?);
    let hint =
        "a link to another skill works only where both are installed; an `include` or `[[shared]]` ships the text";
    Some(Diagnostic::new(Code::LeavesSkill, locate_key(db, skill, "name"), message).with_hint(hint))
}
