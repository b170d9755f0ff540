#!/bin/sh
# Installs the pinned grader as .gabarito/bin/gabarito, unless it is already there.
set -eu

# source: a git URL, or the URL of a release's .tar.gz.
# pin: a commit or tag of that repository, or the SHA-256 of that archive.
# SETTINGS

here=$(cd "$(dirname "$0")" && pwd)
if [ -z "$source" ] || [ -z "$pin" ]; then
    echo "gabarito is not installed, and this repository does not say where to get it." >&2
    echo "Install it, or ask the teacher to fill in source and pin in $0." >&2
    exit 2
fi
if [ -x "$here/bin/gabarito" ] && [ "$(cat "$here/bin/pin" 2>/dev/null)" = "$pin" ]; then
    exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
case $source in
*.tar.gz)
    curl --fail --silent --show-error --location --output "$work/grader.tar.gz" "$source"
    echo "$pin  $work/grader.tar.gz" | sha256sum --check --quiet
    mkdir "$work/bin"
    tar -xzf "$work/grader.tar.gz" -C "$work/bin" gabarito
    ;;
*)
    # A target folder of its own: from a shared one, cargo can install another revision's build.
    cargo install --locked --git "$source" --rev "$pin" --root "$work" --target-dir "$work/target" gabarito
    ;;
esac
mkdir -p "$here/bin"
mv "$work/bin/gabarito" "$here/bin/gabarito"
echo "$pin" >"$here/bin/pin"
