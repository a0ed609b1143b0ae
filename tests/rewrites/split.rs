use serde_json::Value;

use super::{assert_refused, read_sources, run_without_change};
use crate::support::{TestProject, format_link, get_codes};

const SKILL: &str = "skills/report/SKILL.md";
const OCEAN: &str =
    "### Ocean\n\nDeep **blue** and teal, e.g. for [marine](https://example.org) reports. Keep it calm.";
const DESERT: &str = "### Desert\n\nWarm sand and ochre\nfor travel stories.\n\n#### Fonts\n\nUse a serif.";

fn create_report(subsections: &[&str]) -> TestProject {
    let body =
        format!("# Report\n\n## Themes\n\nChoose one.\n\n{}\n\n## Publish\n\nUpload it.", subsections.join("\n\n"));
    TestProject::with_skills(&[("report", &body)])
}

fn split_themes(project: &TestProject, args: &[&str]) -> Value {
    project.run_json(&[&["split", "report#Themes", "--axis", "theme"], args].concat(), 0)
}

#[track_caller]
fn assert_error(project: &TestProject, args: &[&str], message: &str) {
    let reply = run_without_change(project, &[&["split"], args].concat(), 1);
    assert!(reply["error"].as_str().unwrap().contains(message), "{reply}");
}

#[test]
fn split_writes_one_catalog_for_each_subsection_and_a_pick_block() {
    let project = create_report(&[OCEAN, DESERT]);
    let planned = run_without_change(&project, &["split", "report#Themes", "--axis", "theme", "--dry-run"], 0);
    let reply = split_themes(&project, &[]);
    assert_eq!((&planned["catalogs"], &planned["planned"]), (&reply["catalogs"], &reply["written"]));
    assert_eq!(
        project.read_file("catalogs/theme-desert.md"),
        "---\nname: theme-desert\ndescription: \"Warm sand and ochre for travel stories.\"\naxis: [theme]\n---\n\n\
         # Desert\n\nWarm sand and ochre\nfor travel stories.\n\n## Fonts\n\nUse a serif.\n"
    );
    assert_eq!(reply["catalogs"][0]["description"], "Deep blue and teal, e.g. for marine reports.");
    let block = format_link("pick: catalog\naxis: [theme]");
    assert!(project.read_file(SKILL).contains(&format!("Choose one.\n\n{}\n\n## Publish", block.trim())));
    assert!(reply["size"]["median"].as_u64() < reply["size"]["before"].as_u64());
    assert_eq!(get_codes(&project.run_json(&["check"], 0)), [""; 0]);
}

#[cfg(feature = "runtime")]
#[test]
fn request_loads_the_original_text_of_one_subsection() {
    let project = create_report(&[OCEAN, DESERT]);
    split_themes(&project, &[]);
    let reply = project.run_json(&["load", "report", "--intent", "a travel story"], 0);
    let content = reply["content"].as_str().unwrap();
    assert!(
        content.contains(&format!("Choose one.\n\n{DESERT}\n\n## Publish")) && !content.contains("teal"),
        "{content}"
    );
}

#[test]
fn split_keeps_links_to_files_and_headings_valid() {
    let ocean = "### Ocean\n\nRead [the palette](references/blue.md#dark), [how to publish](#publish), [Desert](#desert) and \
                 [the notes](#notes).\n\nRun `python scripts/paint.py`, and see `references/blue.md`.\n\n#### Notes\n\nBe calm.";
    let project = create_report(&[ocean, DESERT]);
    project.replace_text(SKILL, "Upload it.", "See [Ocean](#ocean) and [below](#notes-1).\n\n### Notes\n\nUpload it.");
    project.write_file("skills/report/references/blue.md", "# Dark\n\nBack to [Ocean](../SKILL.md#ocean).\n");
    project.write_file("skills/report/scripts/paint.py", "print(1)\n");
    assert_eq!(split_themes(&project, &[])["refused"], serde_json::json!([]));

    let catalog = project.read_file("catalogs/theme-ocean.md");
    assert!(
        catalog.contains("(../skills/report/references/blue.md#dark)") && catalog.contains("(#notes)"),
        "{catalog}"
    );
    assert!(project.read_file(SKILL).contains("See [Ocean](#themes) and [below](#notes)."));
    assert!(project.read_file("skills/report/references/blue.md").contains("(../SKILL.md#themes)"));
    assert_eq!(get_codes(&project.run_json(&["build"], 0)), [""; 0]);
    let page = project.read_file("dist/skills/report/linked/theme-ocean.md");
    for expected in
        ["(../references/blue.md#dark)", "(../SKILL.md#publish)", "(../SKILL.md#themes)", "`python scripts/paint.py`"]
    {
        assert!(page.contains(expected), "{expected} in {page}");
    }
}

#[test]
fn subsections_that_cannot_move_stay_below_the_pick_block() {
    let project = create_report(&[
        "### Overview\n\nEvery theme has two colours.",
        OCEAN,
        "### Custom\n\nUse the colours in $ARGUMENTS.",
        "### Shared\n\nAnother skill includes this text.",
        "### Broken\n\nSee [the list](references/missing.md).",
        DESERT,
    ]);
    project.write_skill("other", &format_link("include: report\nsection: Shared"));
    let reply = split_themes(&project, &["--keep", "overview", "--optional"]);
    for reason in [
        "`Custom` contains $ARGUMENTS",
        "`Shared` is included elsewhere",
        "`Broken` cannot move: the change would add W104",
    ] {
        assert_refused(&reply, reason);
    }
    assert_eq!(project.read_files("catalogs").len(), 2);
    let text = project.read_file(SKILL);
    assert!(
        text.contains("optional: true\n```\n\n### Overview\n\nEvery theme has two colours.\n\n### Custom"),
        "{text}"
    );
    assert!(text.contains("missing.md).\n\n## Publish"), "{text}");
}

