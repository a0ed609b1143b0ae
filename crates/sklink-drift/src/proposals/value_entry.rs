//! A proposed table of `[values]`.

use toml_edit::{Array, DocumentMut, Item, Table, value};

/// An array with more characters than this has one element on each line.
const MAX_ARRAY_WIDTH: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct ValueEntry {
    pub(super) name: String,
    /// `source` or `count`, and its setting.
    pub(super) origin: (&'static str, String),
    pub(super) lists: Vec<(&'static str, Vec<String>)>,
    /// What it keeps equal, for the user.
    pub(super) summary: String,
    /// The paths of the files that state another value now.
    pub(super) stale_paths: Vec<String>,
}

impl ValueEntry {
    pub(super) fn format_toml(&self) -> String {
        let (mut table, mut values, mut document) = (Table::new(), Table::new(), DocumentMut::new());
        table[self.origin.0] = value(&self.origin.1);
        for (key, items) in &self.lists {
            let mut array = Array::from_iter(items);
            if array.to_string().len() > MAX_ARRAY_WIDTH {
                array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
                array.set_trailing_comma(true);
                array.set_trailing("\n");
            }
            table[key] = value(array);
        }
        values.set_implicit(true);
        values[&self.name] = Item::Table(table);
        document["values"] = Item::Table(values);
        document.to_string()
    }
}
