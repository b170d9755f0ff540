name: Grade

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: .gabarito/bin
          key: gabarito-${{ runner.arch }}-${{ hashFiles('.gabarito/install.sh') }}
      - name: Install the tools and the grader
        run: |
          sh .gabarito/tools.sh
          sh .gabarito/install.sh
      # Saved before grading, because a red job saves no cache at its end.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: .gabarito/bin
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Grade
        run: .gabarito/bin/gabarito grade . --lang @LANG@ --require-sources
