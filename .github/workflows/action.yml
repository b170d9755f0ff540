name: Try the action

on: [pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - id: grade
        uses: ./
        with:
          submission: cases/recorte/right/function.py
          exercise: recorte
      - run: test "$SCORE" = "$MAX_SCORE"
        env:
          SCORE: ${{ steps.grade.outputs.score }}
          MAX_SCORE: ${{ steps.grade.outputs.max-score }}
