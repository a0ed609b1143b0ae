//! A path of keys such as `plugins.*.version`.

use std::collections::HashMap;

use super::scalars::Scalar;
use crate::SyntaxError;

/// Each key is the name of a field, the index or the `name` of an array element, or `*` for any of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyPath(Vec<String>);

impl KeyPath {
    /// Parses keys with dots between them. A key that is empty or contains a dot is written in quotes.
    pub fn parse(path: &str) -> Result<Self, SyntaxError> {
        let (mut keys, mut rest) = (Vec::new(), path);
        loop {
            let split = match rest.chars().next() {
                Some(quote @ ('"' | '\'')) => rest[1..].split_once(quote),
                _ => {
                    Some(rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()))).filter(|(key, _)| !key.is_empty())
                }
            };
            let Some((key, after)) = split.filter(|(_, after)| after.is_empty() || after.starts_with('.')) else {
                return Err(SyntaxError::new(0..path.len(), format!("`{path}` is not a key path"))
                    .with_hint("write keys and indices with dots between them, as in `plugins.0.version`"));
            };
            keys.push(key.to_owned());
            match after.strip_prefix('.') {
                Some(next) => rest = next,
                None => return Ok(Self(keys)),
            }
        }
    }

    /// Returns those of `scalars` that the path selects.
    pub fn select_scalars<'a>(&self, scalars: &'a [Scalar]) -> Vec<&'a Scalar> {
        let get_element_name = |scalar: &'a Scalar| match &scalar.keys[..] {
            [.., index, key] if key == "name" && index.parse::<usize>().is_ok() => {
                Some((&scalar.keys[..scalar.keys.len() - 1], &scalar.text))
            }
            _ => None,
        };
        let element_names: HashMap<_, _> = scalars.iter().filter_map(get_element_name).collect();
        let is_selected = |scalar: &&Scalar| {
            scalar.keys.len() == self.0.len()
                && self.0.iter().enumerate().all(|(depth, key)| {
                    key == "*" || *key == scalar.keys[depth] || element_names.get(&scalar.keys[..=depth]) == Some(&key)
                })
        };
        scalars.iter().filter(is_selected).collect()
    }
}
