from pathlib import Path

from hosts import Hosts
from servers import serve_directory


def test_installs_from_the_packed_index(hosts: Hosts, output_directory: Path) -> None:
    with serve_directory(output_directory / "site") as url:
        hosts.run_command("skills", "add", url, "--yes", "--skill", "*", "--agent", "claude-code", "codex")
    skills_directory = hosts.working_directory / ".agents/skills"
    assert sorted(path.name for path in skills_directory.iterdir()) == ["brew", "deploy"]
    assert hosts.run_command(skills_directory / "brew/scripts/timer.sh") == "TIMER_OUTPUT\n"
    for request in (hosts.capture_claude_request("hi"), hosts.capture_codex_request("hi")):
        assert "brew: BREW_DESCRIPTION" in request
        assert "MANUAL_SKILL" not in request
