//! What each host does with a skill. The build and the lints read these profiles, and contain no other host facts.

use serde::{Deserialize, Serialize};

/// The front matter keys of the Agent Skills specification.
pub const SPECIFICATION_KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
/// The front matter key of a skill that only a user may invoke.
pub const MANUAL_KEY: &str = "disable-model-invocation";
/// Codex's policy file, relative to the skill.
pub const POLICY_FILE: &str = "agents/openai.yaml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    /// Claude Code.
    Claude,
    /// Every host that reads `.agents/skills`. Its limits are those of Codex, the one that publishes them.
    Agents,
    Codex,
    Cursor,
    Copilot,
    Gemini,
    OpenCode,
    /// claude.ai and the Skills API.
    #[serde(rename = "claude-ai")]
    ClaudeAi,
}

#[derive(Clone, Copy, Debug)]
pub struct HostProfile {
    /// Its name in `sklink.toml` and in conditions.
    pub name: &'static str,
    pub display_name: &'static str,
    /// The directory in which it discovers a project's skills.
    pub skills_directory: Option<&'static str>,
    /// The keys that it reads besides [`SPECIFICATION_KEYS`].
    pub extra_keys: &'static [&'static str],
    /// It reads the invocation policy from [`POLICY_FILE`].
    pub reads_policy_file: bool,
    /// It substitutes `$ARGUMENTS` and `${CLAUDE_*}`, and runs `` !`command` ``, in the body of `SKILL.md`.
    pub expands_claude_syntax: bool,
    pub listing: Option<ListingBudget>,
    /// It truncates one skill's `description` and `when_to_use` at this many characters.
    pub max_entry_chars: Option<usize>,
    /// It keeps this many tokens of a loaded skill when it compacts.
    pub max_body_tokens: Option<usize>,
    /// It truncates the `SKILL.md` of an Agent Plugin at this many bytes.
    pub max_agent_plugin_bytes: Option<usize>,
    /// It skips a skill with one of these names.
    pub reserved_names: &'static [&'static str],
    /// It skips a skill whose name is not well-formed ASCII.
    pub requires_ascii_name: bool,
    /// It skips a skill whose `metadata` is not a mapping.
    pub requires_metadata_mapping: bool,
    /// It searches at any depth, so a `SKILL.md` inside a skill is another skill.
    pub is_recursive: bool,
    /// Present if it validates uploads. It then also rejects every key that it does not read.
    pub upload: Option<UploadLimits>,
}

/// The share of the context window that the names and descriptions of all skills may take.
#[derive(Clone, Copy, Debug)]
pub struct ListingBudget {
    /// The smallest context window among the host's models.
    pub context_tokens: usize,
    pub percent: usize,
    pub format: ListingFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListingFormat {
    /// The characters of the name, `description` and `when_to_use`.
    Fields,
    /// The bytes of `- NAME: DESCRIPTION (file: PATH)`.
    LinesWithPath,
}

#[derive(Clone, Copy, Debug)]
pub struct UploadLimits {
    /// A name must not contain these.
    pub reserved_words: &'static [&'static str],
    pub max_description_chars: usize,
    pub max_files: usize,
    /// The uncompressed size must be below this.
    pub max_bytes: u64,
}

const SPECIFICATION: HostProfile = HostProfile {
    name: "",
    display_name: "",
    skills_directory: None,
    extra_keys: &[],
    reads_policy_file: false,
    expands_claude_syntax: false,
    listing: None,
    max_entry_chars: None,
    max_body_tokens: None,
    max_agent_plugin_bytes: None,
    reserved_names: &[],
    requires_ascii_name: false,
    requires_metadata_mapping: false,
    is_recursive: false,
    upload: None,
};

