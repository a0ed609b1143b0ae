#!/usr/bin/env bash
# Tests every installation method: the crates, the wheel, the pre-commit hooks and the GitHub Action.
set -euo pipefail

python3 -m venv "$CI_TMP/tools"
"$CI_TMP/tools/bin/pip" install --quiet --disable-pip-version-check \
    maturin==1.17.3 uv==0.14.0 pre-commit==4.7.0 check-jsonschema==0.40.0 ruff==0.17.8 mypy==2.5.0
export PATH=$CI_TMP/tools/bin:$PATH UV_CACHE_DIR=$CI_TMP/uv UV_TOOL_DIR=$CI_TMP/uv-tools PRE_COMMIT_HOME=$CI_TMP/pre-commit
checkout=$PWD

exit_with_error() { echo "$*" >&2; exit 1; }
commit_all() {
    git -C "$1" init --quiet
    git -C "$1" add --all
    git -C "$1" -c user.name=test -c user.email=test@example.org commit --quiet --message Change
}
# assert_output STATUS TEXT COMMAND...: the command exits with STATUS and prints TEXT.
assert_output() {
    local expected=$1 text=$2 status=0 output
    shift 2
    output=$("$@" 2>&1) || status=$?
    [[ $status == "$expected" && $output == *"$text"* ]] || exit_with_error "$*: exit $status, expected $expected with \"$text\": $output"
}

echo "Each crate contains its license, its readme, and every file that the compiler read from it"
cargo package --workspace --exclude 'xtask*' --exclude sklink-fixture --locked --no-verify --allow-dirty --quiet --target-dir "$CI_TMP/target"
mkdir "$CI_TMP/crates"
for directory in crates/*; do
    [[ $directory != crates/sklink-fixture ]] || continue
    mkdir "$CI_TMP/$directory"
    tar -xzf "$CI_TMP/target/package/${directory#crates/}"-[0-9]*.crate --strip-components 1 -C "$CI_TMP/$directory"
    cmp LICENSE "$CI_TMP/$directory/LICENSE"
    [[ -s $CI_TMP/$directory/README.md ]] || exit_with_error "$directory has no readme"
done
# Cargo writes this list of the binary's source files. Without -r, `read` unescapes spaces as make does.
# shellcheck disable=SC2162
read -a inputs <"$SKLINK.d"
for input in "${inputs[@]:1}"; do
    [[ -e $CI_TMP/${input#"$checkout"/} ]] || exit_with_error "$input is in no package"
done

echo "The wheel works in an empty environment"
ruff format --check --no-cache --line-length 120 packaging
ruff check --no-cache --line-length 120 packaging
mypy --strict --follow-untyped-imports --cache-dir "$CI_TMP/mypy" packaging
# These options reuse the artifacts of `cargo xtask build`.
maturin build --no-default-features --profile minimal --quiet --compatibility linux --out "$CI_TMP/wheels"
python3 -m venv "$CI_TMP/empty"
"$CI_TMP/empty/bin/pip" install --quiet --disable-pip-version-check --no-index "$CI_TMP"/wheels/*.whl
project=$CI_TMP/project
mkdir "$project"
cp -r skills catalogs "$project"
env -i "$CI_TMP/empty/bin/sklink" -C "$project" build --deny warnings
"$SKLINK" -C "$project" build --check
[[ $(find "$project/dist/skills" -name SKILL.md | wc -l) == $(find skills -name SKILL.md | wc -l) ]] || exit_with_error "skills are missing"
assert_output 0 "$("$SKLINK" --version)" uvx --offline --python "$CI_TMP/empty/bin/python" --from "$CI_TMP"/wheels/*.whl sklink --version
export PATH=$CI_TMP/empty/bin:$PATH

echo "The schema accepts what init writes, and rejects a typo"
"$SKLINK" schema >"$CI_TMP/schema.json"
check-jsonschema --check-metaschema "$CI_TMP/schema.json"
assert_output 0 "Wrote" sklink -C "$project" init
check-jsonschema --schemafile "$CI_TMP/schema.json" "$project/sklink.toml"
printf '[lints]\ndead-link = "of"\n' >"$CI_TMP/typo.toml"
assert_output 1 "'of' is not one of" check-jsonschema --schemafile "$CI_TMP/schema.json" "$CI_TMP/typo.toml"

echo "The completions load"
# shellcheck disable=SC2016
assert_output 0 "drift" bash -c 'source <(sklink completions bash); COMP_WORDS=(sklink dr) COMP_CWORD=1; _sklink sklink dr sklink; echo "$COMPREPLY"'

echo "The hooks and the action accept a valid project"
check-jsonschema --builtin-schema vendor.github-actions action.yml
if grep -n 'run:.*{{' action.yml; then exit_with_error "action.yml writes an expression into a command"; fi
mkdir "$CI_TMP/hooks"
git ls-files -z | tar -c --null --files-from - | tar -x -C "$CI_TMP/hooks"
commit_all "$CI_TMP/hooks"
write_hook_config() {
    cat >"$project/.pre-commit-config.yaml" <<CONFIG
repos:
- repo: "$CI_TMP/hooks"
  rev: "$(git -C "$CI_TMP/hooks" rev-parse HEAD)"
  hooks: [{id: sklink-check}, {id: sklink-drift}, {id: sklink-sync}, {id: sklink-build-check, language: system}]
CONFIG
}
write_hook_config
# pre-commit compiles its own clone, here with the libraries that are already compiled.
export CARGO_TARGET_DIR=$checkout/target MATURIN_PEP517_ARGS='--profile minimal'
rule='Before any heavy job starts, check that at least 2 GB of memory is free, and wait until it is.'
printf '\n%s\n' "$rule" | tee -a "$project/catalogs/evidence.md" >>"$project/skills/write-commit/SKILL.md"
assert_output 0 "" sklink -C "$project" build
commit_all "$project"

run_hooks() { (cd "$project" && pre-commit run --all-files "$@"); }
run_action() {
    env INPUT_BINARY=sklink INPUT_DIRECTORY="$project" INPUT_CHECK=true INPUT_DRIFT=true INPUT_SINCE=HEAD \
        INPUT_CHECK_SINCE=false INPUT_BUILD_CHECK=true INPUT_DENY_WARNINGS=false "$@" bash action/run.sh
}
assert_output 0 "Passed" run_hooks
assert_output 1 "cargo feature" "$PRE_COMMIT_HOME"/repo*/py_env-*/bin/sklink lsp
assert_output 0 "" run_action
assert_output 0 "" run_action INPUT_SINCE= INPUT_DENY_WARNINGS=true
assert_output 2 "deny-warnings must be" run_action INPUT_DENY_WARNINGS=yes
assert_output 1 "cannot compare" run_action INPUT_SINCE="\$(touch $CI_TMP/ran) x"
[[ ! -e $CI_TMP/ran ]] || exit_with_error "an input was run as a command"

