//! The defects for which an archive of a skill is rejected.

use sklink_syntax::name::is_well_formed;
use sklink_syntax::yaml::Value;

use super::front_matter::LENGTH_LIMITS;
use super::hosted_skill::HostedSkill;
use crate::{Code, Db, Diagnostic, Document, Edition, Host, Severity, UploadLimits, get_name, render_skill};

/// Returns an error for each defect of `skill` in `edition`. Without `is_upload`, the archive is only for the index,
/// which has fewer rules than claude.ai.
pub fn check_archive(db: &dyn Db, skill: Document, edition: Edition, is_upload: bool) -> Vec<Diagnostic> {
    let (rendered, profile) = (render_skill(db, skill, edition), Host::ClaudeAi.get_profile());
    let Some((front, limits)) = rendered.parse_front_matter(db, skill).zip(profile.upload) else { return Vec::new() };
    let mut hosted = HostedSkill::from_rendered(db, skill, profile, &rendered, &front);
    if is_upload {
        hosted.check_discovery();
        hosted.check_upload_fields(&limits);
        hosted.check_upload_size(&limits);
    } else {
        hosted.check_upload_size(&UploadLimits { max_files: MAX_INDEX_FILES, ..limits });
    }
    hosted.check_specification(is_upload);
    let to_error = |diagnostic| Diagnostic { code: Code::RejectedArchive, severity: Severity::Error, ..diagnostic };
    hosted.diagnostics.into_iter().map(to_error).collect()
}

/// `npx skills` skips an archive that has more.
const MAX_INDEX_FILES: usize = 1_000;

impl HostedSkill<'_> {
    /// With `is_upload`, the name's characters have been checked already.
    fn check_specification(&mut self, is_upload: bool) {
        let (name, fields) = (get_name(self.db, self.skill), self.fields);
        let mut report = |key, message, hint| self.report_at_key(Code::RejectedUpload, key, message, hint);
        if !is_well_formed(name) || !is_upload && !name.is_ascii() {
            report(
                "name",
                format!("an archive needs a well-formed ASCII name, and `{name}` is not one"),
                "rename the skill",
            );
        }
        for (key, limit) in LENGTH_LIMITS.into_iter().filter(|(key, _)| *key != "description") {
            if fields
                .get_field(key)
                .is_some_and(|value| value.as_text().is_none_or(|text| text.trim().chars().count() > limit))
            {
                report(
                    key,
                    format!("an archive needs `{key}` to be a text of at most {limit} characters"),
                    "rewrite it",
                );
            }
        }
        if fields.get_field("metadata").is_some_and(|metadata| !matches!(metadata, Value::Map(_))) {
            let message = "an archive needs `metadata` to be a mapping".to_owned();
            report("metadata", message, "write `key: value` lines under `metadata`, or remove it");
        }
        if let Some((path, _)) = self.files.iter().find(|(path, _)| path.contains('\\')) {
            let message = format!("an archive cannot contain `{path}`, whose name has a backslash");
            self.report_at_key(Code::RejectedUpload, "name", message, "rename the file");
        }
    }
}
