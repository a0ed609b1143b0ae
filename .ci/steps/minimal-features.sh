#!/usr/bin/env bash
# Without default features, the binary has no warning and no model, server or editor code, and names a missing feature.
set -euo pipefail

export CARGO_BUILD_WARNINGS=deny
build_binary() { cargo build --locked --package sklink --no-default-features --profile minimal "$@"; }
build_binary
minimal=target/minimal/sklink

packages=$(cargo tree --locked --package sklink --no-default-features --edges normal,build --prefix none)
if grep -E '^(axum|candle-core|gen-lsp-types|lsp-server|rmcp|schemars|sklink-ide|sklink-runtime|tiktoken-rs|tokenizers|tokio|ureq|zip) ' <<<"$packages"; then
    echo 'the packages above must be behind a feature' >&2
    exit 1
fi

# assert_requires_feature FEATURE ARGUMENT...
assert_requires_feature() {
    local feature=$1 status=0 output
    shift
    output=$("$minimal" "$@" 2>&1) || status=$?
    [[ $status == 1 && $output == *"\`$feature\`"* ]] || { echo "sklink $*: exit $status: $output" >&2; exit 1; }
}

assert_requires_feature mcp serve --http 8080
assert_requires_feature lsp lsp
assert_requires_feature pack pack
assert_requires_feature report report --help
assert_requires_feature stats stats
assert_requires_feature schema schema
assert_requires_feature runtime list

build_binary --features runtime
cp -r skills catalogs "$CI_TMP"
printf '[search]\nsemantic = true\n' >"$CI_TMP/sklink.toml"
assert_requires_feature embeddings -C "$CI_TMP" search release
