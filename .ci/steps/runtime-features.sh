#!/usr/bin/env bash
# An agent embeds the runtime alone, with no feature or any one, which a workspace build never compiles.
set -euo pipefail

for feature in '' shell watch embeddings; do
    cargo clippy --locked -p sklink-runtime --features "$feature" -- -D warnings
done

tree=$(cargo tree --locked -p sklink-runtime --edges normal --prefix none)
if grep -E '^(notify|candle-core|ureq|process-wrap|tokio) ' <<< "$tree"; then
    echo 'the runtime depends on these with no feature enabled' >&2
    exit 1
fi

transcript=$(cargo run --locked --quiet --example agent_loop)
[[ $(grep -c 'Cross magenta and cyan' <<< "$transcript") == 2 ]] || { echo "$transcript" >&2; exit 1; }
