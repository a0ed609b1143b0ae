//! Matches of the patterns in `[lints.physical_ids]`.

use super::context::Lint;
use crate::parse::get_content;
use crate::{Code, Page};

impl Lint<'_> {
    pub(super) fn check_physical_ids(&mut self, page: Page) {
        for (label, pattern) in &self.lints.physical_ids {
            for id in pattern.0.find_iter(get_content(self.db, page.file)).filter(|id| !id.is_empty()) {
                let message = format!("`{}` is a physical id ({label})", id.as_str());
                let hint =
                    "write its name, and have the agent look the id up: ids change, and differ between workspaces";
                self.report_diagnostic(
                    self.create_diagnostic(Code::PhysicalId, page.file, id.range(), message).with_hint(hint),
                );
            }
        }
    }
}
