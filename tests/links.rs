//! The output of each kind of link block, and the diagnostics for invalid ones.

use crate::support::{TestProject, format_document, format_link, get_codes};

const RULES: &str = "# Rules\n\nIntro.\n\n## Memory\n\nKeep {{free}} free, $1 and {{other}}.\n\n### Swap\n\nNone.\n\n\
                     ## Upload\n\nRun `scripts/shrink.py`, see [sizes](references/sizes.md).\n\n### Swap\n\nTwice.";

fn create_library() -> TestProject {
    let tree = TestProject::new();
    tree.write_file(
        "skills/rules/SKILL.md",
        format_document("rules", RULES).replacen("---\n\n", "params: {free: 3 GB}\n---\n\n", 1),
    );
    tree.write_file("skills/rules/scripts/shrink.py", "import helper\n");
    tree.write_file("skills/rules/scripts/helper.py", "");
    tree.write_file("skills/rules/references/sizes.md", "# Sizes\n\nSmall.\n");
    tree.write_file("skills/rules/references/unused.md", "Never named.\n");
    for (name, axis) in [("neon", "light"), ("daylight", "light"), ("close-up", "camera")] {
        let text = format!("---\nname: {name}\ndescription: About {name}.\naxis: [{axis}]\n---\n\nBody of {name}.\n");
        tree.write_file(&format!("catalogs/{name}/CATALOG.md"), text);
    }
    tree.write_file("catalogs/neon/shards/colours.md", "# Colours\n\nMagenta.\n");
    tree
}

/// Builds a skill with `body` and returns the compiled body.
fn compile_body(tree: &TestProject, body: &str) -> String {
    tree.write_skill("user", body);
    tree.run_json(&["build"], 0);
    tree.read_file("dist/skills/user/SKILL.md").split_once("---\n\n").unwrap().1.to_owned()
}

#[test]
fn check_validates_link_blocks() {
    let table = [
        ("call: rules", None),
        ("call: rules\nwhen: no\nnote: 12", None),
        ("include: rules\nsection: Memory\nheading: yes", None),
        ("include: rules\nsection: Upload > Swap", None),
        ("include: rules\nfile: references/sizes.md\nas: reference", None),
        ("{include: rules, with: {free: 1}}", None),
        ("pick: catalog\naxis: [light, camera]\ntop: 2\noptional: off", None),
        ("", Some("E006")),
        ("- call: rules", Some("E006")),
        ("call: [", Some("E006")),
        ("note: no kind", Some("E006")),
        ("call: rules\ninclude: rules", Some("E006")),
        ("call: rules\ncall: rules", Some("E006")),
        ("call:", Some("E006")),
        ("call: [rules]", Some("E006")),
        ("call: rules\nsection: Memory", Some("E006")),
        ("include: rules\nsectoin: Memory", Some("E006")),
        ("include: rules\nas: file", Some("E006")),
        ("include: rules\nwith: [free]", Some("E006")),
        ("pick: skill\naxis: [light]", Some("E006")),
        ("pick: catalog", Some("E006")),
        ("pick: catalog\naxis: []", Some("E006")),
        ("pick: catalog\naxis: [light]\ntop: 0", Some("E006")),
        ("pick: catalog\naxis: [light]\noptional: perhaps", Some("E006")),
        ("call: rulse", Some("E008")),
        ("include: rules\nsection: Memroy", Some("E008")),
        ("include: rules\nfile: ../../sklink.toml", Some("E008")),
        ("include: rules\nsection: Swap", Some("E009")),
        ("include: user", Some("E007")),
        ("call: neon", Some("E011")),
        ("include: rules\nwith: {unknown: 1}", Some("E012")),
    ];
    let tree = create_library();
    for (fields, error) in table {
        tree.write_skill("user", &format_link(fields));
        let reply = tree.run_json(&["check"], i32::from(error.is_some()));
        let errors: Vec<_> = get_codes(&reply).into_iter().filter(|code| code.starts_with('E')).collect();
        assert_eq!(errors, Vec::from_iter(error), "{fields:?}: {reply}");
    }
}

