//! Recognizes the URLs of the project's own repository. A URL of another one may have the same path.

use sklink_compiler::paths;
use sklink_project::Project;
use sklink_syntax::mention::expand_to_term;

/// A URL with a tag or a commit shows the past.
const BRANCHES: [&str; 3] = ["HEAD", "main", "master"];

#[derive(Debug, Default)]
pub(super) struct OwnUrls {
    /// `/owner/name/` of the remote `origin`, in lower case.
    repository: Option<String>,
    /// The project's directory in the repository.
    directory: String,
}

impl OwnUrls {
    pub(super) fn new(project: &Project) -> Self {
        let open_worktree = |top| Some((top, project.file_system().open_worktree(top).ok()??));
        let Some((top, worktree)) = project.root().ancestors().find_map(open_worktree) else { return Self::default() };
        let repository = worktree.origin_url.and_then(|url| {
            let mut components = url.trim_suffix('/').trim_suffix(".git").rsplit(['/', ':']);
            let (name, owner) = (components.next()?, components.next()?);
            Some(format!("/{owner}/{name}/").to_ascii_lowercase())
        });
        Self { repository, directory: sklink_project::real_path::to_relative_path(top, project.root()) }
    }

    fn strip_repository<'a>(&self, url: &'a str) -> Option<&'a str> {
        let repository = self.repository.as_ref()?;
        Some(&url[url.to_ascii_lowercase().find(repository)? + repository.len()..])
    }

    /// Returns the end of `url` that is a path in the project, if it shows the current version of one.
    pub(super) fn get_project_path<'a>(&self, url: &'a str) -> Option<&'a str> {
        let rest = self.strip_repository(url)?.trim_prefix("-/");
        let rest = ["blob/", "tree/", "raw/", "refs/heads/"].iter().fold(rest, |rest, prefix| rest.trim_prefix(prefix));
        let (_, path) = rest.split_once('/').filter(|(branch, _)| BRANCHES.contains(branch))?;
        paths::strip_directory(&self.directory, path)
    }

    /// Whether the name at `offset` follows the repository in a URL, as it does on the page of a registry of skills.
    pub(super) fn is_skill_page(&self, text: &str, offset: usize) -> bool {
        self.strip_repository(&text[expand_to_term(text, offset..offset).start..offset]) == Some("")
    }
}