run_installer() {
    rm -rf "$CI_TMP/output" "$CI_TMP/runner"
    env GITHUB_ACTION_PATH="$CI_TMP/hooks" GITHUB_OUTPUT="$CI_TMP/output" RUNNER_TEMP="$CI_TMP/runner" RUNNER_OS=Linux \
        RUNNER_ARCH=X64 bash action/install.sh download
}
# assert_fallback REASON: the action installs no binary, and outputs the cache key of the one to compile.
assert_fallback() {
    assert_output 0 "$1" run_installer
    grep -Eq '^key=sklink-Linux-.*-X64-[0-9a-f]{40,}$' "$CI_TMP/output"
    [[ ! -e $CI_TMP/runner/sklink/bin ]] || exit_with_error "a binary was installed although $1"
}
assert_fallback "not a release"

echo "On the commit of a release, they download the binary and verify it"
python3 -u -m http.server --bind 127.0.0.1 --directory "$CI_TMP/release" 0 >"$CI_TMP/server.log" 2>&1 &
server_pid=$!
trap 'kill "$server_pid" 2>/dev/null || true' EXIT
until port=$(grep -Eom1 'port [0-9]+' "$CI_TMP/server.log"); do kill -0 "$server_pid" && sleep 0.1 || exit 1; done
export no_proxy=127.0.0.1${no_proxy:+,$no_proxy}
platform=linux-$(uname -m)
mkdir "$CI_TMP/platforms"
cp -r "$CI_TMP/wheels" "$CI_TMP/platforms/$platform"
python3 -B "$CI_TMP/hooks/packaging/assemble_release.py" "$CI_TMP/platforms" "$CI_TMP/release" "http://127.0.0.1:${port#port }"
(cd "$CI_TMP/release" && sha256sum --check --quiet SHA256SUMS)
tar -xzOf "$CI_TMP/release/sklink-$platform.tar.gz" ./sklink | cmp - "$CI_TMP/empty/bin/sklink"
commit_all "$CI_TMP/hooks"
write_hook_config
commit_all "$project"
# A compilation would fail on this option.
MATURIN_PEP517_ARGS=--no-such-option assert_output 0 "Passed" run_hooks
[[ $(grep -c 'GET .*whl' "$CI_TMP/server.log") == 1 ]] || exit_with_error "the hooks must download the wheel once"
assert_output 0 "" run_installer
[[ ! -e $CI_TMP/output ]] || exit_with_error "the action would compile although it has the binary"
assert_output 0 "" run_action INPUT_BINARY= RUNNER_TEMP="$CI_TMP/runner"
for wheel in "$CI_TMP"/release/*.whl; do echo >>"$wheel"; done
assert_fallback "has the checksum"
kill "$server_pid"
wait "$server_pid" || true
assert_fallback "cannot download"
echo >>"$CI_TMP/hooks/crates/sklink/src/main.rs"
assert_fallback "the sources differ"

echo "They reject a stale copy and a broken link"
sed -i.old 's/at least 2 GB/at least 4 GB/' "$project/catalogs/evidence.md"
assert_output 1 "skills/write-commit/SKILL.md" run_hooks sklink-drift
assert_output 1 "::error file=skills/write-commit/SKILL.md" run_action INPUT_BUILD_CHECK=false
rm "$project/catalogs/evidence.md"
assert_output 1 "E008" run_hooks sklink-check
assert_output 1 "E008" run_action INPUT_DRIFT=false INPUT_BUILD_CHECK=false
