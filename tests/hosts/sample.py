"""A plugin for Claude Code, with a target for each form in which a host installs it."""

import json
from pathlib import Path

CONFIG = """\
values.ask_tool.value = "AskUserQuestion"

[targets]
claude-skills = { host = "claude", out = "dist/claude-skills" }
claude-plugin = { host = "claude", out = "dist/claude-plugin", layout = "mirror" }
codex-skills = { host = "codex", out = "dist/codex-skills", values = { ask_tool = "request_user_input" } }
codex-plugin = { host = "codex", out = "dist/codex-plugin", layout = "mirror" }
portable = { host = "agents", out = "dist/portable", layout = "plugin" }
"""

# Codex rejects a whole hooks file for `$schema`, and for a handler of the type `http`.
HOOKS = {
    "$schema": "hooks.schema.json",
    "hooks": {
        "SessionStart": [
            {"hooks": [{"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/scripts/start.sh"]}]}
        ],
        "SubagentStop": [{"hooks": [{"type": "http", "url": "http://127.0.0.1/never-called"}]}],
    },
}

MCP_CONFIG = {"mcpServers": {"kettle": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server/main.mjs"]}}}

MCP_SERVER = """\
import { createInterface } from "node:readline";
import { tools } from "../lib/tools.mjs";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: "kettle", version: "1.0.0" };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
"""

FILES = {
    "sklink.toml": CONFIG,
    ".claude-plugin/plugin.json": json.dumps({"name": "kit", "version": "1.0.0", "description": "Makes tea."}),
    "skills/brew/SKILL.md": """\
---
name: brew
description: BREW_DESCRIPTION
---
Ask with {{ask_tool}}, then run ${CLAUDE_SKILL_DIR}/scripts/timer.sh.

<!-- sklink:if claude -->
CLAUDE_BRANCH
<!-- sklink:else -->
OTHER_BRANCH
<!-- /sklink:if -->
""",
    "skills/brew/scripts/timer.sh": "#!/bin/sh\necho TIMER_OUTPUT\n",
    "skills/deploy/SKILL.md": """\
---
name: deploy
description: MANUAL_SKILL_DESCRIPTION
disable-model-invocation: true
---
MANUAL_SKILL_BODY
""",
    "agents/taster.md": "---\nname: taster\ndescription: AGENT_DESCRIPTION\n---\nTaste it.\n",
    "commands/pour.md": "---\ndescription: POUR_DESCRIPTION\n---\nPour $ARGUMENTS.\n",
    "commands/reset.md": "---\ndescription: MANUAL_COMMAND_DESCRIPTION\ndisable-model-invocation: true\n---\nReset.\n",
    "hooks/hooks.json": json.dumps(HOOKS),
    "scripts/start.sh": '#!/bin/sh\ncat "$(dirname "$0")/../data/context.txt"\n',
    "data/context.txt": "HOOK_OUTPUT\n",
    ".mcp.json": json.dumps(MCP_CONFIG),
    "server/main.mjs": MCP_SERVER,
    "lib/tools.mjs": 'export const tools = [{ name: "boil_water", inputSchema: { type: "object" } }];\n',
}


def write_project(directory: Path) -> None:
    for name, text in FILES.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if name.endswith(".sh") else 0o644)
