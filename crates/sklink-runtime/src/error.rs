//! The runtime's error type. Each message tells a model how to correct its request.

use std::io;

use sklink_compiler::Diagnostic;

use crate::resource::MAX_RESOURCE_BYTES;

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("no skill is named `{name}`; {hint}")]
    UnknownSkill { name: String, hint: String },
    /// A model asked for a skill that only a user may invoke.
    #[error("only the user may invoke the skill `{name}`; continue without it, or ask the user to invoke it")]
    ManualOnly { name: String },
    /// The skill or something that it links to has an error, which its author must fix.
    #[error("the skill `{name}` cannot be loaded:{}", format_errors(diagnostics))]
    Broken { name: String, diagnostics: Vec<Diagnostic> },
    /// The skill is valid, but the request's pins or variables are not valid for it.
    #[error("the skill `{name}` cannot be loaded with these pins and variables:{}", format_errors(diagnostics))]
    Pins { name: String, diagnostics: Vec<Diagnostic> },
    #[error("the skill `{skill}` has no file `{path}`; {hint}")]
    UnknownResource { skill: String, path: String, hint: String },
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: String, cause: String },
    #[error("no tool named `{name}` is on offer; {hint}")]
    UnknownTool { name: String, hint: String },
    #[error("{0}")]
    Arguments(String),
    #[error("{0}")]
    ToolFailed(String),
    /// The embedding model could not be loaded or run.
    #[error("{0}")]
    Model(String),
    /// A project cannot be opened.
    #[error(transparent)]
    Project(Box<Diagnostic>),
    /// A source, a configuration or a toolbox is invalid.
    #[error("{0}")]
    Setup(String),
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Project(Box::new(diagnostic))
    }
}

impl Error {
    /// The diagnostics of a skill, its pins or a project; empty for other errors.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Broken { diagnostics, .. } | Self::Pins { diagnostics, .. } => diagnostics,
            Self::Project(diagnostic) => std::slice::from_ref(diagnostic),
            _ => &[],
        }
    }
}

pub(crate) fn to_unreadable_error(path: &str, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::FileTooLarge => {
            format!("it is over {} MiB, the limit for a served file", MAX_RESOURCE_BYTES >> 20)
        }
        _ => error.to_string(),
    };
    Error::Unreadable { path: path.to_owned(), cause }
}

fn format_errors(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(|diagnostic| format!("\n{diagnostic}")).collect()
}
