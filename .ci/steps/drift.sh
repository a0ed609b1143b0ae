#!/usr/bin/env bash
# The project's own skills have no drift, and the SARIF of `drift` and `check` matches the standard's schema.
set -euo pipefail

cargo xtask drift
"$SKLINK" sync --check

pip install --quiet check-jsonschema==0.40.0
cd "$CI_TMP"
# The serde-sarif crate contains the schema of SARIF 2.1.0.
cargo init --quiet --lib --vcs none --name schema schema
(cd schema && cargo add --quiet serde-sarif@=0.8.0 && cargo vendor --quiet >/dev/null)

write_skill() {
    mkdir -p "project/skills/$1"
    printf -- '---\nname: %s\ndescription: Does %s. Use when asked.\n---\n\n%s\n' "$1" "$1" "$2" >"project/skills/$1/SKILL.md"
}
format_rule() {
    echo "Before a heavy job, confirm that $1 MiB of memory is free, and queue it [or wait] when {memory} is short."
}
# Writes a command's report, and fails unless it has the expected exit status.
write_sarif() {
    local name=$1 expected=$2 status=0
    "$SKLINK" -C project "${@:3}" --format sarif >"$name.sarif" || status=$?
    test "$status" = "$expected"
}

write_skill source "$(format_rule 3000)"
write_skill copy "$(format_rule 3000)"
format_rule 3000 >"project/skills/copy/메모 1.md"
write_sarif no-history 0 drift --all
write_sarif clean 0 check
git -C project init --quiet
git -C project add --all
git -C project -c user.name=ci -c user.email=ci@example.org commit --quiet --message "Add skills"
write_skill source "$(format_rule 4000)"
write_skill broken $'```link\ninclude: nothing\n```'
write_sarif drift 1 drift --deny warnings
write_sarif check 1 check
"$SKLINK" -C project drift --format github >annotations.txt
grep -q '^::warning file=skills/source/SKILL.md,.*skills/copy/SKILL.md' annotations.txt
write_sarif failure 1 drift --since absent
grep -q '"ruleId":"drift/duplicate"' no-history.sarif
grep -q '"ruleId":"drift/stale"' drift.sarif
grep -q '"ruleId":"E008"' check.sarif
# One of the schema's patterns has a stray bracket, which only this dialect accepts.
check-jsonschema --regex-variant nonunicode --schemafile schema/vendor/serde-sarif/src/schema.json --default-filetype json ./*.sarif
