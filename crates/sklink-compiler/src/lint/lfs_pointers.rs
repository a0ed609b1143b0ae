//! Files that Git LFS has not replaced with their content.

use super::context::Lint;
use crate::{Code, Db, Diagnostic, File, Location, is_markdown, read_text};

const POINTER_START: &str = "version https://git-lfs.github.com/spec/";

impl Lint<'_> {
    pub(super) fn check_lfs_pointers(&mut self) {
        if !self.is_enabled(Code::LfsPointer) {
            return;
        }
        for resource in self.document.resources(self.db) {
            let file = self.db.intern_file(&resource.path);
            // The other lints have read a page or a script already.
            let is_pointer = if is_markdown(&resource.name) || super::scripts::is_checked_script(resource) {
                read_text(self.db, file).is_ok_and(|decoded| decoded.text.starts_with(POINTER_START))
            } else {
                is_lfs_pointer(self.db, file)
            };
            if is_pointer {
                let message = format!("`{}` is a Git LFS pointer, so agents get it instead of the file", resource.name);
                let hint = "run `git lfs pull`; in GitHub Actions, check out with `lfs: true`";
                let location = Location::from_path(&resource.path);
                self.report_diagnostic(Diagnostic::new(Code::LfsPointer, location, message).with_hint(hint));
            }
        }
    }
}

#[salsa::tracked(returns(copy))]
fn is_lfs_pointer(db: &dyn Db, file: File) -> bool {
    file.revision(db);
    match db.source().read_range(file.path(db), (0..POINTER_START.len()).into()) {
        Ok(bytes) => bytes == POINTER_START.as_bytes(),
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => false,
        Err(_) => {
            db.mark_read_failed(file.path(db));
            false
        }
    }
}
