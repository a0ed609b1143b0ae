//! Parses agent skills: front matter, sections and link blocks.
//!
//! Every function is a pure function of text. Invalid input is expected: a parse returns a partial result, with errors
//! as values. This is the only crate that imports a YAML or a Markdown parser.

mod anchor;
mod condition;
mod condition_removal;
mod content_hash;
mod edit;
mod error;
mod events;
mod excerpt;
mod field_span;
mod front_matter;
mod heading;
mod inline_text;
mod link_block;
mod list_block;
mod markdown;
pub mod mention;
pub mod name;
mod outline;
mod passage;
mod prose;
mod reference;
mod script_call;
mod section;
mod shell;
mod tag;
mod text;
pub mod tracked_copy;
pub mod value;
pub mod yaml;
mod yaml_edit;
mod yaml_repair;

pub use anchor::{AnchorIndex, AnchorTarget, Slugger};
pub use condition::{Branch, ConditionMarker, Conditions, MarkerKind, is_valid_target_name};
pub use edit::{Edit, EditError, apply_edits, apply_outermost_edits, get_line_prefix, splice_blocks};
pub use error::SyntaxError;
pub use excerpt::Excerpt;
pub use field_span::{FieldSpan, find_field_spans};
pub use front_matter::FrontMatter;
pub use heading::Heading;
pub use inline_text::escape_inline_text;
pub use link_block::{Call, Include, Link, Pick};
pub use list_block::{List, ListCell, ListFilter, ListLayout, Truncation, split_template};
pub use outline::{Directive, Footnote, Markdown};
pub use passage::{Passage, PassageKind, Passages, is_unspaced_script};
pub use prose::{find_code_blocks, find_first_paragraph, find_markdown_samples, find_paths_in_prose};
pub use reference::{Code, PathWord, Reference, encode_path, find_qualified_names};
pub use script_call::{ScriptCall, is_script_path};
pub use section::SectionError;
pub use tag::find_tag;
pub use text::{Decoded, LineIndex, decode_text, describe_invisible_character, detect_line_ending};
pub use yaml_edit::rewrite_mapping;
