#!/bin/sh
# Each public header compiles by itself without a warning, in the oldest and newest C and C++.
. tests/support/script.sh
for header in runtime-include/asyncgen/*.h; do
    printf '#include <asyncgen/%s>\nextern int not_empty;\n' "${header##*/}" >"${header##*/}.c"
done
for cc in $COMPILERS; do
    for standard in c11 gnu17 c23 c2y; do
        check "$cc -std=$standard" compile "$cc" -std=$standard $STRICT_C -O2 -fsyntax-only ./*.c
    done
    for standard in c++11 c++26; do
        check "$cc -std=$standard" compile "$cc" -xc++ -std=$standard $STRICT -fsyntax-only ./*.c
    done
done
finish
