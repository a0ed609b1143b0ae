#!/usr/bin/env bash
# Runs every command that the action's inputs enable, and fails if any of them fails.
set -euo pipefail

for name in CHECK CHECK_SINCE DRIFT BUILD_CHECK DENY_WARNINGS; do
  variable=INPUT_$name
  if [[ ${!variable} != true && ${!variable} != false ]]; then
    echo "::error::the input $(tr 'A-Z_' 'a-z-' <<<"$name") must be true or false"
    exit 2
  fi
done

status=0
run_sklink() {
  if [[ $INPUT_DENY_WARNINGS == true && $1 != build ]]; then
    set -- "$@" --deny warnings
  fi
  "${INPUT_BINARY:-$RUNNER_TEMP/sklink/bin/sklink}" -C "$INPUT_DIRECTORY" "$@" || status=$?
}

since=$INPUT_SINCE
# actions/checkout merges a pull request into the tip of its base branch, which can be newer than the event's base.
if [[ -n $since && $since == "${PULL_REQUEST_BASE:-}" ]] &&
  second_parent=$(git -C "$INPUT_DIRECTORY" rev-parse --quiet --verify 'HEAD^2') &&
  [[ $second_parent == "${PULL_REQUEST_HEAD:-}" ]]; then
  since='HEAD^1'
fi

if [[ $INPUT_CHECK == true && $INPUT_CHECK_SINCE == true ]]; then
  run_sklink check --format github ${since:+"--since=$since"}
elif [[ $INPUT_CHECK == true ]]; then
  run_sklink check --format github
fi
if [[ $INPUT_DRIFT == true ]]; then
  run_sklink drift --format github ${since:+"--since=$since"}
fi
if [[ $INPUT_BUILD_CHECK == true ]]; then
  run_sklink build --check
fi
exit "$status"
