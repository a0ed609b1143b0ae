//! Which skills only a user may invoke.

use sklink_syntax::yaml;

use crate::{Db, Document, POLICY_FILE, get_metadata, read_text};

/// Whether the front matter or the policy file of `skill` forbids invocation by a model.
#[salsa::tracked(returns(copy))]
pub fn is_manual_only(db: &dyn Db, skill: Document) -> bool {
    let mut policy_files = skill.resources(db).iter().filter(|resource| resource.name == POLICY_FILE);
    // A policy that cannot be read may forbid it.
    get_metadata(db, skill).manual
        || policy_files.any(|file| {
            read_text(db, db.intern_file(&file.path))
                .ok()
                .is_none_or(|policy| get_implicit_invocation(&policy.text) == Some(false))
        })
}

/// `None` if `policy` does not set it, or is invalid YAML, which Codex ignores too.
fn get_implicit_invocation(policy: &str) -> Option<bool> {
    yaml::parse_document(policy).ok()?.get_field("policy")?.get_field("allow_implicit_invocation")?.as_bool()
}
