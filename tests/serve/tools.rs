//! The three built-in tools and their size limits.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::client::{Client, StdioClient};
use super::{PNG_BYTES, create_project, format_skill, start_stdio_server};
use crate::support::TestProject;

fn create_read_arguments(skill: &str, path: &str) -> Value {
    json!({"skill_name": skill, "relative_path": path})
}

fn get_overview(client: &mut StdioClient) -> String {
    let list = client.send_request("tools/list", json!({}));
    let description = list["result"]["tools"][0]["description"].as_str().unwrap();
    assert!(list.to_string().len() < 4_000 && description.len() <= 2_048, "{list}");
    description.to_owned()
}

fn get_next_cursor(result: &Value) -> Option<String> {
    let notice = result["content"].as_array().unwrap().last().unwrap()["text"].as_str().unwrap();
    assert!(notice.starts_with("[Page "), "{notice}");
    notice.split('"').nth(1).map(str::to_owned)
}

/// The first block of each page.
fn read_all_pages(client: &mut StdioClient, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut blocks = Vec::new();
    loop {
        let result = client.call_tool(tool, arguments.clone());
        blocks.push(result["content"][0].clone());
        match get_next_cursor(&result) {
            Some(cursor) => arguments["cursor"] = cursor.into(),
            None => return blocks,
        }
    }
}

fn read_paged_text(client: &mut StdioClient, tool: &str, arguments: Value) -> String {
    let pages = read_all_pages(client, tool, arguments);
    let texts: Vec<_> = pages.iter().map(|page| page["text"].as_str().unwrap()).collect();
    assert!(texts.len() > 1 && texts.iter().all(|text| text.len() <= 32_000));
    texts.concat()
}

#[test]
fn pins_reproduce_activation_in_another_process() {
    let tree = create_project();
    let first = start_stdio_server(&tree, &[])
        .call_tool("activate_skill", json!({"skill_name": "draw", "intent": "night streets"}));
    let text = first["content"][0]["text"].as_str().unwrap();
    assert!(text.contains("magenta") && !text.contains("shadows"), "{text}");
    assert!(text.contains(r#"["neon"]"#) && text.contains("summary"), "{text}");
    let pins = &first["_meta"]["sklink/pins"];
    assert_eq!(
        start_stdio_server(&tree, &[]).expect_tool_text("activate_skill", json!({"skill_name": "draw", "pins": pins})),
        text
    );
}

#[test]
fn requests_are_stateless() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    let before = (client.request_result("tools/list", json!({})), client.activate_skill("draw"));
    client.expect_tool_text("activate_skill", json!({"skill_name": "draw", "pins": ["neon"]}));
    assert_eq!((client.request_result("tools/list", json!({})), client.activate_skill("draw")), before);
}

#[test]
fn server_supports_older_protocol_revisions() {
    let tree = create_project();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = start_stdio_server(&tree, &[]);
        assert_eq!(client.initialize_session(revision)["protocolVersion"], revision);
        assert!(client.expect_tool_text("search_skills", json!({"query": "picture"})).starts_with("- draw"));
        assert!(client.wait_for_exit().success());
    }
}

#[test]
fn invalid_calls_return_hints() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    assert!(client.expect_tool_error("activate_skill", json!({"skill_name": "drwa"})).contains("`draw`"));
    assert!(client.expect_tool_error("activate_skill", json!({})).contains("`skill_name`"));
    assert!(
        client.expect_tool_error("activate_skill", json!({"skill_name": "draw", "pins": ["noon"]})).contains("`neon`")
    );
    assert!(
        client
            .expect_tool_error("read_skill_resource", create_read_arguments("draw", "poses.png"))
            .contains("references/poses.png")
    );
    assert!(client.expect_tool_error("search_skills", json!({"query": "x", "cursor": 2})).contains("start again"));
    for absent in ["activate_skil", "call_skill_tool", "run_shell_command"] {
        let error = &client.send_request("tools/call", json!({"name": absent}))["error"];
        assert_eq!(error["code"], -32602, "{error}");
    }
}

