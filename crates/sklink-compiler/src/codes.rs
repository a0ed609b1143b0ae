//! Every kind of diagnostic. The meaning of a code never changes.

use serde::{Deserialize, Serialize};
use sklink_syntax::name::suggest_names;

use crate::Severity;

macro_rules! codes {
    ($($variant:ident = $id:literal, $name:literal, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Code {
            $(#[doc = $summary] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The stable code, such as `E006`.
            pub fn get_id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// The stable name, such as `dead-link`. It is accepted wherever the code is.
            pub fn get_name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn get_summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }
        }
    };
}

codes! {
    Unreadable = "E001", "unreadable", "A file or directory cannot be read";
    InvalidFrontMatter = "E002", "invalid-front-matter", "The front matter is missing, invalid or ambiguous";
    NoDescription = "E003", "no-description", "A skill or catalog has no description";
    EmptyBody = "E004", "empty-body", "A skill or catalog has no body";
    DuplicateName = "E005", "duplicate-name", "Different documents have the same name";
    MalformedLink = "E006", "malformed-link", "A link block or a tracked copy's marker is malformed";
    IncludeCycle = "E007", "include-cycle", "Includes form a cycle";
    MissingTarget = "E008", "missing-target", "A link's target, section or file does not exist";
    AmbiguousTarget = "E009", "ambiguous-target", "A link matches several targets or sections";
    OverLimit = "E010", "over-limit", "Input exceeds a size or depth limit";
    BrokenTarget = "E011", "broken-target", "A link's target cannot be used";
    BadParameter = "E012", "bad-parameter", "A parameter is not declared, or has no value";
    EditedCopy = "E013", "edited-copy", "A tracked copy or a shared file was edited in place";
    BadPin = "E014", "bad-pin", "A pin or a variable is not valid for the skill";
    OutputConflict = "E015", "output-conflict", "The output contains a file that sklink must not replace";
    WriteFailed = "E016", "write-failed", "The output cannot be written";
    OutOfDate = "E017", "out-of-date", "The output is out of date";
    InvalidConfiguration = "E018", "invalid-configuration", "The configuration is invalid, or an output overlaps a source";
    NoSkills = "E019", "no-skills", "The project has no skills";
    InvalidCondition = "E020", "invalid-condition", "A condition is malformed, or names no target or host";
    InvalidPlugin = "E021", "invalid-plugin", "A plugin's manifest or configuration cannot be converted for a host";
    RejectedArchive = "E022", "rejected-archive", "claude.ai or an installer would reject a skill's archive";
    UnportableFile = "W101", "unportable-file", "Some hosts cannot read this source as it is";
    BadName = "W102", "bad-name", "A name is missing, malformed or not its directory's";
    FieldOverLimit = "W103", "field-over-limit", "A front matter field exceeds the specification's length limit";
    DeadLink = "W104", "dead-link", "A link or a path names a file that does not exist";
    DeadAnchor = "W105", "dead-anchor", "A link names a heading that does not exist";
    WrongCase = "W106", "wrong-case", "A path differs from its file in letter case";
    LeavesSkill = "W107", "leaves-skill", "A link points to a file that is not shipped with the skill";
    Withheld = "W108", "withheld", "A file in a skill is not shipped";
    OfferedTwice = "W109", "offered-twice", "Several pick blocks of a skill offer one catalog";
    EmptyAxis = "W110", "empty-axis", "No catalog has an axis that a pick block names";
    UnknownMember = "W111", "unknown-member", "A `plugin:name` is not a member of that plugin";
    RefusedCall = "W112", "refused-call", "A call names a skill that only a user may invoke";
    UnusedCatalog = "W113", "unused-catalog", "Nothing uses a catalog";
    ShippedUncompiled = "W114", "shipped-uncompiled", "A link block reaches agents without being compiled";
    DeadBinding = "W115", "dead-binding", "A binding's catalog, axis or sheet does not exist";
    PhysicalId = "W116", "physical-id", "A physical id is used instead of a name";
    AlikeDescriptions = "W117", "alike-descriptions", "Two descriptions are too similar for an agent to choose between";
    LiveInclude = "W118", "live-include", "A link moves text into SKILL.md that a host executes or substitutes";
    ListingOverBudget = "W119", "listing-over-budget", "The listing of all skills is over a host's budget";
    SkillOverBudget = "W120", "skill-over-budget", "A host truncates a skill's description or body";
    LongBody = "W121", "long-body", "A body is longer than the specification advises";
    AccidentalArgument = "W122", "accidental-argument", "A `$1` in a skill that declares no arguments is replaced by a host";
    MisspeltKey = "W123", "misspelt-key", "A front matter key is a misspelling of one that hosts read";
    BadSuppression = "W124", "bad-suppression", "A `sklink:allow` comment names no lint";
    NeedsWholePlugin = "W125", "needs-whole-plugin", "A link works only while its plugin is installed whole";
    ConflictMarker = "W126", "conflict-marker", "A file has an unresolved merge conflict";
    CaseCollision = "W127", "case-collision", "Two paths differ only in letter case";
    UnportableScript = "W128", "unportable-script", "A script's line endings or byte order mark keep it from running";
    SkippedByHost = "W129", "skipped-by-host", "A host skips a skill, or lists a part of it as another";
    RejectedUpload = "W130", "rejected-upload", "claude.ai and the Skills API reject a skill's name or description";
    IgnoredReference = "W131", "ignored-reference", "A skill refers to a file that git ignores";
    UnreadableRepository = "W132", "unreadable-repository", "Git's index or configuration cannot be read";
    UnexpandedSyntax = "W133", "unexpanded-syntax", "A target's host leaves a variable, an argument or a command as text";
    IgnoredKey = "W134", "ignored-key", "A target's host ignores or rejects a front matter key";
    DeadBranch = "W135", "dead-branch", "No target or host gets a branch of a condition";
    UnsupportedComponent = "W136", "unsupported-component", "A target's host cannot use a part of a plugin";
    ManualUpload = "W137", "manual-upload", "A skill that only a user may invoke gets no archive for claude.ai";
    UnmatchedPattern = "W138", "unmatched-pattern", "A target's `skills` or `exclude` has a pattern that matches no skill";
    LfsPointer = "W139", "lfs-pointer", "A file of a skill is a Git LFS pointer, not its content";
    IgnoredMarker = "W140", "ignored-marker", "A tracked copy or a condition is in a file that sklink does not parse";
}

impl Code {
    /// Finds a code by its id or its name. The error message lists similar names.
    pub fn from_id_or_name(input: &str) -> Result<Self, String> {
        let normalized = input.to_lowercase().replace('_', "-");
        let is_match = |code: &&Self| code.get_id().eq_ignore_ascii_case(&normalized) || code.get_name() == normalized;
        Self::ALL.iter().find(is_match).copied().ok_or_else(|| {
            let hint = suggest_names(&normalized, Self::ALL.iter().map(|code| code.get_name()));
            format!(
                "`{input}` is not the code or name of a lint; {}",
                hint.as_deref().unwrap_or("`sklink explain` lists them")
            )
        })
    }

    /// Like [`Code::from_id_or_name`], for settings that set a level. The level of an error cannot be changed.
    pub(crate) fn parse_lint(input: &str) -> Result<Self, String> {
        match Self::from_id_or_name(input)? {
            code if code.get_severity() == Severity::Error => {
                Err(format!("`{input}` is an error, which cannot be turned off"))
            }
            code => Ok(code),
        }
    }

    /// The page of `sklink explain`, as Markdown.
    pub fn get_explanation(self) -> &'static str {
        let mut pages = include_str!("explanations.md").split("\n## ");
        pages.find_map(|page| page.strip_prefix(self.get_id())).unwrap_or_default().trim()
    }

    pub fn get_severity(self) -> Severity {
        if self.get_id().starts_with('E') { Severity::Error } else { Severity::Warning }
    }
}
