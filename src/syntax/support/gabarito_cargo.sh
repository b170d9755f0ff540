#!/bin/sh
# `build FOLDER TESTS…` builds a package's tests, and links their executables into FOLDER.
# `run FOLDER` runs each test in a process of its own, and reports it to the grader.
set -u
step=$1 folder=$2
shift 2

build() {
    # Only the targets that hold the suite's files, so that the student's own tests need not compile.
    targets=$(for file in "$@"; do
        case $file in
        tests/*/main.rs) echo "--test=$(basename "${file%/*}")" ;;
        tests/*/*) ;;
        tests/*) echo "--test=$(basename "$file" .rs)" ;;
        *) echo --bins && if [ -e src/lib.rs ]; then echo --lib; fi ;;
        esac
    done | sort -u)
    # shellcheck disable=SC2086
    cargo test --offline --quiet --no-run --message-format=json-render-diagnostics $targets > .built || exit 1
    mkdir -p "$folder"
    sed -n 's/.*"profile":{[^}]*"test":true}.*"executable":"\([^"]*\)".*/\1/p' .built | while read -r built; do
        ln -s "$built" "$folder/"
    done
}

# A test that calls `exit` may end with status 0, so only the harness's last line says that it passed.
report() {
    case $(tail -n 2 "$said" | grep '^test result: ') in
    'test result: ok. 1 passed'*) printf 'pass\t%s\n' "$1" ;;
    'test result: ok. 0 passed'*) printf 'skip\t%s\n' "$1" ;;
    *)
        why=$(sed -n '/ panicked at /{n;p;q;}; /overflowed its stack\|^Error: \|^note: test did not panic/{p;q;}' "$said")
        printf 'fail\t%s\t%s\n' "$1" "${why:-the program ended in the middle of the test}"
        sed -n '/^failures:$/,$p' "$said" | sed -E '/^(failures:|---- .* ----|test result: .*|note: run with .*|)$/d' |
            sed -E '$d; s/^thread .* panicked at/panicked at/' | tail -n 40 | sed 's/^/say	/'
        ;;
    esac
}

run() {
    said=$TMPDIR/said
    for built in "$folder"/*; do
        target=${built##*/}
        "$built" --list --format terse 3>&- | sed -n 's/: test$//p' | while read -r test; do
            name=${target%-*}::$test
            if [ -s "$GABARITO_TESTS" ] && ! grep -qxF "$name" "$GABARITO_TESTS"; then continue; fi
            printf 'start\t%s\n' "$name" >&3
            # shellcheck disable=SC2086
            "$built" --exact "$test" --color never ${TEST_ARGS:-} < /dev/null > "$said" 2>&1 3>&-
            report "$name" >&3
        done
    done
}

case $step in
build) build "$@" ;;
run) run ;;
esac
