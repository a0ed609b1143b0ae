//! Runs the language server through a long sequence of edits.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::temp_project::{TempProject, ensure_constant_memory, get_resident_kib};
use crate::lsp_client::LspClient;

const SKILL_COUNT: usize = 50;
const EDIT_COUNT: usize = 100_000;
const FILE: &str = "skills/rules/SKILL.md";

/// Every name, heading, axis and path is unique to `revision`, so that no query key is reused.
fn format_skill(revision: usize) -> String {
    let prose = format!("Take {revision} of the rule that the other skills include. ").repeat(20);
    format!(
        "---\nname: rules\ndescription: Holds rule {revision}. Use when asked for it.\n---\n\n\
         ## Rule\n\n{prose}\n\n## Draft {revision}\n\n[a](references/{revision}.md) [b](../../notes/{revision}.md) [c](#draft-{revision})\n\n\
         ```link\ninclude: user-0\nsection: Part {revision}\n```\n\n```link\npick: catalog\naxis: [axis-{revision}]\n```\n\n\
         ```link\ncall: missing-{revision}\n```\n"
    )
}

pub(super) fn stress_edits(binary: &Path) -> Result<String> {
    let project = TempProject::new(binary)?;
    project.write_file(FILE, format_skill(0))?;
    (0..SKILL_COUNT).try_for_each(|index| {
        project.write_skill(&format!("user-{index}"), "```link\ninclude: rules\nsection: Rule\n```")
    })?;
    project.commit_all()?;
    let (mut editor, mut memory) =
        (LspClient::start_server(binary, project.get_root(), &project.get_root().join(FILE))?, Vec::new());
    for revision in 1..=EDIT_COUNT {
        let text = format_skill(revision);
        editor.edit_and_wait(&text, &format!("`missing-{revision}`"))?;
        if revision % 10 == 0 {
            let feature = ["completion", "hover", "definition", "references"][revision / 10 % 4];
            editor.request_at_position(feature, revision / 40 % text.lines().count(), 9)?;
        }
        // An idle interval starts a drift search.
        if revision % 1_000 == 0 {
            std::thread::sleep(Duration::from_millis(300));
        }
        if revision % (EDIT_COUNT / 10) == 0 {
            memory.push(get_resident_kib(editor.get_server_pid())?);
        }
    }
    ensure_constant_memory(&memory)?;

    project.write_file(FILE, format_skill(EDIT_COUNT))?;
    let fresh =
        project.create_command(&["check", "--format", "json"]).stdout(std::process::Stdio::piped()).output()?.stdout;
    let fresh: Value = serde_json::from_slice(&fresh)?;
    let fresh = fresh["diagnostics"].as_array().into_iter().flatten().filter(|it| it["path"] == FILE);
    let fresh: Vec<_> = fresh.map(|it| (&it["code"], it["message"].as_str())).collect();
    let published =
        editor.diagnostics.iter().map(|it| (&it["code"], it["message"].as_str().and_then(|text| text.lines().next())));
    ensure!(published.eq(fresh.iter().copied()), "a fresh check reports {fresh:?}, not {:?}", editor.diagnostics);
    editor.stop_server()?;
    Ok(format!(
        "{EDIT_COUNT} edits; the diagnostics equal a fresh check's; memory after each tenth, in KiB: {memory:?}"
    ))
}
