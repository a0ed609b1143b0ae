"""Collects the files of a release, and writes `release.json`.

Usage: assemble_release.py WHEELS OUTPUT URL. WHEELS has a directory for each platform key, with one wheel in it.
URL is where the files of OUTPUT will be served.
"""

import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

from prebuilt import RELEASE_FILE, ROOT, extract_binary, hash_sources


def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def assemble_release(wheel_directory: Path, output_directory: Path, url: str) -> None:
    output_directory.mkdir(parents=True)
    wheels = {}
    for platform_directory in sorted(wheel_directory.iterdir()):
        [wheel] = platform_directory.glob("*.whl")
        key = platform_directory.name
        shutil.copy(wheel, output_directory)
        wheels[key] = {"name": wheel.name, "sha256": hash_file(wheel)}
        with tempfile.TemporaryDirectory() as directory:
            extract_binary(wheel, Path(directory))
            shutil.copy(ROOT / "LICENSE", directory)
            archive_format = "zip" if key.startswith("windows") else "gztar"
            shutil.make_archive(str(output_directory.resolve() / f"sklink-{key}"), archive_format, directory)

    checksum_lines = [f"{hash_file(path)}  {path.name}\n" for path in sorted(output_directory.iterdir())]
    (output_directory / "SHA256SUMS").write_text("".join(checksum_lines), encoding="utf-8")
    release = {"url": url, "sources": hash_sources(), "wheels": wheels}
    RELEASE_FILE.write_text(json.dumps(release, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    assemble_release(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
