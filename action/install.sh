#!/usr/bin/env bash
# `download` installs the released binary of the action's revision. If there is none, it outputs the key under which to
# cache the binary that `compile` installs.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

case "$1" in
  download)
    python=$([[ $RUNNER_OS == Windows ]] && echo python || echo python3)
    "$python" packaging/prebuilt.py "$RUNNER_TEMP/sklink" && exit
    sources=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
    echo "key=sklink-$RUNNER_OS-${ImageOS:-any}-$RUNNER_ARCH-$sources" >>"$GITHUB_OUTPUT"
    ;;
  compile)
    toolchain=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' Cargo.toml)
    rustup toolchain install "$toolchain" --profile minimal --no-self-update
    cargo "+$toolchain" install --locked --no-default-features --features mimalloc --path crates/sklink --root "$RUNNER_TEMP/sklink"
    ;;
esac