#[test]
fn call_expands_to_three_lines_without_body() {
    let text = compile_body(&create_library(), &format_link("call: rules\nwhen: a job is heavy"));
    assert_eq!(text.trim_end().lines().count(), 3);
    assert!(text.contains("a job is heavy") && text.contains("Does rules.") && !text.contains("Intro."));
}

#[test]
fn section_include_shifts_headings_and_substitutes_parameters() {
    let body = format!(
        "# User\n\n## Step\n\n### Detail\n\n{}",
        format_link("include: rules\nsection: Memory\nwith: {free: 1 GB}")
    );
    let text = compile_body(&create_library(), &body);
    assert_eq!(
        text.trim_end(),
        "# User\n\n## Step\n\n### Detail\n\nKeep 1 GB free, $1 and {{other}}.\n\n#### Swap\n\nNone."
    );
}

#[test]
fn include_preserves_block_quote_prefix() {
    let text = compile_body(&create_library(), "> ```link\n> include: rules\n> file: references/sizes.md\n> ```");
    assert_eq!(text, "> Small.\n");
}

#[test]
fn include_emits_referenced_files_and_script_directories() {
    let tree = create_library();
    let text = compile_body(&tree, &format_link("include: rules\nsection: Upload"));
    assert!(text.contains("`linked/rules/scripts/shrink.py`") && text.contains("(linked/rules/references/sizes.md)"));
    let emitted: Vec<_> = tree.read_files("dist/skills/user/linked/rules").into_keys().collect();
    assert_eq!(emitted, ["references/sizes.md", "scripts/helper.py", "scripts/shrink.py"]);
}

#[test]
fn include_relocates_paths_in_prose_and_cd_commands() {
    let tree = create_library();
    let text = "Read references/sizes.md, not references/absent.md or references/.\n\nRun `cd scripts && ./shrink.py`, or `make scripts`.";
    tree.write_file("skills/rules/more.md", text);
    let text = compile_body(&tree, &format_link("include: rules\nfile: more.md"));
    assert!(text.contains("Read linked/rules/references/sizes.md, not references/absent.md or references/."), "{text}");
    assert!(text.contains("`cd linked/rules/scripts && ./shrink.py`, or `make scripts`"), "{text}");
    assert_eq!(tree.read_files("dist/skills/user/linked").len(), 3);
}

#[test]
fn include_in_resource_rewrites_paths_relative_to_resource() {
    let tree = create_library();
    tree.write_file("skills/user/references/more.md", format_link("include: rules\nsection: Upload"));
    compile_body(&tree, "See [more](references/more.md).");
    assert!(tree.read_file("dist/skills/user/references/more.md").contains("(../linked/rules/references/sizes.md)"));
}

#[test]
fn reference_include_expands_to_one_line() {
    let tree = create_library();
    let text = compile_body(&tree, &format_link("include: rules\nsection: Memory\nas: reference"));
    assert_eq!(text.trim_end().lines().count(), 1);
    let path = text.split(['(', ')']).nth(1).unwrap();
    assert!(tree.read_file(&format!("dist/skills/user/{path}")).contains("Keep 3 GB free"));
}

#[test]
fn pick_renders_menu_unless_it_has_one_candidate() {
    let tree = create_library();
    let text = compile_body(
        &tree,
        &(format_link("pick: catalog\naxis: [light]") + "\n" + &format_link("pick: catalog\naxis: [camera]")),
    );
    assert!(text.contains("About neon.") && !text.contains("Body of neon.") && text.contains("Body of close-up."));
    let emitted: Vec<_> = tree.read_files("dist/skills/user/linked").into_keys().collect();
    assert_eq!(emitted, ["daylight.md", "neon.md", "neon/shards/colours.md"]);
}

#[test]
fn check_warns_about_catalog_in_two_picks() {
    let tree = create_library();
    tree.write_skill(
        "user",
        &(format_link("pick: catalog\naxis: [light]") + "\n" + &format_link("pick: catalog\naxis: [light, camera]")),
    );
    assert!(get_codes(&tree.run_json(&["check"], 0)).contains(&"W109"));
    tree.run_json(&["check", "--deny", "warnings"], 1);
}

