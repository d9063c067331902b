#!/bin/sh
# Installing the durable library and asyncgen-jobs, and building programs with them.
. tests/support/installed.sh
built=$(cd "$ROOT" && cd "$BUILD" && pwd)
ASYNCGEN=$built/bin/asyncgen
prefix=$WORK/prefix
use_prefix "$prefix"
library=$prefix/lib/libasyncgen-durable.so

cat >sum.h <<'END'
#include <asyncgen/async.h>
ASYNC_ON("jobs") int add(int a, int b);
END
cat >sum.c <<'END'
#include "sum.impl.h"
int add(int a, int b) { return a + b; }
END
cat >main.c <<'END'
#include "sum.async.h"
int main(void)
{
    int sum;
    return async_take(add_async(2, 3), &sum) || sum != 5;
}
END
printf '[jobs]\ntype = durable\nstore = jobs.db\npool-size = 1\n' >async.ini

installs_without_the_generator() {
    project_make -n -W gen/main.c install-durable PREFIX="$prefix" >plan && ! grep gen/main plan &&
        project_make install-durable PREFIX="$prefix" && [ ! -e "$prefix/bin/asyncgen" ] &&
        ls "$prefix/share/man/man1/asyncgen-jobs.1" && says 0 "$VERSION" asyncgen-jobs --version &&
        ! ldd "$prefix/bin/asyncgen-jobs" "$library" | grep -i -e clang -e llvm
}

needed_by() {
    readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

runtime_stands_alone() {
    project_make -n -W runtime/durable/store/call.c install-runtime PREFIX="$WORK/alone" >plan &&
        ! grep runtime/durable plan && project_make install-runtime PREFIX="$WORK/alone" &&
        ! find alone -name '*-durable*' -o -name '*jobs*' | grep . &&
        needed_by alone/lib/libasyncgen.so >needed && grep libinih needed &&
        ! grep -v -e '^libinih\.' -e '^libc\.' -e '^ld-' -e '^libdl\.' -e '^libpthread\.' needed
}

exports_three_symbols() {
    nm -D --defined-only "$library" | awk '$3 !~ /^_/ { print $3 }' | sort >exported
    printf '%s\n' async_batch_write_postgresql async_batch_write_sqlite \
        async_durable_executors_need_libasyncgen_durable | diff - exported
}

archive_keeps_to_its_prefix() {
    nm -g --defined-only "${library%.so}.a" | awk 'NF == 3 { print $3 }' >globals
    grep -q async_batch_write_sqlite globals && ! grep -v -e '^async_' -e '^_' -e '^DW\.' globals
}

# shellcheck disable=SC2046
compiles() {
    asyncgen -o out --settings async.ini sum.h -- -I. &&
        cc -c main.c sum.c out/*.c -I. -Iout $(pkg-config --cflags asyncgen-durable)
}

# runs PROGRAM: in a new folder, it stores a call and runs it.
runs() {
    cd "$(mktemp -d "$WORK/run.XXXXXX")" && timeout 60 "$WORK/$1" &&
        says 0 '"succeeded":1' asyncgen-jobs counts --store jobs.db --json
}

# shellcheck disable=SC2046
links_shared() {
    cc ./*.o -Wl,--as-needed $(pkg-config --libs asyncgen-durable) -o shared &&
        needed_by shared | grep libasyncgen-durable && runs shared
}

# shellcheck disable=SC2046
links_the_archives() {
    cc ./*.o $(pkg-config --static --libs asyncgen-durable | sed 's/-l\(asyncgen[a-z-]*\)/-l:lib\1.a/g') \
        -o archives && ! needed_by archives | grep asyncgen && runs archives
}

# cmake_with PREFIX FIND_PACKAGE_ARGUMENTS
cmake_with() {
    printf '%s\n' "cmake_minimum_required(VERSION 3.20)" "project(p C)" "find_package(asyncgen $2)" \
        "add_executable(sum main.c sum.c)" "asyncgen_generate(sum HEADERS sum.h SETTINGS async.ini)" \
        "target_link_libraries(sum PRIVATE asyncgen::durable)" >CMakeLists.txt
    cmake -G Ninja -B cmake -Uasyncgen_DIR -DCMAKE_PREFIX_PATH="$1" \
        -DASYNCGEN_EXECUTABLE="$ASYNCGEN"
}

builds_with_cmake() {
    cmake_with "$prefix" "REQUIRED COMPONENTS durable" && cmake --build cmake && runs cmake/sum
}

# In a copy of the usual build, so that only what depends on the setting is compiled again.
builds_without_libpq() {
    mkdir -p small/obj &&
        cp -a "$built/lib" small && cp -a "$built/obj/runtime" "$built/obj/shared" small/obj || return
    set -- BUILD="$WORK/small" CFLAGS=-O0 POSTGRESQL_LIBS=-lmissing
    project_make -j2 "$@" POSTGRESQL=no install-durable PREFIX="$WORK/sqlite-only" &&
        ! ldd sqlite-only/bin/asyncgen-jobs sqlite-only/lib/*.so | grep libpq &&
        project_make -q "$@" POSTGRESQL=no durable &&
        says 0 "-DWITH_POSTGRESQL" project_make -n "$@" POSTGRESQL=yes durable
}

# shellcheck disable=SC2046
links_statically_without_libpq() {
    use_prefix "$WORK/sqlite-only"
    says 0 no pkg-config --variable=postgresql asyncgen-durable &&
        cc -static ./*.o $(pkg-config --static --libs asyncgen-durable) -o static && runs static
}

refuses_postgresql_without_libpq() {
    export ASYNC_JOBS_STORE="postgresql:///shop?host=$WORK"
    says 1 "built without PostgreSQL" sqlite-only/bin/asyncgen-jobs counts &&
        says 1 "built without PostgreSQL" sqlite-only/bin/asyncgen-jobs schema postgresql || return
    timeout 60 ./static >said 2>&1 && return 1
    grep "built without PostgreSQL" said
}

check "install-durable" installs_without_the_generator
check "install-runtime needs only inih" runtime_stands_alone
check "the shared library's exports" exports_three_symbols
check "the archive's symbols start with async_" archive_keeps_to_its_prefix
check "it finds the runtime beside it" says 0 "=> $prefix/lib/libasyncgen.so" ldd "$library"
check "a program compiles" compiles
# shellcheck disable=SC2046
check "the linker names a missing library" says 1 "need_libasyncgen_durable" \
    cc ./*.o $(pkg-config --libs asyncgen)
check "pkg-config, with --as-needed" links_shared
check "pkg-config, with the archives" links_the_archives
check "cmake" builds_with_cmake
check "cmake: no target without the library" says 1 "asyncgen::durable" cmake_with "$WORK/alone" REQUIRED
check "cmake: no component without the library" \
    says 1 "without the component durable" cmake_with "$WORK/alone" "REQUIRED COMPONENTS durable"
check "POSTGRESQL must be yes or no" says 2 "give yes or no" project_make -n POSTGRESQL=0
check "POSTGRESQL=no" builds_without_libpq
check "POSTGRESQL=no: a fully static program" links_statically_without_libpq
check "POSTGRESQL=no: a PostgreSQL store is refused" refuses_postgresql_without_libpq
finish
