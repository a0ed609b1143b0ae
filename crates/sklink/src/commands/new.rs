use std::collections::BTreeMap;

use anyhow::{Context as _, anyhow, bail, ensure};
use sklink_compiler::{Db, Kind, get_name, paths};
use sklink_project::Project;
use sklink_project::change::{check_writable, create_new_file};
use sklink_syntax::name::{MAX_LENGTH, is_well_formed, to_nfc, to_slug};
use sklink_syntax::yaml;

use crate::context::{Context, Status};
use crate::output::{self, sanitize_text};

/// Create a skill or a catalog
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink new release-notes -d \"Write release notes. Use when a version is tagged.\"
  sklink new house-style --catalog
  sklink new neon --catalog --axis light.setup
  sklink new deploy --in plugins/ops/skills")]
pub(crate) struct Args {
    /// Lowercase letters and digits, with single hyphens
    #[arg(value_parser = parse_name)]
    name: String,

    /// What it does and when to use it; agents select skills by this text
    #[arg(long, short, value_name = "TEXT")]
    description: Option<String>,

    /// Create a catalog: text for skills to include or pick
    #[arg(long)]
    catalog: bool,

    /// An axis on which pick blocks offer the catalog (repeatable)
    #[arg(long, requires = "catalog")]
    axis: Vec<String>,

    /// The directory to create it in [default: the directory with the most skills]
    #[arg(long = "in", value_name = "DIR")]
    parent_directory: Option<String>,
}

fn parse_name(argument: &str) -> Result<String, String> {
    let name = to_nfc(argument).into_owned();
    let suggestion = Some(to_slug(&name)).filter(|slug| is_well_formed(slug)).map(|slug| format!("; try `{slug}`"));
    let rule = format!("a name is up to {MAX_LENGTH} lowercase letters and digits, with single hyphens");
    if is_well_formed(&name) { Ok(name) } else { Err(rule + &suggestion.unwrap_or_default()) }
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let project = context.open_project()?;
        let (db, kind) = (project.db(), if self.catalog { Kind::Catalog } else { Kind::Skill });
        if let Some(other) = db.documents().iter().find(|&&other| get_name(db, other) == self.name) {
            bail!("`{}` is already the name of {}", self.name, other.get_path(db));
        }
        let directory = self
            .parent_directory
            .as_ref()
            .map_or_else(|| get_default_directory(&project, kind), |it| it.replace('\\', "/"));
        let file = if self.catalog { format!("{}.md", self.name) } else { format!("{}/SKILL.md", self.name) };
        let path = paths::resolve_path(&directory, &file);
        ensure!(!directory.starts_with('/'), "`--in` takes a path from the project's directory");
        self.create_document(&project, &path)?;
        output::print_styled(&format!("{}\n", sanitize_text(&path)))?;
        if self.description.is_none() {
            output::print_note("Write its `description` first: agents choose by it.");
        }
        Ok(Status::Success)
    }

    /// Writes `path`, and removes it again unless the project then finds it and all existing documents.
    fn create_document(&self, project: &Project, path: &str) -> anyhow::Result<()> {
        let file = project.root().join(path);
        let new_directories: Vec<_> = file.ancestors().skip(1).take_while(|directory| !directory.exists()).collect();
        check_writable(project, path).map_err(|reason| anyhow!("cannot create {path}: {reason}"))?;
        let remove_directories = || new_directories.iter().try_for_each(std::fs::remove_dir);
        let created = new_directories.iter().rev().try_for_each(std::fs::create_dir);
        created
            .and_then(|()| create_new_file(&file, &self.render_template()))
            .inspect_err(|_| _ = remove_directories())
            .with_context(|| format!("cannot create {path}"))?;

        let after = Project::open(project.root())?;
        let is_missing = |entry: &&str| after.db().find_document(entry).is_none();
        let mut entries = project.db().documents().iter().map(|document| document.get_path(project.db())).chain([path]);
        let Some(missing) = entries.find(is_missing) else { return Ok(()) };
        std::fs::remove_file(&file)?;
        remove_directories()?;
        let consequence =
            if missing == path { "would not be found".to_owned() } else { format!("would hide {missing}") };
        bail!(
            "{path} {consequence}; choose a directory with `--in`, or list it under `sources` or `catalogs` in sklink.toml"
        )
    }

    fn render_template(&self) -> String {
        let words = self.name.replace('-', " ");
        let first = words.ceil_char_boundary(1);
        let title = words[..first].to_uppercase() + &words[first..];
        let (description, body) = if self.catalog {
            (format!("What {words} holds."), "The rule or the reference text that several skills share.")
        } else {
            (format!("What {words} does. Use when the user asks for it."), "## Steps\n\n1. The first thing to do.")
        };
        let description = yaml::format_scalar(self.description.as_deref().map_or(&description, str::trim));
        let axes: Vec<_> = self.axis.iter().map(|axis| yaml::format_scalar(axis)).collect();
        let axes = if axes.is_empty() { String::new() } else { format!("axis: [{}]\n", axes.join(", ")) };
        format!(
            "---\nname: {}\ndescription: {description}\n{axes}---\n\n# {title}\n\n{body}\n",
            yaml::format_scalar(&self.name)
        )
    }
}

fn get_default_directory(project: &Project, kind: Kind) -> String {
    let (db, config) = (project.db(), project.config());
    let first = |directories: &Option<Vec<String>>, default: &str| {
        directories.iter().flatten().next().map_or(default, String::as_str).to_owned()
    };
    if kind == Kind::Catalog {
        return first(&config.catalogs, "catalogs");
    }
    let mut counts = BTreeMap::<_, usize>::new();
    for skill in db.documents().iter().filter(|document| document.kind(db) == Kind::Skill) {
        *counts.entry(paths::get_parent(skill.get_directory(db))).or_default() += 1;
    }
    let most_used = counts.into_iter().rev().max_by_key(|&(_, count)| count);
    most_used.map_or_else(|| first(&config.sources, "skills"), |(directory, _)| directory.to_owned())
}
