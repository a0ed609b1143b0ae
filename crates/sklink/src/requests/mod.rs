//! The runtime and error reporting shared by `load`, `search` and `list`.

pub(crate) mod progress;
pub(crate) mod wire;

use std::mem::ManuallyDrop;

use serde_json::{Value, json};
use sklink_compiler::{Code, Diagnostic, Location};
use sklink_runtime::{Error, Runtime};

use crate::context::{Context, Status, TargetOption};
use crate::output::{self, format_count, sanitize_text};

pub(crate) struct RuntimeSession {
    /// Never dropped: exiting is faster than freeing each allocation.
    pub(crate) runtime: ManuallyDrop<Runtime>,
    ignored_skill_count: usize,
}

impl RuntimeSession {
    pub(crate) fn new(context: &Context, target: &TargetOption) -> Result<Self, Error> {
        let mut project = ManuallyDrop::into_inner(context.open_project_with_record()?);
        project.select_targets(target.target.as_slice())?;
        if project.db().documents().is_empty()
            && let Some(error) = project.collect_diagnostics().into_iter().find(Diagnostic::is_error)
        {
            return Err(error.into());
        }
        let ignored_skill_count = project.ignored_skill_count();
        let runtime = Runtime::from_project(project);
        runtime.on_progress(progress::create_reporter());
        Ok(Self { runtime: ManuallyDrop::new(runtime), ignored_skill_count })
    }

    /// Reports on stderr the skills that are excluded from listings and searches.
    pub(crate) fn report_excluded_skills(&self) {
        if let unreadable @ [first, ..] = &self.runtime.unreadable()[..] {
            let (count, first) = (format_count(unreadable.len(), "skill"), sanitize_text(first));
            let such_as = if unreadable.len() == 1 { ":" } else { ", such as" };
            output::print_note(format_args!(
                "Omitted {count} with broken front matter or an unreadable path{such_as} {first}. Run `sklink check`."
            ));
        }
        if let count @ 1.. = self.runtime.list_manual_skills().len() {
            let count = format_count(count, "skill");
            output::print_note(format_args!(
                "Omitted {count} that only a user may invoke. See `sklink list --manual`."
            ));
        }
        if self.ignored_skill_count > 0 {
            output::print_note(output::format_ignored_note(self.ignored_skill_count).trim_start());
        }
    }
}

/// Reports `error`. For JSON output, `json` is the reply with empty fields.
pub(crate) fn report_failure(context: &Context, error: &Error, json: Option<Value>) -> anyhow::Result<Status> {
    let diagnostics = match error {
        Error::UnknownSkill { name, hint } => {
            vec![
                Diagnostic::new(Code::MissingTarget, Location::from_path("."), format!("no skill is named `{name}`"))
                    .with_hint(hint),
            ]
        }
        _ => error.diagnostics().to_vec(),
    };
    match json {
        Some(mut reply) => {
            reply["error"] = json!(error.to_string());
            reply["diagnostics"] = json!(output::wire::convert_diagnostics(&diagnostics));
            output::print_json(&reply)?;
        }
        None if diagnostics.is_empty() => return Err(error.clone().into()),
        None => output::print_note(output::render_diagnostics(&context.root, &diagnostics).trim_end()),
    }
    Ok(Status::Failure)
}
