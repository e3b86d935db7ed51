name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: bash .ci/run

  plots:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      # A shard's name is a hash of all that decides it, so an older cache is always safe to start from.
      - name: Cache the shards
        uses: actions/cache@v4
        with:
          path: results/.dicesweep
          key: shards-${{ hashFiles('config/config.yaml', 'src/**', 'constraints.txt') }}
          restore-keys: shards-
      - run: make run
      - uses: actions/upload-artifact@v4
        with:
          name: plots
          path: results/plots
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: |
            results/report.html
            results/tables
          if-no-files-found: error
