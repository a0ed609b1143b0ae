//! What each crate may import. `docs/architecture.md` gives the reasons.

pub(super) struct Layer {
    pub(super) name: &'static str,
    /// The workspace crates that it may depend on, without the prefix `sklink-`.
    workspace_crates: &'static [&'static str],
    /// Its share of `RESTRICTED_CRATES`.
    restricted_crates: &'static [&'static str],
    /// Whether it may use the file system and the clock.
    has_io: bool,
}

/// Libraries that a crate may depend on only if its layer lists them.
const RESTRICTED_CRATES: [&str; 8] =
    ["axum", "gen-lsp-types", "gix", "lsp-server", "pulldown-cmark", "rmcp", "salsa", "serde_yaml"];

const IO_PATHS: [&str; 5] = ["std::env", "std::fs", "std::process", "std::time::Instant", "std::time::SystemTime"];

pub(super) const LAYERS: &[Layer] = &[
    Layer {
        name: "sklink",
        workspace_crates: &["build", "compiler", "drift", "ide", "project", "refactor", "runtime", "syntax"],
        restricted_crates: &["axum", "gen-lsp-types", "lsp-server", "rmcp"],
        has_io: true,
    },
    Layer {
        name: "sklink-ide",
        workspace_crates: &["compiler", "drift", "project", "refactor", "syntax"],
        restricted_crates: &["salsa"],
        has_io: true,
    },
    Layer {
        name: "sklink-refactor",
        workspace_crates: &["compiler", "drift", "project", "syntax"],
        restricted_crates: &[],
        has_io: false,
    },
    Layer {
        name: "sklink-runtime",
        workspace_crates: &["compiler", "project", "syntax"],
        restricted_crates: &["salsa"],
        has_io: true,
    },
    Layer {
        name: "sklink-drift",
        workspace_crates: &["compiler", "git", "project", "syntax"],
        restricted_crates: &["salsa"],
        has_io: true,
    },
    Layer {
        name: "sklink-build",
        workspace_crates: &["compiler", "project", "syntax"],
        restricted_crates: &["salsa"],
        has_io: true,
    },
    Layer {
        name: "sklink-project",
        workspace_crates: &["compiler", "git", "syntax"],
        restricted_crates: &["salsa"],
        has_io: true,
    },
    Layer { name: "sklink-git", workspace_crates: &[], restricted_crates: &["gix"], has_io: true },
    Layer { name: "sklink-compiler", workspace_crates: &["syntax"], restricted_crates: &["salsa"], has_io: false },
    Layer {
        name: "sklink-syntax",
        workspace_crates: &[],
        restricted_crates: &["pulldown-cmark", "serde_yaml"],
        has_io: false,
    },
    Layer { name: "sklink-fixture", workspace_crates: &[], restricted_crates: &[], has_io: true },
    Layer { name: "xtask", workspace_crates: &[], restricted_crates: &[], has_io: true },
    Layer { name: "xtask-tools", workspace_crates: &[], restricted_crates: &["lsp-server"], has_io: true },
];

impl Layer {
    pub(super) fn allows_dependency(&self, package: &str) -> bool {
        if let Some(suffix) = package.strip_prefix("sklink") {
            return self.workspace_crates.contains(&suffix.trim_prefix('-'));
        }
        let library = if package.starts_with("gix-") { "gix" } else { package };
        !RESTRICTED_CRATES.contains(&library) || self.restricted_crates.contains(&library)
    }

    pub(super) fn allows_path(&self, path: &str) -> bool {
        self.has_io || !IO_PATHS.iter().any(|prefix| path.starts_with(prefix))
    }
}
