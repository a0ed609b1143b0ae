#!/usr/bin/env bash
# Semantic ranking with real models, from their download on.
set -euo pipefail

project=$CI_TMP/project
export SKLINK_CACHE_DIR=$CI_TMP/cache
cp -r crates/sklink-runtime/examples/studio "$project"

configure_search() { printf '[search]\n%s\n' "$1" > "$project/sklink.toml"; }
count_vectors() { find "$SKLINK_CACHE_DIR/vectors" -type f | wc -l; }

# expect_output TEXT ARGUMENT...: the command succeeds and prints TEXT.
expect_output() {
    local text=$1 reply
    shift
    reply=$("$SKLINK" -C "$project" "$@")
    [[ $reply == *"$text"* ]] || { printf 'sklink %s: no "%s" in:\n%s\n' "$*" "$text" "$reply" >&2; exit 1; }
}

configure_search 'model = "sentence-transformers/all-MiniLM-L6-v2"'
expect_output magenta load illustrate --pin neon
[[ ! -e $SKLINK_CACHE_DIR ]] || { echo 'a load with pins fetched the model' >&2; exit 1; }

# No request shares a word with what it should find.
expect_output 'illustrate:' search 'sketch my dog' --top 1
HF_HUB_OFFLINE=1 expect_output 'broad source' load illustrate --intent 'sunshine at dawn'

# An edited body recomputes one vector, and a copy of the model in a directory shares the others.
before=$(count_vectors)
echo 'Sign it.' >> "$project/skills/publish/SKILL.md"
cp -r "$SKLINK_CACHE_DIR"/models/*/*/* "$project/model"
configure_search 'model = "model"'
expect_output 'illustrate:' search 'sketch my dog' --top 1
(($(count_vectors) == before + 1)) || { echo "$before vectors became $(count_vectors)" >&2; exit 1; }

# The default model, on Korean requests for English skills. A mirror of the hub may not carry it.
configure_search 'semantic = true'
if ! reply=$("$SKLINK" -C "$project" search picture 2>&1); then
    echo "$reply" >&2
    [[ $reply =~ http\ status:\ 40[34] ]] || exit 1
    echo 'NOT TESTED: the hub rejects the default model' >&2
    exit 0
fi
expect_output 'publish:' search '완성된 그림을 갤러리에 올려 줘' --top 1
expect_output magenta load illustrate --intent '어두운 밤거리의 화려한 가로등'
expect_output 'broad source' load illustrate --intent '맑은 날 낮의 부드러운 자연광'
