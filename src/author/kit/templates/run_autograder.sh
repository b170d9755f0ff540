#!/bin/sh
# Gradescope runs this for each submission. To try it elsewhere, set AUTOGRADER_ROOT.
set -u
root=${AUTOGRADER_ROOT:-/autograder}
"$root/source/.gabarito/bin/gabarito" grade "$root/submission" --cases "$root/source/cases" \
    --lang @LANG@ --require-sources --report "gradescope=$root/results/results.json"
# Status 1 is a mark like any other. Status 2 leaves no results, so it never becomes a zero.
[ $? -le 1 ]
