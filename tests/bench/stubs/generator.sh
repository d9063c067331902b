#!/bin/sh
# A contender that times ./asyncgen, in milliseconds, on a header of size=N marked functions.
set -eu

size=0
rounds=0
for option; do
    case $option in
    size=*) size=${option#*=} ;;
    rounds=*) rounds=${option#*=} ;;
    esac
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
awk -v size="$size" 'BEGIN {
    print "#include <asyncgen/async.h>"
    print "struct point { double x, y; };"
    shape[0] = "ASYNC void call%d(const char *name, int attempt);\n"
    shape[1] = "ASYNC long call%d(long left, long right);\n"
    shape[2] = "ASYNC struct point call%d(struct point from, double scale);\n"
    shape[3] = "ASYNC int call%d(ASYNC_COPY(count) const int *values, size_t count);\n"
    for (i = 0; i < size; i++)
        printf shape[i % 4], i
}' >"$work/calls.h"

sample() {
    rm -rf "$work/out"
    start=$(date +%s%N)
    ./asyncgen -o "$work/out" "$work/calls.h" -- -Iinclude >&2
    end=$(date +%s%N)
    stubs=$(grep -o 'call[0-9][0-9]*_async(' "$work/out/calls.async.c" | sort -u | wc -l)
    if [ "$stubs" -ne "$size" ]; then
        echo "generator: the number of stubs is $stubs, not $size" >&2
        exit 1
    fi
    echo "$(((end - start) / 1000))e-3"
}

# Brings libclang into the page cache.
./asyncgen --version >/dev/null
echo ready
if [ "$rounds" -gt 0 ]; then
    for _ in $(seq "$rounds"); do sample; done
else
    while read -r _; do sample; done
fi
