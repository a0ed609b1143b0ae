//! The fields of an include, written as a link block or as a marker.

use sklink_syntax::tracked_copy::OPEN;
use sklink_syntax::yaml;

/// Keys and values, in the order in which they are written.
pub(super) struct IncludeTarget(pub(super) Vec<(&'static str, String)>);

impl IncludeTarget {
    pub(super) fn format_link_block(&self) -> String {
        format!("```link\n{}\n```", self.format_fields().join("\n"))
    }

    pub(super) fn format_marker(&self, hash: &str) -> String {
        // `--` would end the comment; YAML reads the escape as the same hyphen.
        let fields = self.format_fields().join(", ").replace("-->", "-\\x2d>");
        format!("{OPEN} {{{fields}, hash: \"{hash}\"}} -->")
    }

    fn format_fields(&self) -> Vec<String> {
        self.0.iter().map(|(key, value)| format!("{key}: {}", yaml::format_scalar(value))).collect()
    }
}
