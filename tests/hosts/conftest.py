import fcntl
import os
import shutil
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from hosts import Hosts
from sample import write_project

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def pytest_sessionstart() -> None:
    """Fails unless every host is installed and no route leaves the machine, then enables the loopback interface."""
    missing_programs = [name for name in ("claude", "codex", "skills") if shutil.which(name) is None]
    if missing_programs:
        pytest.exit(f"not on PATH: {missing_programs}; run .ci/steps/hosts.sh", returncode=1)
    # The first line of the routing table, if there is one, is its header.
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        pytest.exit("expected an empty network namespace; run under `unshare --map-root-user --net`", returncode=1)
    with socket.socket() as control_socket:
        fcntl.ioctl(control_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


@pytest.fixture(scope="session")
def output_directory(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Contains each target of the sample project, and its packed index under `site`."""
    project_directory = tmp_path_factory.mktemp("project")
    write_project(project_directory)
    for arguments in (["build"], ["pack", "--out", "dist/site/.well-known/agent-skills", "--target", "portable"]):
        subprocess.run([os.environ["SKLINK"], "-C", project_directory, *arguments], check=True)
    return project_directory / "dist"


@pytest.fixture
def hosts(tmp_path: Path) -> Hosts:
    return Hosts(tmp_path / "home", tmp_path / "repository")
