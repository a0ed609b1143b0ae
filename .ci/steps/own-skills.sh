#!/usr/bin/env bash
# The project's own skills and their shared files, values and lists are current and build without a warning, and the
# specification's reference validator accepts the result.
set -euo pipefail

pip install --quiet skills-ref==0.1.1
cargo xtask build --deny warnings
"$SKLINK" build --check
"$SKLINK" sync --check
"$SKLINK" check --deny warnings
for skill in dist/skills/*/; do
    agentskills validate "$skill"
done
