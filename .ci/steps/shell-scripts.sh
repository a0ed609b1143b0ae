#!/usr/bin/env bash
# Lints the GitHub workflows, and every shell script but the test cases' samples.
set -euo pipefail

if ! { command -v shellcheck && command -v actionlint; } > /dev/null; then
    micromamba create --quiet --yes --prefix "$CI_TMP/tools" --channel conda-forge shellcheck=0.11.0 actionlint=1.7.12
    export PATH=$CI_TMP/tools/bin:$PATH
fi
git ls-files -z '*.sh' ':!tests/cases' | xargs -0 shellcheck .ci/run
actionlint .github/workflows/*.yml
