//! The diagnostics of a whole project.

use sklink_compiler::{Code, Diagnostic, Location, apply_lint_levels, check_all};

use crate::lints::group_diagnostics;
use crate::project::Project;
use crate::real_path;

impl Project {
    /// Returns every diagnostic, sorted by location.
    pub fn collect_diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.collect_ungrouped_diagnostics();
        group_diagnostics(&mut diagnostics);
        diagnostics
    }

    /// Like [`Project::collect_diagnostics`], but lists each of the warnings that share a cause.
    pub fn collect_ungrouped_diagnostics(&self) -> Vec<Diagnostic> {
        let _span = tracing::debug_span!("collect_diagnostics").entered();
        let mut diagnostics = check_all(&self.db);
        diagnostics.extend(self.run_project_lints());
        diagnostics.extend(self.config.targets.keys().filter_map(|name| self.resolve_target_output(name).err()));
        diagnostics.extend(self.check_values());
        diagnostics.extend(self.db.documents().is_empty().then(|| self.create_no_skills_error()));
        self.add_scan_problems(diagnostics)
    }

    /// Adds the project-level diagnostics to `diagnostics` and sorts them.
    pub fn finalize_diagnostics(&self, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut diagnostics = self.add_scan_problems(diagnostics);
        group_diagnostics(&mut diagnostics);
        diagnostics
    }

    fn add_scan_problems(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut own = self.last_scan.problems.clone();
        own.extend(self.check_target_patterns());
        apply_lint_levels(&self.db, &mut own);
        diagnostics.append(&mut own);
        diagnostics.retain(|diagnostic| self.is_in_selected_target(diagnostic));
        diagnostics.sort();
        diagnostics.dedup();
        diagnostics
    }

    /// The error for a project without a document.
    pub fn create_no_skills_error(&self) -> Diagnostic {
        let directories: Vec<_> =
            self.roots.skills.iter().map(|root| real_path::to_absolute_path(self.root(), root).into_string()).collect();
        let ignored_count = self.ignored_skill_count();
        Diagnostic::new(
            Code::NoSkills,
            Location::from_path("."),
            format!("there is no SKILL.md under {}", directories.join(" or ")),
        )
        .with_hints((ignored_count > 0).then(|| format!("git ignores {ignored_count}, so they are left out")))
        .with_hint("name the project's directory with `-C`, or the skills' directories under `sources` in sklink.toml")
    }
}
