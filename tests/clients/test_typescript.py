"""Runs client.ts, the official TypeScript client, over both transports and both revisions."""

import subprocess
from pathlib import Path

import pytest

from sample import SKLINK, TEST_DIRECTORY, TOKEN, serve_http

pytestmark = pytest.mark.parametrize("revision", ["2026-07-28", "2025-11-25"])


def run_client(revision: str, project: Path, *server: str) -> None:
    command = ["node", str(TEST_DIRECTORY / "client.ts"), revision, str(project), *server]
    assert subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=240).stdout == "passed\n"


def test_client_passes_over_stdio(revision: str, project: Path) -> None:
    run_client(revision, project, SKLINK)


def test_client_passes_over_http(revision: str, project: Path) -> None:
    with serve_http(project, tool_servers=True) as url:
        run_client(revision, project, url, TOKEN)