#[test]
fn binary_files_keep_their_media_type() {
    let tree = create_project();
    tree.write_file("skills/draw/manual.pdf", b"%PDF\xff\x00");
    let mut client = start_stdio_server(&tree, &[]);
    let image = json!({"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(PNG_BYTES)});
    assert_eq!(
        client.call_tool("read_skill_resource", create_read_arguments("draw", "references/poses.png"))["content"][0],
        image
    );
    let blob = json!({"uri": "skill://draw/manual.pdf", "mimeType": "application/pdf", "blob": "JVBERv8A"});
    assert_eq!(
        client.call_tool("read_skill_resource", create_read_arguments("draw", "manual.pdf"))["content"][0]["resource"],
        blob
    );
}

#[test]
fn pins_resolve_pick_in_resource() {
    let tree = create_project();
    tree.write_file("skills/post/cover.md", "```link\npick: catalog\naxis: [light]\n```\n");
    let mut client = start_stdio_server(&tree, &[]);
    let pinned = json!({"skill_name": "post", "relative_path": "cover.md", "pins": ["neon"]});
    assert!(client.expect_tool_text("read_skill_resource", pinned).contains("magenta"));
    assert!(
        !client.expect_tool_text("read_skill_resource", create_read_arguments("post", "cover.md")).contains("magenta")
    );
}

#[test]
fn server_reads_a_file_of_a_sibling_skill() {
    let tree = create_project();
    tree.write_file("skills/draw/references/pens.md", "Use ink.");
    let mut client = start_stdio_server(&tree, &[]);
    let arguments = create_read_arguments("post", "../draw/references/pens.md");
    assert_eq!(client.expect_tool_text("read_skill_resource", arguments), "Use ink.");
}

#[test]
fn server_rejects_paths_outside_skill() {
    let tree = create_project();
    tree.write_file("../key.txt", "hush-hush");
    tree.write_file("notes.txt", "hush-hush");
    tree.write_file("skills/draw/.env", "hush-hush");
    #[cfg(unix)]
    tree.create_symlink("skills/post/key.txt", "../../../key.txt");
    let mut client = start_stdio_server(&tree, &[]);
    let absolute = tree.resolve_path("notes.txt").display().to_string();
    let paths = [
        "../../notes.txt",
        "..\\..\\notes.txt",
        "%2e%2e/%2e%2e/notes.txt",
        "../draw/../../notes.txt",
        ".env",
        "key.txt",
        &absolute,
    ];
    for (skill, path) in ["draw", "post", ".."].into_iter().flat_map(|skill| paths.map(|path| (skill, path))) {
        assert!(
            !client.expect_tool_error("read_skill_resource", create_read_arguments(skill, path)).contains("hush-hush")
        );
        let response = client.send_request("resources/read", json!({"uri": format!("skill://{skill}/{path}")}));
        assert!(response["error"].is_object() && !response.to_string().contains("hush-hush"), "{response}");
    }
}

#[test]
fn tool_list_fits_budget_and_reports_omissions() {
    let tree = TestProject::new();
    tree.write_file("skills/.keep", "");
    tree.write_file("sklink.toml", "[tool_servers.any]\ncommand = 'none'\nskills = ['s0']\n");
    assert!(get_overview(&mut start_stdio_server(&tree, &[])).ends_with("There are no skills."));
    let description = "Checks \"quoted\" 한국어 text, ".repeat(5) + "to the end.";
    let mut written = 0;
    for (count, expected) in
        [(3, "to the end."), (15, "cut at `…`"), (100, "s98, s99"), (500, "500 skills are not listed")]
    {
        (written..count).for_each(|n| {
            tree.write_file(&format!("skills/s{n}/SKILL.md"), format_skill(&format!("s{n}"), &description, "Go."))
        });
        written = count;
        let text = get_overview(&mut start_stdio_server(&tree, &[]));
        assert!(text.contains(expected) && text.contains("search_skills") == (count > 3), "{text}");
        get_overview(&mut start_stdio_server(&tree, &["--tool-servers", "--shell"]));
    }
    tree.write_file("skills/s0/SKILL.md", "---\nname: s0\n---\nGo.\n");
    let mut client = start_stdio_server(&tree, &[]);
    assert!(get_overview(&mut client).contains("front matter or read errors: 1."));
    assert_eq!(read_paged_text(&mut client, "search_skills", json!({"query": "*"})).lines().count(), 499);
}

#[test]
fn pages_concatenate_to_original_content() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut text = |pieces: &[&str]| (0..30_000).map(|_| *random.choice(pieces).unwrap()).collect::<String>();
    let (lines, one_line) = (text(&["word ", "글", "😀", "\r\n"]), text(&["a", "글", "😀"]));
    let large = PNG_BYTES.repeat(4_000_000 / PNG_BYTES.len());
    let tree = create_project();
    tree.write_file("skills/post/lines.txt", &lines);
    tree.write_file("skills/post/one-line.txt", &one_line);
    tree.write_file("skills/post/large.png", &large);
    tree.write_file("skills/long/SKILL.md", format_skill("long", "Is long.", &one_line));
    let mut client = start_stdio_server(&tree, &[]);
    assert!(read_paged_text(&mut client, "read_skill_resource", create_read_arguments("post", "lines.txt")) == lines);
    assert!(
        read_paged_text(&mut client, "read_skill_resource", create_read_arguments("post", "one-line.txt")) == one_line
    );
    assert!(read_paged_text(&mut client, "activate_skill", json!({"skill_name": "long"})) == one_line);
    let parts = read_all_pages(&mut client, "read_skill_resource", create_read_arguments("post", "large.png"));
    let decode = |part: &Value| BASE64_STANDARD.decode(part["resource"]["blob"].as_str().unwrap()).unwrap();
    assert!(parts.iter().flat_map(decode).eq(large));
}

#[test]
fn stale_cursor_is_rejected() {
    let tree = create_project();
    tree.write_file("skills/post/log.txt", "old\n".repeat(20_000));
    let mut client = start_stdio_server(&tree, &[]);
    let mut arguments = create_read_arguments("post", "log.txt");
    arguments["cursor"] = get_next_cursor(&client.call_tool("read_skill_resource", arguments.clone())).into();
    assert!(
        start_stdio_server(&tree, &[]).expect_tool_text("read_skill_resource", arguments.clone()).starts_with("old\n")
    );
    tree.write_file("skills/post/log.txt", "new\n".repeat(20_000));
    assert!(client.expect_tool_error("read_skill_resource", arguments).contains("has changed"));
}

#[test]
fn pages_of_encoded_text_concatenate_to_the_decoded_text() {
    let (tree, text) = (create_project(), "한 줄.\r\n".repeat(9_000));
    let with_bom = format!("\u{feff}{text}");
    tree.write_file("skills/post/utf-8.md", &with_bom);
    tree.write_file("skills/post/utf-16.txt", with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let mut client = start_stdio_server(&tree, &[]);
    for path in ["utf-8.md", "utf-16.txt"] {
        assert!(
            read_paged_text(&mut client, "read_skill_resource", create_read_arguments("post", path)) == text,
            "{path}"
        );
    }
}
