//! Symlink policy: a target must be inside the project or inside the skill's canonical directory.

use std::io::{self, ErrorKind};
use std::sync::atomic::Ordering;

use camino::Utf8Path;
use sklink_compiler::{Code, find_host_directory, paths};

use super::names::is_private_name;
use super::result::Scan;
use super::scanner::{Directory, Scanner};
use crate::file_system::FileKind;

/// The limit on directory symlinks followed below other directory symlinks, whose number can grow exponentially.
const MAX_NESTED_LINKS: usize = 50_000;

impl Scanner<'_> {
    /// Adds the target of the symlink at `path` if it is a file, or returns it if it is a directory.
    pub(super) fn follow_symlink(&self, directory: &Directory, path: String, scan: &mut Scan) -> Option<Directory> {
        let name = paths::get_file_name(&path);
        let resolved = self.file_system.canonicalize_path(&directory.real.join(name));
        let resolved = resolved.and_then(|real| io::Result::Ok((self.file_system.read_symlink_metadata(&real)?, real)));
        let (mut metadata, real) = match resolved {
            Ok(target) => target,
            Err(error) => {
                // A cycle of symlinks has no stable `ErrorKind`, so only a permission error is told from a missing target.
                match error.kind() {
                    ErrorKind::PermissionDenied => self.report_read_error(directory, &path, &error, scan),
                    _ if directory.document.is_none() && find_host_directory(&path).is_some() => {
                        let (message, hint) = (
                            format!("hosts skip `{path}`: it is a symlink to nothing"),
                            "correct its target, or delete it",
                        );
                        scan.report_problem(Code::SkippedByHost, &path, message, hint);
                    }
                    _ => self.report_rejected_symlink(directory, &path, "it is a symlink to nothing", scan),
                }
                return None;
            }
        };
        let is_directory = metadata.kind == FileKind::Directory;
        if let Some(reason) = self.find_rejection_reason(directory, &path, &real, is_directory) {
            self.report_rejected_symlink(directory, &path, reason, scan);
            return None;
        }
        let generated = self.generated.find_enclosing_output(self.file_system, &real);
        if !is_directory {
            if self.collects_file(directory, name) && !generated.is_some_and(|listed| listed.contains(&real)) {
                if directory.rules.repository.as_ref().is_some_and(|outer| real.starts_with(&outer.top_directory)) {
                    self.apply_index_mode(&directory.rules, || real.clone(), &mut metadata);
                }
                scan.directories.extend(real.parent().map(Utf8Path::to_string));
                scan.links.push((path.clone(), real));
                self.add_file(path, &metadata, scan);
            }
            return None;
        }
        let is_source = |root: &str| real.starts_with(self.root.join(root));
        if directory.document.is_none() && self.skipped_roots.is_some_and(|roots| roots.iter_roots().any(is_source)) {
            return None;
        }
        if !directory.link_parents.is_empty()
            && self.nested_link_count.fetch_add(1, Ordering::Relaxed) >= MAX_NESTED_LINKS
        {
            self.report_link_limit(&path, scan);
            return None;
        }
        let (rules, is_ignored) = self.git.load_rules_at(&real);
        let is_ignored = is_ignored && self.git.is_tracked(&rules, &real);
        let mut target = Directory { rules, generated, ..directory.create_child(path, real, is_ignored) };
        target.link_parents.push(directory.real.clone());
        Some(target)
    }

    fn report_rejected_symlink(&self, directory: &Directory, path: &str, reason: &str, scan: &mut Scan) {
        let (name, hint) = (paths::get_file_name(path), "put the file itself here, or link to one in the project");
        if self.roots.get_entry_kind(&directory.path, name).is_some()
            && directory.document.as_deref() == Some(&directory.real)
        {
            scan.report_problem(Code::Unreadable, path, format!("cannot use `{name}`: {reason}"), hint);
        } else if directory.document.is_some() || self.roots.is_in_dedicated_root(path) {
            scan.report_withheld_file(path, reason, hint);
        }
    }

    fn report_link_limit(&self, path: &str, scan: &mut Scan) {
        let is_symlink = |ancestor: &&str| {
            let metadata = self.file_system.read_symlink_metadata(&self.root.join(ancestor));
            metadata.is_ok_and(|metadata| metadata.kind == FileKind::Symlink)
        };
        let location = paths::iter_ancestors(path).skip(1).find(is_symlink).unwrap_or(path);
        let message =
            format!("over {MAX_NESTED_LINKS} symlinked directories are nested below other symlinked directories");
        scan.report_problem(Code::OverLimit, location, message, "link to each directory once");
    }

    fn find_rejection_reason(
        &self,
        directory: &Directory,
        path: &str,
        real: &Utf8Path,
        is_directory: bool,
    ) -> Option<&'static str> {
        let in_own_directory = directory.document.as_ref().and_then(|own| real.strip_prefix(&**own).ok());
        let known_part = in_own_directory.or(real.strip_prefix(self.root).ok());
        // Outside a document, a directory symlink leads only to skills, each with its own canonical directory.
        let leads_to_skills = is_directory && directory.document.is_none();
        let is_skill = || {
            self.roots.get_entry_kind(path, "SKILL.md").is_some() && self.file_system.has_path(&real.join("SKILL.md"))
        };
        let is_collection =
            || !self.collects_all_files && (self.roots.is_in_dedicated_root(path) || path.ends_with("skills"));

        if is_directory
            && directory.link_parents.iter().chain([&directory.real]).any(|ancestor| ancestor.starts_with(real))
        {
            Some("it is a symlink to a directory that contains it")
        } else if known_part.is_none() && !(leads_to_skills && (is_collection() || is_skill())) {
            Some("it is a symlink that leaves the project")
        } else if known_part.unwrap_or(real).iter().any(is_private_name) {
            Some("it is a symlink to a path that may contain secrets")
        } else if real.starts_with(self.root.join(self.default_output)) {
            Some("it is a symlink into the output")
        } else if !leads_to_skills && in_own_directory.is_none() && self.git.is_ignored_and_untracked(real) {
            Some("it is a symlink to a path that git ignores")
        } else {
            None
        }
    }
}
