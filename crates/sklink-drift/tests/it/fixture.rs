//! A project with a git history, and its findings as lines of text.

use camino::Utf8PathBuf;
use sklink_drift::{Options, PassageLocation, Repair, Report, Scope, detect_drift};
use sklink_fixture::{TestDirectory, format_document};
use sklink_project::Project;

pub(crate) const RULE: &str =
    "Wait at most 30 seconds for the lock, and tell the person who asked when the queue is longer than five jobs.";
pub(crate) const NO_FINDINGS: [&str; 0] = [];

pub(crate) fn format_rule(seconds: &str) -> String {
    RULE.replace("30", seconds)
}

/// A file is named by its path, or by the name of a skill. A name that starts with `catalog` is a declared source.
#[derive(Default)]
pub(crate) struct HistoryFixture {
    pub(crate) directory: TestDirectory,
}

impl HistoryFixture {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        Self::default().with_commit("Add skills", files)
    }

    /// Writes `files` without a commit. An empty text deletes the file or the skill.
    pub(crate) fn with_files(self, files: &[(&str, &str)]) -> Self {
        for &(name, text) in files {
            match (name.contains('.'), text) {
                (true, "") => self.directory.remove_path(name),
                (false, "") => self.directory.remove_path(&format!("skills/{name}")),
                (true, _) => self.directory.write_file(name, text),
                _ if name.starts_with("catalog") => {
                    self.directory.write_file(&format!("catalogs/{name}.md"), format_document(name, text));
                }
                _ => self.directory.write_skill(name, text),
            }
        }
        self
    }

    pub(crate) fn with_commit(self, subject: &str, files: &[(&str, &str)]) -> Self {
        let fixture = self.with_files(files);
        fixture.directory.commit_all(subject);
        fixture
    }

    pub(crate) fn get_root(&self) -> Utf8PathBuf {
        self.directory.get_root().try_into().unwrap()
    }

    pub(crate) fn create_report(&self, scope: Scope, since: Option<&str>) -> Report {
        let options = Options { scope, no_history: false, since: since.map(str::to_owned) };
        detect_drift(&Project::open(&self.get_root()).unwrap(), &options).unwrap()
    }

    pub(crate) fn run_audit(&self) -> Vec<String> {
        format_findings(&self.create_report(Scope::Usual, None))
    }

    pub(crate) fn run_full_audit(&self) -> Vec<String> {
        format_findings(&self.create_report(Scope::All, None))
    }

    pub(crate) fn check_last_commit(&self) -> Vec<String> {
        format_findings(&self.create_report(Scope::Usual, Some("HEAD~1")))
    }

    /// Returns the current text and the repair of each stale range.
    pub(crate) fn list_repairs(&self, since: Option<&str>) -> Vec<(String, Repair)> {
        let report = self.create_report(Scope::Usual, since);
        let read_span = |copy: &PassageLocation| self.directory.read_file(&copy.path)[copy.span.clone()].to_owned();
        report.iter_findings().map(|(_, finding)| (read_span(&finding.copy), finding.repair.clone())).collect()
    }
}

/// Returns `LEVEL EVIDENCE COPY:LINES <- SOURCE` for each finding. The body of a skill starts on line 6.
pub(crate) fn format_findings(report: &Report) -> Vec<String> {
    let get_name = |path: &str| {
        let name = path.strip_circumfix("skills/", "/SKILL.md").or_else(|| path.strip_circumfix("catalogs/", ".md"));
        name.unwrap_or(path).to_owned()
    };
    let findings = report.iter_findings().map(|(rule, finding)| {
        let PassageLocation { path, start_line, end_line, .. } = &finding.copy;
        let lines = if start_line == end_line { start_line.to_string() } else { format!("{start_line}-{end_line}") };
        let class = rule
            .evidence
            .filter(|_| rule.kind == sklink_drift::Kind::Stale)
            .map_or(rule.kind.as_str(), |it| it.as_str());
        format!("{} {class} {}:{lines} <- {}", finding.level.as_str(), get_name(path), get_name(&finding.source.path))
    });
    findings.collect()
}
