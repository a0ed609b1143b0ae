//! Inputs that the fuzz targets found, and others of their kinds.

use sklink_syntax::{FrontMatter, Markdown, apply_outermost_edits, splice_blocks};

#[test]
fn renaming_front_matter_keeps_every_other_field() {
    for (yaml, key) in [
        ("name:\rb: kept\n", "b"),
        ("name: old\u{85}b: kept\n", "b"),
        ("name: &it kept\nb: *it\n", "b"),
        ("  b: kept\n", "b"),
        ("{name: old, b: kept}\n", "b"),
    ] {
        let text = format!("---\n{yaml}---\n");
        let portable = FrontMatter::parse_file(&text).unwrap().to_portable(&text, "new");
        let fields = FrontMatter::parse_file(&portable).unwrap().fields;
        assert_eq!(
            [key, "name"].map(|key| fields.get_field(key)?.as_text()),
            [Some("kept"), Some("new")],
            "{portable}"
        );
    }
}

#[test]
fn parse_reports_no_break_space_after_colon() {
    for space in ['\u{a0}', '\u{3000}'] {
        let text = format!("---\nname: a\ndescription:{space}Use when: asked\n---\n");
        let error = FrontMatter::parse_file(&text).unwrap_err();
        assert_eq!(error.message, "the space after this colon is not an ASCII space");
        assert!(text[error.range].starts_with("description:"));
    }
}

#[test]
fn level_edits_convert_setext_heading_and_keep_its_title() {
    for (text, title) in
        [("a\r-", "a"), ("a\r\nb\r\n===", "a b"), ("> a\n> b\n> ===", "a b"), ("Item #\n---", "Item #")]
    {
        let moved = apply_outermost_edits(
            text,
            0..text.len(),
            Markdown::parse_body(text, 0).headings[0].build_level_edits(text, 4),
        );
        let headings = Markdown::parse_body(&moved, 0).headings;
        assert_eq!(headings.iter().map(|it| (it.level, &*it.title)).collect::<Vec<_>>(), [(4, title)], "{moved:?}");
    }
}

#[test]
fn excerpt_closes_unterminated_blocks() {
    for text in ["<!-- draft", "<pre>\nraw", "<script src=a>", "<?php", "<![CDATA[", "<!DOCTYPE", "````\n```"] {
        let excerpt = Markdown::parse_body(text, 0).extract_excerpt(text, 0..text.len()).text;
        assert_eq!(Markdown::parse_body(&format!("{excerpt}\n\n# After"), 0).headings.len(), 1, "{excerpt:?}");
    }
    for text in ["<!-- done -->", "<pre>a</pre>", "<div>", "<preview>"] {
        assert_eq!(Markdown::parse_body(text, 0).extract_excerpt(text, 0..text.len()).text, text);
    }
}

#[test]
fn text_spliced_under_a_bare_list_marker_remains_in_the_item() {
    for host in [">1.\n>     ```link\n>    include: a\n>    ```", "-\n  ```link\n  include: a\n  ```"] {
        let block = Markdown::parse_body(host, 0).directives[0].range.clone();
        let spliced = apply_outermost_edits(host, 0..host.len(), vec![splice_blocks(host, block, "# Title")]);
        assert!(Markdown::parse_body(&spliced, 0).headings.first().is_some_and(|it| it.nested), "{spliced:?}");
    }
}

#[test]
fn splice_removes_extra_fence_indentation() {
    for (above, lead, text, nested) in [
        ("", "  ", "  # Title", false),
        ("- Step\n\n", "     ", "```\n# Code\n  ```\n# Title", true),
        ("", ">   ", "  # Title", true),
        ("", ">", "    # Code\n# Title", true),
    ] {
        let host = format!("{above}{lead}```link\n{lead}include: a\n{lead}```");
        let block = Markdown::parse_body(&host, 0).directives[0].range.clone();
        let spliced = apply_outermost_edits(&host, 0..host.len(), vec![splice_blocks(&host, block, text)]);
        let headings = Markdown::parse_body(&spliced, 0).headings;
        assert_eq!(
            Vec::from_iter(headings.iter().map(|it| (&*it.title, it.nested))),
            [("Title", nested)],
            "{spliced:?}"
        );
    }
}