const CLAUDE: HostProfile = HostProfile {
    name: "claude",
    display_name: "Claude Code",
    skills_directory: Some(".claude/skills"),
    extra_keys: &[
        "when_to_use",
        "argument-hint",
        "arguments",
        MANUAL_KEY,
        "user-invocable",
        "disallowed-tools",
        "model",
        "effort",
        "context",
        "agent",
        "background",
        "hooks",
        "paths",
        "shell",
    ],
    expands_claude_syntax: true,
    listing: Some(ListingBudget { context_tokens: 200_000, percent: 1, format: ListingFormat::Fields }),
    max_entry_chars: Some(1_536),
    max_body_tokens: Some(Host::BODY_TOKENS),
    reserved_names: &["synced"],
    ..SPECIFICATION
};

const CODEX: HostProfile = HostProfile {
    name: "codex",
    display_name: "Codex",
    skills_directory: Some(".agents/skills"),
    reads_policy_file: true,
    listing: Some(ListingBudget { context_tokens: 272_000, percent: 2, format: ListingFormat::LinesWithPath }),
    max_agent_plugin_bytes: Some(8_000),
    requires_metadata_mapping: true,
    is_recursive: true,
    ..SPECIFICATION
};

/// Cursor and Copilot read the same directory, and need [`MANUAL_KEY`].
const AGENTS: HostProfile = HostProfile { name: "agents", extra_keys: &[MANUAL_KEY], ..CODEX };

const CURSOR: HostProfile = HostProfile {
    name: "cursor",
    display_name: "Cursor",
    skills_directory: Some(".cursor/skills"),
    extra_keys: &["paths", MANUAL_KEY],
    is_recursive: true,
    ..SPECIFICATION
};

const COPILOT: HostProfile = HostProfile {
    name: "copilot",
    display_name: "Copilot",
    skills_directory: Some(".github/skills"),
    extra_keys: &["argument-hint", "user-invocable", MANUAL_KEY, "context"],
    requires_ascii_name: true,
    ..SPECIFICATION
};

const GEMINI: HostProfile = HostProfile {
    name: "gemini",
    display_name: "Gemini CLI",
    skills_directory: Some(".gemini/skills"),
    ..SPECIFICATION
};

const OPENCODE: HostProfile = HostProfile {
    name: "opencode",
    display_name: "OpenCode",
    skills_directory: Some(".opencode/skills"),
    is_recursive: true,
    ..SPECIFICATION
};

const CLAUDE_AI: HostProfile = HostProfile {
    name: "claude-ai",
    display_name: "claude.ai",
    upload: Some(UploadLimits {
        reserved_words: &["anthropic", "claude"],
        max_description_chars: 1_024,
        max_files: 200,
        max_bytes: 30_000_000,
    }),
    ..SPECIFICATION
};

impl Host {
    pub const ALL: [Self; 8] = [
        Self::Claude,
        Self::Agents,
        Self::Codex,
        Self::Cursor,
        Self::Copilot,
        Self::Gemini,
        Self::OpenCode,
        Self::ClaudeAi,
    ];
    /// The values of `hosts` and `--host`. Together, their directories reach every local host.
    pub const DIRECTORY_HOSTS: [Self; 2] = [Self::Claude, Self::Agents];
    /// The size of a body that the specification advises as a limit.
    pub const BODY_TOKENS: usize = 5_000;

    pub fn get_profile(self) -> &'static HostProfile {
        match self {
            Self::Claude => &CLAUDE,
            Self::Agents => &AGENTS,
            Self::Codex => &CODEX,
            Self::Cursor => &CURSOR,
            Self::Copilot => &COPILOT,
            Self::Gemini => &GEMINI,
            Self::OpenCode => &OPENCODE,
            Self::ClaudeAi => &CLAUDE_AI,
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        self.get_profile().name
    }

    pub fn get_display_name(self) -> &'static str {
        self.get_profile().display_name
    }

    /// The directory in which the host discovers a project's skills. Empty for a host that only takes uploads.
    pub fn get_skills_directory(self) -> &'static str {
        self.get_profile().skills_directory.unwrap_or_default()
    }
}

impl HostProfile {
    pub fn reads_key(&self, key: &str) -> bool {
        SPECIFICATION_KEYS.contains(&key) || self.extra_keys.contains(&key)
    }
}
