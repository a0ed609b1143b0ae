//! Text inside HTML and XML-style tags is Markdown like any other text.

use sklink_syntax::{Markdown, Passages, find_paths_in_prose};

/// What precedes a text, the prefix of each of its lines, and what follows it.
const WRAPPERS: [(&str, &str, &str); 12] = [
    ("<rules>\n", "", "</rules>"),
    ("Intro.\n<rules>\n", "", "</rules>\nOutro."),
    ("<my_rules id=\"a > b\">\n", "", "</my_rules>"),
    ("<div align=center>\n", "  ", "</div>"),
    ("<details><summary>More</summary>\n", "", "</details>"),
    ("<style>\n", "", "</style>"),
    ("<step>\n", "    ", "</step>"),
    ("<step>\n\n", "\t", "</step>"),
    ("<a>\n    <b>\n", "        ", "    </b>\n</a>"),
    ("> <rules>\n", "> ", "> </rules>"),
    ("- <rules>\n", "  ", "  </rules>"),
    ("<!-- note --> Intro.\n", "", ""),
];

/// `text` in every wrapper, with LF and with CRLF line endings.
fn wrap_text(text: &str) -> impl Iterator<Item = String> {
    WRAPPERS.into_iter().flat_map(move |(before, prefix, after)| {
        let lines: String = text.lines().flat_map(|line| [prefix, line, "\n"]).collect();
        let wrapped = format!("{before}{lines}{after}");
        [wrapped.replace('\n', "\r\n"), wrapped]
    })
}

fn get_section_text<'a>(text: &'a str, query: &str) -> &'a str {
    let outline = Markdown::parse_file(text);
    text[outline.get_section_range(outline.find_section(query).unwrap())].trim_end()
}

#[test]
fn outline_finds_references_in_tags() {
    for text in wrap_text("1. Read [é](a.md) and `b/c.md`.\n2. See d/e.md and <img src=\"f.png\">.") {
        let outline = Markdown::parse_file(&text);
        let targets: Vec<_> = outline.references.iter().map(|reference| &text[reference.range.clone()]).collect();
        assert_eq!(targets, ["a.md", "f.png"], "{text:?}");
        assert_eq!(&text[outline.code[0].range.clone()], "b/c.md", "{text:?}");
        assert_eq!(find_paths_in_prose(&text, 0..text.len()).len(), 1, "{text:?}");
    }
}

#[test]
fn outline_finds_link_blocks_and_tracked_copies_in_tags() {
    let body =
        "```link\ninclude: a\nwith:\n  k: v\n```\n<!-- sklink:copy {include: b} -->\nText.\n<!-- /sklink:copy -->";
    let summarize = |text: &str| {
        let directives = Markdown::parse_file(text).directives.into_iter();
        Vec::from_iter(directives.map(|it| (it.link.unwrap(), it.copy.map(|copy| copy.text_hash))))
    };
    assert_eq!(summarize(body).len(), 2);
    wrap_text(body).for_each(|text| assert_eq!(summarize(&text), summarize(body), "{text:?}"));
}

#[test]
fn passages_are_equal_inside_and_outside_tags() {
    let body = "## Rules\n- Keep **8 GB** free.\n- Wait for\n  other jobs.\n\n```html\n<div>\n<p>a</p>\n```";
    let expected = Passages::parse_file(body);
    for text in wrap_text(body) {
        let actual = Passages::parse_file(&text);
        for passage in expected.as_slice().iter().filter(|passage| passage.parent().is_some() || passage.start_line > 5)
        {
            let found = actual.as_slice().iter().find(|other| other.hash == passage.hash).expect(&text);
            assert_eq!(text[found.span()].split_whitespace().last(), body[passage.span()].split_whitespace().last());
        }
    }
}

