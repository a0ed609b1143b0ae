//! Skills as resources, and the skills extension (SEP-2640). Both show a skill as `build` would write it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::ErrorData;
use rmcp::model::{
    DIRECTORY_MIME_TYPE, ListResourcesResult, ListSkillsResult, MetaObject, Resource, ResourceContents, SKILL_MD,
    Skill, SkillResource, SkillResources,
};
use serde_json::json;
use sklink_compiler::paths;
use sklink_runtime::{Error, Request, Runtime, SkillInfo};

use super::uri::{self, SkillUri};
use super::{front_matter, paging};
use crate::output;

/// The key under which a page of `skills/list` names the skills that it leaves out.
const OMITTED_SKILLS_KEY: &str = "sklink/leftOut";

/// Each listed skill's `SKILL.md`.
pub(super) fn list_resources(runtime: &Runtime, cursor: Option<&str>) -> Result<ListResourcesResult, ErrorData> {
    let skills = runtime.skills();
    let (page, next_cursor) = paging::paginate_list(&skills, |skill| &skill.name, cursor)?;
    let entries = page.iter().map(|SkillInfo { name, description, .. }| {
        Resource::new(uri::format_uri(name, SKILL_MD), name)
            .with_description(description)
            .with_mime_type("text/markdown")
    });
    Ok(ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(entries.collect()) })
}

/// The exact bytes that a manifest's digest is of.
pub(super) fn read_resource(runtime: &Runtime, uri: &str) -> Result<ResourceContents, ErrorData> {
    let SkillUri { skill, path } = resolve_uri(runtime, uri)?;
    let file = runtime.resource(&skill, &path).map_err(|error| to_protocol_error(uri, &error))?;
    let contents = match str::from_utf8(&file.bytes) {
        Ok(text) if !text.contains('\0') => ResourceContents::text(text, uri),
        _ => ResourceContents::blob(BASE64_STANDARD.encode(&file.bytes), uri),
    };
    Ok(contents.with_mime_type(file.media_type()))
}

pub(super) fn read_directory(
    runtime: &Runtime,
    uri: &str,
    cursor: Option<&str>,
) -> Result<ListResourcesResult, ErrorData> {
    let SkillUri { skill, path: directory } = resolve_uri(runtime, uri).map_err(as_invalid_params)?;
    let loaded =
        runtime.load(&skill, &Request::default()).map_err(|error| as_invalid_params(to_protocol_error(uri, &error)))?;
    let inside = loaded
        .resources
        .iter()
        .map(String::as_str)
        .chain([SKILL_MD])
        .filter_map(|path| paths::strip_directory(&directory, path).filter(|rest| !rest.is_empty()));
    let children: BTreeMap<_, _> =
        inside.map(|path| path.split_once('/').map_or((path, false), |(name, _)| (name, true))).collect();
    if children.is_empty() {
        let message = format!("the skill `{skill}` has no directory `{directory}`");
        return Err(ErrorData::invalid_params(message, Some(json!({ "uri": uri }))));
    }
    let children = Vec::from_iter(children);
    let (page, next_cursor) = paging::paginate_list(&children, |(name, _)| name, cursor)?;
    let entries = page.iter().map(|&(name, is_directory)| {
        let entry = Resource::new(uri::format_uri(&loaded.name, &paths::join_path(&directory, name)), name);
        if is_directory { entry.with_mime_type(DIRECTORY_MIME_TYPE) } else { entry }
    });
    Ok(ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(entries.collect()) })
}

