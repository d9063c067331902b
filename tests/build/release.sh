#!/bin/sh
# What is committed, built from nothing: as a tarball, as a clone, and as the runtime alone.
. tests/support/installed.sh
tarball=$WORK/asyncgen-$VERSION.tar.gz

# installs_and_outlives SOURCE_FOLDER [VARIABLE]. Only one build is optimised, to save time.
installs_and_outlives() {
    make -s -j2 -C "$@" install PREFIX="$WORK/$1.prefix" && rm -rf "$1" &&
        says 0 "CREATE TABLE" "$WORK/$1.prefix/bin/asyncgen-jobs" schema sqlite &&
        builds_with_pkg_config "$WORK/$1.prefix"
}

from_the_tarball() {
    tar -xzf "$tarball" && installs_and_outlives "asyncgen-$VERSION"
}

from_a_clone() {
    git clone -q "file://$ROOT" clone && installs_and_outlives clone CFLAGS=-O0
}

# shellcheck disable=SC2046
runs_shipped_code_with_the_runtime_alone() {
    mkdir alone tools && tar -xzf "$tarball" -C alone --strip-components=1 &&
        enter_mail_sources &&
        "$WORK/clone.prefix/bin/asyncgen" -o out --settings async.ini mail.h -- -I. || return
    ln -s "$(command -v false)" "$WORK/tools/m4"
    PATH=$WORK/tools:$PATH
    use_prefix "$WORK/alone.prefix"
    make -s -j2 -C "$WORK/alone" install-runtime PREFIX="$WORK/alone.prefix" LLVM_DIR=/missing CFLAGS=-O0 &&
        [ ! -e "$WORK/alone/build/obj/gen" ] && [ ! -e "$WORK/alone.prefix/bin" ] &&
        [ ! -e "$WORK/alone/build/obj/runtime/durable" ] &&
        cc main.c mail.c out/*.c -I. -Iout $(pkg-config --cflags --libs asyncgen) &&
        ! ldd a.out | grep -i -e clang -e llvm && runs_mail a.out
}

check "make dist" project_make dist DISTDIR="$WORK"
check "installed from the tarball" from_the_tarball
check "installed from a clone" from_a_clone
check "the runtime alone, with shipped code" runs_shipped_code_with_the_runtime_alone
finish
