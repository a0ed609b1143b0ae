//! Cleanup after a change of `layout`, or of the default output.
//!
//! A flat build into `dist/skills` and a mirror build into `dist` write the same paths under different manifests. The
//! previous layout's files are pruned through its own manifest, so edited files stay protected.

use rustc_hash::FxHashSet;
use sklink_compiler::{Diagnostic, Layout};
use sklink_project::{Manifest, ManifestEntry, Project};

use crate::options::Destination;
use crate::output::Output;
use crate::prune::prune_output;
use crate::selection::select_documents;
use crate::{BuildOptions, BuildReport};

const FLAT_DIRECTORY: &str = "skills";

/// Prunes what this project wrote, in the other layout, to the counterpart of `destination`. With
/// `options.only`, prunes only the directories that the selected skills replace.
pub(crate) fn prune_previous_layout(
    project: &Project,
    destination: &Destination,
    options: &BuildOptions,
    report: &mut BuildReport,
) -> Result<(), Diagnostic> {
    let (real_path, layout) = (&destination.real_path, destination.layout);
    let counterpart = match (layout, real_path.parent()) {
        (Layout::Mirror | Layout::Plugin, _) => real_path.join(FLAT_DIRECTORY),
        (Layout::Flat, Some(parent)) if real_path.ends_with(FLAT_DIRECTORY) => parent.to_owned(),
        (Layout::Flat, _) => return Ok(()),
    };
    if !counterpart.join(Manifest::FILE).exists()
        || project.resolve_output_directory(&counterpart).as_ref() != Ok(&counterpart)
    {
        return Ok(());
    }
    // The mirror layout keeps a source's path, and the flat layout writes one directory per name.
    let has_other_layout = |directory: &str, entry: &ManifestEntry| match layout {
        Layout::Mirror | Layout::Plugin => directory != entry.source,
        Layout::Flat => directory.is_empty() || directory.contains('/'),
    };
    let mut selected_paths = FxHashSet::default();
    for document in select_documents(project.db(), &options.only, std::slice::from_ref(destination))? {
        selected_paths.extend(destination.get_skill_directory(project.db(), document).map(|it| real_path.join(it)));
    }
    let is_stale = |directory: &str, entry: &ManifestEntry| {
        has_other_layout(directory, entry)
            && (options.only.is_empty() || selected_paths.contains(&counterpart.join(directory)))
    };
    let mut output = Output::open_directory(project, &counterpart, options, None)?;
    prune_output(project, &mut output, destination.edition, is_stale, report);
    output.save_or_remove_manifest()
}

/// Prunes what this project wrote to `dist` inside a host's skills directory, if `destination` is the default output
/// beside that directory. With `options.only`, prunes nothing.
pub(crate) fn prune_previous_default(
    project: &Project,
    destination: &Destination,
    options: &BuildOptions,
    report: &mut BuildReport,
) -> Result<(), Diagnostic> {
    let default_path = project.config().get_default_output();
    let relocated_path = project.relocate_default_output(default_path);
    if relocated_path == default_path
        || !options.only.is_empty()
        || project.resolve_output_directory(relocated_path.as_ref()).as_ref() != Ok(&destination.real_path)
    {
        return Ok(());
    }
    let parent = project.root().join("dist");
    for previous_path in [parent.join(FLAT_DIRECTORY), parent.clone()] {
        if previous_path.join(Manifest::FILE).exists()
            && project.resolve_output_directory(&previous_path).as_ref() == Ok(&previous_path)
        {
            let mut output = Output::open_directory(project, &previous_path, options, None)?;
            prune_output(project, &mut output, destination.edition, |_, _| true, report);
            output.save_or_remove_manifest()?;
            // This fails unless the directory is empty.
            let _ = (!options.check).then(|| std::fs::remove_dir(&parent));
        }
    }
    Ok(())
}
