//! A skill's front matter for a target: its replacements, then its rules, then its host's profile.

use sklink_syntax::yaml::Value;

use super::replacement::Replacer;
use crate::host_profile::MANUAL_KEY;
use crate::{Host, TargetSpec};

pub(super) struct AdaptedFields {
    pub(super) fields: Value,
    pub(super) rejected_keys: Vec<String>,
    /// The skill is manual-only, and the host reads that from its policy file.
    pub(super) needs_policy: bool,
}

pub(super) fn adapt_fields(source: &Value, spec: &TargetSpec, replacer: &Replacer) -> AdaptedFields {
    let mut entries = source.as_entries().to_vec();
    entries
        .iter_mut()
        .filter(|(key, _)| key != "name")
        .for_each(|(_, value)| value.replace_texts(&|text| replacer.replace_text(text).into_owned()));
    let (mut fields, rules) = (Value::Map(entries), &spec.front_matter);
    let renamed: Vec<_> = rules.rename.iter().filter_map(|(old, new)| Some((new, fields.remove_path(old)?))).collect();
    renamed.into_iter().for_each(|(path, value)| fields.set_path(path, value));
    rules.drop.iter().for_each(|path| drop(fields.remove_path(path)));
    rules.set.iter().for_each(|(path, value)| fields.set_path(path, value.clone()));

    let mut adapted = AdaptedFields { fields, rejected_keys: Vec::new(), needs_policy: false };
    let Some(profile) = spec.host.map(Host::get_profile) else { return adapted };
    if profile.reads_policy_file {
        // Dropping the key does not make the skill available to the model. Setting it to `false` does.
        let manual_value = adapted.fields.get_field(MANUAL_KEY).or(source.get_field(MANUAL_KEY));
        adapted.needs_policy = manual_value.and_then(Value::as_bool) == Some(true);
        if !profile.reads_key(MANUAL_KEY) {
            adapted.fields.remove_path(MANUAL_KEY);
        }
    }
    if let (Some(_), Value::Map(entries)) = (profile.upload, &mut adapted.fields) {
        adapted.rejected_keys =
            entries.extract_if(.., |(key, _)| !profile.reads_key(key)).map(|(key, _)| key).collect();
    }
    adapted
}
