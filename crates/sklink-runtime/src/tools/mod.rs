//! Skills as tools for any model client: each tool is a JSON Schema and an executor.
//!
//! Send [`Toolbox::specs`] with every request, and pass the model's calls to [`Toolbox::call`]. Give the text of an
//! error back to the model as the tool's result: it says what to do instead.

mod arguments;
mod built_in;
mod conversation;
mod dispatch;
mod spec;
mod tool;
mod toolbox;
mod wording;

#[cfg(feature = "shell")]
pub(crate) use arguments::Arguments;
pub use built_in::{ACTIVATE_SKILL, DEACTIVATE_SKILL, READ_SKILL_RESOURCE, SEARCH_SKILLS, SEARCH_TOOLS};
pub use conversation::Conversation;
pub use spec::ToolSpec;
pub use tool::{Reply, Tool, ToolError};
pub use toolbox::{Toolbox, ToolboxBuilder};
pub use wording::Wording;