#[test]
fn outline_ignores_code_comments_and_preformatted_text() {
    for text in [
        "```xml\n<a>\n[a](a.md)\n</a>\n```",
        "<!--\n<a>\n[a](a.md)\n<b -->",
        "<!--\n[a](a.md)\n<!-- b --> c",
        "<pre><code>\n[a](a.md)\n</code></pre>",
        "<a>\nText.\n\n    [a](a.md)\n</a>",
    ] {
        let outline = Markdown::parse_file(&format!("{text}\n\n[b](b.md)"));
        assert_eq!(Vec::from_iter(outline.references.iter().map(|it| &*it.target)), ["b.md"], "{text:?}");
    }
}

#[test]
fn outline_reads_attributes_of_an_indented_tag_in_a_paragraph() {
    let outline = Markdown::parse_file("<p>Logo:\n    <img src=\"a.png\">\n</p>");
    assert_eq!(outline.references[0].target, "a.png");
}

#[test]
fn outline_reports_a_marker_that_shares_its_line() {
    let outline = Markdown::parse_file("<rules><!-- sklink:copy {include: a} -->\nText.\n</rules>");
    assert!(outline.directives[0].link.is_err());
}

#[test]
fn sections_contain_whole_elements() {
    let text = "# Title\n<rules>\n## A\na<br>\n<br>\n## B\nb\n</rules>\n## C\n<template>\n# D\n</template>\nc\n## E\n";
    assert_eq!(get_section_text(text, "A"), "## A\na<br>\n<br>");
    assert_eq!(get_section_text(text, "Title > B"), "## B\nb");
    assert_eq!(get_section_text(text, "C"), "## C\n<template>\n# D\n</template>\nc");
    assert_eq!(get_section_text(text, "C > D"), "# D");
    let outline = Markdown::parse_file(text);
    assert_eq!(outline.find_title(text), Some(0));
    assert_eq!(outline.find_heading_above(text.find("c\n").unwrap()).unwrap().title, "C");
}

#[test]
fn find_section_accepts_a_heading_with_or_without_its_markup() {
    let headings =
        ["Deploy <environment>", "Deploy <tag>", "Run <job>", "<b>Bold</b> [link](a.md)", "A &amp; _B_ \\#1"];
    let text = headings.map(|heading| format!("## {heading}\n")).concat();
    let outline = Markdown::parse_file(&text);
    for (index, heading) in headings.into_iter().enumerate() {
        assert_eq!(outline.find_section(heading), Ok(index), "{heading}");
        assert_eq!(outline.find_section(&outline.get_section_name(index).unwrap()), Ok(index), "{heading}");
    }
    assert_eq!(["Run", "Bold link", "A & B #1"].map(|query| outline.find_section(query)), [Ok(2), Ok(3), Ok(4)]);
    assert!(outline.find_section("Deploy").is_err() && outline.find_section("Run <other>").is_err());
}

#[test]
fn ranges_are_valid_for_random_text_with_tags() {
    let pieces = [
        "<a>",
        "</a>",
        "<b_é x=\"é>\">",
        "<div",
        "<pre>",
        "</pre>",
        "<!--",
        "-->",
        "\n",
        "\n",
        "\n",
        "\r\n",
        "    ",
        "\t",
        "> ",
        "- ",
        "# ",
        "é",
        "`",
        "```",
        "[é](a.md)",
        "[é]: b.md",
        "_",
        "===",
        "| a |",
        "<!-- /sklink:copy -->",
    ];
    let mut rng = fastrand::Rng::with_seed(10);
    for _ in 0..5000 {
        let text: String = (0..rng.usize(..24)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let (outline, passages) = (Markdown::parse_file(&text), Passages::parse_file(&text));
        let sections = outline.iter_sections().map(|(index, _)| outline.get_section_range(index));
        let references = outline.references.iter().map(|reference| reference.range.clone());
        for range in sections.chain(references).chain(passages.as_slice().iter().map(|passage| passage.span())) {
            assert!(text.get(range).is_some(), "{text:?}");
        }
        assert!(!passages.get_all_words().contains("<x"), "a mask is visible in {text:?}");
    }
}
