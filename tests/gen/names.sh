#!/bin/sh
# Two copies of one library that a macro gives different symbols keep their stubs apart too.
. tests/support/script.sh

cat >lib.h <<'END'
#include <asyncgen/async.h>
#define PASTE_(a, b) a##_##b
#define PASTE(a, b) PASTE_(a, b)
#if ID == 1
#define aliased one_aliased
#else
#define aliased two_aliased
#endif
#define pasted PASTE(PREFIX, pasted)
#define renamed PASTE(PREFIX, renamed)
ASYNC void aliased(ASYNC_STATIC int *out);
ASYNC_ON("forks") int pasted(int factor);
ASYNC ASYNC_AS(other) void renamed(ASYNC_STATIC int *out);
ASYNC ASYNC_AS(third) int PASTE(PREFIX, inside)(void);
int PASTE(PREFIX, all)(void);
END
cat >lib.c <<'END'
#include "lib.impl.h"
void aliased(int *out) { *out = ID; }
int pasted(int factor) { return ID * factor; }
void renamed(int *out) { *out = ID; }
int PASTE(PREFIX, inside)(void) { return ID; }

/* Six times ID, if each stub reaches this library's body. */
int PASTE(PREFIX, all)(void)
{
    static int a, b, c, d, e;
    struct pasted_frame frame;
    pasted_fork(&frame, 1);
    other_direct(&e);
    if (async_take(aliased_async(&a), NULL) || async_take(other_async(&b), NULL) ||
        async_take(pasted_then(async_completed(int, 1)), &c) || async_take(third_async(), &d))
        a = 0;
    return a + b + c + d + e + pasted_join(&frame);
}
END
cat >main.c <<'END'
#include <asyncgen/async.h>
int one_all(void), two_all(void);
void one_aliased(int *out), two_aliased(int *out);
int main(void)
{
    static int one, two;
    one_aliased(&one);
    two_aliased(&two);
    return !(one_all() == 6 && two_all() == 12 && async_shutdown() == 0 && one == 1 && two == 2);
}
END

link() {
    compile $cc $STRICT "$@" -pthread -L"$LIBRARY_DIR" -Wl,-rpath,"$LIBRARY_DIR" -lasyncgen
}
# library PREFIX ID
library() {
    asyncgen -o "$1" --settings "$HERE/async.ini" lib.h -- -DPREFIX="$1" -DID="$2" &&
        link -shared -fPIC -DPREFIX="$1" -DID="$2" -I. -I"$1" lib.c "$1/lib.async.c" -o "lib$1.so"
}
run_together() {
    library one 1 && library two 2 && link main.c "$WORK/libone.so" "$WORK/libtwo.so" -o program &&
        timeout 60 ./program
}
share_no_symbol() {
    nm -D --defined-only libone.so libtwo.so | awk '$3 ~ /^[a-z]/ { print $3 }' | sort >symbols &&
        grep -q two_aliased_direct symbols && ! uniq -d symbols | grep .
}
for cc in $COMPILERS; do
    check "$cc: each runs its own bodies" run_together
    check "$cc: they share no symbol" share_no_symbol
done

cat >taken.h <<'END'
#include <asyncgen/async.h>
int load_async(int (*callback)(void));
ASYNC ASYNC_AS(load_later) void load(int id);
END
printf '#include "taken.impl.h"\nvoid load(int id) { if (id) load(0); }\n' >taken.c
check "ASYNC_AS frees a name that is taken" asyncgen -o out taken.h
check "list shows it" says 0 "load: executor default, proxied, as load_later" asyncgen list taken.h
check "check knows it" says 0 "or load_later_async to submit it" asyncgen check taken.c -- -I. -Iout

finish
