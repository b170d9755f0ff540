#!/bin/sh
# Installs whichever tools the exercise needs and this Debian or Ubuntu machine lacks.
set -eu

# Each is command:package, or /file:package.
# SETTINGS

missing=
for tool; do
    case $tool in /*) [ -e "${tool%%:*}" ] ;; *) command -v "${tool%%:*}" >/dev/null ;; esac || missing="$missing ${tool#*:}"
done
[ -n "$missing" ] || exit 0
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -q
# shellcheck disable=SC2086 # It is a list of packages.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends ca-certificates libc6-dev $missing
