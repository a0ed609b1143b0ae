//! Pagination of the protocol's lists. A cursor is self-contained, so any replica can resolve it.

use rmcp::ErrorData;

const LIST_PAGE_ITEMS: usize = 100;

/// A page of `items`, which are sorted by `key`, and the next page's cursor.
///
/// The cursor names the last item given, so an edit between two pages neither skips nor repeats one.
pub(super) fn paginate_list<'a, T>(
    items: &'a [T],
    key: impl Fn(&T) -> &str,
    cursor: Option<&str>,
) -> Result<(&'a [T], Option<String>), ErrorData> {
    const AFTER: &str = "after:";
    let rest = match cursor.map(|cursor| cursor.strip_prefix(AFTER)) {
        None => items,
        Some(Some(last)) => &items[items.partition_point(|item| key(item) <= last)..],
        Some(None) => return Err(create_unknown_cursor_error()),
    };
    if rest.len() <= LIST_PAGE_ITEMS {
        return Ok((rest, None));
    }
    Ok((&rest[..LIST_PAGE_ITEMS], Some(format!("{AFTER}{}", key(&rest[LIST_PAGE_ITEMS - 1])))))
}

pub(super) fn create_unknown_cursor_error() -> ErrorData {
    ErrorData::invalid_params("this server gave no such cursor; start again without one", None)
}