#[test]
fn link_error_shows_line_include_chain_and_suggestion() {
    let tree = create_library();
    tree.write_skill("user", &format_link("include: middle"));
    tree.write_skill("middle", &format_link("include: rulse"));
    let output = tree.run_command(&["check"]);
    assert_eq!(output.code, 1);
    for expected in
        ["error[E008]", "skills/user/SKILL.md:6", "include: middle", "the included text fails here", "`rules`"]
    {
        assert!(output.stdout.contains(expected), "{expected}: {}", output.stdout);
    }
    assert!(!output.stdout.contains('\x1b'));
}

#[test]
fn build_reports_include_cycle_and_allows_call_cycle() {
    let tree = TestProject::with_skills(&[
        ("aa", &format_link("include: bb")),
        ("bb", &format_link("include: cc")),
        ("cc", &format_link("include: aa")),
    ]);
    assert!(tree.run_json(&["build"], 1).to_string().contains("aa → bb → cc → aa"));
    tree.write_skill("cc", &format_link("call: aa"));
    tree.run_json(&["build"], 0);
}

#[test]
fn build_rejects_skills_over_limits_and_builds_others() {
    let tree = TestProject::with_skills(&[("fine", "Fine."), ("wide-20", "Word."), ("deep-40", "Word.")]);
    (0..20).for_each(|n| {
        tree.write_skill(&format!("wide-{n}"), &(format_link(&format!("include: wide-{}", n + 1)) + "\n").repeat(2))
    });
    (0..40).for_each(|n| tree.write_skill(&format!("deep-{n}"), &format_link(&format!("include: deep-{}", n + 1))));
    tree.write_skill("huge", &"x".repeat(17 << 20));
    let aliases: String =
        (0..12).map(|n| format!("k{}: &k{} [{}]\n", n + 1, n + 1, vec![format!("*k{n}"); 9].join(", "))).collect();
    tree.write_file(
        "skills/aliases/SKILL.md",
        format!("---\nname: aliases\nk0: &k0 [a]\n{aliases}description: *k12\n---\n\nBody.\n"),
    );
    tree.run_json(&["build"], 1);
    for (name, is_built) in
        [("fine", true), ("deep-10", true), ("deep-0", false), ("wide-0", false), ("huge", false), ("aliases", false)]
    {
        assert_eq!(tree.has_path(&format!("dist/skills/{name}")), is_built, "{name}");
    }
}

#[test]
fn repeated_warnings_are_truncated_per_code() {
    let dead: String = (0..25).map(|index| format!("See [this](absent-{index}.md).\n\n")).collect();
    let tree = TestProject::with_skills(&[("one", &(dead + "And [that](#nowhere)."))]);
    for command in ["check", "build"] {
        let stdout = tree.run_command(&[command]).stdout;
        assert_eq!(stdout.matches("warning[W104]").count(), 20);
        assert!(stdout.contains("5 more of W104") && stdout.contains("warning[W105]"), "{stdout}");
    }
    assert_eq!(tree.run_command(&["check", "--all"]).stdout.matches("warning[W104]").count(), 25);
}

/// Users commit outputs, so these names must be the same in every release.
#[test]
fn reference_file_names_are_stable() {
    let tree = create_library();
    tree.write_file("skills/rules/more.md", "## Say \"메모\" \\ twice\n\nText.\n");
    for (fields, expected) in [
        ("section: Memory", "rules.memory-6e78f6.md"),
        ("file: references/sizes.md", "rules.sizes-f1caa8.md"),
        ("section: Memory\nwith: {free: 1 GB}", "rules.memory-053518.md"),
        ("file: more.md\nsection: Say \"메모\" \\ twice", "rules.say-메모-twice-991305.md"),
    ] {
        compile_body(&tree, &format_link(&format!("include: rules\n{fields}\nas: reference")));
        assert_eq!(Vec::from_iter(tree.read_files("dist/skills/user/linked").into_keys()), [expected]);
    }
}

#[test]
fn linker_drops_edits_inside_removed_footnote() {
    let tree = create_library();
    tree.write_file("skills/rules/more.md", "Small.[^1]\n\n[^1]: See [sizes](references/sizes.md).\n");
    let include = format_link("include: rules\nfile: more.md");
    let text = compile_body(&tree, &format!("{include}\n{include}"));
    assert_eq!(text.trim_end(), "Small.[^1]\n\n[^1]: See [sizes](linked/rules/references/sizes.md).\n\nSmall.[^1]");
}
