#!/bin/sh
# What `make submit`, `make update` and `make test-all` run. Handing in needs only curl.
# Exit status: 0, all is well; 1, the submission falls short; 2, there is no mark.
set -u
unset MAKEFLAGS MFLAGS CDPATH
top=$(cd "$(dirname "$0")/.." && pwd -P) || exit 2
tab=$(printf '\t')
carriage_return=$(printf '\r')
newline='
'

# shellcheck source=/dev/null
. "$top/.gabarito/words.sh"
case ${LC_ALL:-${LC_MESSAGES:-${LANG:-}}} in
en*) lang=en ;;
pt*) lang=pt ;;
esac

words() {
    eval "format=\$${lang}_$1"
    shift
    # shellcheck disable=SC2059,SC2154 # The format is one of words.sh.
    printf "$format\n" "$@"
}

fail() {
    words "$@" >&2
    exit 2
}

require() {
    command -v "$1" >/dev/null || fail no_tool "$1"
}

# Sets `name`, and goes into its folder: the one that EXERCISE names, else this one, else the only one.
choose_assignment() {
    here=$(pwd -P) names=
    while IFS=$tab read -r name folder; do
        if [ "${EXERCISE:-}" = "$name" ] || { [ -z "${EXERCISE:-}" ] && [ "$here" = "$top/$folder" ]; }; then
            cd "$top/$folder" || exit 2
            return
        fi
        names=${names:+$names, }$name only=$name only_folder=$folder
    done <"$top/.gabarito/assignments"
    if [ -n "${EXERCISE:-}" ] || [ "$here" != "$top" ] || [ "$names" != "${only:-none}" ]; then
        fail which "$names"
    fi
    name=$only
    cd "$top/$only_folder" || exit 2
}

# Sets `remote` and `remote_server` if this is a clone from the server, and `server` in any case.
find_server() {
    remote='' remote_name='' remote_server=''
    for candidate in origin $(git remote 2>/dev/null); do
        address=$(git config --get "remote.$candidate.url" 2>/dev/null)
        case $address in
        http://*/git/*.git | https://*/git/*.git)
            remote=$address remote_name=$candidate host=${address#*://}
            host=${host%%/*}
            remote_server=${address%%://*}://${host##*@}
            break
            ;;
        esac
    done
    read -r written_server <"$top/.gabarito/server"
    server=${GABARITO_SERVER:-${remote_server:-$written_server}}
    server=${server%/}
    [ -n "$server" ] || fail no_server
}

is_this_machine() {
    host=${server#http://}
    host=${host%%/*}
    case ${host%:[0-9]*} in
    *@*) return 1 ;;
    localhost | '[::1]' | '[:') return 0 ;;
    127.*[!0-9.]*) return 1 ;;
    127.*) return 0 ;;
    *) return 1 ;;
    esac
}

require_private_line() {
    case $server in
    https://*) ;;
    http://*) is_this_machine || fail plain_http "$server" ;;
    *) fail no_server ;;
    esac
}

password_from_git() {
    address=$server
    [ "$server" != "$remote_server" ] || address=$remote
    printf 'url=%s\n\n' "$address" | GIT_TERMINAL_PROMPT=0 git credential fill 2>/dev/null | while read -r line; do
        case $line in password=*) printf %s "${line#password=}" ;; esac
    done
}

# The token is only ever given to commands of the shell itself, so no list of processes shows it.
find_token() {
    token=${GABARITO_TOKEN:-$(password_from_git)}
    if [ -z "$token" ]; then
        words ask_token "$server" >&2
        trap 'stty echo 2>/dev/null; exit 2' INT TERM
        stty -echo 2>/dev/null
        read -r token
        stty echo 2>/dev/null
    fi
    token=${token%"$carriage_return"}
    case $token in '' | *[!A-Za-z0-9_-]*) fail no_token "$server" ;; esac
}

is_work_folder() {
    case ${1##*/} in __MACOSX | __pycache__ | compiled | node_modules | target | venv | CMakeFiles) return 1 ;; esac
    for mark in exercise.toml expected.snap case.toml pyvenv.cfg; do
        [ ! -e "$1/$mark" ] || return 1
    done
    [ ! -L "$1" ]
}

# A line of curl's settings for each file under $1, which is empty or ends with a slash.
list_files() {
    for path in "$1"*; do
        if [ -d "$path" ]; then
            ! is_work_folder "$path" || list_files "$path/"
        elif [ -f "$path" ]; then
            case $path in *\"* | *\\* | *"$newline"* | *"$carriage_return"*) fail odd_name "$path" ;; esac
            type=application/octet-stream
            [ ! -x "$path" ] || type=application/x-executable
            printf 'form = "file=@\\"./%s\\";filename=\\"%s\\";type=%s"\n' "$path" "$path" "$type"
        fi
    done
}

# Prints the answer to the address $1, with curl's settings $2. Sets `submission` and `status` from its headers.
ask() {
    submission='' status=''
    direct=
    case $server in http://*) direct='noproxy = "*"' ;; esac
    answer=$(
        printf '%s\n' "header = \"Authorization: Bearer $token\"" "header = \"Accept-Language: $lang\"" "$direct" "$2" |
            curl -q --silent --show-error --globoff --include --connect-timeout 20 --max-time 600 --config - "$server$1"
    ) || return 1
    is_header=yes
    while IFS= read -r line; do
        case $is_header:$line in
        *:HTTP/[123]*) is_header=yes ;;
        yes:"$carriage_return") is_header=no ;;
        yes:[Gg]abarito-[Ss]ubmission:*) line=${line#*: } && submission=${line%"$carriage_return"} ;;
        yes:[Gg]abarito-[Ss]tatus:*) line=${line#*: } && status=${line%"$carriage_return"} ;;
        no:*) printf '%s\n' "$line" ;;
        esac
    done <<END
