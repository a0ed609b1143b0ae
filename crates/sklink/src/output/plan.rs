//! Applies a plan that rewrites sources, and prints the result.

use serde_json::{Value, json};
use sklink_project::Project;
use sklink_project::change::{Plan, Refusal, VerifiedChange};

use super::{Format, format_count, sanitize_text, wire};

/// `verb` is the summary's verb for a real run and for a dry run. `reply` contains the command's own JSON fields.
pub(crate) fn apply_plan(
    project: &Project,
    plan: &Plan,
    is_dry_run: bool,
    format: Format,
    verb: (&str, &str),
    reply: Value,
) -> anyhow::Result<()> {
    let (verb, copies) = (if is_dry_run { verb.1 } else { verb.0 }, super::drift::format_copy_count(plan.copy_count));
    apply_plan_with_summary(project, plan, is_dry_run, format, &format!("{verb} {copies}"), reply)
}

/// `summary` starts the last line, which then counts the files.
pub(crate) fn apply_plan_with_summary(
    project: &Project,
    plan: &Plan,
    is_dry_run: bool,
    format: Format,
    summary: &str,
    mut reply: Value,
) -> anyhow::Result<()> {
    if !is_dry_run {
        write_change(project, &plan.change)?;
    }
    let (paths, diff) = (plan.change.list_paths(), || plan.change.format_diff());
    let diagnostics = [plan.diagnostics.as_slice(), &plan.change.warnings].concat();
    if format == Format::Json {
        reply["written"] = if is_dry_run { json!([]) } else { json!(paths) };
        reply["planned"] = json!(paths);
        reply["deleted"] = plan.change.files.iter().filter(|it| it.is_deletion()).map(|it| it.path.as_str()).collect();
        reply["renamed"] = plan.change.moves.iter().map(|(from, to)| json!({"from": from, "to": to})).collect();
        reply["symlinks"] = plan
            .change
            .symlinks
            .iter()
            .map(|it| json!({"from": it.from, "to": it.to, "target": it.new_target}))
            .collect();
        reply["diff"] = json!(is_dry_run.then(diff));
        reply["copies"] = json!(plan.copy_count);
        reply["refused"] = convert_refusals(plan);
        reply["diagnostics"] = json!(wire::convert_diagnostics(&diagnostics));
        return Ok(super::print_json(&reply)?);
    }
    super::print_styled(&super::render_diagnostics(project.root(), &plan.diagnostics))?;
    // Its lines are those of the changed file, and stdout may be a patch.
    plan.change.warnings.iter().for_each(|warning| super::print_note(sanitize_text(&format!("warning: {warning}"))));
    if !is_dry_run {
        super::print_styled(&sanitize_text(&format_written_paths(&plan.change)))?;
    } else {
        super::print_diff(&diff())?;
    }
    print_refusals(plan);
    if plan.change.is_empty() && plan.refusals.is_empty() && plan.diagnostics.is_empty() {
        super::print_note("Nothing to change.");
        return Ok(());
    }
    let refusal_note = if plan.refusals.is_empty() { String::new() } else { format!("; left {}", plan.refusals.len()) };
    super::print_note(format_args!("{summary}, in {}{refusal_note}.", format_count(paths.len(), "file")));
    Ok(())
}

/// Formats one line for each file that `change` wrote or deleted, and for each move.
pub(crate) fn format_written_paths(change: &VerifiedChange) -> String {
    let files = change.files.iter();
    let files = files.map(|file| format!("{} {}\n", if file.is_deletion() { "deleted" } else { "wrote" }, file.path));
    let symlinks = change.symlinks.iter().map(|it| format!("linked {} to {}\n", it.to, it.new_target));
    files.chain(change.moves.iter().map(|(from, to)| format!("moved {from} to {to}\n"))).chain(symlinks).collect()
}

pub(crate) fn write_change(project: &Project, change: &VerifiedChange) -> anyhow::Result<()> {
    for path in change.write(project)? {
        let message =
            format!("note: {path} had a hard link that this change does not cover; that link keeps the old text");
        super::print_note(sanitize_text(&message));
    }
    Ok(())
}

pub(crate) fn print_refusals(plan: &Plan) {
    plan.refusals.iter().for_each(|refusal| super::print_note(sanitize_text(&format_refusal(refusal))));
}

pub(crate) fn format_refusal(Refusal { path, line, reason }: &Refusal) -> String {
    format!("left {path}:{line}: {}", reason.replace("\nhint: ", "\n  hint: "))
}

pub(crate) fn convert_refusals(plan: &Plan) -> Value {
    let convert = |Refusal { path, line, reason }: &Refusal| json!({"path": path, "line": line, "reason": reason});
    plan.refusals.iter().map(convert).collect()
}
