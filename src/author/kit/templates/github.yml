name: Grade

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: .gabarito/bin
          key: gabarito-${{ runner.arch }}-${{ hashFiles('.gabarito/install.sh') }}
      - name: Install the tools and the grader
        run: |
          sh .gabarito/tools.sh
          sh .gabarito/install.sh
      # Saved before grading, because a red job saves no cache at its end.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: .gabarito/bin
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Grade
        env:
          BEFORE: ${{ github.event.before }}
        run: |
          @GRADE@ --lang @LANG@ --require-sources
