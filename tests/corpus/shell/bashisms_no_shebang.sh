t=$(mktemp /tmp/blind.XXXXXX)
trap 'rm -f "$t"' EXIT
read n
read -a v
printf '%s\n' "${v[@]}" > "$t"
s=0
while read x; do ((s+=x)); done < <(sort -n "$t")
echo $s
