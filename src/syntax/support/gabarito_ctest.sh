#!/bin/sh
# `build FOLDER` builds a CMake project there, as far as it builds. `run FOLDER` reports each of its tests to the grader.

built=$2

# Each test's number and name, with a tab between.
list_tests() {
    ctest -N | sed -n 's/^ *Test *#\([0-9]*\): \(.*\)/\1\t\2/p'
}

# CTest passes on the colour codes of a test, and of a compiler that the project asks for them.
without_colours() {
    sed 's/\x1b\[[0-9;]*[mK]//g' "$@"
}

# A test program that does not build costs only its own tests.
build() {
    mkdir -p "$built" && gcc -c -fPIC "${0%/*}/gabarito_exit.c" -o "$built/exit.o" || exit
    export CFLAGS=-g CXXFLAGS=-g LDFLAGS="$built/exit.o -Wl,--wrap=exit,--wrap=_exit,--wrap=_Exit,--wrap=quick_exit -ldl"
    cmake -Wno-dev -S . -B "$built" -G 'Unix Makefiles' > /dev/null || exit
    cmake --build "$built" -- -k > /dev/null 2> "$built/said" && return
    cd "$built" || exit
    # A compiler that the machine killed says nothing of the code.
    ! grep 'Killed signal terminated program' said >&2 || exit 1
    without_colours said | grep -v 'make\[*[0-9]*\]*: ' | tee errors >&2
    [ -n "$(find . -name CMakeFiles -prune -o -type f -perm -100 ! -name '*.so*' -print)" ]
}

# CTest and the tests write where they are, so they get a folder of links to what was built.
mirror() {
    mirror=$PWD/.tests
    # What is handed in there would run in place of a test.
    rm -rf "$mirror"
    (cd "$built" && find . -name CMakeFiles -prune -o -name Testing -prune -o -print) | while IFS= read -r path; do
        case $path in
        *.cmake) sed "s|$built|$mirror|g; s|\(WORKING_DIRECTORY \"\)$GABARITO_HOME|\1$PWD|g" "$built/$path" > "$mirror/$path" ;;
        *) if [ -d "$built/$path" ]; then mkdir -p "$mirror/$path"; else ln -s "$built/$path" "$mirror/$path"; fi ;;
        esac
    done
    cd "$mirror" || exit
}

# Whether the place on that line of gabarito_exit.c's notes is in a file of the student's.
is_students() {
    sed -n "$1p" "$GABARITO_EXITS" | {
        read -r address program || return
        source=$(addr2line -e "$program" "$address" | sed 's/:[^:]*$//')
        printf '%s\n' "$GABARITO_OWN_FILES" | grep -qxF "$(realpath -m --relative-to="$GABARITO_HOME" "$source")"
    }
}

# Why is on stdin. A script may have failed for want of a program that did not build.
fail() {
    head -n 60 | without_colours > reasons
    summary=$(grep -iE -m 1 'assert|error|expected|fail|undefined reference' reasons)
    printf 'fail\t%s\t%s\n' "$1" "${summary:-$2}" >&3
    [ -z "$3" ] || cat "$3" >> reasons 2> /dev/null
    sed 's/^/say\t/' reasons >&3
}

run_test() {
    printf 'start\t%s\n' "$2" >&3
    : > "$GABARITO_EXITS"
    ctest -I "$1,$1" --output-on-failure --no-tests=error > output 2>&1 3>&- < /dev/null
    status=$?
    ending=$(sed -n "s/^ *[0-9]*\/[0-9]* Test *#$1: .*\*\*\*\(.*[^ ]\)  *[0-9.]* sec$/\1/p" output | head -n 1)
    case $status:$ending in
    *Disabled* | 0:Skipped) printf 'skip\t%s\n' "$2" >&3 ;;
    0:*)
        # With no result, the grader says that the program ended in the middle of the test.
        [ -s "$GABARITO_EXITS" ] && is_students 1 && ! is_students 2 && exit
        printf 'pass\t%s\n' "$2" >&3
        ;;
    *:'Not Run') { cat "$built/errors" 2> /dev/null || cat output; } | fail "$2" "$ending" ;;
    *) sed "1,/ Test *#$1: /d; /tests passed, /,\$d" output | fail "$2" "$ending" "$built/errors" ;;
    esac
}

run() {
    wanted=$PWD/$GABARITO_TESTS
    export GABARITO_EXITS="$PWD/.exits"
    mirror
    list_tests > listed
    # The tests that are found by asking a program are not known until it builds.
    [ -e "$built/errors" ] && { printf 'note\t\t%s\n' "$(grep -E -m 1 'error|undefined reference' "$built/errors")"; sed 's/^/say\t/' "$built/errors"; } >&3
    while IFS='	' read -r number name; do
        if [ ! -s "$wanted" ] || grep -qxF -e "${name% (Disabled)}" "$wanted"; then
            run_test "$number" "${name% (Disabled)}"
        fi
    done < listed
}

case $1 in
build) build ;;
run) run ;;
esac
