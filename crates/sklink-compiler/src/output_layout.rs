//! Where each layout puts a skill.

use crate::target::TargetSettings;
use crate::{Db, Document, Layout, Library, get_name, list_targets};

/// Returns the directory of `skill` in an output with `layout`.
pub fn get_output_directory(db: &dyn Db, skill: Document, layout: Layout) -> &str {
    match layout {
        Layout::Flat => get_name(db, skill),
        Layout::Mirror => skill.get_directory(db),
        Layout::Plugin => format_plugin_directory(db, skill),
    }
}

#[salsa::tracked(returns(deref))]
fn format_plugin_directory(db: &dyn Db, skill: Document) -> String {
    format!("skills/{}", get_name(db, skill))
}

/// Whether every output has the files of the plugin around `skill`, at the same relative paths as the sources.
pub(crate) fn is_shipped_with_plugin(db: &dyn Db, skill: Document) -> bool {
    let targets = list_targets(db);
    let has_default_output = targets.is_empty() || TargetSettings::get(db).has_default_output(db);
    let layouts = targets.iter().map(|target| target.spec(db).layout);
    layouts.chain(has_default_output.then(|| Library::get(db).layout(db))).all(|layout| match layout {
        Layout::Flat => false,
        Layout::Mirror => skill.plugin(db).is_some(),
        Layout::Plugin => format_plugin_directory(db, skill) == skill.get_directory(db),
    })
}
