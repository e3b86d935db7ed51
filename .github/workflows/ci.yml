name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.x"] # the oldest, and the newest
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run
        env:
          CC: /bin/false # a newcomer has no compiler

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      # The manual's steps for Windows, with the tests' libraries too.
      - run: python -m pip install uv
      - run: python -m uv venv --python ">=3.11,<3.14"
      - run: python -m uv pip install --python .venv --constraint constraints.txt --editable ".[dev]"
      - run: Resolve-Path .venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }} | Add-Content $env:GITHUB_PATH
        shell: pwsh
      - run: dicesweep odds 4d6kh3
      - run: dicesweep run # the standard analyses
      - run: dicesweep init starter
      - run: dicesweep check
        working-directory: starter
      - run: dicesweep run
        working-directory: starter
      # These need no Linux, and hold the tables to ones that Linux wrote.
      - run: python -m pytest tests/project/test_promises.py tests/run/test_edits.py tests/results/test_export.py tests/run/test_identity.py
        env:
          PYTHONUTF8: "1"

  plots:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # A shard's name is a hash of all that decides it, so an older cache is always safe to start from.
      - name: Cache the shards
        uses: actions/cache@v5
        with:
          path: results/.dicesweep
          key: shards-${{ hashFiles('config/config.yaml', 'src/**', 'constraints.txt') }}
          restore-keys: shards-
      - run: make run
      - uses: actions/upload-artifact@v6
        with:
          name: plots
          path: results/plots
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        with:
          name: report
          path: |
            results/report.html
            results/tables
          if-no-files-found: error
