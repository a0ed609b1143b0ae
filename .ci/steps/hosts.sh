#!/usr/bin/env bash
# Built skills, plugins and archives in Claude Code, Codex and `npx skills`, with no account and on loopback only.
set -euo pipefail

# A copy, so that nothing is installed into the sources.
mkdir "$CI_TMP/hosts"
find tests/hosts -maxdepth 1 -type f -exec cp {} "$CI_TMP/hosts" \;
cd "$CI_TMP/hosts"
python -m pip install --quiet --requirement requirements.txt
npm ci --engine-strict --ignore-scripts --no-audit --no-fund
# The only install script that is needed: it links the native executable.
node node_modules/@anthropic-ai/claude-code/install.cjs
export PATH=$PWD/node_modules/.bin:$PATH

ruff format --check ./*.py
ruff check ./*.py
mypy ./*.py
unshare --map-root-user --net pytest --basetemp "$CI_TMP/projects"
