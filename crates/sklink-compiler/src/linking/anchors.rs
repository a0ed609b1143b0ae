//! Same-page links. Includes merge headings into one page, where a repeated title gets a numbered anchor, so each link
//! is rewritten to the anchor that its heading has in the output.

use sklink_syntax::{Edit, Markdown};

use super::link_diagnostic::LinkDiagnostic;
use super::linker::Linker;
use super::page::{Origin, OutputPage, PendingLink};
use crate::included_text::{HeadingPosition, IncludedText, iter_fragment_links, list_heading_anchors};
use crate::{Code, index_anchors, paths};

/// The anchors that a text's headings have in the output page.
pub(super) struct OutputAnchors {
    /// The anchor of the last heading before the text.
    pub(super) preceding: Option<String>,
    /// The anchor of each of the text's headings.
    pub(super) own: Vec<String>,
}

impl Linker<'_> {
    /// Returns the edits for the links of a whole file, whose `outline` has its parameters substituted.
    pub(super) fn retarget_page_links(
        &self,
        origin: &Origin,
        outline: &Markdown,
        anchors: &OutputAnchors,
    ) -> Vec<Edit> {
        let (db, file) = (self.db, origin.page.file);
        let edits = iter_fragment_links(outline).filter_map(|(link, fragment)| {
            let index = index_anchors(db, file).find_heading(&fragment)?;
            let anchor = anchors.own.get(index).filter(|anchor| **anchor != list_heading_anchors(db, file)[index])?;
            Some(Edit::new(link.range.clone(), format!("#{anchor}")))
        });
        edits.collect()
    }

    /// Returns the edits for the links of `included`, whose `outline` has its parameters substituted.
    pub(super) fn retarget_included_links(
        &mut self,
        output_page: &mut OutputPage,
        origin: &Origin,
        included: &IncludedText,
        outline: &Markdown,
        anchors: &OutputAnchors,
    ) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (link, fragment) in iter_fragment_links(outline) {
            let Some(target) = included.fragments.get(&fragment) else { continue };
            let anchor = match target.position {
                HeadingPosition::Inside(index) => anchors.own.get(index),
                // A tracked copy is read in place, so its other links refer to the file that contains it.
                _ if output_page.is_in_tracked_copy => None,
                HeadingPosition::Omitted if output_page.anchors.contains_key(&target.anchor) => None,
                HeadingPosition::Omitted => anchors.preceding.as_ref(),
                HeadingPosition::Outside => {
                    let file_name = paths::get_file_name(origin.page.name);
                    let message = format!("the included text links to `#{fragment}`, a heading that is not included");
                    let hint = format!("include that section too, or write the link as `{file_name}#{fragment}`");
                    output_page.pending_links.push(PendingLink {
                        file: origin.page.file,
                        anchor: target.anchor.clone(),
                        trace: self.trace.clone(),
                        diagnostic: LinkDiagnostic::new(Code::DeadAnchor, message).with_hint(hint),
                    });
                    None
                }
            };
            let Some(anchor) = anchor.filter(|anchor| **anchor != target.anchor) else { continue };
            if output_page.is_in_tracked_copy {
                let message = format!("the tracked copy links to `#{fragment}`, but here that heading is `#{anchor}`");
                let hint = "rename one of the headings that have the same title".to_owned();
                self.report_diagnostic(LinkDiagnostic::new(Code::DeadAnchor, message).with_hint(hint));
            } else {
                edits.push(Edit::new(link.range.clone(), format!("#{anchor}")));
            }
        }
        edits
    }

    /// Reports the pending links whose headings are not in the completed `output_page`.
    pub(super) fn check_pending_links(&mut self, output_page: &mut OutputPage) {
        for PendingLink { file, anchor, trace, diagnostic } in std::mem::take(&mut output_page.pending_links) {
            if output_page.anchors.get(&anchor) != Some(&file) {
                let current_trace = std::mem::replace(&mut self.trace, trace);
                self.report_diagnostic(diagnostic);
                self.trace = current_trace;
            }
        }
    }
}
