//! Splits a long reply or file into pages. A cursor is self-contained, so any process can resolve it.

use std::range::Range;

use sklink_compiler::{Db, File};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Error;
use crate::resource::MAX_RESOURCE_BYTES;

/// Hosts truncate or reject long tool results: Claude Code at 25,000 tokens.
const TEXT_PAGE_BYTES: usize = 32_000;
/// 5 MB in base64, the largest image that model providers commonly accept.
const BINARY_PAGE_BYTES: usize = 3_750_000;

/// A part of a text or a file that fits in one tool result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub content: PageContent,
    /// From 1.
    pub number: usize,
    pub page_count: usize,
    /// The size of all pages together, in bytes.
    pub total_bytes: usize,
    /// `None` on the last page. It is valid only while the content is unchanged.
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PageContent {
    Text(String),
    Binary(Vec<u8>),
}

/// A page of a skill's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourcePage {
    pub skill: String,
    /// Relative to the skill.
    pub path: String,
    /// The media type of the whole file.
    pub media_type: &'static str,
    pub page: Page,
}

impl Page {
    /// The page of `text` at `cursor`, or else the first.
    pub fn from_text(text: &str, cursor: Option<&str>) -> Result<Self, Error> {
        PageIndex::from_text(text, 0).slice_page(text.as_bytes(), cursor)
    }

    pub(crate) fn from_binary(bytes: &[u8], cursor: Option<&str>) -> Result<Self, Error> {
        PageIndex::from_binary(bytes).slice_page(bytes, cursor)
    }
}

/// Reads only the page of `file` at `cursor`. `None` if the file does not match its index or `cursor`.
pub(crate) fn read_indexed_page(db: &dyn Db, file: File, cursor: &str) -> Option<Page> {
    let index = index_file_pages(db, file).as_ref()?;
    let page_index = index.resolve_cursor(cursor)?;
    let (range, hash) = index.pages[page_index];
    let bytes = db.source().read_range(file.path(db), range).ok()?;
    (xxh3_64(&bytes) == hash).then(|| index.create_page(page_index, bytes))
}

#[salsa::tracked]
fn index_file_pages(db: &dyn Db, file: File) -> Option<PageIndex> {
    file.revision(db);
    let bytes = db.source().read(file.path(db), MAX_RESOURCE_BYTES).inspect_err(|_| db.report_untracked_read()).ok()?;
    Some(match str::from_utf8(&bytes) {
        Ok(text) if !text.contains('\0') => PageIndex::from_text(text, text.len() - text.trim_prefix('\u{feff}').len()),
        // For UTF-16, no cursor matches this index: the pages are those of the decoded text.
        _ => PageIndex::from_binary(&bytes),
    })
}

#[derive(PartialEq)]
struct PageIndex {
    is_text: bool,
    /// The byte range and hash of each page. Never empty.
    pages: Vec<(Range<usize>, u64)>,
    /// A hash of all pages.
    version: u64,
}

impl PageIndex {
    /// Indexes `text` from byte `offset`. A page ends at a line end, if its second half has one.
    fn from_text(text: &str, offset: usize) -> Self {
        Self::new(true, text.as_bytes(), offset, |start| {
            let end = text.floor_char_boundary(start + TEXT_PAGE_BYTES);
            let line_end =
                text[start..end].rfind('\n').filter(|offset| end < text.len() && *offset >= TEXT_PAGE_BYTES / 2);
            line_end.map_or(end, |offset| start + offset + 1)
        })
    }

    fn from_binary(bytes: &[u8]) -> Self {
        Self::new(false, bytes, 0, |start| bytes.len().min(start + BINARY_PAGE_BYTES))
    }

    fn new(is_text: bool, bytes: &[u8], mut start: usize, find_end: impl Fn(usize) -> usize) -> Self {
        let (mut pages, mut version) = (Vec::new(), 0);
        while pages.is_empty() || start < bytes.len() {
            let end = find_end(start);
            let hash = xxh3_64(&bytes[start..end]);
            pages.push(((start..end).into(), hash));
            (start, version) = (end, xxh3_64_with_seed(&hash.to_le_bytes(), version));
        }
        Self { is_text, pages, version }
    }

    fn format_cursor(&self, page_index: usize) -> String {
        format!("{}-{:08x}", page_index + 1, self.version as u32)
    }

    fn resolve_cursor(&self, cursor: &str) -> Option<usize> {
        let page_index = cursor.split_once('-')?.0.parse::<usize>().ok()?.checked_sub(1)?;
        (page_index < self.pages.len() && self.format_cursor(page_index) == cursor).then_some(page_index)
    }

    fn slice_page(&self, bytes: &[u8], cursor: Option<&str>) -> Result<Page, Error> {
        let page_index = cursor.map_or(Some(0), |cursor| self.resolve_cursor(cursor)).ok_or_else(|| {
            Error::Arguments(
                "the `cursor` is invalid: the content has changed since the last page, or the arguments have; \
                 start again without it"
                    .into(),
            )
        })?;
        Ok(self.create_page(page_index, bytes[self.pages[page_index].0].to_vec()))
    }

    fn create_page(&self, page_index: usize, bytes: Vec<u8>) -> Page {
        let (number, page_count) = (page_index + 1, self.pages.len());
        Page {
            content: if self.is_text {
                PageContent::Text(String::from_utf8_lossy_owned(bytes))
            } else {
                PageContent::Binary(bytes)
            },
            number,
            page_count,
            total_bytes: self.pages[page_count - 1].0.end - self.pages[0].0.start,
            next_cursor: (number < page_count).then(|| self.format_cursor(number)),
        }
    }
}
