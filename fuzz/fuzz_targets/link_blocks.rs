//! An outline points into its text, names each section once, and is the same with CRLF line endings.
#![no_main]

use sklink_fuzz::{assert_within, to_crlf};
use sklink_syntax::{Link, Markdown, Passages, apply_outermost_edits, find_field_spans};

fn collect_links(outline: &Markdown) -> Vec<Option<&Link>> {
    outline.directives.iter().map(|directive| directive.link.as_ref().ok()).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = Link::parse_yaml(text) {
        assert_within(text, &error.range);
    }
    Passages::parse_file(text).as_slice().iter().for_each(|passage| assert_within(text, &passage.span()));

    let outline = Markdown::parse_file(text);
    for directive in &outline.directives {
        assert_within(text, &directive.range);
        find_field_spans(text, directive.range.clone()).iter().for_each(|field| assert_within(text, &field.value));
    }
    assert!(outline.directives.is_sorted_by(|a, b| a.range.end <= b.range.start), "link blocks overlap");
    for reference in &outline.references {
        assert_within(text, &reference.range);
        let _ = (reference.decode_path(), reference.decode_fragment());
    }
    outline.code.iter().flat_map(|code| code.iter_path_words(text)).for_each(|word| assert_within(text, &word.range));
    outline.footnote_uses.iter().chain(&outline.footnote_definitions).for_each(|note| assert_within(text, &note.range));

    for (index, heading) in outline.iter_sections().take(8) {
        if let Some(name) = outline.get_section_name(index) {
            let range = outline.get_included_range(text, Some(&name), true).expect("a section is found by its name");
            assert_eq!(range.start, heading.range.start);
            outline.extract_excerpt(text, range);
        }
        assert_within(text, &heading.get_content_range(text));
        let moved = apply_outermost_edits(text, heading.range.clone(), heading.build_level_edits(text, 4));
        let levels: Vec<_> = Markdown::parse_body(&moved, 0).headings.iter().map(|heading| heading.level).collect();
        assert_eq!(levels, [4], "{moved:?} is not one heading of level 4");
    }
    outline.extract_excerpt(text, outline.get_included_range(text, None, false).expect("the body needs no name"));

    if let Some(windows) = to_crlf(text) {
        assert_eq!(
            collect_links(&Markdown::parse_file(&windows)),
            collect_links(&outline),
            "the result depends on line endings"
        );
    }
});