pub(super) fn list_skills(runtime: &Runtime, cursor: Option<&str>) -> Result<ListSkillsResult, ErrorData> {
    let all = runtime.skills();
    let (page, next_cursor) = paging::paginate_list(&all, |skill| &skill.name, cursor)?;
    let (mut skills, mut left_out) = (Vec::new(), Vec::new());
    if cursor.is_none() {
        let reason = "it is unreadable or its front matter has an error, which `sklink check` shows";
        left_out.extend(runtime.unreadable().iter().map(|path| json!({ "skill": path, "reason": reason })));
    }
    for SkillInfo { name, .. } in page {
        match create_manifest(runtime, name)
            .map(|skill| (front_matter::find_client_incompatibility(&skill.frontmatter), skill))
        {
            Ok((None, skill)) => skills.push(skill),
            Ok((Some(reason), _)) => left_out.push(json!({ "skill": name, "reason": reason })),
            Err(error) => left_out.push(json!({ "skill": name, "reason": error.to_string() })),
        }
    }
    for skill in &left_out {
        output::print_note(output::sanitize_text(&format!(
            "`skills/list` leaves out {}: {}",
            skill["skill"], skill["reason"]
        )));
    }
    let meta = (!left_out.is_empty())
        .then(|| MetaObject([(OMITTED_SKILLS_KEY.to_owned(), left_out.into())].into_iter().collect()));
    Ok(ListSkillsResult { next_cursor, meta, ..ListSkillsResult::with_all_items(skills) })
}

pub(super) fn get_skill(runtime: &Runtime, uri: &str) -> Result<Skill, ErrorData> {
    let find = || {
        let name = resolve_uri(runtime, uri)?.skill;
        match uri::format_uri(&name, SKILL_MD) {
            canonical_uri if canonical_uri == uri => {
                create_manifest(runtime, &name).map_err(|error| to_protocol_error(uri, &error))
            }
            canonical_uri => {
                Err(create_not_found_error(uri, format!("no skill is at {uri}; did you mean {canonical_uri}?")))
            }
        }
    };
    find().map_err(as_invalid_params)
}

fn create_manifest(runtime: &Runtime, name: &str) -> Result<Skill, Error> {
    let to_unsupported_error =
        |cause: String| Error::Setup(format!("the skills extension cannot carry `{name}`: {cause}"));
    let files = runtime.files(name)?;
    let entry = files.iter().find(|file| file.path == SKILL_MD).and_then(|file| file.text()).unwrap_or_default();
    let digests = files.iter().map(|file| SkillResource::from_bytes(uri::format_uri(name, &file.path), &file.bytes));
    let fields = front_matter::parse_front_matter(&entry).map_err(to_unsupported_error)?;
    let skill = Skill::new(uri::format_uri(name, SKILL_MD), fields, SkillResources::Files(digests.collect()));
    // rmcp would reject the whole page for one invalid skill.
    skill.validate().map_err(|error| to_unsupported_error(error.to_string()))?;
    Ok(skill)
}

/// Hosts let a model read resources, so a manual-only skill has none.
pub(super) fn resolve_uri(runtime: &Runtime, uri: &str) -> Result<SkillUri, ErrorData> {
    let SkillUri { skill, path } = SkillUri::from_uri(uri)
        .ok_or_else(|| create_not_found_error(uri, format!("this server's resources are {}", uri::TEMPLATE)))?;
    let skill = runtime.find_skill_for_model(&skill).map_err(|error| to_protocol_error(uri, &error))?.name;
    Ok(SkillUri { skill, path })
}

fn to_protocol_error(uri: &str, error: &Error) -> ErrorData {
    match error {
        Error::UnknownSkill { .. } | Error::ManualOnly { .. } | Error::UnknownResource { .. } => {
            create_not_found_error(uri, error.to_string())
        }
        _ => ErrorData::internal_error(error.to_string(), Some(json!({ "uri": uri }))),
    }
}

fn create_not_found_error(uri: &str, message: String) -> ErrorData {
    ErrorData::resource_not_found(message, Some(json!({ "uri": uri })))
}

/// The extension has this one code for an unknown address, also under revisions where resources have another.
fn as_invalid_params(mut error: ErrorData) -> ErrorData {
    if error.code == rmcp::model::ErrorCode::RESOURCE_NOT_FOUND {
        error.code = rmcp::model::ErrorCode::INVALID_PARAMS;
    }
    error
}
