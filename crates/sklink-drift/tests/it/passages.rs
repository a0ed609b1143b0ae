use sklink_drift::align_passages;
use sklink_syntax::{PassageKind, Passages};

fn get_last_hash(text: &str) -> u64 {
    Passages::parse_file(text).as_slice().last().unwrap().hash
}

fn list_spans(text: &str) -> Vec<&str> {
    Passages::parse_file(text).as_slice().iter().map(|passage| &text[passage.span()]).collect()
}

#[test]
fn wrapping_emphasis_and_markers_are_not_differences() {
    let same = [
        ("Run the long-lived job.", "Run  the\r\nlong-\r\nlived **job**."),
        ("Run the job.", "> 7) Run _the_\n>    job."),
        ("每次只运行一个任务", "每次只运\n行一个任务"),
        ("한글 규칙", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af} 규칙"),
        ("| a | b |\n|---|---|\n| c | d |", "a|b\n-|-\nc   |   d"),
    ];
    for (a, b) in same {
        assert_eq!(get_last_hash(a), get_last_hash(b), "{b}");
    }
    for (a, b) in [("Run the job.", "Run the job!"), ("`rm /tmp`", "`rm / tmp`"), ("[a](x.md)", "[a](y.md)")] {
        assert_ne!(get_last_hash(a), get_last_hash(b), "{b}");
    }
}

#[test]
fn spans_exclude_markers_and_directives() {
    assert_eq!(list_spans("- a *b*\n  - c\n\nd"), ["- a *b*\n  - c", "a *b*\n  - c", "a *b*", "- c", "c", "d"]);
    let linked =
        "---\nname: a\n---\n```link\ncall: b\n```\n<!-- sklink:copy {include: b} -->\nText\n<!-- /sklink:copy -->\n";
    assert_eq!(list_spans(linked), ["Text"]);
}

#[test]
fn random_markdown_yields_nested_spans_and_aligns_with_itself() {
    let parts = [
        "- ",
        "  ",
        "1. ",
        "> ",
        "\n",
        "\n\n",
        "\r\n",
        "```",
        "word ",
        "한 ",
        "|a|b|\n|-|-|\n",
        "# ",
        "<div>",
        "*",
        "[a](b)",
        "\\*",
        "\t",
        "[^1]: ",
        "---",
        "<!-- /sklink:copy -->",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut previous = Passages::default();
    for _ in 0..4000 {
        let text: String = (0..random.usize(..40)).map(|_| random.choice(parts).unwrap()).collect();
        let passages = Passages::parse_file(&text);
        for (index, passage) in passages.as_slice().iter().enumerate() {
            assert_eq!(passage.start_line as usize, 1 + text[..passage.span().start].matches('\n').count(), "{text:?}");
            assert!(text.get(passage.span()).is_some() && !passages.get_words(index).is_empty(), "{text:?}");
            assert!(
                passages.iter_children(index).all(|child| passages.as_slice()[child].span().end <= passage.span().end),
                "{text:?}"
            );
        }
        assert!(align_passages(&passages, &passages).is_empty());
        assert!(
            align_passages(&previous, &passages)
                .iter()
                .all(|edit| passages.as_slice().iter().any(|new| new.hash == edit.new))
        );
        previous = passages;
    }
}

#[test]
fn deep_nesting_keeps_its_words() {
    let passages = Passages::parse_file(&format!("{}bottom", "- ".repeat(500)));
    assert_eq!((passages.as_slice()[0].kind, passages.get_words(0)), (PassageKind::List, "bottom"));
}

#[test]
fn rewinding_a_version_equals_aligning_whole_files() {
    let blocks =
        ["# Title", "## Part", "```", "---", "- item", "> quote", "<div>", "Title\n===", "[a]: b", "See [a].", ""];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..60 {
        let create_block = |random: &mut fastrand::Rng| match blocks.get(random.usize(..3 * blocks.len())) {
            Some(block) if random.u8(..3) == 0 || block.starts_with('#') => (*block).to_owned(),
            _ if random.u8(..4) == 0 => format!("## Heading {}", random.u32(..)),
            _ => format!("Paragraph {} with word{} in it.\n", random.u32(..), random.u32(..)),
        };
        let mut lines: Vec<String> = (0..30).map(|_| create_block(&mut random)).collect();
        let mut version = sklink_drift::FileVersion::new(lines.join("\n"));
        for _ in 0..10 {
            let (new, at) = (lines.join("\n"), random.usize(..lines.len()));
            lines[at] = create_block(&mut random);
            let [old, new] = [&lines.join("\n"), &new].map(|text| sklink_syntax::Passages::parse_file(text));
            assert_eq!(version.rewind_to(lines.join("\n")), sklink_drift::align_passages(&old, &new), "{lines:#?}");
        }
    }
}
