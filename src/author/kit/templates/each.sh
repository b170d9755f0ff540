#!/bin/sh
# Runs a command of the grader, such as `grade`, on each exercise's folder.
#   EXERCISE=NAME   only that one
#   BEFORE=COMMIT   only those whose folder or cases have changed since; all, if there is no such commit
#   JUNIT=yes       also write report-NAME.xml
set -u
cd "$(dirname "$0")/.." || exit 2
worst=0
found=

is_unchanged() {
    [ -n "${BEFORE:-}" ] && git diff --quiet "$BEFORE" HEAD -- "$2" "cases/$1" "cases/$1-*" 2>/dev/null
}

run_for() {
    name=$1 folder=$2
    shift 2
    [ "${EXERCISE:-$name}" = "$name" ] || return 0
    found=yes
    if is_unchanged "$name" "$folder"; then
        echo "$name: no change"
        return 0
    fi
    [ -z "${JUNIT:-}" ] || set -- "$@" --report "junit=report-$name.xml"
    "${GABARITO:-.gabarito/bin/gabarito}" "$@" --exercise "$name" -- "$folder"
    status=$?
    [ "$status" -le "$worst" ] || worst=$status
}

# SETTINGS

[ -n "$found" ] || { echo "There is no exercise $EXERCISE here; see README.md." >&2; exit 2; }
exit "$worst"
