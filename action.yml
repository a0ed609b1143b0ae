name: sklink
description: Check agent skills for broken links, invalid front matter and drifted copies.

inputs:
  directory:
    description: The project directory.
    default: .
  check:
    description: Run `sklink check`.
    default: "true"
  drift:
    description: "Run `sklink drift`. It needs the whole history: check out with `fetch-depth: 0`."
    default: "true"
  since:
    description: Report only drift caused after this revision. The default is the base of the pull request; empty reports all drift.
    default: ${{ github.event.pull_request.base.sha }}
  check-since:
    description: Apply `since` to `sklink check` too, so that only the errors and warnings that a change adds are reported.
    default: "false"
  build-check:
    description: Run `sklink build --check`, which fails if committed output is out of date.
    default: "false"
  deny-warnings:
    description: Fail on warnings too.
    default: "false"
  binary:
    description: The sklink executable to run. By default the action downloads the binary of its release, or else compiles its own revision and caches the result.
    default: ""

# Inputs reach the scripts as environment variables, so that no input is ever read as shell code.
runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" download

    - id: cache
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/sklink
        key: ${{ steps.source.outputs.key }}

    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" compile

    # Saved here, because a job that fails later would not save the cache at its end.
    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/sklink
        key: ${{ steps.source.outputs.key }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_DRIFT: ${{ inputs.drift }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_CHECK_SINCE: ${{ inputs.check-since }}
        INPUT_BUILD_CHECK: ${{ inputs.build-check }}
        INPUT_DENY_WARNINGS: ${{ inputs.deny-warnings }}
        INPUT_BINARY: ${{ inputs.binary }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
