#!/bin/sh
read -r sum < "$1"
read -r first second
if [ "$first" -gt 0 ] && [ "$second" -gt 0 ] && [ $((first + second)) = "$sum" ]; then exit 42; fi
echo "not two positive parts of $sum" > "$3/teammessage.txt"
exit 43
