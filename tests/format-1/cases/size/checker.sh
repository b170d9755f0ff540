[ "$(cat "$2")" = "$(cat "$3")" ] && exit 0
echo "points $4 not the size" >&2
exit 7
