name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - if: runner.os == 'Linux'
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          PATH="$PATH:$(go env GOPATH)/bin" .ci/run
      - if: runner.os == 'macOS'
        run: ./run test-suite
      - if: runner.os == 'Windows'
        shell: cmd
        run: .\run.bat test-suite

  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, folder: tdlab, program: tdlab/tdlab }
          - { os: windows-latest, folder: tdlab, program: tdlab/tdlab.exe }
          - { os: macos-latest, folder: tdlab.app, program: tdlab.app/Contents/MacOS/tdlab }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - if: runner.os == 'Linux'
        run: .ci/install-tools
      - run: python -m pip install uv
      - run: bundle/build
      - run: .ci/try-commands "$PWD/dist/${{ matrix.program }}"
      # An artifact keeps neither links nor the right to execute, so these travel in a tar file.
      - if: runner.os != 'Windows'
        run: tar -czf "tdlab-$RUNNER_OS.tar.gz" -C dist ${{ matrix.folder }}
      - uses: actions/upload-artifact@v4
        with:
          name: tdlab-${{ runner.os }}
          path: ${{ runner.os == 'Windows' && 'dist' || 'tdlab-*.tar.gz' }}
          if-no-files-found: error
