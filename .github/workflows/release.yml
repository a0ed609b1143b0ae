# Releases the selected commit under the version in Cargo.toml.
name: release

on: workflow_dispatch

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # `key` is the platform key of packaging/prebuilt.py.
        include:
          - { key: linux-x86_64, runner: ubuntu-24.04 }
          - { key: linux-aarch64, runner: ubuntu-24.04-arm }
          - { key: darwin-x86_64, runner: macos-15-intel }
          - { key: darwin-arm64, runner: macos-15 }
          - { key: windows-amd64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.100"
          manylinux: "2_28"
          args: --release --out wheels
      - name: Run the wheel on this repository's skills
        shell: bash
        run: |
          python -m pip install --no-index wheels/*.whl
          sklink build --deny warnings
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.key }}
          path: wheels/*.whl

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: ${{ runner.temp }}/wheels
      # The checksums exist only after the build, so the tag is on a commit of its own, which no branch gets.
      - name: Tag a commit with the checksums, and upload the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$tag
          python3 packaging/assemble_release.py "$RUNNER_TEMP/wheels" "$RUNNER_TEMP/files" "$url"
          git add packaging/release.json
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "Release $tag"
          git push origin "HEAD:refs/tags/$tag"
          gh release create "$tag" --verify-tag --generate-notes "$RUNNER_TEMP"/files/*
