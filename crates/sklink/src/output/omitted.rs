//! Notes on the skills and file modes that a command leaves out.

use std::collections::BTreeMap;

use sklink_compiler::paths;
use sklink_project::Project;

use super::{format_count, print_note, sanitize_text};

const MAX_LISTED_DIRECTORIES: usize = 5;
const MAX_LISTED_PATHS: usize = 10;

/// Names the skills outside the scope of `project`. `reason` follows their count.
pub(crate) fn print_omitted_skills(project: &Project, reason: &str) {
    let skills = project.list_omitted_skills();
    let mut by_parent = BTreeMap::<_, Vec<_>>::new();
    skills
        .iter()
        .for_each(|directory| by_parent.entry(paths::get_parent(directory)).or_default().push(directory.as_str()));
    let format_group = |(parent, directories): (&&str, &Vec<&str>)| match directories[..] {
        [""] => "SKILL.md".to_owned(),
        [directory] => directory.to_owned(),
        _ => format!("{} ({})", paths::join_path(parent, "*"), directories.len()),
    };
    let mut groups: Vec<_> = by_parent.iter().take(MAX_LISTED_DIRECTORIES).map(format_group).collect();
    let remaining_count: usize = by_parent.values().skip(MAX_LISTED_DIRECTORIES).map(Vec::len).sum();
    groups.extend((remaining_count > 0).then(|| format!("and {remaining_count} more")));
    if !skills.is_empty() {
        print_note(format_args!(
            "Left out {} {reason}: {}.",
            format_count(skills.len(), "skill"),
            sanitize_text(&groups.join(", "))
        ));
    }
}

/// Names the paths that each output with plugins leaves out, visible directories first. `is_verbose` lists all of them.
pub(crate) fn print_omitted_paths(paths_by_output: &BTreeMap<String, Vec<String>>, is_verbose: bool) {
    let mut outputs_by_paths = BTreeMap::<_, Vec<_>>::new();
    paths_by_output.iter().for_each(|(output, paths)| outputs_by_paths.entry(paths).or_default().push(output.as_str()));
    for (paths, outputs) in &outputs_by_paths {
        let mut listed: Vec<_> = paths.iter().map(String::as_str).collect();
        listed.sort_by_key(|path| (path.starts_with('.'), !path.ends_with('/'), path.matches('/').count()));
        listed.truncate(if is_verbose { usize::MAX } else { MAX_LISTED_PATHS });
        let others = match paths.len() - listed.len() {
            0 => String::new(),
            count => format!(" and {count} more (`--verbose` lists them)"),
        };
        print_note(sanitize_text(&format!("Left out of {}: {}{others}.", outputs.join(", "), listed.join(", "))));
    }
    if !outputs_by_paths.is_empty() {
        print_note("No plugin refers to these. To ship one, list it under `include` in `[plugin]`.");
    }
}

/// Names those of the written `executables` that git would commit without the executable bit.
pub(crate) fn print_missing_modes(project: &Project, executables: &[String]) {
    if executables.is_empty() {
        return;
    }
    let paths = project.filter_non_executable(executables.to_vec());
    if !paths.is_empty() {
        print_note(
            "Git ignores file modes here. To commit these files as executable, pass them to `git add --chmod=+x`:",
        );
        paths.iter().for_each(|path| print_note(format_args!("  {}", sanitize_text(path))));
    }
}
