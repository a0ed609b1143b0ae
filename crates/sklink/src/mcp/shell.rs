//! Shell mode: the runtime's shell, and a compiled copy of the skills for its commands to use.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use rmcp::model::{JsonObject, SKILL_MD};
use sklink_build::{BuildOptions, BuildReport, Builder};
use sklink_compiler::{Layout, Resolved, get_selected_edition, lookup_name};
use sklink_project::{Changes, Project};
use sklink_runtime::Error;
use sklink_runtime::shell::Shell;
use sklink_runtime::tools::{ACTIVATE_SKILL, Tool, ToolSpec, Wording};
use tempfile::TempDir;

pub(crate) struct ShellMode {
    tool: Tool,
    directory: Utf8PathBuf,
    compiler: Mutex<(Project, Builder)>,
    /// Each command holds the read lock. The `TempDir` owns `directory`, which no other build writes to.
    in_use: RwLock<Option<TempDir>>,
}

impl ShellMode {
    pub(super) const TOOL: &str = Shell::TOOL;

    /// Commands run in this process's working directory, which the host chooses.
    pub(crate) fn new(mut project: Project, target: Option<String>) -> anyhow::Result<Self> {
        let temp_directory = tempfile::Builder::new()
            .prefix("sklink-skills-")
            .tempdir()
            .context("cannot make a directory for the skills")?;
        let directory = Utf8Path::from_path(temp_directory.path())
            .context("the temporary directory's path is not UTF-8")?
            .to_owned();
        let builder = Builder::new(
            &mut project,
            BuildOptions {
                out: vec![directory.clone()],
                targets: Vec::from_iter(target),
                force: true,
                ..BuildOptions::default()
            },
        );
        let description = format!(
            "Runs a shell command, such as a skill's script. `{ACTIVATE_SKILL}` tells where a skill's files are."
        );
        let tool = Shell::new(std::env::current_dir()?)
            .worded_tool(Wording::default().description(Self::TOOL, description))?;
        Ok(Self {
            tool,
            directory,
            compiler: Mutex::new((project, builder)),
            in_use: RwLock::new(Some(temp_directory)),
        })
    }

    pub(super) fn create_spec(&self) -> ToolSpec {
        self.tool.spec().clone()
    }

    /// The location note that an activation of `skill` appends.
    pub(super) fn describe_location(&self, skill: &str) -> Result<String, Error> {
        let (compiler, report) = self.build_skills();
        let (project, _) = &*compiler;
        let target = get_selected_edition(project.db()).get_spec(project.db());
        let directory = match (
            target.map_or(project.config().layout, |spec| spec.layout),
            lookup_name(project.db(), skill, None),
        ) {
            (Layout::Mirror, Resolved::One(document)) => self.directory.join(document.get_directory(project.db())),
            (Layout::Plugin, _) => self.directory.join("skills").join(skill),
            _ => self.directory.join(skill),
        };
        if !directory.join(SKILL_MD).is_file() {
            return Err(Error::Broken { name: skill.to_owned(), diagnostics: report.diagnostics });
        }
        Ok(format!("\n\nFor `{}`, this skill's paths are relative to `{directory}`.", Self::TOOL))
    }

    pub(super) fn run_command(&self, arguments: JsonObject) -> Result<String, Error> {
        let temp_directory = self.in_use.read().unwrap_or_else(PoisonError::into_inner);
        temp_directory.as_ref().ok_or_else(|| Error::ToolFailed("the server is stopping".into()))?;
        drop(self.build_skills());
        self.tool.call(&arguments.into())
    }

    /// Waits for running commands, which would otherwise outlive their timeout, and removes the output directory.
    pub(super) fn shut_down(&self) {
        self.in_use.write().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn build_skills(&self) -> (MutexGuard<'_, (Project, Builder)>, BuildReport) {
        let mut compiler = self.compiler.lock().unwrap_or_else(PoisonError::into_inner);
        let (project, builder) = &mut *compiler;
        let config_error = project.apply_changes(&Changes::from_rescan()).err();
        let mut report = builder.build_project(project);
        report.diagnostics.extend(config_error);
        (compiler, report)
    }
}
