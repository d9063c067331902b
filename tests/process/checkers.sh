#!/bin/sh
# Tasks come from a pool, but memory checkers must still see each one. PROGRAMS has the builds.
. tests/support/script.sh
unset ASAN_OPTIONS LSAN_OPTIONS

for build in asan-program asan-all; do
    program=$PROGRAMS/errors-$build
    check "$build: use after release" says 1 heap-use-after-free timeout 300 "$program" use-after-release
    check "$build: a leaked future" says 1 "detected memory leaks" timeout 300 "$program" leak
    check "$build: no mistake" says 0 finished timeout 300 "$program" none
done

memcheck() {
    timeout 300 valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite \
        "$PROGRAMS/errors" "$1"
}
check "valgrind: use after release" says 9 "Invalid read" memcheck use-after-release
check "valgrind: a leaked future" says 9 "definitely lost" memcheck leak
check "valgrind: no mistake" says 0 finished memcheck none
finish
