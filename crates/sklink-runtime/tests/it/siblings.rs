//! Paths from one skill into another.

use std::assert_matches;

use serde_json::json;
use sklink_fixture::TestDirectory;
use sklink_runtime::tools::{Conversation, Toolbox};
use sklink_runtime::{Error, Request, Runtime};

use crate::support::{build_runtime, create_skill, format_document};

#[test]
fn resource_resolves_siblings_by_source_path_and_by_name() {
    let directory = TestDirectory::default();
    directory.write_file("skills/drinks/tea/SKILL.md", format_document("tea", "Brew."));
    directory.write_file("skills/food/bread/SKILL.md", format_document("bread", "Bake."));
    directory.write_file("skills/food/bread/references/x.md", "Knead.");
    directory.write_file(".gitignore", "*.log\n");
    directory.write_file("catalogs/rules/CATALOG.md", format_document("rules", "Be brief."));
    let withheld = ["skills/food/bread/.env", "skills/food/bread/run.log", "skills/drinks/notes.md", "../outside.md"];
    withheld.iter().for_each(|path| directory.write_file(path, "private"));
    let runtime = Runtime::open(directory.get_root()).unwrap();

    for path in ["../bread/references/x.md", "../../food/bread/references/x.md", "..\\bread\\references\\x.md#top"] {
        assert_eq!(&*runtime.resource("tea", path).unwrap().bytes, b"Knead.", "{path}");
    }
    assert!(runtime.resource("tea", "../tea/SKILL.md").unwrap().text().unwrap().contains("Brew."));
    for path in
        ["../bread/.env", "../bread/run.log", "../notes.md", "../../../../outside.md", "../rules/CATALOG.md", ".."]
    {
        assert_matches!(runtime.resource("tea", path), Err(Error::UnknownResource { .. }), "{path}");
    }
}

#[test]
fn model_reads_a_manual_sibling_only_after_the_user_activates_it() {
    let manual = create_skill("deploy", "Go.").field("disable-model-invocation", true).resource("notes.txt", "NOTES");
    let runtime = build_runtime([create_skill("tea", "Brew."), manual]);
    assert_matches!(runtime.resource("tea", "../deploy/notes.txt"), Err(Error::ManualOnly { .. }));

    let (toolbox, conversation) = (Toolbox::new(runtime), &mut Conversation::default());
    let arguments = json!({"skill_name": "tea", "relative_path": "../deploy/notes.txt"});
    assert_matches!(toolbox.call(conversation, "read_skill_resource", &arguments), Err(Error::ManualOnly { .. }));
    assert_matches!(toolbox.read_resource_page(&arguments, &[], None), Err(Error::ManualOnly { .. }));
    toolbox.activate_for_user(conversation, "deploy", &Request::default()).unwrap();
    assert_eq!(toolbox.call(conversation, "read_skill_resource", &arguments).unwrap().text, "NOTES");
}
