#!/bin/sh
# Stubs do not compile against a header that is not the one that they were generated for.
. tests/support/script.sh

header() {
    printf '#include <asyncgen/async.h>\n#include <time.h>\n%s\n' "$1" >a.h
}

# -w, since no warning may be needed to notice.
builds() {
    compile "$1" -w -I. -fsyntax-only out/a.async.c
}

# changed TEXT SED_SCRIPT: generates for a header, and then edits it.
changed() {
    header "$1" && asyncgen -o out a.h && sed -i "$2" a.h
}

drifts() {
    changed "$@" || return
    for cc in $COMPILERS; do
        says 1 "run asyncgen again" builds $cc || return
    done
}

holds() {
    changed "$@" || return
    for cc in $COMPILERS; do
        builds $cc || return
    done
}

check "a result" drifts 'ASYNC int f(void);' 's/int/long/'
check "a parameter" drifts 'ASYNC int f(short x);' 's/short/long/'
check "a sign" drifts 'ASYNC int f(char c, signed x);' 's/signed/unsigned/'
check "a pointer's target" drifts 'ASYNC int f(ASYNC_COPY(1) const short *x);' 's/short/long/'
check "a number becomes a pointer" drifts 'typedef long id; ASYNC void f(id x);' 's/long/char */'
check "a string becomes wide" drifts 'typedef const char *s; ASYNC void f(s x);' 's/char/int/'
check "its letters do" drifts 'typedef char c; ASYNC void f(const c *x);' 's/char/int/'
check "a callback becomes data" drifts 'typedef int (*c)(void); ASYNC void f(c x);' \
    's/int (\*c)(void)/int **c/'

by_value='ASYNC void f(struct s x);'
check "a struct gains a pointer" drifts "struct s { double a; int b; }; $by_value" 's/b;/b; char *p;/'
check "a member becomes one" drifts "struct s { long a; }; $by_value" 's/long/char */'
check "an array does" drifts "struct s { char a[8]; }; $by_value" 's/a\[8\]/*a/'
check "a bit-field does" drifts "struct s { int a : 3; }; $by_value" 's/a : 3/*a/'
check "an inner struct gains one" drifts "struct s { struct { int a; } in[2]; }; $by_value" \
    's/int a;/int a, *p;/'
check "an anonymous union does" drifts "struct s { union { int a; }; }; $by_value" 's/int a;/int a, *p;/'
check "a system struct is replaced" drifts "struct t { char *p, *q; }; struct s { struct timespec a; }; $by_value" \
    's/timespec/t/'
check "a copied element gains one" drifts 'struct s { int a; }; ASYNC void f(ASYNC_COPY(1) const struct s *x);' \
    's/int a;/int a, *p;/'
check "a result does" drifts 'struct s { int a; }; ASYNC struct s f(void);' 's/int a;/int a, *p;/'
check "a frame outgrows the limit" drifts "struct s { char a[8]; }; $by_value" 's/8/70000/'

key='ASYNC void f(ASYNC_KEY t x);'
lent_key='ASYNC void f(ASYNC_KEY ASYNC_BORROW t x);'
check "a key becomes a float" drifts "typedef long t; $key" 's/long/double/'
check "a key outgrows 64 bits" drifts "typedef long t; $key" 's/long/__int128/'
check "a priority becomes a float" drifts 'typedef int t; ASYNC void f(ASYNC_PRIORITY t x);' 's/int/float/'
check "a borrowed key stops being text" drifts "typedef const char *t; $lent_key" 's/char/void/'
check "an address becomes text" drifts "typedef const void *t; $lent_key" 's/const void/const char/'
check "an address becomes a number" drifts "typedef long *t; $lent_key" 's/long \*/short /'

check "a key may change its size and sign" holds "typedef int t; $key" 's/int/unsigned long/'
check "a typedef may widen" holds 'typedef int id; ASYNC id f(id x);' 's/int/long/'
check "so may a member" holds "struct s { int a; char b[4]; }; $by_value" 's/int/long/; s/4/8/'
check "a borrowed struct may change" holds 'struct s { int a; }; ASYNC void f(ASYNC_BORROW struct s *x);' \
    's/int a;/int *a;/'

other_branch() {
    header '#ifdef ASYNCGEN
ASYNC int f(int x);
#else
long f(long x);
#endif'
    asyncgen -o out a.h && echo '#include "a.async.h"' >caller.c &&
        compile cc -w -I. -Iout -fsyntax-only caller.c
}
check "callers notice another branch of an #if" says 1 "libclang another declaration" other_branch

finish
