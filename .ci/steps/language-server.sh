#!/usr/bin/env bash
# Tests the language server with a third-party client.
set -euo pipefail

python3 -m venv "$CI_TMP/venv"
export PATH=$CI_TMP/venv/bin:$PATH PYTHONDONTWRITEBYTECODE=1
pip install --quiet --disable-pip-version-check \
    pytest==9.2.0 pytest-asyncio==1.5.0 pytest-lsp==1.0.1 pygls==3.0.0 lsprotocol==2025.0.0 ruff==0.17.8 mypy==2.5.0

ruff format --check --no-cache --line-length 120 tests/editor
ruff check --no-cache --line-length 120 --target-version py311 tests/editor
mypy --strict --cache-dir "$CI_TMP/mypy" tests/editor
pytest --quiet -p no:cacheprovider -o asyncio_default_fixture_loop_scope=function \
    -W error::pytest_lsp.LspSpecificationWarning --basetemp "$CI_TMP/pytest" tests/editor
