//! Values: single facts such as a version or a count, and the places in a text that state them.

mod key_path;
mod pattern;
mod placeholder;
mod restatement;
mod scalars;
mod shape;

pub use self::key_path::KeyPath;
pub use self::pattern::ValuePattern;
pub use self::placeholder::{find_placeholders, is_value_name};
pub use self::restatement::{KEEP_MARKER, Restatement, ValueText};
pub use self::scalars::{Scalar, list_scalars};
pub use self::shape::ValueShape;
