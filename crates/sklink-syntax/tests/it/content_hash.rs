use sklink_syntax::tracked_copy::hash_text;

#[test]
fn hash_has_a_fixed_value() {
    let text =
        "# Title\n\n- a\n  - b\n\n> quote\n\n| a | b |\n|:-|-|\n| 1 | 2 |\n\n```sh\nif a\n  b\n```\n<tag>\nend\n</tag>";
    assert_eq!(hash_text(text), "2:20dc76e4ec");
}

#[test]
fn hash_ignores_formatting() {
    for (a, b) in [
        ("one two\nthree", "one\r\ntwo  three\n"),
        ("- a\n- b", "- a\n\n- b"),
        ("- a\n  - b", "- a\n    - b"),
        ("- `a b`", "- `a\n  b`"),
        ("> a b", "> a\n> b"),
        ("| a | b |\n|:-:|-|\n|1|2|", "| a   | b |\n| :---: | --- |\n| 1   | 2 |"),
        ("<rules>\na b\n</rules>", "<rules>\n\na\nb\n\n</rules>"),
        ("caf\u{e9}", "cafe\u{301}"),
    ] {
        assert_eq!(hash_text(a), hash_text(b), "{a:?} and {b:?}");
    }
}

#[test]
fn hash_covers_words_and_structure() {
    for (a, b) in [
        ("- a\n  - b", "- a\n- b"),
        ("- a\n\n  b", "- a\n\nb"),
        ("> a", "a"),
        ("`a  b`", "`a b`"),
        ("> > a", "> a"),
        ("a\n\nb", "a\nb"),
        ("```\na\n  b\n```", "```\na\nb\n```"),
        ("    a\n    b", "    a b"),
        ("```xml\n<a>\n  <b>\n```", "```xml\n<a>\n<b>\n```"),
        ("<rules>\n- a\n  - b\n</rules>", "<rules>\n- a\n- b\n</rules>"),
        ("|a|b|\n|-|-|\n|1||", "|a|b|\n|-|-|\n||1|"),
        ("|a|\n|-|\n|1|excess|", "|a|\n|-|\n|1|"),
        ("|a|\n|-:|", "|a|\n|-|"),
        ("a\n\n[unused]: one", "a\n\n[unused]: two"),
    ] {
        assert_ne!(hash_text(a), hash_text(b), "{a:?} and {b:?}");
    }
}
