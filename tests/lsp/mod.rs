//! `sklink lsp`, over standard input and output.

mod actions;
mod client;
mod completion;
mod diagnostics;
#[cfg(target_os = "linux")]
mod inputs;
mod navigation;
mod protocol;
mod rename;
mod shared_files;
mod values;

use crate::support::{TestProject, format_document, format_link};

const HOST: &str = "skills/host/SKILL.md";
const JOBS: &str = "skills/jobs/SKILL.md";

/// Creates a project in which `host` has one link of each kind to `jobs`.
fn create_linked_tree() -> TestProject {
    let host = [
        "# Host\n\n😀 See [memory](../jobs/SKILL.md#memory-check) and run `../jobs/scripts/run.sh`.\n".to_owned(),
        format_link("call: jobs\nwhen: a job is large"),
        "> 1. Then:\n>    ```link\n>    include: \"jobs\" # shared\n>    section: Memory check\n>    ```\n".to_owned(),
        format_link("{include: jobs, section: Linux > Setup}"),
        format_link("pick: catalog\naxis:\n  - light"),
    ];
    let jobs = "# Jobs\n\n## Memory check\n\nKeep 2 GB free.\n\n## Linux\n\n### Setup\n\nUse apt.\n\n## Mac\n\n### Setup\n\nUse brew.";
    let tree = TestProject::with_skills(&[("host", &host.join("\n")), ("jobs", jobs)]);
    tree.write_file("skills/jobs/scripts/run.sh", "true\n");
    tree.write_file("skills/jobs/references/limits.md", "# Limits\n\n## Disk\n\nKeep 9 GB free.\n");
    tree.write_file(
        "catalogs/neon.md",
        format_document("neon", "Magenta.").replace("\n---\n\n", "\naxis: [light]\n---\n\n"),
    );
    tree
}