#[test]
fn split_describes_subsections_without_a_distinct_first_sentence() {
    let project = create_report(&[
        "### 1. Ocean\n\nUse this theme for the whole report.",
        "### 2. Desert\n\nUse this theme for the whole report.",
        "### Forest\n\n#### Moss\n\nGreen.\n\n#### Bark\n\nBrown.",
        "### 바다\n\n```sh\n# Waves\npaint\n# Foam\npaint\n```",
    ]);
    project.write_skill("theme-forest", "An unrelated skill.");
    let reply = split_themes(&project, &[]);
    let get_fields =
        |key| reply["catalogs"].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap()).collect::<Vec<_>>();
    assert_eq!(get_fields("name"), ["theme-ocean", "theme-desert", "theme-forest-2", "theme-바다"]);
    assert_eq!(
        get_fields("description")[1..],
        ["2. Desert: Use this theme for the whole report.", "Forest: Moss, Bark", "바다: Waves, Foam"]
    );
}

#[test]
fn split_rejects_a_request_that_gives_no_valid_pick_block() {
    let project = create_report(&[OCEAN, DESERT]);
    project.write_file("catalogs/neon.md", "---\ndescription: Neon.\naxis: [style]\n---\n\nBright.\n");
    assert_error(&project, &["report#Theme", "--axis", "theme"], "did you mean `Themes`");
    assert_error(&project, &["report#Publish"], "a split needs 2 subsections");
    assert_error(&project, &["report#Themes", "--top", "2"], "a split needs 3 subsections");
    assert_error(&project, &["report#Themes", "--keep", "Ocaen"], "did you mean `Ocean`");
    assert_error(&project, &["report#Themes", "--axis", "style"], "catalogs/neon.md has the axis `style`");
    assert_error(&project, &["report#Themes", "--axis", "a]: b"], "not a valid axis");
    project.write_file("sklink.toml", "[drift]\ncanonical = [\"report\"]\n");
    assert_error(&project, &["report#Themes"], "is a declared source");
}

#[test]
fn split_gives_the_same_text_for_crlf_and_a_byte_order_mark() {
    let [clean, saved] = [(); 2].map(|()| create_report(&[OCEAN, DESERT]));
    saved.write_file(SKILL, format!("\u{feff}{}", clean.read_file(SKILL).replace('\n', "\r\n")));
    [&clean, &saved].iter().for_each(|project| _ = split_themes(project, &[]));
    for (path, bytes) in read_sources(&clean) {
        let expected = String::from_utf8(bytes).unwrap().replace('\n', "\r\n");
        assert_eq!(saved.read_file(&path).trim_start_matches('\u{feff}'), expected);
    }
}

#[test]
fn split_of_random_subsections_keeps_every_marked_word() {
    let blocks = [
        "WORD is plain text.",
        "- WORD\n  - nested",
        "```sh\n### WORD\n```",
        "#### WORD\n\nText.",
        "| a |\n|---|\n| WORD |",
        "WORD[^WORD]\n\n[^WORD]: A note.",
        "[WORD][site]",
        "WORD\n\n---",
        "<example>\n\n### WORD\n\nText.\n\n</example>",
    ];
    for seed in 0..12 {
        let (mut rng, mut words) = (fastrand::Rng::with_seed(seed), Vec::new());
        let mut subsections = vec![OCEAN.to_owned(), DESERT.to_owned()];
        for index in 0..rng.usize(1..4) {
            let body = (0..rng.usize(1..4)).map(|_| {
                words.push(format!("word{}x", words.len()));
                blocks[rng.usize(..blocks.len())].replace("WORD", words.last().unwrap())
            });
            subsections.push(format!("### Theme {index}\n\n{}", body.collect::<Vec<_>>().join("\n\n")));
        }
        let project = create_report(&subsections.iter().map(String::as_str).collect::<Vec<_>>());
        project.replace_text(SKILL, "Upload it.", "Upload it.\n\n[site]: https://example.org");
        assert_eq!(split_themes(&project, &[])["copies"], subsections.len(), "seed {seed}");
        assert_eq!(get_codes(&project.run_json(&["build"], 0)), [""; 0], "seed {seed}");
        let built =
            String::from_utf8(project.read_files("dist/skills/report").into_values().flatten().collect()).unwrap();
        assert!(words.iter().all(|word| built.contains(word)) && !built.contains("][site]"), "seed {seed}: {built}");
    }
}

#[test]
fn conditional_subsection_stays_in_its_condition() {
    let conditional = "<!-- sklink:if claude -->\n### Neon\n\nBright colours.\n<!-- /sklink:if -->";
    let project = create_report(&[conditional, OCEAN, DESERT]);
    assert_refused(&split_themes(&project, &[]), "`Neon` is inside a condition");
    let text = project.read_file(SKILL);
    assert!(text.contains(&format!("```\n\n{conditional}\n\n## Publish")), "{text}");
}
