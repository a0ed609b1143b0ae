"""The official conformance suite's scenarios that apply. docs/mcp.md says why the others do not."""

import json
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import pytest

from sample import serve_http

STATELESS_REVISION, LEGACY_REVISION = "2026-07-28", "2025-11-25"

APPLICABLE_SCENARIOS = {
    "server-initialize": [LEGACY_REVISION],
    "ping": [LEGACY_REVISION],
    "server-stateless": [STATELESS_REVISION],
    "tools-list": [LEGACY_REVISION, STATELESS_REVISION],
    "resources-list": [LEGACY_REVISION, STATELESS_REVISION],
    "caching": [STATELESS_REVISION],
    "http-header-validation": [STATELESS_REVISION],
    "dns-rebinding-protection": [LEGACY_REVISION, STATELESS_REVISION],
    "server-sse-multiple-streams": [STATELESS_REVISION],
    "sep-2164-resource-not-found": [STATELESS_REVISION],
    "sep-2640-skills-directory": [STATELESS_REVISION],
    "sep-2640-skills-enumeration": [STATELESS_REVISION],
    "sep-2640-skills-manifest": [STATELESS_REVISION],
}

INAPPLICABLE_SCENARIOS = """
    tools-call-* json-schema-2020-12 resources-read-* resources-templates-read
    prompts-* completion-complete logging-set-level tasks-* elicitation-* input-required-result-*
    http-custom-header-server-validation
    server-session-lifecycle server-sse-polling resources-subscribe resources-unsubscribe
"""

# Checks that need prompts, or call the suite's own diagnostic tools.
UNTESTABLE = {
    "caching": {"sep-2549-prompts-list-caching-hints"},
    "server-stateless": {
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
        "sep-2575-http-server-no-independent-requests-on-stream",
        "sep-2575-server-no-log-without-loglevel",
        "sep-2575-server-sends-tools-list-changed-on-subscription",
    },
}


def test_every_scenario_is_classified() -> None:
    listing = subprocess.run(["conformance", "list", "--server"], check=True, capture_output=True, text=True).stdout
    names = [line.split()[1] for line in listing.splitlines() if line.startswith("  - ")]
    patterns = INAPPLICABLE_SCENARIOS.split()
    assert {name for name in names if not any(fnmatch(name, glob) for glob in patterns)} == set(APPLICABLE_SCENARIOS)


@pytest.mark.parametrize(
    ("scenario", "revision"),
    [(name, revision) for name, revisions in APPLICABLE_SCENARIOS.items() for revision in revisions],
)
def test_scenario_passes(scenario: str, revision: str, project: Path, tmp_path_factory: pytest.TempPathFactory) -> None:
    results = tmp_path_factory.mktemp("results")
    options = ["--scenario", scenario, "--spec-version", revision, "--force", "--timeout", "180000", "-o", str(results)]
    with serve_http(project, tool_servers=False) as url:
        # Its exit status counts the untestable checks, so each check is evaluated below.
        subprocess.run(["conformance", "server", "--url", url, *options], check=False)
    [report] = results.glob("*/checks.json")
    checks = json.loads(report.read_text())
    assert any(check["status"] == "SUCCESS" for check in checks)
    failed = {check["id"] for check in checks if check["status"] in {"FAILURE", "WARNING"}}
    assert failed <= UNTESTABLE.get(scenario, set())
