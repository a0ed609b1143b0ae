use std::fmt::Write;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use sklink_compiler::{Db, find_owner, paths};
use sklink_project::Project;
use sklink_project::change::Plan;
use sklink_refactor::{Leftover, LeftoverReason, Rename, RenameRequest, plan_rename};

use crate::argument::{Argument, resolve_argument};
use crate::context::{Context, Status};
use crate::graph::NodeIds;
use crate::output::{self, Format, format_count, sanitize_text};

/// Without `--all`, the terminal shows this many of the occurrences that are left.
const MAX_LEFTOVER_COUNT: usize = 20;

/// Rename a skill, a catalog, a section or a file, and update what refers to it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink rename video-core video-base --dry-run       A skill or a catalog: show the change
  sklink rename 'video-core#Limits' 'Size limits'     A heading
  sklink rename video-core/notes.md references/       A file, within its skill
  sklink rename video-core skills/media/              Move a skill into a category")]
pub(crate) struct Args {
    #[arg(value_name = "NAME[/FILE][#SECTION]|PATH")]
    old: String,

    /// The new name or title. With a slash, the new path
    new: String,

    /// List every occurrence that is left unchanged
    #[arg(long)]
    all: bool,

    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> Result<Status> {
        output::drift::run_with_json_error(self.format, "written", || {
            let project = context.open_all_skills()?;
            let Rename { change, leftovers, notes } = plan_rename(&project, &self.create_request(&project)?)?;
            let left: Value = leftovers.iter().map(|leftover| self.convert_leftover(leftover)).collect();
            let reply = json!({"old": self.old, "new": self.new, "left": left, "notes": notes});
            let summary =
                format!("{} {} to {}", if self.dry_run { "Would rename" } else { "Renamed" }, self.old, self.new);
            let plan = Plan { change, ..Plan::default() };
            output::plan::apply_plan_with_summary(
                &project,
                &plan,
                self.dry_run,
                self.format,
                &sanitize_text(&summary),
                reply,
            )?;
            if self.format == Format::Human {
                notes.iter().for_each(|note| output::print_note(sanitize_text(&format!("note: {note}"))));
                if !leftovers.is_empty() {
                    output::print_note(sanitize_text(&self.format_leftovers(&leftovers)));
                }
            }
            // Exiting is faster than freeing the changed project.
            std::mem::forget(plan);
            Ok(Status::Success)
        })
    }

    fn create_request(&self, project: &Project) -> Result<RenameRequest> {
        let (db, ids) = (project.db(), NodeIds::new(project.db()));
        Ok(match resolve_argument(project, &ids, &self.old)? {
            Argument::Document(document) => {
                // The new name may repeat the plugin of the old one.
                let plugin = document.plugin(db).map_or_default(|plugin| format!("{}:", plugin.name));
                RenameRequest::Document { document, new_name: self.new.trim_prefix(&plugin).to_owned() }
            }
            Argument::Section(file, index) => {
                let prefix = self.old.split_inclusive('#').next().unwrap_or_default();
                RenameRequest::Section { file, index, new_title: self.new.trim_prefix(prefix).to_owned() }
            }
            Argument::Path(from) if self.names_shared_copy(project, &ids, &from) => {
                bail!(
                    "`{}` is a copy of {from}; rename that, or change `destination` in its `[[shared]]` entry",
                    self.old
                )
            }
            Argument::Path(from) => RenameRequest::Path { to: self.resolve_new_path(db, &ids, &from), from },
        })
    }

    /// Whether the old path is written as a copy, and was resolved to its source `from`.
    fn names_shared_copy(&self, project: &Project, ids: &NodeIds, from: &str) -> bool {
        let (db, (name, inner_path)) = (project.db(), self.old.split_once('/').unwrap_or_default());
        let in_document = ids.find_document(db, name).map(|it| paths::resolve_path(it.get_directory(db), inner_path));
        let path = in_document.unwrap_or_else(|_| paths::resolve_path("", &self.old));
        path != from && project.find_shared_source(&path).as_deref() == Some(from)
    }

    /// If the old path starts with a document's name, the new one does too, or is relative to that document.
    fn resolve_new_path(&self, db: &dyn Db, ids: &NodeIds, from: &str) -> String {
        let owner = find_owner(db, from).filter(|_| paths::resolve_path("", &self.old) != from);
        match (owner, self.new.split_once('/')) {
            (Some(_), Some((name, rest))) if let Ok(document) = ids.find_document(db, name) => {
                format!("./{}/{rest}", document.get_directory(db))
            }
            // A path that starts like the old one's is in the project.
            (Some(owner), Some((first, _))) if !first.is_empty() && Some(first) != from.split('/').next() => {
                format!("./{}/{}", owner.get_directory(db), self.new)
            }
            _ => self.new.clone(),
        }
    }

    fn get_path<'a>(&self, leftover: &'a Leftover) -> &'a str {
        if self.dry_run { &leftover.path } else { &leftover.new_path }
    }

    fn convert_leftover(&self, leftover: &Leftover) -> Value {
        let (reason, message) = describe_reason(&leftover.reason);
        json!({"path": self.get_path(leftover), "line": leftover.line, "text": leftover.excerpt, "reason": reason, "message": message})
    }

    fn format_leftovers(&self, leftovers: &[Leftover]) -> String {
        let mut text = format!("Left {} unchanged, for you to judge.", format_count(leftovers.len(), "occurrence"));
        let mut remaining_count = if self.all { usize::MAX } else { MAX_LEFTOVER_COUNT };
        for group in leftovers.chunk_by(|a, b| a.reason == b.reason) {
            let _ = write!(text, "\n{} ({}):", describe_reason(&group[0].reason).1, group.len());
            let shown = &group[..group.len().min(remaining_count.max(1))];
            remaining_count = remaining_count.saturating_sub(shown.len());
            for leftover in shown {
                let position = leftover.line.map_or_default(|line| format!(":{line}: {}", leftover.excerpt));
                let _ = write!(text, "\n  {}{position}", self.get_path(leftover));
            }
            if shown.len() < group.len() {
                let _ = write!(text, "\n  and {} more, which `--all` lists", group.len() - shown.len());
            }
        }
        text
    }
}

/// Returns the reason's id in JSON, and its description.
fn describe_reason(reason: &LeftoverReason) -> (&'static str, String) {
    match reason {
        LeftoverReason::Unread(cause) => ("unread", format!("Not searched: {cause}")),
        LeftoverReason::ReadOnly(cause) => ("read-only", format!("Not writable: {cause}")),
        LeftoverReason::SameName => {
            ("same-name", "Paths with the old name, which `sklink rename PATH NEW` moves".to_owned())
        }
        LeftoverReason::Uncertain => ("uncertain", "May be a word, or name something else".to_owned()),
        LeftoverReason::History => ("history", "In a record of the past".to_owned()),
    }
}
