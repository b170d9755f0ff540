#!/bin/sh
read -r secret < "$1"
for _ in 1 2 3; do
    read -r guess || break
    if [ "$guess" = "$secret" ]; then echo right; exit 42; fi
    echo wrong
done
echo "no right guess in 3 turns" > "$3/teammessage.txt"
exit 43
