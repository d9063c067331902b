#!/bin/sh
# layers.sh FOLDER...: checks that each folder of $RUNTIME, by default runtime/, includes only public
# and system headers, its own, and those of the folders before it in the list; and that no modules
# include each other in a cycle. A module is a .c file with its .h file. A folder may have folders of
# its own, which count as part of it, except for durable/, which is another library.
set -eu
cd "${RUNTIME:-runtime}"
edges=$(mktemp)
trap 'rm -f "$edges"' EXIT

# shellcheck disable=SC2046 # no source has a space in its name
awk -v order="$*" -v edges="$edges" '
    function refuse(cause) {
        print FILENAME ":" FNR ": error: " cause
        failed = 1
    }
    BEGIN {
        for (count = split(order, folders); count; count--) rank[folders[count]] = count
        for (i = 1; i < ARGC; i++) own[ARGV[i]] = 1
    }
    FNR == 1 {
        split(FILENAME, from, "/")
        if (!(from[1] in rank)) {
            print FILENAME ": error: its folder is not among the layers: " order
            failed = 1
        }
    }
    /^ *# *include *<[^>]*\.\.\// { refuse("a path in angle brackets may not contain ..") }
    /^ *# *include *"[^\/]*\.inc"/ { next } # data that the build writes
    /^ *# *include *"/ {
        split($0, quoted, "\"")
        target = quoted[2] ~ /\// ? quoted[2] : from[1] "/" quoted[2]
        split(target, to, "/")
        if (!(target in own))
            refuse(quoted[2] " is not in these layers; from outside, use only <asyncgen/...>")
        else if (from[1] in rank && to[1] in rank && rank[to[1]] > rank[from[1]])
            refuse(from[1] " may not use " to[1] ", which comes after it")
        print substr(FILENAME, 1, length(FILENAME) - 2), substr(target, 1, length(target) - 2) >edges
    }
    END { exit failed }' $(find ./*/ -name '*.[ch]' ! -path './durable/*' | sed 's|^\./||; s|//|/|' | sort)
tsort "$edges" >/dev/null
