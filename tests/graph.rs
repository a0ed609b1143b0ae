//! `graph` and `why`.

use serde_json::{Value, json};

use crate::support::{TestProject, format_document, format_link, get_strings};

fn create_linked_project() -> TestProject {
    TestProject::from_fixture(
        "
        //- skill build
        ## Memory

        ```link
        include: jobs
        section: Memory
        ```

        ## Notes

        Own text.
        //- skill release
        ```link
        {include: build, section: Memory}
        ```
        //- skill notes
        ```link
        {include: build, section: Notes}
        ```
        //- skill sweep
        ```link
        {include: jobs, section: Disk}
        ```
        //- skill ship
        ```link
        call: release
        ```
        ```link
        {pick: catalog, axis: [tone]}
        ```
        //- skill guide
        See [it](../ship/SKILL.md).
        //- skill alone
        Nothing.
        //- catalogs/jobs.md
        ---
        description: Jobs.
        ---
        ## Memory

        Check it.

        ### Swap

        Avoid it.

        ## Disk

        Free it.
        //- catalogs/warm.md
        ---
        description: Warm.
        axis: [tone]
        ---
        Be warm.
        //- AGENTS.md
        <!-- sklink:copy {include: jobs, section: Disk} -->
        <!-- /sklink:copy -->
        ",
    )
}

fn format_edges(graph: &Value) -> Vec<String> {
    let words = |edge: &Value| ["from", "kind", "to"].map(|key| edge[key].as_str().unwrap()).join(" ");
    graph["edges"].as_array().unwrap().iter().map(words).collect()
}

#[test]
fn graph_contains_every_link_kind() {
    let tree = create_linked_project();
    let graph = tree.run_json(&["graph"], 0);
    let all = [
        "build include jobs",
        "guide reference ship",
        "notes include build",
        "release include build",
        "ship call release",
        "ship pick warm",
        "sweep include jobs",
        "AGENTS.md copy jobs",
    ];
    assert_eq!(format_edges(&graph), all);
    assert_eq!(graph["nodes"].as_array().unwrap().len(), 10);
    let first = json!({"from": "build", "to": "jobs", "kind": "include", "detail": "#Memory", "path": "skills/build/SKILL.md", "line": 8});
    assert_eq!(graph["edges"][0], first);
    assert_eq!(
        tree.run_command(&["graph", "release"]).stdout,
        "build\n  includes jobs#Memory\nrelease\n  includes build#Memory\n"
    );

    tree.write_skill("alone", &format_link("call: gone"));
    assert_eq!(tree.run_json(&["graph"], 0)["broken_links"], 1);
}

