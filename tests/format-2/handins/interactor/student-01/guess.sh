#!/bin/sh
for guess in 1 2 3; do
    echo "$guess"
    read -r reply
    if [ "$reply" = right ]; then break; fi
done
