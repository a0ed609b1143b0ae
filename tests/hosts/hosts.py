"""Runs Claude Code, Codex and the `skills` installer with an isolated home directory and no account."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from servers import serve_mock_model

TIMEOUT_SECONDS = 120

# The documented switches for telemetry, error reports, update checks and other background requests.
OFFLINE_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}

CODEX_CONFIG = """\
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
remote_plugin = false
omit_skill_descriptions = false
"""


class Hosts:
    """The host programs of one user, who works in `working_directory`."""

    def __init__(self, home_directory: Path, working_directory: Path) -> None:
        self.home_directory = home_directory
        self.working_directory = working_directory
        (home_directory / ".codex").mkdir(parents=True)
        (home_directory / ".codex/config.toml").write_text(CODEX_CONFIG)
        working_directory.mkdir(parents=True, exist_ok=True)
        self.run_command("git", "init", "--quiet")

    def run_command(self, *arguments: str | Path) -> str:
        """Asserts that the command exits with status 0, and returns its stdout."""
        process = self._run_process(arguments, {})
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    def trust_working_directory(self) -> None:
        """Records the answer to the trust dialog of Claude Code, which needs a terminal."""
        path = self.home_directory / ".claude.json"
        projects = {str(self.working_directory): {"hasTrustDialogAccepted": True}}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"projects": projects}))

    def capture_claude_request(self, prompt: str) -> str:
        """Returns the text that Claude Code sends to the model for `prompt`."""
        bodies: list[Any] = []
        with serve_mock_model(bodies) as url:
            environment = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "mock"}
            process = self._run_process(("claude", "--print", prompt), environment)
        return format_requests(bodies, process.stdout + process.stderr)

    def capture_codex_request(self, prompt: str, *options: str) -> str:
        """Returns the text that Codex sends to the model for `prompt`."""
        bodies: list[Any] = []
        with serve_mock_model(bodies) as url:
            provider = f'model_providers.mock={{name="mock", base_url="{url}/v1", wire_api="responses"}}'
            arguments = ("codex", "exec", "--config", provider, "--config", "model_provider=mock", *options, prompt)
            process = self._run_process(arguments, {})
        return format_requests(bodies, process.stdout + process.stderr)

    def _run_process(
        self, arguments: tuple[str | Path, ...], environment: dict[str, str]
    ) -> subprocess.CompletedProcess[str]:
        base_environment = {"PATH": os.environ["PATH"], "HOME": str(self.home_directory), **OFFLINE_ENVIRONMENT}
        return subprocess.run(
            arguments,
            cwd=self.working_directory,
            env=base_environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )


def format_requests(bodies: list[Any], host_output: str) -> str:
    assert bodies, f"the host sent no request: {host_output}"
    return "\n".join(iterate_strings(bodies))


def iterate_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_strings(item)
