#!/bin/sh
# The command line, the wording of findings, and stubs that are missing or out of date.
. tests/support/script.sh
cp "$ROOT/tests/check/project/store.h" .

cat >store.c <<'END'
#include "store.impl.h"
#define SAVE() store_save(1)
void store_save(int id) { (void)id; }
void store_sync(void) { SAVE(); }
END
printf '#include "store.h"\nvoid run(void) { store_save(1); }\n' >caller.c
printf '#include "store.async.h"\n#include "store.impl.h"\n' >late.c
printf 'int broken(void)\n{\n    return missing;\n}\n' >broken.c

# prints STATUS ARGUMENTS...: exactly the text on standard input, on stderr alone.
prints() {
    wanted=$1
    shift
    cat >wanted
    asyncgen check "$@" >stdout 2>stderr
    status=$?
    diff wanted stderr && [ $status = "$wanted" ] && [ ! -s stdout ]
}

is_silent() {
    prints 0 --werror "$@" </dev/null
}

check "stubs that do not exist yet" says 1 \
    "store.c:1:1: note: if store.h was never generated, run asyncgen on it first" asyncgen check store.c
check "a header that was never generated" prints 0 caller.c <<'END'
store.h:5:12: warning: 'store_save' is marked, but store.h was never generated, so its functions run on the caller [not-generated]
store.h:5:12: note: run asyncgen -o DIR on it, pass -IDIR, and include store.impl.h first where they are defined
END
mkdir installed && cp store.h installed/lib.h && sed 's/"store.h"/<lib.h>/' caller.c >client.c
check "an installed library need not ship its stubs' headers" is_silent client.c -- -isystem installed

check "the stubs are generated" asyncgen -o out store.h
check "a caller need not include them" is_silent caller.c -- -I. -Iout
check "one generated source shows that they exist" is_silent caller.c out/store.async.c -- -I.
check "a finding, its macro and its cures" prints 0 store.c caller.c store.c -- -I. -Iout <<'END'
store.c:4:25: warning: 'store_save' is called from its own module, so it bypasses the proxy and runs on the caller [self-call]
store.c:4:25: note: the name is inside the macro 'SAVE'
store.c:4:25: note: call store_save_fire or store_save_async to submit it, or store_save_direct if you mean to run it here
END
check "a late include names what came first" prints 1 late.c --werror -- -I. -Iout <<'END'
late.c:2:10: error: store.impl.h is included late, so the compiler decides whether a plain name is the proxy or the body [late-impl]
late.c:1:10: note: this comes before it
late.c:2:10: note: include it first, in place of store.h
END
check "a forced include can be too early" says 0 "store.c:1:10: warning: store.impl.h is included late" \
    asyncgen check store.c -- -I. -Iout -include store.h
printf '#include "store.h"\nvoid store_save(int id) { (void)id; }\n' >forced.c
check "a forced .impl.h is in time" is_silent forced.c -- -I. -Iout -include store.impl.h

check "a parse error fails without --werror" says 1 "broken.c:3:12: error: " asyncgen check broken.c
check "the other sources are still checked" says 1 "store.c:4:25: warning: " \
    asyncgen check broken.c store.c -- -I. -Iout
printf 'int *old(int n) { undeclared(); return n; }\n' >lax.c
check "what gcc only warns of is no error" is_silent lax.c -- -Wall -Werror -pedantic-errors
check "flags for gcc's output" is_silent caller.c -- -I. -Iout -c -O2 -g3 -gz=zlib-gnu -flto=4 -std=gnu23 \
    -fanalyzer -fsanitize=bounds-strict -fprofile-use=none -mtune=intel -mindirect-branch=thunk \
    -save-temps --param max-inline-insns-auto=9 -MD -MF made.d -o made.o
check "and they write nothing" test ! -e made.d -a ! -e made.o -a ! -e caller.i
printf '_Static_assert((char)-1 > 0, "");\n' >unsigned.c
check "flags that change the language are kept" is_silent unsigned.c -- -funsigned-char
sed 's/{ SAVE(); }/{\n#pragma omp parallel\nSAVE(); }/' store.c >parallel.c
check "a call in an OpenMP region" says 0 "parallel.c:6:1: warning: " \
    asyncgen check parallel.c -- -I. -Iout -fopenmp
{ printf '\357\273\277' && sed 's/$/\r/' store.c; } >"saved on windows.c"
check "a BOM, CRLF and spaces in the name" says 0 "saved on windows.c:4:25: warning: " \
    asyncgen check "saved on windows.c" -- -I. -Iout
{ echo '#include "store.impl.h"' && echo 'int sum(int n) { return (store_sync(), n)' &&
    yes '+ n' | head -n 2000 && echo '; }'; } >deep.c
check "a call at the bottom of a deep expression" says 0 "deep.c:2:26: warning: " \
    asyncgen check deep.c -- -I. -Iout

echo 'ASYNC void store_drop(void);' >>store.h
check "a function marked since the stubs were generated" prints 0 caller.c -- -I. -Iout <<'END'
store.h:7:12: warning: 'store_drop' is marked, but store.async.h was generated without it, so it runs on the caller [not-generated]
store.h:7:12: note: run asyncgen on store.h again, with the flags that the sources get
END
mkdir lib && mv store.h lib && asyncgen -o lib lib/store.h && sed -i 's|store.h|lib/&|' caller.c
check "stubs beside their header" is_silent caller.c

check "--help" says 0 "Usage: asyncgen check" asyncgen check --help
check "no source" says 2 "check needs a source" asyncgen check --werror -- -I.
check "a flag before --" says 2 "unknown option '-I.'" asyncgen check -I. caller.c
check "a missing source" says 1 "absent.c: error: cannot read it: No such file" asyncgen check absent.c
check "a folder" says 1 "out: error: cannot read it: not a regular file" asyncgen check out
finish
