"""The sample project, and a server for it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TEST_DIRECTORY = Path(__file__).parent
SKLINK = os.environ["SKLINK"]
TOKEN = "a-token-for-these-tests"
PNG_BYTES = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
FILLER_SKILL_COUNT = 120

ILLUSTRATE = """---
name: illustrate
description: Draws a picture in the house style.
disable-model-invocation: false
typed: {version: 1.10, reviewed: 2026-01-01, draft: no, mask: 0x1F, owners: [a, b], unset: }
---
Start from the [pose sheet](references/poses.png).

```link
pick: catalog
axis: [light]
```
"""


def format_document(name: str, description: str, body: str, extra_fields: str = "") -> str:
    return f"---\nname: {name}\ndescription: {description}\n{extra_fields}---\n{body}\n"


def write_project(root: Path) -> None:
    files: dict[str, str | bytes] = {
        "skills/illustrate/SKILL.md": ILLUSTRATE,
        "skills/illustrate/references/poses.png": PNG_BYTES,
        "skills/illustrate/references/Q&A #1 100%.md": "\ufeffOne\r\nTwo\r\n",
        "skills/publish/SKILL.md": format_document("publish", "Use when: a post is ready for the blog.", "Upload it."),
        "skills/publish/scripts/upload.sh": "echo done\n",
        "skills/spell/SKILL.md": format_document("spell", "글을 고칩니다.", "띄어쓰기부터 봅니다.").encode("utf-16"),
        # Either of these two would make the TypeScript client reject the whole list.
        "skills/맞춤법/SKILL.md": format_document("맞춤법", "Has a Korean name.", "Go."),
        "skills/dated/SKILL.md": format_document("dated", "Has a number.", "Go.", "metadata: {version: 1.0}\n"),
        # The conformance suite reads the first listed skill, so this one must not sort first.
        "skills/unresolved/SKILL.md": format_document(
            "unresolved", "Has a dead link.", "```link\ninclude: nowhere\n```"
        ),
        "catalogs/neon.md": format_document(
            "neon", "Lamps in night streets.", "Cross magenta and cyan.", "axis: [light]\n"
        ),
        "catalogs/daylight.md": format_document(
            "daylight", "Soft window light.", "Open the shadows.", "axis: [light]\n"
        ),
        "sklink.toml": (
            f"[tool_servers.blog]\ncommand = '{sys.executable}'\nargs = ['{TEST_DIRECTORY / 'tool_server.py'}']\n"
            "skills = ['publish']\ntools = ['count_words', 'crash']\ntimeout_seconds = 120\n"
        ),
    }
    # Enough skills to require pagination.
    files |= {
        f"skills/zone-{n}/SKILL.md": format_document(f"zone-{n}", "Fills the list.", "Wait.")
        for n in range(FILLER_SKILL_COUNT)
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def serve_http(root: Path, *, tool_servers: bool) -> Iterator[str]:
    """Yields the URL of a server on a free loopback port, which must then stop cleanly."""
    command = [SKLINK, "-C", str(root), "serve", "--http", "0", *(["--tool-servers"] if tool_servers else [])]
    env = {"SKLINK_TOKEN": TOKEN} if tool_servers else {}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield next(line for line in server.stderr if line.startswith("listening on ")).split()[-1]
        finally:
            server.terminate()
            _, log = server.communicate()
        assert server.returncode == 0, log
