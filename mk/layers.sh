#!/bin/sh
# layers.sh FOLDER...: checks that each folder of runtime/ includes only itself and those before it in
# the list, and that no modules include each other in a cycle. A module is a .c file with its .h file.
set -eu
cd "${RUNTIME:-runtime}"
edges=$(mktemp)
trap 'rm -f "$edges"' EXIT

awk -v order="$*" -v edges="$edges" '
    BEGIN { for (count = split(order, folders); count; count--) rank[folders[count]] = count }
    FNR == 1 {
        split(FILENAME, from, "/")
        if (!(from[1] in rank)) {
            print FILENAME ": error: its folder is not in RUNTIME_LAYERS"
            failed = 1
        }
    }
    /^#include "/ {
        split($0, quoted, "\"")
        target = quoted[2] ~ /\// ? quoted[2] : from[1] "/" quoted[2]
        split(target, to, "/")
        if (from[1] in rank && rank[to[1]] > rank[from[1]]) {
            print FILENAME ":" FNR ": error: " from[1] " may not use " to[1] ", which comes after it"
            failed = 1
        }
        print substr(FILENAME, 1, length(FILENAME) - 2), substr(target, 1, length(target) - 2) >edges
    }
    END { exit failed }' */*.[ch]
tsort "$edges" >/dev/null
