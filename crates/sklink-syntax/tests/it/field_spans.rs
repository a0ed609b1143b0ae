use sklink_syntax::{Markdown, find_field_spans};

#[test]
fn field_spans_cover_block_and_flow_styles() {
    for (text, expected) in [
        ("```link\ninclude: a b # why\nsection: 'it''s' \n```", "include=a b|section='it''s'"),
        (
            "> ```link\r\n> with:\r\n>   section: x\r\n> \"include\": \"a\\\"\"\r\n> ```",
            "with=|.section=x|include=\"a\\\"\"",
        ),
        ("<!-- sklink:copy {include: a, with: {k: v}, hash: \"1\"} -->", "include=a|with=|.k=v|hash=\"1\""),
        ("axis: [a, b]\n# top: 1\ntop:\n", "axis=[a, b]|top="),
    ] {
        let show = |field: sklink_syntax::FieldSpan| {
            format!("{}{}={}", if field.nested { "." } else { "" }, &text[field.key], &text[field.value])
        };
        assert_eq!(find_field_spans(text, 0..text.len()).into_iter().map(show).collect::<Vec<_>>().join("|"), expected);
    }
}

#[test]
fn heading_content_range_excludes_markers() {
    for (text, words) in [("## A *b* ##", "A *b*"), ("# C#", "C#"), ("#", ""), ("A\r\n===\r\n", "A")] {
        assert_eq!(&text[Markdown::parse_body(text, 0).headings[0].get_content_range(text)], words);
    }
}