$answer
END
}

# For an address, where a space would end it.
escaped() {
    case $1 in
    *' '*) escaped "${1%% *}%20${1#* }" ;;
    *) printf %s "$1" ;;
    esac
}

submit() {
    require curl
    choose_assignment
    find_server
    require_private_line
    files=$(list_files '') || exit 2
    find_token
    ask "/git/submit/$(escaped "$name")" "request = POST$newline$files" || fail no_answer "$server"
    [ -n "$submission" ] || exit 2
    ask "/git/results/$submission" '' || fail no_result
    exit "${status:-2}"
}

grade() {
    require gabarito
    choose_assignment
    set -- grade . --cases cases --lang "$lang" "$@"
    for settings in cases/*/exercise.toml; do
        [ -f "$settings" ] || fail not_here
    done
    exec gabarito "$@"
}

fetch_course() {
    set -- fetch --quiet "${remote_name:-origin}" "+refs/heads/course:$course"
    if [ -n "${GABARITO_TOKEN:-}" ] && [ "$server" = "$remote_server" ]; then
        require_private_line
        # shellcheck disable=SC2016 # Git's own shell reads the variable.
        set -- -c credential.helper= -c 'credential.helper=!f() { echo username=token; echo "password=$GABARITO_TOKEN"; }; f' "$@"
    fi
    git "$@"
}

# Git merges nothing over work that is not committed. Committing it would have the next push hand in a draft.
set_drafts_aside() {
    # Unstaging would drop a version that only the index has.
    git diff --cached --name-only --no-renames | while IFS= read -r path; do
        git diff --quiet -- "$path" || fail staged "$path"
    done && git reset --quiet || return
    git diff --name-only --no-renames "$1" "$course" | while IFS= read -r path; do
        [ -f "$path" ] || continue
        is_committed=$(git ls-files -- "$path")
        [ -z "$is_committed" ] || ! git diff --quiet -- "$path" || continue
        folder=$(dirname "./$path")
        mkdir -p "$aside/drafts/$folder" "$aside/committed/$folder" && cp -p "./$path" "$aside/drafts/$path" || exit 2
        printf '%s\n' "$path" >>"$aside/list"
        if [ -n "$is_committed" ]; then
            git checkout --quiet -- "$path" && cp "./$path" "$aside/committed/$path"
        else
            : >"$aside/committed/$path" && rm "./$path"
        fi || exit 2
    done
}

# Each gets the course's changes too, unless both changed the same lines.
put_drafts_back() {
    while IFS= read -r path; do
        draft=$aside/drafts/$path
        if [ -f "$path" ] && git merge-file --stdout "$draft" "$aside/committed/$path" "./$path" >"$aside/merged" 2>/dev/null; then
            cat "$aside/merged" >"./$path"
        else
            mkdir -p "$(dirname "./$path")" && cp -p "$draft" "./$path" && words kept "$path"
        fi || return
    done <"$aside/list"
    rm -r "$aside"
}

# Where both changed the same lines, the student's file stays whole.
settle_conflicts() {
    git diff --name-only --diff-filter=U | while IFS= read -r path; do
        case $path in
        .gabarito/*) git checkout --quiet --theirs -- "$path" 2>/dev/null ;;
        *) git checkout --quiet --ours -- "$path" 2>/dev/null && words kept "$path" ;;
        esac
        git add --force -- "$path"
    done
    git commit --quiet --no-verify --no-edit
}

is_merging() {
    git rev-parse --quiet --verify MERGE_HEAD >/dev/null
}

update() {
    require git
    cd "$top" || exit 2
    find_server
    course=refs/remotes/${remote_name:-origin}/course
    export GIT_LITERAL_PATHSPECS=1 GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'core.quotepath=off'"
    if ! git var GIT_COMMITTER_IDENT >/dev/null 2>&1; then
        export GIT_AUTHOR_NAME=student GIT_AUTHOR_EMAIL=student@localhost
        export GIT_COMMITTER_NAME=student GIT_COMMITTER_EMAIL=student@localhost
    fi
    if is_merging || [ -n "$(git ls-files --unmerged)" ]; then
        fail unfinished
    fi
    fetch_course || exit 2
    if git merge-base --is-ancestor "$course" HEAD; then
        words current
        exit 0
    fi
    before=$(git merge-base HEAD "$course" || git hash-object -t tree /dev/null)
    aside=$(mktemp -d "$(git rev-parse --git-dir)/drafts.XXXXXX") && : >"$aside/list" || exit 2
    trap put_drafts_back EXIT
    trap 'exit 2' INT TERM HUP
    set_drafts_aside "$before" || exit 2
    set -- merge --quiet --ff --no-edit --allow-unrelated-histories -X ignore-cr-at-eol -X no-renames "$course"
    if ! complaint=$(git "$@" 2>&1); then
        is_merging || { printf '%s\n' "$complaint" >&2 && exit 2; }
        settle_conflicts || exit 2
    fi
    git --no-pager diff --stat --stat-count=20 "$before" "$course"
    words updated
}

case ${1:-} in
submit | enviar) submit ;;
update | atualizar) update ;;
test-some) grade --samples ;;
*) grade ;;
esac
