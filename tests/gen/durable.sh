#!/bin/sh
# The code that is generated for durable functions, and what --submit-only leaves out of it.
. tests/support/script.sh
cp "$HERE/durable/kinds.h" "$HERE/durable.ini" .

check "generating" asyncgen -o full --settings durable.ini kinds.h -- -std=c11
check "generating with --submit-only" asyncgen -o lean --submit-only --settings durable.ini kinds.h -- -std=c11
check "generating for C++" asyncgen -o plain --settings durable.ini kinds.h -- -DNO_C_ONLY_TYPES
check "callers get the same header" cmp full/kinds.async.h lean/kinds.async.h

cat >caller.c <<'END'
#include "kinds.async.h"
#include <asyncgen/durable.h>
ASYNC_FUTURE(struct point) again(const char *id);
ASYNC_FUTURE(struct point) again(const char *id) { return async_find_call(later, id); }
END
# The schemas' test calls no stub, and defines the few functions of the runtime that it needs.
rest() {
    nm -u "$1" | awk '$2 ~ /^(async_|letter_|text_|local_direct$)/ { print "char " $2 ";" }'
}
schemas_are_right() {
    compile "$@" -std=c11 $STRICT_C -I. -Ilean -c "$HERE/durable/schemas.c" -o schemas.o &&
        rest schemas.o >rest.c && compile "$1" -w schemas.o rest.c -o schemas && timeout 60 ./schemas
}
for cc in $COMPILERS; do
    check "$cc: the source" compile $cc -std=c11 $STRICT_C -Wwrite-strings -I. -Ifull -S full/kinds.async.c
    check "$cc: a C caller" compile $cc -std=c11 $STRICT_C -I. -Ifull -fsyntax-only caller.c
    check "$cc: a C++ caller" compile $cc -xc++ -std=c++11 $STRICT -DNO_C_ONLY_TYPES -I. -Iplain -fsyntax-only caller.c
    check "$cc: the schemas match the types" schemas_are_right $cc
done
check "the compiler decides signs and sizes" schemas_are_right gcc -funsigned-char -fshort-enums

finds_local() {
    printf '#include "kinds.async.h"\n#include <asyncgen/durable.h>\nvoid f(void) { async_find_call(local, ""); }\n' >local.c
    compile cc -std=c11 $STRICT -I. -Ifull -fsyntax-only local.c
}
check "only a durable call can be found" says 1 local__find finds_local

