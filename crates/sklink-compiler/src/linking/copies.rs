//! The expected text of each tracked copy in a file.

use super::link_diagnostic::LinkSite;
use super::linker::Linker;
use super::page::{Origin, OutputPage};
use super::pins::Pins;
use super::plan::Plan;
use crate::{Db, Diagnostic, File, Page, find_owner, parse_outline, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SplicedCopy {
    /// Its index among the file's directives.
    pub directive: usize,
    /// The source's current text as the linker splices it there, with LF line ends and no list or quote prefix.
    pub text: Result<String, Vec<Diagnostic>>,
    /// The text references resources that only a build emits, or contains a pick block.
    pub needs_build: bool,
}

/// Works on any Markdown file, in a document or not.
#[salsa::tracked(returns(deref))]
pub fn expand_tracked_copies(db: &dyn Db, file: File) -> Vec<SplicedCopy> {
    let outline = parse_outline(db, file);
    if outline.directives.iter().all(|directive| directive.copy.is_none()) {
        return Vec::new();
    }
    let (path, pins) = (file.path(db), Pins::default());
    let owner = find_owner(db, path);
    let name = owner
        .and_then(|owner| paths::strip_directory(owner.get_directory(db), path))
        .unwrap_or(paths::get_file_name(path));
    let (plan, origin) = (Plan::new(&pins), Origin { owner, page: Page { name, file }, section: None });
    let (mut linker, mut output_page) = (Linker::new(db, owner, None, &plan), OutputPage::new(name, false));
    linker.begin_page(&mut output_page, &origin, outline);

    let mut copies = Vec::new();
    // Link blocks are expanded too, since they allocate footnote labels.
    for (ordinal, directive) in outline.directives.iter().enumerate() {
        linker.trace = vec![LinkSite { file, section: None, ordinal }];
        let level = outline.find_heading_above(directive.range.start).map_or(0, |heading| heading.level);
        let text = linker.expand_directive(&mut output_page, &origin, directive, level);
        let diagnostics = std::mem::take(&mut linker.linked.diagnostics);
        let errors: Vec<_> = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
            .map(|diagnostic| diagnostic.to_file_diagnostic(&linker.tracker, file))
            .collect();
        let needs_build =
            std::mem::take(&mut linker.external_file_count) + std::mem::take(&mut linker.open_blocks).len() > 0;
        if directive.copy.is_some() {
            copies.push(SplicedCopy {
                directive: ordinal,
                text: text.filter(|_| errors.is_empty()).ok_or(errors),
                needs_build,
            });
        }
    }
    copies
}
