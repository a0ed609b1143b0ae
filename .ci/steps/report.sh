#!/usr/bin/env bash
# Lints and type-checks the page of `sklink report`, and uses real reports in headless Chromium and Firefox.
set -euo pipefail

if ! { command -v "${CHROMIUM:-chromium}" && command -v "${FIREFOX:-firefox-esr}"; } > /dev/null; then
    root=$( ((EUID == 0)) || echo sudo)
    $root apt-get update -qq
    $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        chromium firefox-esr fonts-liberation > /dev/null
fi

cp -r crates/sklink/report/{page,test,*.json} "$CI_TMP"
cd "$CI_TMP"
npm ci --engine-strict --ignore-scripts --no-audit --no-fund
npm run lint
npm test
