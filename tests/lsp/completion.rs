use serde_json::{Value, json};

use super::client::{Client, apply_text_edits};
use super::{HOST, create_linked_tree};
use crate::support::format_document;

/// Returns the completion items at the `|` in `body`.
fn request_completions(client: &mut Client, body: &str) -> Vec<Value> {
    client.open_buffer(HOST, format_document("host", &body.replace('|', "")).strip_suffix('\n').unwrap());
    client
        .request_at_cursor("completion", HOST, &format!("\n\n{body}"), json!({}))
        .unwrap()
        .as_array()
        .cloned()
        .unwrap_or_default()
}

#[test]
fn completion_lists_candidates_for_the_cursor_position() {
    let tree = create_linked_tree();
    let mut client = Client::start_server(&tree);
    let sections = "Jobs, Memory check, Linux, Linux > Setup, Mac, Mac > Setup";
    for (body, labels) in [
        ("```link\n|\n```", "call, include, pick, list"),
        ("```link\ncall: jobs\n|\n```", "when, note"),
        ("```link\ncall: |\n```", "host, jobs"),
        ("```link\ninclude: |", "neon, host, jobs"),
        ("```link\ninclude: jobs\nsection: Mem|\n```", sections),
        ("> - ```link\n>   section: \"|\"\n>   include: jobs\n>   ```", sections),
        ("<!-- sklink:copy {include: jobs, section: |} -->", sections),
        ("```link\ninclude: jobs\nfile: |\n```", "references/limits.md"),
        ("```link\ninclude: jobs\nfile: references/limits.md\nsection: |\n```", "Limits, Disk"),
        ("```link\npick: catalog\naxis: [a, |]\n```", "light"),
        ("```link\npick: catalog\naxis:\n  - |\n```", "light"),
        ("```link\ncall: jobs\nwhen: it is |\n```", ""),
        ("```link\ncall: jobs\n```\n|", ""),
        ("- <!-- sklink:if not claude, agents, co| -->", "codex, cursor, copilot, gemini, opencode, claude-ai"),
        ("<!-- sklink:if claude --> |", ""),
        ("```yaml\ncall: |\n```", ""),
    ] {
        let items = request_completions(&mut client, body);
        assert_eq!(
            items.iter().map(|it| it["label"].as_str().unwrap()).collect::<Vec<_>>().join(", "),
            labels,
            "{body:?}"
        );
    }
}

#[test]
fn an_accepted_item_replaces_the_whole_value_with_valid_yaml() {
    let tree = create_linked_tree();
    let mut client = Client::start_server(&tree);
    for (body, label, line) in [
        ("```link\ninclude:|\n```", "jobs", "\ninclude: jobs\n"),
        ("```link\ninclude: j|unk # why\n```", "jobs", "\ninclude: jobs # why\n"),
        ("```link\ninclude: jobs\nsection: 'Ma|'\n```", "Mac > Setup", "\nsection: \"Mac > Setup\"\n"),
        ("```link\npick: catalog\naxis: [l|, b]\n```", "light", "\naxis: [light, b]\n"),
        ("```link\ninc|\n```", "include", "\ninclude: \n"),
    ] {
        let item = request_completions(&mut client, body).into_iter().find(|item| item["label"] == label).unwrap();
        let text = apply_text_edits(&client.read_text(HOST), &[item["textEdit"].clone()]);
        assert!(text.contains(line), "{text}");
    }
}
