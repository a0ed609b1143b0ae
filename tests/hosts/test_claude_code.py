import shutil
from pathlib import Path

from hosts import Hosts


def test_skills_are_listed_unless_manual_only(hosts: Hosts, output_directory: Path) -> None:
    shutil.copytree(output_directory / "claude-skills", hosts.working_directory / ".claude/skills")
    request = hosts.capture_claude_request("/brew")
    assert "brew: BREW_DESCRIPTION" in request
    assert "MANUAL_SKILL" not in request
    assert f"AskUserQuestion, then run {hosts.working_directory}/.claude/skills/brew/scripts/timer.sh" in request
    assert "CLAUDE_BRANCH" in request
    assert "OTHER_BRANCH" not in request
    assert "MANUAL_SKILL_BODY" in hosts.capture_claude_request("/deploy")


def test_plugin_installs_from_its_generated_marketplace(hosts: Hosts, output_directory: Path) -> None:
    plugin_directory = output_directory / "claude-plugin"
    hosts.run_command("claude", "plugin", "validate", plugin_directory)
    hosts.run_command("claude", "plugin", "marketplace", "add", plugin_directory)
    hosts.run_command("claude", "plugin", "install", "kit@kit")
    request = hosts.capture_claude_request("hi")
    for expected in ("kit:brew: BREW_DESCRIPTION", "kit:pour: POUR_DESCRIPTION", "kit:taster: AGENT_DESCRIPTION"):
        assert expected in request
    assert "HOOK_OUTPUT" in request
    assert "MANUAL_" not in request
    hosts.trust_working_directory()
    assert "Connected" in hosts.run_command("claude", "mcp", "list")