#[test]
fn graph_escapes_headings_in_dot_and_mermaid() {
    let tree = TestProject::with_skills(&[
        ("end", &format_link(r#"{include: graph, section: 'a "b" \ | c]'}"#)),
        ("graph", "## a \"b\" \\ | c]\n\nText."),
    ]);
    let dot = tree.run_command(&["graph", "--format", "dot"]).stdout;
    assert!(dot.contains(r#"  "end" -> "graph" [label="include #a \"b\" \\ | c]", style=solid];"#), "{dot}");
    let mermaid = tree.run_command(&["graph", "--format", "mermaid"]).stdout;
    assert_eq!(
        mermaid,
        "flowchart LR\n  n0[\"end\"]\n  n1[\"graph\"]\n  n0 -->|\"include #35;a #34;b#34; #92; #124; c#93;\"| n1\n"
    );
}

#[test]
fn why_follows_only_links_that_include_the_section() {
    let tree = create_linked_project();
    let dependents = |subject: &str| get_strings(&tree.run_json(&["why", subject], 0)["dependents"]).join(" ");
    assert_eq!(dependents("jobs#Memory"), "build release");
    assert_eq!(dependents("jobs#Swap"), "build release");
    assert_eq!(dependents("jobs#Disk"), "AGENTS.md sweep");
    assert_eq!(dependents("jobs"), "AGENTS.md build release ship sweep");
    assert_eq!(dependents("ship"), "guide");
    assert_eq!(dependents("alone"), "");
    assert_eq!(
        tree.run_command(&["why", "build"]).stdout,
        "notes includes build#Notes  (skills/notes/SKILL.md:6)\n\
         release includes build#Memory  (skills/release/SKILL.md:6)\n  \
         ship calls release  (skills/ship/SKILL.md:6)\n\
         build has 3 dependents, 2 of them with its text.\n"
    );
}

#[test]
fn why_follows_resources_of_linked_text() {
    let tree = TestProject::with_skills(&[
        ("picker", &format_link("pick: catalog\naxis: [tone]")),
        ("outer", &format_link("include: picker")),
        ("reader", &format_link("include: warm\nsection: Words")),
        ("other", &format_link("include: warm\nsection: Pace")),
    ]);
    let body = "## Words\n\nSee [the list](words.md).\n\n## Pace\n\nGo slowly.";
    tree.write_file("catalogs/warm/CATALOG.md", format!("---\ndescription: Warm.\naxis: [tone]\n---\n\n{body}\n"));
    for file in ["shards/greeting.md", "words.md", "unused.md"] {
        tree.write_file(&format!("catalogs/warm/{file}"), "Text.\n");
    }
    let dependents = |subject: &str| get_strings(&tree.run_json(&["why", subject], 0)["dependents"]).join(" ");
    assert_eq!(dependents("warm/shards/greeting.md"), "outer picker");
    assert_eq!(dependents("warm/words.md"), "outer picker reader");
    assert_eq!(dependents("warm/unused.md"), "");
}

#[test]
fn why_lists_exactly_the_outputs_that_an_edit_changes() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..4 {
        let tree = TestProject::new();
        for number in 0..10 {
            let mut section = |title: &str| {
                let earlier = format!("s{}", rng.usize(..number.max(1)));
                let block = match rng.u8(..5) {
                    _ if number == 0 => String::new(),
                    0 => format_link(&format!("call: {earlier}")),
                    1 => format_link(&format!("include: {earlier}")),
                    _ => format_link(&format!("include: {earlier}\nsection: {}", ["A", "B"][rng.usize(..2)])),
                };
                format!("## {title}\n\nText {title}{number}.\n\n{block}\n")
            };
            tree.write_skill(&format!("s{number}"), &(section("A") + &section("B")));
        }
        tree.run_json(&["build"], 0);
        let (number, title) = (rng.usize(..3), ["A", "B"][rng.usize(..2)]);
        let mut named = get_strings(&tree.run_json(&["why", &format!("s{number}#{title}")], 0)["dependents"]).join(" ");
        named = format!("s{number} {named}");
        tree.replace_text(&format!("skills/s{number}/SKILL.md"), &format!("Text {title}"), "Other ");
        let built = tree.run_json(&["build"], 0);
        let changed = get_strings(&built["written"]).join(" ").replace("/SKILL.md", "");
        assert_eq!(named.trim_end(), changed);
    }
}

#[test]
fn why_handles_cycles_and_suggests_names() {
    let tree = TestProject::with_skills(&[
        ("ping", &format!("## Steps\n\n{}", format_link("call: pong"))),
        ("pong", &format_link("call: ping")),
    ]);
    assert_eq!(get_strings(&tree.run_json(&["why", "ping"], 0)["dependents"]), ["pong"]);
    for (subject, expected) in
        [("pinng", "did you mean `ping`"), ("ping#Stepz", "did you mean `Steps`"), ("ping/a.md", "has no file")]
    {
        let reply = tree.run_json(&["why", subject], 1);
        assert!(reply["error"].as_str().unwrap().contains(expected), "{reply}");
    }
}

#[test]
fn graph_qualifies_duplicate_names_by_plugin() {
    let tree = TestProject::new();
    tree.write_file("sklink.toml", "layout = \"mirror\"\n");
    tree.write_file("one/skills/setup/SKILL.md", format_document("setup", "See `two:setup`."));
    tree.write_file("two/skills/setup/SKILL.md", format_document("setup", "Set up."));
    assert_eq!(format_edges(&tree.run_json(&["graph"], 0)), ["one:setup mention two:setup"]);
    assert!(tree.run_json(&["why", "setup"], 1)["error"].as_str().unwrap().ends_with("one:setup, two:setup"));
}

#[test]
fn graph_resolves_shared_name_within_each_plugin() {
    let project = TestProject::from_fixture("//- sklink.toml\nlayout = 'mirror'");
    for plugin in ["a", "b", "c"] {
        project.write_file(&format!("{plugin}/skills/setup/SKILL.md"), format_document("setup", plugin));
    }
    project.write_file("b/skills/user/SKILL.md", format_document("user", &format_link("include: setup")));
    project.write_file("c/skills/user/SKILL.md", format_document("user", &format_link("include: 'a:setup'")));
    assert_eq!(format_edges(&project.run_json(&["graph"], 0)), ["b:user include b:setup", "c:user include a:setup"]);
}
