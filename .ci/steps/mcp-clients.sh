#!/usr/bin/env bash
# `sklink serve` under the official Python and TypeScript clients and the official conformance suite.
set -euo pipefail

# A copy, so that nothing is installed into the sources.
mkdir "$CI_TMP/clients"
find tests/clients -maxdepth 1 -type f -exec cp {} "$CI_TMP/clients" \;
cd "$CI_TMP/clients"
python -m pip install --quiet --requirement requirements.txt
npm ci --engine-strict --ignore-scripts --no-audit --no-fund
export PATH=$PWD/node_modules/.bin:$PATH

ruff format --check ./*.py
ruff check ./*.py
mypy ./*.py
oxlint --deny-warnings client.ts
tsc
pytest --basetemp "$CI_TMP/projects"
