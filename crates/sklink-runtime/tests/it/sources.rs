use std::assert_matches;
use std::fs;

use sklink_fixture::TestDirectory;
use sklink_runtime::{Error, Request, Runtime, Skill, embed};

use crate::support::{assert_contains, build_runtime, create_skill, format_document, format_link, load_content};

fn list_skill_names(runtime: &Runtime) -> Vec<String> {
    runtime.skills().iter().map(|skill| skill.name.clone()).collect()
}

#[test]
fn links_resolve_across_preloaded_source_kinds() {
    let directory = TestDirectory::default();
    directory.write_file(
        "many/rules/SKILL.md",
        format_document("rules", "FROM-A-DIRECTORY, see [the list](references/list.md)."),
    );
    directory.write_file("many/rules/references/list.md", "THE-LIST");
    directory.write_file(
        "single/SKILL.md",
        format_document("single", &("FROM-ONE-DIRECTORY\n\n".to_owned() + &format_link("include: rules"))),
    );
    directory.write_file("neighbour/SKILL.md", format_document("neighbour", "Not asked for."));
    let runtime = Runtime::builder()
        .folder(directory.resolve_path("many"))
        .folder(directory.resolve_path("single"))
        .embedded(embed!("$CARGO_MANIFEST_DIR/examples/studio"))
        .skill(create_skill(
            "made",
            &(format_link("include: single") + &format_link("include: neon") + &format_link("call: publish")),
        ))
        .build()
        .unwrap();
    drop(directory);

    assert_eq!(list_skill_names(&runtime), ["illustrate", "made", "publish", "rules", "single"]);
    let loaded = runtime.load("made", &Request::default()).unwrap();
    assert_contains(
        &loaded.content,
        &["FROM-ONE-DIRECTORY", "FROM-A-DIRECTORY", "magenta", "Posts a finished picture"],
    );
    let [list] = &loaded.resources[..] else { panic!("{:?}", loaded.resources) };
    assert_contains(&loaded.content, &[list]);
    assert_eq!(runtime.resource("made", list).unwrap().text().unwrap(), "THE-LIST");
    assert_eq!(runtime.search("gallery", 5).unwrap()[0].skill.name, "publish");
}

#[test]
fn broken_link_fails_only_dependent_skills() {
    let runtime = build_runtime([
        create_skill("broken", &format_link("include: ruls")),
        create_skill("rules", "Fine."),
        create_skill("outer", &format_link("include: broken")),
    ]);
    for name in ["broken", "outer"] {
        let error = runtime.load(name, &Request::default()).unwrap_err();
        assert_matches!(error, Error::Broken { .. });
        assert_contains(error, &["E008", "`rules`"]);
    }
    assert_contains(load_content(&runtime, "rules"), &["Fine."]);
}

#[test]
fn load_rejects_duplicate_name() {
    let runtime = build_runtime([create_skill("tea", "Green."), create_skill("tea", "Black.")]);
    assert_matches!(runtime.load("tea", &Request::default()), Err(Error::Broken { .. }));
}

#[test]
fn builder_rejects_invalid_sources() {
    let directory = TestDirectory::default();
    fs::create_dir(directory.resolve_path("empty")).unwrap();
    for (builder, expected) in [
        (Runtime::builder().folder(directory.resolve_path("gone")), "gone"),
        (Runtime::builder().folder(directory.resolve_path("empty")), "no SKILL.md"),
        (Runtime::builder().skill(create_skill("Brew Tea", "Go.")), "lowercase"),
        (Runtime::builder().skill(create_skill("tea", "Go.").resource("../x.md", "")), "inside the skill"),
        (Runtime::builder().skill(create_skill("tea", "Go.").resource("SKILL.md", "")), "two files"),
    ] {
        assert_contains(builder.build().err().unwrap(), &[expected]);
    }
}

#[test]
fn builder_preserves_any_description() {
    for description in ["yes", "a: b # c", "two\nlines\n---\nname: other", "\"'\\", "차 🍵", "[a] {b}"] {
        assert_eq!(
            build_runtime([Skill::new("no", description).body("Go.")]).skill("no").unwrap().description,
            description
        );
    }
}

#[test]
fn text_resource_decodes_all_supported_encodings() {
    let utf16: Vec<u8> = "\u{feff}차".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let runtime = build_runtime([create_skill("tea", "Go.")
        .resource("bom.md", "\u{feff}차")
        .resource("wide.md", utf16)
        .resource("차.md", "차")]);
    for path in ["bom.md", "wide.md", "\u{110e}\u{1161}.md"] {
        assert_eq!(runtime.resource("tea", path).unwrap().text().unwrap(), "차", "{path}");
    }
}

#[cfg(unix)]
#[test]
fn runtime_rejects_secret_and_external_resources() {
    let directory = TestDirectory::default();
    directory.write_file("outside.txt", "PRIVATE");
    directory.write_file("project/skills/tea/SKILL.md", format_document("tea", "Go."));
    directory.write_file("project/skills/tea/.env", "PRIVATE");
    std::os::unix::fs::symlink(
        directory.resolve_path("outside.txt"),
        directory.resolve_path("project/skills/tea/link.txt"),
    )
    .unwrap();
    let project = directory.resolve_path("project");
    for runtime in [Runtime::open(&project).unwrap(), Runtime::builder().folder(&project).build().unwrap()] {
        for path in
            [".env", "link.txt", "../../../outside.txt", directory.resolve_path("outside.txt").to_str().unwrap()]
        {
            assert!(runtime.resource("tea", path).is_err(), "{path}");
        }
    }
}

#[test]
fn preloaded_directory_reports_project_diagnostics() {
    let directory = TestDirectory::default();
    directory.write_file("docs/there.md", "Here.");
    directory
        .write_file("skills/tea/SKILL.md", format_document("tea", "[a](../../docs/there.md), [b](references/gone.md)"));
    let load_codes = |runtime: Runtime| {
        let diagnostics = runtime.load("tea", &Request::default()).unwrap().diagnostics;
        diagnostics.into_iter().map(|diagnostic| diagnostic.code).collect::<Vec<_>>()
    };
    let on_disk = load_codes(Runtime::open(directory.get_root()).unwrap());
    assert!(!on_disk.is_empty());
    assert_eq!(load_codes(Runtime::builder().folder(directory.get_root()).build().unwrap()), on_disk);
}
