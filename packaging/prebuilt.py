"""Downloads the released wheel of this revision, for the pre-commit hooks and the GitHub Action.

The commit of a release has `release.json`, with the SHA-256 of each wheel, so a pinned commit pins the binary too.
As a script, this installs the binary into the directory that its argument names, or exits with 1.
"""

from __future__ import annotations

import hashlib
import http.client
import json
import platform
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASE_FILE = ROOT / "packaging" / "release.json"
TIMEOUT_SECONDS = 30


class UnavailableError(Exception):
    """No verified wheel of this revision runs on this machine."""


def get_platform_key() -> str:
    return f"{platform.system()}-{platform.machine()}".lower()


def hash_sources() -> str:
    """Identifies the sources of the binary, whatever line endings git checked them out with."""
    paths = [ROOT / "Cargo.toml", ROOT / "Cargo.lock", *(ROOT / "crates").rglob("*")]
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(ROOT).as_posix() for path in paths if path.is_file()):
        content = (ROOT / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()


def extract_binary(wheel: Path, output_directory: Path) -> Path:
    with zipfile.ZipFile(wheel) as archive:
        [member] = [name for name in archive.namelist() if ".data/scripts/sklink" in name]
        binary = output_directory / Path(member).name
        output_directory.mkdir(parents=True, exist_ok=True)
        binary.write_bytes(archive.read(member))
    binary.chmod(0o755)
    return binary


def download_wheel(output_directory: Path) -> Path:
    """Returns the path of the verified wheel. A file in `output_directory` with the right checksum is reused."""
    if not RELEASE_FILE.exists():
        raise UnavailableError("this revision is not a release")
    release = json.loads(RELEASE_FILE.read_text(encoding="utf-8"))
    if release["sources"] != hash_sources():
        raise UnavailableError("the sources differ from those of the release")
    entry = release["wheels"].get(get_platform_key())
    if entry is None:
        raise UnavailableError(f"the release has no wheel for {get_platform_key()}")

    wheel: Path = output_directory / entry["name"]
    if not wheel.exists() or hashlib.sha256(wheel.read_bytes()).hexdigest() != entry["sha256"]:
        url = f"{release['url']}/{entry['name']}"
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise UnavailableError(f"cannot download {url}: {error}") from error
        checksum = hashlib.sha256(content).hexdigest()
        if checksum != entry["sha256"]:
            raise UnavailableError(f"{url} has the checksum {checksum}, expected {entry['sha256']}")
        output_directory.mkdir(parents=True, exist_ok=True)
        wheel.write_bytes(content)

    # The platform key does not tell an old glibc, or musl, from the C library of the build.
    with tempfile.TemporaryDirectory(dir=output_directory) as directory:
        try:
            subprocess.run([extract_binary(wheel, Path(directory)), "--version"], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise UnavailableError(f"the binary in {wheel.name} does not run here: {error}") from error
    return wheel


def find_wheel(output_directory: Path) -> Path | None:
    """Like `download_wheel`, but prints why sklink must be compiled."""
    try:
        return download_wheel(output_directory)
    except UnavailableError as error:
        print(f"sklink will be compiled: {error}", file=sys.stderr)
        return None


if __name__ == "__main__":
    install_directory = Path(sys.argv[1])
    found_wheel = find_wheel(install_directory)
    if found_wheel is None:
        sys.exit(1)
    extract_binary(found_wheel, install_directory / "bin")
