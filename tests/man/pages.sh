#!/bin/sh
# The pages in $PAGES, checked against what the compiler and the linker say is public.
. tests/support/script.sh

# The function that the pages call f. Only a durable one can be found by its id, so that is g.
cat >example.h <<'END'
#include <asyncgen/async.h>
typedef long T;
typedef double U;
typedef short R;
typedef int A;
typedef float B;
ASYNC_ON("forks") T f(A a, B b);
ASYNC_ON("jobs") T g(A a, B b);
typedef T F(A a, B b);
END
printf '[forks]\ntype = fork-join\n[jobs]\ntype = durable\nstore = jobs.db\n' >async.ini
asyncgen -o . --settings async.ini example.h -- -I. || exit
for header in "$ROOT"/include/asyncgen/*.h; do
    echo "#include <asyncgen/${header##*/}>"
done | grep -v _macros.h >every.c
echo '#include "example.async.h"' >>every.c

public() {
    grep -E '^(async|ASYNC|f)(_|$)' | grep -v -e __ -e '^f$' | sort -u
}
nm -D --defined-only "$LIBRARY_DIR"/libasyncgen.so "$LIBRARY_DIR"/libasyncgen-durable.so |
    awk '{ print $3 }' | public >symbols
compile gcc -E -dM every.c | sed 's/^#define \([A-Za-z0-9_]*\).*/\1/' | public >macros
# These include the inline functions and the generated ones.
compile gcc -fsyntax-only -aux-info declared every.c
grep -oE '[A-Za-z0-9_]+ \(' declared | tr -d ' (' | public >functions

# The pages themselves, and not the files that only refer to one.
grep -L '^\.so ' "$PAGES"/*.3 >pages
ls "$ROOT"/man/*.[1-9] | cat - pages >all-pages
xargs lexgrog <all-pages >whatis

page_of() {
    target=$(sed -n '1s|^\.so man3/||p' "$PAGES/$1.3") && echo "$PAGES/${target:-$1.3}"
}

# have_pages LIST NAME...: LIST holds those names, and each name in it has a page that says so.
have_pages() {
    list=$1
    shift
    for name; do
        grep -qx "$name" "$list" || { echo "$name is not among the $list" && return 1; }
    done
    while read -r name; do
        grep -qF "$(page_of "$name"): \"$name - " whatis || { echo "$name has no page" && return 1; }
    done <"$list"
}
check "each exported symbol has a page" have_pages symbols async_fail async_batch_write_sqlite
check "each macro has a page" have_pages macros async_take ASYNC ASYNC_OWN f_then
check "each function has a page" have_pages functions async_cron async_run_start f_async f_join
check "a constant leads to its page" grep -q ASYNC_EDEADLOCK "$(page_of ASYNC_EDEADLOCK)"
check "a type leads to its page" grep -q 'struct .*async_error.* {' "$(page_of async_error)"

check "lexgrog reads each NAME section" xargs -a all-pages lexgrog
no_two_files_differ_only_in_case() {
    ! ls "$PAGES" | tr A-Z a-z | sort | uniq -d | grep .
}
check "no two files differ only in letter case" no_two_files_differ_only_in_case

mkdir text
renders_cleanly() {
    text=text/${1##*/}
    groff -man -ww -Tascii -P-cbou "$1" 2>&1 >"$text" | grep . && return 1
    [ -s "$text" ] && ! grep -E '.{81}|ASYNC__' "$text"
}
while read -r page; do
    check "${page##*/} has no warning, no long line and no internals" renders_cleanly "$page"
done <all-pages

references_lead_somewhere() {
    for name in $(xargs -a all-pages sed -n 's/\\-/-/g; s/^\.BR \([^ ]*\) (3).*/\1/p' | public); do
        [ -f "$PAGES/$name.3" ] || { echo "$name(3) does not exist" && return 1; }
    done
}
check "each reference to a page of ours leads somewhere" references_lead_somewhere

# A macro's prototype is written by hand, so call each function and macro as its SYNOPSIS shows.
prototypes_compile() {
    awk -f "$HERE/calls.awk" text/*.3 | sed 's/async_find_call(f,/async_find_call(g,/' >calls.c
    for name in $(grep '^[a-z]' macros); do
        grep -q " call_$name(" calls.c || { echo "$name has no prototype" && return 1; }
    done
    compile gcc -fsyntax-only -Wconversion -Wno-format -Werror -include every.c calls.c
}
check "each prototype is one that the compiler agrees with" prototypes_compile

finish
