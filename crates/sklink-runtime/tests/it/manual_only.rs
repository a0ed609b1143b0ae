//! Skills that only a user may invoke.

use std::assert_matches;

use serde_json::json;
use sklink_fixture::TestDirectory;
use sklink_runtime::tools::{Conversation, Tool, ToolSpec, Toolbox};
use sklink_runtime::{Error, Request, Runtime, SkillInfo};

use crate::support::{assert_contains, build_runtime, create_skill};

const POLICY: &str = "\u{feff}policy:\r\n  allow_implicit_invocation: false";

fn create_runtime() -> Runtime {
    build_runtime([
        create_skill("allowed", "Go.").resource("agents/openai.yaml", POLICY.replace("false", "true")),
        create_skill("by-key", "Go.").field("disable-model-invocation", true).resource("notes.txt", "NOTES"),
        create_skill("by-policy", "Go.").resource("agents/openai.yaml", POLICY),
        create_skill("invalid-policy", "Go.").resource("agents/openai.yaml", "policy: ["),
    ])
}

fn get_names(skills: &[SkillInfo]) -> Vec<&str> {
    skills.iter().map(|skill| skill.name.as_str()).collect()
}

#[test]
fn listings_searches_and_hints_omit_manual_skills() {
    let runtime = create_runtime();
    assert_eq!(get_names(&runtime.skills()), ["allowed", "invalid-policy"]);
    assert_eq!(get_names(&runtime.list_manual_skills()), ["by-key", "by-policy"]);
    assert_eq!(runtime.search("key", 5).unwrap(), []);
    assert!(!runtime.skill("by-kay").unwrap_err().to_string().contains("by-key"));
    assert!(!Toolbox::new(runtime).instructions().contains("by-"));
}

#[test]
fn model_uses_a_manual_skill_only_after_the_user_activates_it() {
    let tool = Tool::new(ToolSpec::new("wipe", "Wipes."), |_| Ok("wiped".into()));
    let toolbox = Toolbox::builder(create_runtime()).scoped_tool("by-key", tool).build().unwrap();
    let conversation = &mut Conversation::default();
    for skill in ["by-key", "by-policy"] {
        let activation = toolbox.call(conversation, "activate_skill", &json!({"skill_name": skill}));
        assert_matches!(activation, Err(Error::ManualOnly { .. }));
        let entry = json!({"skill_name": skill, "relative_path": "SKILL.md"});
        assert_matches!(toolbox.call(conversation, "read_skill_resource", &entry), Err(Error::ManualOnly { .. }));
    }
    assert_contains(toolbox.call(conversation, "wipe", &json!({})).unwrap_err(), &["only the user"]);

    assert_contains(toolbox.activate_for_user(conversation, "by-key", &Request::default()).unwrap(), &["Go.", "wipe"]);
    let notes = json!({"skill_name": "by-key", "relative_path": "notes.txt"});
    assert_eq!(toolbox.call(conversation, "read_skill_resource", &notes).unwrap().text, "NOTES");
    assert_eq!(toolbox.call(conversation, "wipe", &json!({})).unwrap().text, "wiped");
}

#[cfg(feature = "shell")]
#[test]
fn shell_listing_omits_manual_skills() {
    let (runtime, directory) = (create_runtime(), TestDirectory::default());
    for skill in ["allowed", "by-key", "by-policy"] {
        for file in runtime.files(skill).unwrap() {
            directory.write_file(&format!("{skill}/{}", file.path), file.bytes);
        }
    }
    let instructions = sklink_runtime::shell::Shell::new(directory.get_root()).instructions().unwrap();
    assert!(instructions.contains("<name>allowed") && !instructions.contains("<name>by-"), "{instructions}");
}
