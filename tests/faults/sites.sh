#!/bin/sh
# sites.sh PROGRAM...: runs the trials, and checks that each line of the runtime that allocates or
# starts a thread was made to fail. The programs need debugging information.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

for program; do
    rm -f "$work/addresses"
    FAULT_SITES=$work/addresses "$program"
    addr2line -e "$program" <"$work/addresses" >>"$work/lines"
done
grep -oE 'runtime/[^/]*/(linux/)?[^/]*:[0-9]+' "$work/lines" | sort -u >"$work/failed"
grep -nE "\\b($(echo "$WRAPPED" | tr ' ' '|'))\\(" runtime/*/*.[ch] runtime/os/linux/*.[ch] | cut -d: -f1,2 | sort -u >"$work/all"

comm -23 "$work/all" "$work/failed" | sed 's/$/: no trial makes this fail/' | tee "$work/missed"
echo "sites.sh: $(comm -12 "$work/all" "$work/failed" | wc -l) passed, $(wc -l <"$work/missed") failed"
[ -s "$work/all" ] && [ ! -s "$work/missed" ]
