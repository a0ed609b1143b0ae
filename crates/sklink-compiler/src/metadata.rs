//! Document metadata from the front matter. It contains no offsets, so an edit to the body leaves it unchanged.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DocumentMetadata {
    pub name: String,
    pub description: String,
    /// `metadata.internal`: it can be called and included, but is not listed.
    pub internal: bool,
    /// `disable-model-invocation`: only the user may invoke it.
    pub manual: bool,
    /// `metadata` has a key with which an installer records the skill's origin.
    pub has_origin: bool,
    /// Extra words for ranking.
    pub keywords: Vec<String>,
    pub attributes: LinkAttributes,
}

/// The part of [`DocumentMetadata`] that affects linking.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LinkAttributes {
    /// The front matter has an error, so the rest may be incomplete.
    pub broken: bool,
    /// Each parameter with its default.
    pub params: BTreeMap<String, Option<String>>,
    pub axes: Vec<String>,
    pub bundle: bool,
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Binding {
    pub target_catalog: String,
    pub target_axis: Option<String>,
    pub sheet_template: String,
    /// Columns and rows.
    pub grid: Option<(u32, u32)>,
}

impl Binding {
    /// Returns the sheet's path in its catalog. The first value of a repeated key is used.
    pub fn expand_template<'a>(&self, values: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
        values
            .into_iter()
            .fold(self.sheet_template.clone(), |path, (key, value)| path.replace(&format!("{{{key}}}"), value))
    }

    /// The keys in its template.
    pub fn list_template_keys(&self) -> impl Iterator<Item = &str> {
        self.sheet_template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
    }

    /// Whether `path` matches the template for some values.
    pub fn matches_path(&self, path: &str) -> bool {
        let pattern = self.expand_template(self.list_template_keys().map(|key| (key, "\0")));
        let mut fixed = pattern.trim_start_matches("./").split('\0');
        let Some(rest) = fixed.next().and_then(|start| path.strip_prefix(start)) else { return false };
        let Some(end) = fixed.next_back() else { return rest.is_empty() };
        let skip_to = |rest: &'_ str, part: &str| rest.find(part).map(|at| at + part.len());
        rest.strip_suffix(end)
            .and_then(|rest| fixed.try_fold(rest, |rest, part| Some(&rest[skip_to(rest, part)?..])))
            .is_some()
    }
}
