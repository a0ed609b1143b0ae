//! Files and directories that are excluded by name.

/// Whether `name` is a git directory or a secrets file, which is never emitted or served.
pub fn is_private_name(name: &str) -> bool {
    let name = if name.starts_with('.') { name.to_ascii_lowercase() } else { return false };
    let is_sample = |rest: &str| rest.split('.').any(|part| matches!(part, "example" | "sample" | "template" | "dist"));
    name == ".git" || name == ".env" || name.strip_prefix(".env.").is_some_and(|rest| !is_sample(rest))
}

/// Whether `name` is a cache, or a temporary or metadata file of an editor, a file manager, a version
/// control system or sklink.
pub(crate) fn is_excluded_name(name: &str) -> bool {
    match name.strip_prefix('.') {
        Some(rest) => {
            matches!(rest, "git" | "hg" | "svn" | "jj" | "DS_Store" | "sklink")
                || matches!(rest, "pytest_cache" | "mypy_cache" | "ruff_cache" | "hypothesis" | "ipynb_checkpoints")
                || matches!(rest, "tox" | "nox" | "coverage" | "eslintcache" | "parcel-cache" | "turbo")
                || ["_", "#", "sklink-"].iter().any(|prefix| rest.starts_with(prefix))
                || [".swp", ".swo", ".swx", "~"].iter().any(|suffix| rest.ends_with(suffix))
        }
        None => {
            matches!(name, "Thumbs.db" | "desktop.ini" | "__MACOSX" | "__pycache__")
                || ["~", ".pyc", ":Zone.Identifier"].iter().any(|suffix| name.ends_with(suffix))
                || name.starts_with('#') && name.ends_with('#')
                // Merge tools and `patch` append these to a complete file name.
                || name.strip_suffix(".orig").or_else(|| name.strip_suffix(".rej")).is_some_and(|stem| stem.contains('.'))
        }
    }
}

/// A directory that contains one of these is a cache, or a virtual environment of Python or conda.
pub(super) const ENVIRONMENT_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

/// Whether the directory `name` contains installed packages, whose skills are not the project's.
pub(super) fn is_package_directory(name: &str) -> bool {
    matches!(name, "node_modules" | "bower_components" | ".yarn" | ".pnpm-store" | "site-packages" | "dist-packages")
}
