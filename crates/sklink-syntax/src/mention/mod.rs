//! Tells a name that is used as a name from an ordinary word.

mod context;
mod form;
mod token;

pub use self::context::NameContext;
pub use self::form::{MentionForm, classify_mention, is_in_code_span, is_package_name};
pub use self::token::{expand_to_term, find_line_span, find_occurrences};
pub use self::token::{is_identifier_char, is_term_char, is_whole_token};
