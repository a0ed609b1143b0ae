"""maturin's build backend. When pre-commit installs the hooks, it takes the released wheel, or else compiles sklink
without the default cargo features.

pre-commit runs `pip install .` with no options. A hook could pass one in `additional_dependencies`, but pre-commit
then rejects a configuration that sets `language: system`.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
import prebuilt
from maturin import build_editable, build_sdist, get_requires_for_build_editable, get_requires_for_build_sdist

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

# pre-commit names its virtual environments `py_env-VERSION`.
IS_HOOK = Path(os.environ.get("VIRTUAL_ENV", "")).name.startswith("py_env-")
if IS_HOOK:
    user_args = os.environ.get("MATURIN_PEP517_ARGS", "")
    os.environ["MATURIN_PEP517_ARGS"] = f"--no-default-features --features mimalloc {user_args}"


def find_released_wheel() -> Path | None:
    # pip calls each function below in a new process, so the download is kept on disk.
    return prebuilt.find_wheel(prebuilt.ROOT / "target" / "prebuilt") if IS_HOOK else None


def get_requires_for_build_wheel(config_settings: Mapping[str, Any] | None = None) -> list[str]:
    # maturin would install Rust if there is none.
    return [] if find_released_wheel() else maturin.get_requires_for_build_wheel(config_settings)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    if wheel := find_released_wheel():
        shutil.copy(wheel, wheel_directory)
        return wheel.name
    return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
