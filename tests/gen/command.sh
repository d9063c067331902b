#!/bin/sh
# The command line, the depfile, and what happens to the outputs when something fails.
. tests/support/script.sh

cp "$HERE/async.ini" .
printf '#include <asyncgen/async.h>\nASYNC_ON("io") void job(int id);\n' >job.h

check "--help" says 0 "Usage: asyncgen -o DIR" asyncgen --help
check "--version" says 0 "asyncgen $VERSION" asyncgen --version
check "no arguments" says 2 "no header is named" asyncgen
check "no -o" says 2 "add -o DIR" asyncgen job.h
check "-o with no value" says 2 "-o needs a path" asyncgen job.h -o
check "-o with an empty value" says 2 "-o needs a path" asyncgen -o "" job.h
check "two settings files" says 2 "given twice" asyncgen -o out --settings a --settings b job.h
check "a flag before --" says 2 "'-Iinclude'; compiler flags go after --" asyncgen -o out -Iinclude job.h
# refuses_all COMMAND OPTION...: the command says of each option that it does not take it.
refuses_all() {
    command=$1
    shift
    for option; do
        says 2 "$command does not take ${option%=*}" asyncgen ${command#generating} "$option" job.h || return
    done
}
writing="--output=x --depfile=x --stamp=x --submit-only"
check "options that generating lacks" refuses_all generating --werror --after=x --count=x
check "options that list lacks" refuses_all list $writing --database=x --werror --after=x
check "options that check lacks" refuses_all check $writing --stubs-only --count=x
check "options that settings lacks" refuses_all settings $writing --settings=x --database=x --stubs-only
check "options that cron lacks" refuses_all cron $writing --settings=x --database=x --stubs-only
check "cron takes no flags" says 2 "cron does not take compiler flags" asyncgen cron @daily -- -I.
check "a missing header" says 1 "none.h: error: cannot read it" asyncgen -o out none.h
check "a folder as a header" says 1 "not a regular file" asyncgen -o out .
check "a path with a quote" says 1 "cannot spell this path" asyncgen -o out 'a"b.h'
check "missing settings" says 1 "none.ini" asyncgen -o out --settings none.ini job.h
check "an executor with no settings" says 1 "pass that with --settings" asyncgen -o out job.h
mkdir twin && cp job.h twin/job.hpp
check "one output name" says 1 "would both generate job.async.h" \
    asyncgen -o out --settings async.ini job.h twin/job.hpp
printf '[io]\ncore-pool-sise = 2\n' >bad.ini
printf '#include <asyncgen/async.h>\nASYNC void a(int *p);\n' >bad.h
for expected in "bad.ini:2" "bad.h:2:19: error" "none.h: error"; do
    check "all errors in one run: $expected" says 1 "$expected" \
        asyncgen -o out --settings bad.ini none.h bad.h
done
check "none of that wrote anything" test ! -e out

echo 'int plain(void);' >plain.h
check "a header with no marker" says 0 "plain.h: warning: it marks no function" asyncgen -o plain plain.h
check "still compiles" compile cc -std=c11 $STRICT_C -I. -fsyntax-only plain/plain.async.c

printf '#include <asyncgen/async.h>\n#if WANTED == 2\nASYNC void wanted(int x) ;\n#endif\n' >flags.h
check "flags reach the parser; those for gcc or for warnings do no harm" says 0 "wanted: executor" \
    asyncgen list flags.h -- -DWANTED=2 -fno-var-tracking -Wall -Werror -Wlogical-op -pedantic-errors \
    -std=c11 -MD -MF stray.d -c -o stray.o
check "and write no file" test ! -e stray.d -a ! -e stray.o
check "list checks executors only against --settings" says 0 "job: executor io, proxied" asyncgen list job.h
check "list --stubs-only" says 0 "not proxied" asyncgen list --stubs-only job.h
check "list refuses what generating would" says 1 "could dangle" asyncgen list bad.h
list_to_full_disk() {
    asyncgen list job.h >/dev/full
}
check "list to a full disk" says 1 "cannot write to standard output" list_to_full_disk

check "settings" says 0 "fork-join" asyncgen settings async.ini
check "settings applies the environment" says 0 "= 37" \
    env ASYNC_FORKS_PARALLELISM=37 "$ASYNCGEN" settings async.ini
check "settings refuses a bad file" says 1 "bad.ini:2" asyncgen settings bad.ini
check "settings needs a file" says 2 "one file" asyncgen settings
check "generating ignores the environment" \
    env ASYNC_FORKS_PARALLELISM=many "$ASYNCGEN" -o ignoring --settings async.ini job.h

relocated() {
    mkdir moved && cp "$ASYNCGEN" moved/ && moved/asyncgen -o moved --settings async.ini job.h
}
check "the program needs no other file of ours" relocated

mkdir -p include/lib && cp job.h include/lib/
include_line() {
    asyncgen -o named --settings async.ini include/lib/job.h -- "$@" && cat named/job.async.h
}
check "the header is named from its include folder" says 0 '#include "lib/job.h"' include_line -I. -I include
check "or else by its name alone" says 0 '#include "job.h"' include_line

saved_differently() {
    asyncgen -o clean --settings async.ini job.h && mkdir saved &&
        { printf '\357\273\277' && sed 's/^/\t/; s/$/\r/' job.h; } >saved/job.h &&
        asyncgen -o saved/out --settings async.ini saved/job.h && diff -r clean saved/out
}
check "BOM, CRLF and indentation change nothing" saved_differently

# Names with what Make and m4 treat specially.
odd='my $1 #`dnl'"'"' files'
mkdir "$odd" && cp async.ini "$odd/a b.ini"
echo 'typedef int number;' >"$odd/inner one.h"
printf '#include <asyncgen/async.h>\n#include "inner one.h"\nASYNC void f$1(number a$2);\n' >"$odd/m4_dnl x.h"
check "odd paths" asyncgen -o "$odd/out" --depfile odd.d --settings "$odd/a b.ini" "$odd/m4_dnl x.h"
check "odd paths compile" compile cc -std=c11 -Wall -Werror -I"$odd" -fsyntax-only "$odd/out/m4_dnl x.async.c"
# make -q exits with 1 if the goal is out of date.
printf 'include odd.d\n%%.async.c: ; @true\n' >odd.mk
freshness() {
    MAKEFLAGS='' make -rq -f odd.mk "$odd/out/m4_dnl x.async.c"
    echo "make says $?"
}
for input in "inner one.h" "m4_dnl x.h" "a b.ini"; do
    touch -d '2 hours ago' "$odd"/*.*
    touch -d '1 minute' "$odd"/out/*
    check "the depfile finds nothing to do" says 0 "make says 0" freshness
    touch -d '1 hour' "$odd/$input"
    check "the depfile notices $input" says 0 "make says 1" freshness
done
rm "$odd/inner one.h"
check "the depfile survives a deleted header" says 0 "make says 1" freshness

# kept TEXT COMMAND...: the command fails, saying TEXT, and leaves the earlier outputs alone.
kept() {
    says 1 "$@" && diff -r before kept
}
regenerate() {
    asyncgen -o kept --depfile kept/deps --settings async.ini "$@"
}
with_m4() {
    printf '#!/bin/sh\n%s\n' "$1" >fake-m4 && chmod +x fake-m4 && shift &&
        export M4=./fake-m4 && regenerate job.h "$@"
}
without_m4() {
    env PATH="$WORK/twin" "$ASYNCGEN" -o kept --settings async.ini job.h
}
# A limit on file size, in blocks, stands in for a full disk. m4 is made to swell the last header's
# outputs, so that the disk fills only after the first header's have been written.
small_disk() {
    ulimit -f "$1" && with_m4 'm4 "$@" | sed "s/last_job/$(printf %05000d 0)/g"' last.h
}
printf '#include <asyncgen/async.h>\nASYNC int last_job(int a, int b);\n' >last.h
regenerate job.h last.h
cp -R kept before
echo 'ASYNC void added(void);' >>job.h
check "an error in one header" kept "could dangle" regenerate job.h bad.h
check "no m4" kept "install GNU m4" without_m4
check "m4 fails" kept "failed with status 3" with_m4 'exit 3'
check "m4 is killed" kept "was killed" with_m4 'm4 "$@" | head -c 2000; kill -KILL $$'
check "m4 stops early" kept "is not complete" with_m4 'm4 "$@" | head -c 2000'
check "no room for m4's input" kept "cannot write the input" small_disk 4
check "no room for an output" kept "last.async.h: error: cannot write it" small_disk 256
check "an output folder that is a file" says 1 "cannot write it" \
    asyncgen -o job.h --settings async.ini job.h
mkdir kept/folder before/folder
check "a depfile that is a folder" kept "not a regular file" \
    asyncgen -o kept --depfile kept/folder --settings async.ini job.h

finish
