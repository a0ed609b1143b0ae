mod initial_config;
mod installers;
mod proposals;

use anyhow::bail;
use serde_json::json;
use sklink_compiler::{Kind, paths};
use sklink_drift::{find_proposals, plan_proposals};
use sklink_project::change::{Plan, SourceChange, VerifiedChange};
use sklink_project::{Config, Project};

use self::initial_config::InitialConfig;
use self::proposals::KindName;
use super::build::HostName;
use crate::context::{Context, Status};
use crate::output::{self, Format, format_count, sanitize_text};

/// Write a short sklink.toml, and propose one source for what the repository states twice
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink init                      Write sklink.toml, unless it exists, and list the proposals
  sklink init --host claude        Also build into .claude/skills
  sklink init --apply --dry-run    Show the proposals as a patch
  sklink init --apply value list   Write those for versions, counts and indexes")]
pub(crate) struct Args {
    /// A host whose directory to build into (repeatable)
    #[arg(long, value_enum)]
    host: Vec<HostName>,

    /// Write the proposals too, or only those of these kinds
    #[arg(long, value_name = "KIND", value_enum, num_args = 0.., value_delimiter = ',')]
    apply: Option<Vec<KindName>>,

    /// Write nothing; print the file, or with --apply a patch
    #[arg(long)]
    dry_run: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        output::drift::run_with_json_error(self.format, "written", || {
            let (config, project) = (self.create_config(&*context.open_project()?)?, context.open_all_skills()?);
            let mut change = config.as_ref().map_or(Ok(VerifiedChange::default()), |config| {
                let mut change = SourceChange::default();
                change.create_file(Config::FILE, config.to_toml());
                change.verify_without_diagnostics(&project)
            })?;
            // The proposals depend on the sources and the layout of the new configuration.
            let configured = change.get_changed_project().unwrap_or(&project);
            let mut proposals = find_proposals(configured)?;
            if let Some(kinds) = &self.apply {
                proposals
                    .retain(|proposal| kinds.is_empty() || kinds.iter().any(|kind| kind.to_kind() == proposal.kind));
                if !proposals.is_empty() {
                    change.append_change(plan_proposals(configured, &proposals)?);
                }
            }
            let plan = Plan { change, ..Plan::default() };
            if self.apply.is_none() && self.format == Format::Human {
                self.write_config(&project, config.as_ref(), &plan.change)?;
            } else {
                let verb = if self.dry_run { "Would apply" } else { "Applied" };
                let summary = format!("{verb} {}", format_count(proposals.len(), "proposal"));
                let reply = json!({"proposals": proposals::convert_proposals(&proposals)});
                output::plan::apply_plan_with_summary(&project, &plan, self.dry_run, self.format, &summary, reply)?;
            }
            if self.format == Format::Human {
                config.iter().for_each(print_omitted_skills);
                proposals::print_proposals(&proposals, self.apply.is_some() && !self.dry_run);
                if !self.dry_run {
                    print_next_steps(&*context.open_project()?)?;
                }
            }
            Ok(Status::Success)
        })
    }

    /// Returns `None` if `project` has a configuration.
    fn create_config(&self, project: &Project) -> anyhow::Result<Option<InitialConfig>> {
        if project.root().join(Config::FILE).symlink_metadata().is_ok() {
            if !self.host.is_empty() {
                bail!("{} exists already; add `hosts` to it by hand", Config::FILE);
            }
            return Ok(None);
        }
        let (db, hosts) = (project.db(), HostName::to_hosts(&self.host));
        for host in &hosts {
            if let Some(source) = db
                .documents()
                .iter()
                .find(|it| paths::strip_directory(host.get_skills_directory(), it.get_path(db)).is_some())
            {
                bail!(
                    "{} holds the source {}, so it cannot be an output; move the sources to skills/ first",
                    host.get_skills_directory(),
                    source.get_path(db)
                );
            }
        }

        Ok(Some(InitialConfig::new(project, hosts)))
    }

    fn write_config(
        &self,
        project: &Project,
        config: Option<&InitialConfig>,
        change: &VerifiedChange,
    ) -> anyhow::Result<()> {
        match config {
            None => output::print_note(format_args!("Kept {}, which exists already.", Config::FILE)),
            Some(config) if self.dry_run => output::print_raw(config.to_toml().as_bytes())?,
            Some(_) => {
                output::plan::write_change(project, change)?;
                output::print_note(format_args!("Wrote {}.", Config::FILE));
            }
        }
        Ok(())
    }
}

fn print_omitted_skills(config: &InitialConfig) {
    for (directory, count) in &config.excluded_counts {
        let (skills, directory) = (format_count(*count, "skill"), sanitize_text(directory));
        output::print_note(format_args!(
            "Left out {skills} in {directory}/; to build them, add the directory to `sources`."
        ));
    }
}

fn print_next_steps(project: &Project) -> anyhow::Result<()> {
    let db = project.db();
    let count = |kind| db.documents().iter().filter(|document| document.kind(db) == kind).count();
    let (skills, ignored) = (count(Kind::Skill), output::format_ignored_note(project.ignored_skill_count()));
    output::print_note(format_args!(
        "Found {} and {}.{ignored}",
        format_count(skills, "skill"),
        format_count(count(Kind::Catalog), "catalog")
    ));
    if let Some(advice) = installers::get_installer_warning(project) {
        output::print_note(format_args!("\n{advice}"));
    }
    let steps: &[_] = match skills {
        0 => &[("sklink new NAME", "Create the first skill")],
        _ => &[
            ("sklink drift", "Find copied rules that fell behind"),
            ("sklink duplicates", "Find identical files and sections"),
            ("sklink check", "Find broken links and front matter"),
            ("sklink stats", "See what each skill costs in context"),
            ("sklink build", "Compile the skills"),
        ],
    };
    let lines: String = steps.iter().map(|(command, purpose)| format!("  {command:<20}{purpose}\n")).collect();
    Ok(output::print_styled(&format!("\nNext:\n{lines}"))?)
}