# drifts BEFORE AFTER: stubs that were generated for the first declarations of T do not compile with
# the second.
drifts() {
    for types in "$1" "$2"; do
        printf '#include <asyncgen/async.h>\n%s\nASYNC void f(T t);\n' "$types" >drift.h
        [ "$types" = "$2" ] || asyncgen -o drift --settings durable.ini drift.h || return
        for cc in $COMPILERS; do
            if [ "$types" = "$1" ]; then
                compile $cc -I. -fsyntax-only drift/drift.async.c
            else
                says 1 "run asyncgen again" compile $cc -I. -fsyntax-only drift/drift.async.c
            fi || return
        done
    done
}
# gains BEFORE AFTER: the same, for the members of a struct.
gains() {
    drifts "typedef struct { $1 } T;" "typedef struct { $2 } T;"
}
check "a member in the padding" gains 'char a; int b;' 'char a; char new; int b;'
check "a member in the padding at the end" gains 'int a; char b[1];' 'int a; char b[1]; char new;'
check "a second array" gains 'char a[1];' 'char a[1], new[1];'
check "a second bit-field" gains 'unsigned a : 1;' 'unsigned a : 1, new : 1;'
check "a member of an anonymous struct" gains 'struct { int a; char b; };' 'struct { int a; char b, new; };'
check "a member of an inner struct" gains 'struct { int a; char b; } c[2];' 'struct { int a; char b, new; } c[2];'
check "a member of another type" gains 'int a;' 'float a;'
check "an array of another length" gains 'int a; char b[2];' 'int a; char b[3];'
check "a wider bit-field" gains 'long a; unsigned b : 1;' 'long a; unsigned long long b : 40;'
check "an enumerator at the end" drifts 'typedef enum { A, B } T;' 'typedef enum { A, B, NEW } T;'
check "one in the middle" drifts 'enum e { A, B }; typedef enum e T;' 'enum e { A, NEW, B }; typedef enum e T;'
check "one beside two names for a value" drifts 'typedef enum { A, B = A } T;' 'typedef enum { A, B = A, NEW } T;'
check "one in a member's own enum" gains 'enum { A, B } e[2];' 'enum { A, NEW, B } e[2];'
flags='#ifdef __clang__
#define FLAGS __attribute__((flag_enum))
#else
#define FLAGS
#endif
typedef enum FLAGS { A = 1, B = 2, ALL = ~0'
check "a flag beside a mask" drifts "$flags } T;" "$flags, NEW = 4 } T;"
hiding='#define LAST (LAST - 1)'
check "one beside an enumerator that a macro hides" drifts "typedef enum { A, LAST } T;
$hiding" "typedef enum { A, NEW, LAST } T;
$hiding"

# still_builds HEADER SED_SCRIPT: stubs for that header's enum e compile after it has been edited.
mkdir own system
still_builds() {
    rm -f own/e.h system/e.h
    echo 'enum e { A, B };' >"$1"
    printf '#include <asyncgen/async.h>\n#include <e.h>\nASYNC void f(enum e e);\n' >drift.h
    asyncgen -o drift --settings durable.ini drift.h -- -Iown -isystem system && sed -i "$2" "$1" || return
    for cc in $COMPILERS; do
        compile $cc $STRICT_C -Wswitch-default -Wswitch-enum -I. -Iown -isystem system -c drift/drift.async.c || return
    done
}
check "enumerators may be renumbered" still_builds own/e.h 's/A, B/B = -7, A/'
check "a value may gain a second name" still_builds own/e.h 's/B/B, LAST = B/'
check "the system's enum may grow" still_builds system/e.h 's/B/B, NEW/'
check "a typedef of another sort" drifts 'typedef int T;' 'typedef float T;'
check "a typedef of another struct" drifts 'struct a { int x; }; typedef struct a T;' \
    'struct a { int x; }; typedef struct { int x; } T;'

cat >job.h <<'END'
#include <asyncgen/async.h>
ASYNC void job(int n);
ASYNC int sum(int a, int b);
END
printf '#include "job.async.h"\nint main(void) { return 0; }\n' >idle.c
printf '#include "job.async.h"\nint main(void) { job(1); sum_fire(1, 2); }\n' >producer.c
check "generating a producer" asyncgen -o job --submit-only --settings durable.ini job.h
check "check does not miss the bodies" asyncgen check --werror --settings durable.ini producer.c -- -I. -Ijob
# links SOURCE FLAGS...
links() {
    compile cc -I. -Ijob "$@" job/job.async.c -L"$LIBRARY_DIR" -lasyncgen -o program
}
for flags in -O0 "-O2 -flto -ffunction-sections -fdata-sections -Wl,--gc-sections,--as-needed"; do
    check "the link names the library: $flags" says 1 async_durable_executors_need_libasyncgen_durable \
        links idle.c $flags
done
another_provider() {
    printf '[default]\ntype = durable\nstore = queue://jobs\n' >other.ini
    asyncgen -o other --settings other.ini job.h && ! grep need_libasyncgen other/job.async.c
}
check "another provider's store needs no library" another_provider
check "a producer needs no bodies" links producer.c \
    -Wl,--defsym=async_durable_executors_need_libasyncgen_durable=main
check "only generating takes --submit-only" says 2 "list does not take --submit-only" \
    asyncgen list --submit-only job.h
check "list says what is stored" says 0 "job: executor default, durable, proxied" \
    asyncgen list --settings durable.ini job.h

hides_password() {
    export ASYNC_DEFAULT_STORE=postgresql://me:hunter2@db.invalid/jobs
    asyncgen settings durable.ini >shown && grep -q db.invalid shown && ! grep hunter2 shown
}
check "settings shows no password" hides_password
refuses_password() {
    printf '[default]\ntype = durable\nstore = postgresql://me:hunter2@db.invalid/jobs\n' >secret.ini
    says 1 password asyncgen -o secret --settings secret.ini job.h >shown && ! grep hunter2 shown &&
        [ ! -e secret ]
}
check "no password is built in" refuses_password
blots_password() {
    printf '[default] # x://me:hunter2@db\n; x://db?password=hunter2\n' >secret.ini
    says 0 "warning: a URL" asyncgen -o secret --settings secret.ini job.h >shown &&
        grep 'password=\*' secret/job.async.c && ! grep hunter2 shown secret/*
}
check "nor is one that gets only a warning" blots_password

# nested DEPTH: generates for an argument of that many structs, one inside another.
nested() {
    awk -v depth="$1" 'BEGIN {
        print "#include <asyncgen/async.h>\nstruct s1 { int a; };"
        for (i = 2; i <= depth; i++) printf "struct s%d { struct s%d a; };\n", i, i - 1
        printf "ASYNC void f(struct s%d s);\n", depth
    }' >nested.h
    asyncgen -o nested --settings durable.ini nested.h
}
check "the deepest argument" nested 32
check "one that is deeper" says 1 "more than 32 deep" nested 33

finish
