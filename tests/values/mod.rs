//! `[values]`.

mod drift;
mod placeholders;
mod settings;
mod sync;

use crate::support::TestProject;

const PYTHON: &str = "[values.python]\nvalue = \"3.14\"\npatterns = [\"Python {}\"]\n";
const SETUP: &str = "skills/setup/SKILL.md";

fn create_project(config: &str, setup_body: &str) -> TestProject {
    let project = TestProject::with_skills(&[("setup", setup_body), ("other", "Do it.")]);
    project.write_file("sklink.toml", config);
    project
}
