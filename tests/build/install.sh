#!/bin/sh
# What `make install` puts where, and that a program builds against it.
. tests/support/installed.sh
prefix=$WORK/prefix
use_prefix "$prefix"

exports_are_the_public_api() {
    nm -D --defined-only "$prefix/lib/libasyncgen.so" "$prefix/lib/libasyncgen-durable.so" |
        awk 'NF == 3 && $3 !~ /^_/ { print $3 }' | sort >exported
    for header in "$prefix"/include/asyncgen/*.h; do
        echo "#include <asyncgen/${header##*/}>"
    done >all.c
    gcc -I"$prefix/include" -fsyntax-only -aux-info prototypes all.c || return
    sed -n 's|^/\* .*/asyncgen/.* \*/ extern [^(]*[ *]\([a-z_0-9]*\) (.*|\1|p' prototypes | sort -u >declared
    # What is left over may only be exit, which it stands in front of, or data that the headers declare.
    for symbol in $(comm -23 exported declared); do
        case $symbol in exit) ;; async__*) false ;; *) grep -qw "$symbol" "$prefix"/include/asyncgen/*.h ;; esac ||
            { echo "exported, but not public: $symbol" && return 1; }
    done
    grep -qx async_init exported && ! comm -13 exported declared | grep .
}

archive_keeps_to_its_prefix() {
    nm -g --defined-only "$prefix/lib/libasyncgen.a" | awk 'NF == 3 { print $3 }' >globals
    grep -qx async_init globals && ! grep -v -e '^async_' -e '^_' -e '^DW\.' globals
}

# shellcheck disable=SC2046
links_statically() {
    enter_mail_sources && asyncgen -o out --settings async.ini mail.h -- -I. &&
        cc -static main.c mail.c out/*.c -I. -Iout $(pkg-config --static --cflags --libs asyncgen) &&
        runs_mail a.out
}

is_empty() {
    ! find "$1" ! -type d -o -name '*asyncgen*' | grep .
}

stages_in_destdir() {
    umask 077
    project_make install DESTDIR="$WORK/stage" PREFIX=/usr || return
    [ -x stage/usr/bin/asyncgen ] && [ -x stage/usr/bin/asyncgen-jobs ] &&
        grep -qx 'libdir=/usr/lib' stage/usr/lib/pkgconfig/asyncgen.pc &&
        ! grep -rIF "$WORK" stage && ! grep rpath stage/usr/lib/pkgconfig/asyncgen.pc &&
        ! find stage/usr ! -perm -o=r | grep . &&
        project_make uninstall DESTDIR="$WORK/stage" PREFIX=/usr && is_empty stage
}

takes_an_odd_prefix() {
    odd="$WORK/R&D tools|1"
    project_make install PREFIX="$odd" || return
    use_prefix "$odd"
    eval "set -- $(pkg-config --cflags-only-I asyncgen)"
    [ "$1" = "-I$odd/include" ] && project_make uninstall PREFIX="$odd" && is_empty "$odd"
}

uninstalls_only_its_own() {
    touch "$prefix/lib/libother.so"
    project_make uninstall PREFIX="$prefix" && rm "$prefix/lib/libother.so" && is_empty "$prefix"
}

ASYNCGEN=$prefix/bin/asyncgen
check "install" project_make install PREFIX="$prefix"
check "install again" project_make install PREFIX="$prefix"
check "the man pages" ls "$prefix/share/man/man1/asyncgen.1" "$prefix/share/man/man5/asyncgen.5" \
    "$prefix/share/man/man3/async_take.3" "$prefix/share/man/man3/ASYNC_BORROW.3"
check "pkg-config names the generator" says 0 "$ASYNCGEN" pkg-config --variable=asyncgen asyncgen
check "pkg-config gives the version" says 0 "$VERSION" pkg-config --modversion asyncgen
check "pkg-config pins plug-ins" says 0 "-Wl,-z,nodelete" pkg-config --libs asyncgen
check "the soname" says 0 "soname: [libasyncgen.so." readelf -d "$prefix/lib/libasyncgen.so"
check "the shared libraries export the public API and no more" exports_are_the_public_api
check "the archive's symbols start with async_" archive_keeps_to_its_prefix
check "the whole program" builds_with_pkg_config "$prefix"
check "the whole program, static" links_statically
check "DESTDIR" stages_in_destdir
check "a prefix with a space and shell characters" takes_an_odd_prefix
check "uninstall" uninstalls_only_its_own
finish
