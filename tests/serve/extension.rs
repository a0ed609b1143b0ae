//! `skills/list`, `skills/get` and `skill://` resources.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::sha256_digest;
use serde_json::{Value, json};

use super::client::{Client, StdioClient};
use super::{create_project, format_skill, start_stdio_server};
use crate::support::TestProject;

fn read_resource(client: &mut StdioClient, uri: &Value) -> Vec<u8> {
    let contents = &client.request_result("resources/read", json!({"uri": uri}))["contents"][0];
    match contents["text"].as_str() {
        Some(text) => text.into(),
        None => BASE64_STANDARD.decode(contents["blob"].as_str().unwrap()).unwrap(),
    }
}

fn collect_field(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn manifest_digests_match_served_and_built_files() {
    let tree = create_project();
    tree.write_file("skills/post/Q&A #1 %41.md", "\u{feff}One\r\nTwo\r\n");
    tree.write_file("skills/post/wide.txt", b"\xff\xfeh\0i\0");
    tree.write_file("skills/post/empty", "");
    tree.write_file("skills/spell/skill.md", "\u{feff}---\r\ndescription: Use when: 글을 고칠 때\r\n---\r\n본문\r\n");
    tree.run_json(&["build"], 0);
    let mut client = start_stdio_server(&tree, &[]);
    let listed = client.request_result("skills/list", json!({}));
    assert_eq!(listed["skills"].as_array().unwrap().len(), 3, "{listed}");
    for skill in listed["skills"].as_array().unwrap() {
        assert_eq!(client.request_result("skills/get", json!({"uri": skill["uri"]}))["skill"], *skill);
        for file in skill["resources"].as_array().unwrap() {
            let bytes = read_resource(&mut client, &file["uri"]);
            assert_eq!((&file["digest"], &file["size"]), (&json!(sha256_digest(&bytes)), &json!(bytes.len())));
            let path = percent_encoding::percent_decode_str(&file["uri"].as_str().unwrap()["skill://".len()..]);
            assert_eq!(
                std::fs::read(tree.resolve_path(&format!("dist/skills/{}", path.decode_utf8_lossy()))).unwrap(),
                bytes
            );
        }
    }
}

#[test]
fn front_matter_is_typed_as_yaml_1_2() {
    let tree = TestProject::new();
    let metadata = "{a: 1.10, b: 0x1F, c: no, d: True, e: '7', f: 2026-01-01, g: [-3, ~], h: 0b1}";
    tree.write_file(
        "skills/s/SKILL.md",
        format!("---\nname: s\ndescription: Is typed.\nmetadata: {metadata}\n---\nGo.\n"),
    );
    let metadata =
        json!({"a": 1.1, "b": 31, "c": "no", "d": true, "e": "7", "f": "2026-01-01", "g": [-3, null], "h": "0b1"});
    let entry = start_stdio_server(&tree, &[]).request_result("skills/get", json!({"uri": "skill://s/SKILL.md"}));
    assert_eq!(entry["skill"]["frontmatter"], json!({"name": "s", "description": "Is typed.", "metadata": metadata}));
}

#[test]
fn pagination_is_stable_across_edits() {
    for (method, key) in [("skills/list", "skills"), ("resources/list", "resources")] {
        let tree = TestProject::new();
        let names: Vec<_> = (100..250).map(|n| format!("s{n}")).collect();
        names
            .iter()
            .for_each(|name| tree.write_file(&format!("skills/{name}/SKILL.md"), format_skill(name, "Counts.", "Go.")));
        let first = start_stdio_server(&tree, &[]).request_result(method, json!({}));
        tree.write_file("skills/a/SKILL.md", format_skill("a", "Comes first.", "Go."));
        let mut replica = start_stdio_server(&tree, &[]);
        let second = replica.request_result(method, json!({"cursor": first["nextCursor"]}));
        let expected: Vec<_> = names.iter().map(|name| format!("skill://{name}/SKILL.md")).collect();
        assert_eq!([collect_field(&first[key], "uri"), collect_field(&second[key], "uri")].concat(), expected);
        assert!(second["nextCursor"].is_null());
        assert_eq!(replica.send_request(method, json!({"cursor": "made-up"}))["error"]["code"], -32602);
    }
}

#[test]
fn skill_list_reports_and_omits_invalid_skills() {
    let tree = create_project();
    tree.write_file("skills/torn/SKILL.md", format_skill("torn", "Is torn.", "```link\ninclude: nowhere\n```"));
    tree.write_file("skills/bare/SKILL.md", "No front matter.\n");
    let incompatible = [
        ("long", "x".repeat(1_025)),
        ("needs", "Fits.\ncompatibility: [git]".into()),
        ("nested", "Fits.\nmetadata: {host: {icon: star}}".into()),
        ("versioned", "Fits.\nmetadata: {version: 1.0}".into()),
        ("맞춤법", "Fits.".into()),
    ];
    incompatible.iter().for_each(|(name, front)| {
        tree.write_file(&format!("skills/{name}/SKILL.md"), format_skill(name, front, "Go."))
    });
    let mut client = start_stdio_server(&tree, &[]);
    let listed = client.request_result("skills/list", json!({}));
    assert_eq!(collect_field(&listed["skills"], "uri"), ["skill://draw/SKILL.md", "skill://post/SKILL.md"]);
    assert_eq!(
        collect_field(&listed["_meta"]["sklink/leftOut"], "skill"),
        ["skills/bare/SKILL.md", "long", "needs", "nested", "torn", "versioned", "맞춤법"]
    );
    let reasons = collect_field(&listed["_meta"]["sklink/leftOut"], "reason");
    assert!(reasons[3].ends_with("`host` is none: write it as one text"), "{reasons:?}");
    assert!(reasons[5].ends_with("`version` is none: put it in quotes"), "{reasons:?}");
    let entry = client.request_result("skills/get", json!({"uri": "skill://%EB%A7%9E%EC%B6%A4%EB%B2%95/SKILL.md"}));
    assert_eq!(entry["skill"]["frontmatter"]["name"], "맞춤법");
    for method in ["skills/get", "resources/read"] {
        let error = &client.send_request(method, json!({"uri": "skill://torn/SKILL.md"}))["error"];
        assert!(error["message"].as_str().unwrap().contains("E008"), "{error}");
    }
}

#[test]
fn directory_read_lists_children_and_rejects_unknown_uris() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    let top = client.request_result("resources/directory/read", json!({"uri": "skill://draw"}));
    assert_eq!(collect_field(&top["resources"], "name"), ["SKILL.md", "linked", "references"]);
    assert_eq!(top["resources"][2]["mimeType"], "inode/directory");
    let inner = client.request_result("resources/directory/read", json!({"uri": top["resources"][2]["uri"]}));
    assert_eq!(collect_field(&inner["resources"], "uri"), ["skill://draw/references/poses.png"]);
    assert_eq!(
        client.send_request("resources/directory/read", json!({"uri": "skill://draw/SKILL.md"}))["error"]["code"],
        -32602
    );
    for method in ["skills/get", "resources/read", "resources/directory/read"] {
        for uri in
            ["skill://none/SKILL.md", "skill://draw/none/SKILL.md", "other://draw/SKILL.md", "skill://%ff/SKILL.md"]
        {
            assert_eq!(client.send_request(method, json!({"uri": uri}))["error"]["code"], -32602, "{method} {uri}");
        }
    }
}

#[test]
fn same_named_plugin_skills_have_distinct_uris() {
    let tree = TestProject::new();
    tree.write_file("sklink.toml", "layout = 'mirror'\n");
    for plugin in ["one", "two"] {
        tree.write_file(&format!("{plugin}/.claude-plugin/plugin.json"), json!({"name": plugin}).to_string());
        tree.write_file(&format!("{plugin}/skills/ship/SKILL.md"), format_skill("ship", "Ships.", plugin));
    }
    let mut client = start_stdio_server(&tree, &[]);
    let uris = collect_field(&client.request_result("skills/list", json!({}))["skills"], "uri");
    assert_eq!(uris, ["skill://one.plugin/ship/SKILL.md", "skill://two.plugin/ship/SKILL.md"]);
    assert!(read_resource(&mut client, &json!(uris[1])).ends_with(b"two\n"));
}
