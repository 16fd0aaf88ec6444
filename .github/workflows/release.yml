name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      # The rule files are embedded and have a fingerprint, so they need the same line ends everywhere.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo xtask dist
      - name: Diagnose a sample with the archive and with the wheel
        run: |
          mkdir unpacked
          tar -xzf dist/*.tar.gz -C unpacked --strip-components 1
          python -m pip install dist/*.whl
          logs=samples/disk-full/logs.tar.zst
          unpacked/ksleuth "$logs" | grep 'CAUSE  disk-full'
          ksleuth "$logs" | grep 'CAUSE  disk-full'
          python -X utf8 -c "import ksleuth; print(ksleuth.analyze('$logs'))" | grep 'CAUSE  disk-full'
      # The page is the same on every system.
      - if: matrix.runner != 'ubuntu-24.04'
        run: rm dist/ksleuth.html
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- * > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
