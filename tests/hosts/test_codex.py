import json
import shutil
import subprocess
from pathlib import Path

import pytest

from hosts import Hosts


def test_skills_are_listed_unless_manual_only(hosts: Hosts, output_directory: Path) -> None:
    shutil.copytree(output_directory / "codex-skills", hosts.working_directory / ".agents/skills")
    request = hosts.capture_codex_request("$brew")
    assert "brew: BREW_DESCRIPTION" in request
    assert "MANUAL_SKILL" not in request
    assert "request_user_input, then run scripts/timer.sh" in request
    assert "OTHER_BRANCH" in request
    assert "CLAUDE_BRANCH" not in request
    assert "MANUAL_SKILL_BODY" in hosts.capture_codex_request("$deploy")


@pytest.mark.parametrize(("target", "has_hooks"), [("codex-plugin", True), ("portable", False)])
def test_plugin_installs_from_its_generated_marketplace(
    hosts: Hosts, output_directory: Path, target: str, has_hooks: bool
) -> None:
    hosts.run_command("codex", "plugin", "marketplace", "add", output_directory / target)
    hosts.run_command("codex", "plugin", "add", "kit@kit")
    # Without a terminal, Codex cannot ask whether to trust the sample's hook.
    request = hosts.capture_codex_request("hi", "--dangerously-bypass-hook-trust")
    assert "kit:brew: BREW_DESCRIPTION" in request
    assert request.count("POUR_DESCRIPTION") == 1
    assert "MANUAL_" not in request
    assert ("HOOK_OUTPUT" in request) == has_hooks
    # Codex starts servers in the background, so the test starts this one as Codex has resolved it.
    [server] = json.loads(hosts.run_command("codex", "mcp", "list", "--json"))
    transport = server["transport"]
    reply = subprocess.check_output(
        [transport["command"], *transport["args"]],
        cwd=transport["cwd"],
        input='{"id": 1, "method": "tools/list"}',
        text=True,
    )
    assert "boil_water" in reply
