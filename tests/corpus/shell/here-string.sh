#!/bin/bash
copy=$(mktemp)
trap 'rm "$copy"' EXIT
tail -n 1 > "$copy"
read -ra numbers <<< "$(cat <(cat "$copy"))"
for x in "${numbers[@]}"; do ((sum += x)); done
echo "$sum"
