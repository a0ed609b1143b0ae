//! The text that remains when conditions are resolved.

use sklink_syntax::{Edit, Markdown, apply_edits};

/// In `source`, `{a}`, `{else}` and `{/}` stand for markers. Only the name `a` matches.
#[track_caller]
fn assert_resolves_to(source: &str, expected: &str) {
    let source =
        source.replace("{else b}", "<!-- sklink:else if b -->").replace("{else a}", "<!-- sklink:else if a -->");
    let source = source.replace("{else}", "<!-- sklink:else -->").replace("{/}", "<!-- /sklink:if -->");
    let source = source.replace("{a}", "<!-- sklink:if a -->").replace("{b}", "<!--sklink:if b-->");
    for newline in ["\n", "\r\n"] {
        let text = source.replace('\n', newline);
        let conditions = Markdown::parse_file(&text).conditions;
        assert_eq!(conditions.errors, []);
        let edits = conditions.list_removed_ranges(&text, &|name| name == "a").into_iter().map(|it| Edit::new(it, ""));
        assert_eq!(apply_edits(&text, 0..text.len(), edits.collect()).unwrap(), expected.replace('\n', newline));
    }
}

#[test]
fn blocks_leave_no_surplus_blank_lines() {
    assert_resolves_to("A\n\n{a}\n\nB\n\n{else}\n\nC\n\n{/}\n\nD\n", "A\n\nB\n\nD\n");
    assert_resolves_to("A\n\n{b}\nB\n{/}\n\n{b}\nC\n{/}\n\nD\n", "A\n\nD\n");
    assert_resolves_to("A\n\n{b}\nB\n{/}\n\n{b}\nC\n{/}", "A\n");
    assert_resolves_to("{b}\nB\n{/}\n\nA\n", "A\n");
    assert_resolves_to("A\n{b}\nB\n{/}\n\nC\n", "A\n\nC\n");
}

#[test]
fn first_matching_branch_applies_at_each_depth() {
    assert_resolves_to("{b}\n1\n{else a}\n2\n{b}\n3\n{else}\n4\n{/}\n{else a}\n5\n{else}\n6\n{/}\n", "2\n4\n");
    assert_resolves_to("{b}\n{a}\n1\n{else}\n2\n{/}\n{else b}\n3\n{/}\nEnd\n", "End\n");
}

#[test]
fn inline_markers_keep_their_line() {
    assert_resolves_to("Use {a}one{else}two{/} now, {b}not this{/} please {b}x{/}\n", "Use one now, please\n");
    assert_resolves_to("{a}One{/} two\n", "One two\n");
    assert_resolves_to("## Title {b}(other){/}\n", "## Title\n");
}

#[test]
fn lists_and_quotes_stay_intact() {
    assert_resolves_to("- A\n{b}\n- B\n{/}\n- C\n", "- A\n- C\n");
    assert_resolves_to("1. A\n   {a}\n   B\n   {else}\n   C\n   {/}\n2. D\n", "1. A\n   B\n2. D\n");
    assert_resolves_to("- A\n- {b}B{/}\n- {a}C{/}\n", "- A\n- C\n");
    assert_resolves_to("- {b}\n  A\n  {else}\n  B\n  {/}\n- {b}\n  C\n  {/}\n- D\n", "- B\n- D\n");
    assert_resolves_to("- A\n  - B\n    {b}\n    - C\n    {/}\n    - D\n", "- A\n  - B\n    - D\n");
    assert_resolves_to("> A\n> {b}\n> B\n> {/}\n> C\n", "> A\n> C\n");
}

#[test]
fn tables_stay_intact() {
    assert_resolves_to("| H |\n|---|\n{b}\n| B |\n{else}\n| A |\n{/}\n| C |\n", "| H |\n|---|\n| A |\n| C |\n");
    assert_resolves_to("| H |\n|---|\n| {a}A{else}B{/} |\n{b}| C |{/}\n| D |\n", "| H |\n|---|\n| A |\n| D |\n");
    assert_resolves_to("| H |\n|---|\n| A | {b}\n| B | {/}\n", "| H |\n|---|\n| A |\n");
    assert_resolves_to("| H |\n|---|\n{a}| A |{/}\n", "| H |\n|---|\n| A |\n");
}

#[test]
fn markers_in_code_are_text_and_markers_in_tags_are_not() {
    let code = "`<!-- sklink:else -->`\n\n```md\n<!-- sklink:if x -->\n```\n\n    <!-- /sklink:if -->\n";
    assert_resolves_to(code, code);
    assert_resolves_to("<rules>\n{b}\nB\n{/}\nA\n</rules>\n", "<rules>\nA\n</rules>\n");
}

#[test]
fn random_layouts_keep_exactly_the_active_words() {
    const SEPARATORS: [&str; 12] =
        ["", " ", "  ", "\n", "\n\n", "\r\n", "\n- ", "\n  ", "\n> ", "\n1. ", " \n", "\n## "];
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..2_000 {
        // Whether each open branch is active, and whether it is an `else`.
        let (mut text, mut expected, mut stack) = ("Start".to_owned(), String::new(), Vec::<(bool, bool)>::new());
        for step in 0.. {
            text += SEPARATORS[random.usize(..SEPARATORS.len())];
            match (if step < 12 { random.u8(..5) } else { 0 }, stack.last().copied()) {
                (0, None) if step >= 12 => break,
                (0, Some(_)) => (_, text) = (stack.pop(), text + "<!-- /sklink:if -->"),
                (1, _) => {
                    let is_active = random.bool();
                    text += if is_active { "<!-- sklink:if a -->" } else { "<!-- sklink:if b -->" };
                    stack.push((is_active, false));
                }
                (2, Some((is_active, false))) => {
                    text += "<!-- sklink:else -->";
                    *stack.last_mut().unwrap() = (!is_active, true);
                }
                _ => {
                    let word = char::from_u32(0xe0 + step).unwrap();
                    text.push(word);
                    expected.extend(stack.iter().all(|(is_active, _)| *is_active).then_some(word));
                }
            }
        }
        let conditions = Markdown::parse_file(&text).conditions;
        let edits = conditions.list_removed_ranges(&text, &|name| name == "a").into_iter().map(|it| Edit::new(it, ""));
        let resolved = apply_edits(&text, 0..text.len(), edits.collect()).unwrap();
        assert_eq!(String::from_iter(resolved.chars().filter(|c| !c.is_ascii())), expected, "{text:?}");
        assert!(resolved.starts_with("Start") && !resolved.contains("sklink"), "{text:?}");
    }
}
