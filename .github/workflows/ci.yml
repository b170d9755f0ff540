name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cargo/registry
            target
          key: ci-${{ hashFiles('Cargo.lock', '.ci/run') }}
      # Some tests are of what the grader does as root. The rest also run as an ordinary user.
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" .ci/run
      # So that the cache can be saved.
      - run: sudo chown -R "$USER" ~/.cargo/registry target
