//! A tracked copy that was just written, in any list or quote, does not count as edited.
//!
//! The input is a host with a link block, a form feed, and the text to copy.
#![no_main]

use sklink_fuzz::{assert_within, has_lone_carriage_return, to_crlf};
use sklink_syntax::tracked_copy::{CLOSE, OPEN, hash_text};
use sklink_syntax::{Markdown, apply_outermost_edits, splice_blocks};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((host, source)) = input.split_once('\u{c}') else { return };
    let outline = Markdown::parse_body(host, 0);
    for copy in outline.directives.iter().filter_map(|directive| directive.copy.as_ref()) {
        assert_within(host, &(copy.opener.end..copy.closer));
    }
    if let Some(windows) = to_crlf(source) {
        assert_eq!(hash_text(&windows), hash_text(source), "the result depends on line endings");
    }

    let Some(block) = outline.directives.first().filter(|directive| directive.link.is_ok()) else { return };
    let source_outline = Markdown::parse_body(source, 0);
    let copied = source_outline.extract_excerpt(source, 0..source.len());
    // The linker replaces these before anything is copied.
    if !copied.outline.directives.is_empty() {
        return;
    }
    let (text, synced) = (&copied.text, hash_text(&copied.text));
    let marked = format!("{OPEN} {{include: a, hash: \"{synced}\"}} -->\n\n{text}\n\n{CLOSE}");
    let written = apply_outermost_edits(host, 0..host.len(), vec![splice_blocks(host, block.range.clone(), &marked)]);

    let after = Markdown::parse_body(&written, 0);
    if has_lone_carriage_return(input) {
        return;
    }
    let first = after.directives.first().unwrap_or_else(|| panic!("the markers are lost in {written:?}"));
    // Text that hides the closing marker, such as an unclosed comment, must be reported as an error.
    assert_eq!(first.copy.is_some(), first.link.is_ok(), "{written:?}");
    if let Some(copy) = &first.copy {
        assert_eq!(copy.synced_hash.as_ref(), Some(&synced), "{written:?}");
        assert!(!copy.is_edited(text), "{written:?} counts as edited");
    }
});
