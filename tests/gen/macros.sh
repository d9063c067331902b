#!/bin/sh
# A program may have a macro named like any parameter or member in our headers or generated code.
. tests/support/script.sh

mkdir fresh
(cd "$ROOT" && sh mk/hide-macros.sh "$WORK/fresh")
# The C library has a member called `close` too, and does not hide such macros.
echo '#include <stdio.h>' >macros.h
sed -n 's/^#undef \(.*\)/#define \1 (@)/p' fresh/hide_macros.h >>macros.h
check "the names are found" grep -x '#define count (@)' macros.h

cat >work.h <<'END'
#include <asyncgen/async.h>
ASYNC_ON("forks") int twice(int x);
ASYNC void show(ASYNC_COPY(n) const int *xs, int n);
END
cat >use.c <<'END'
#include "work.async.h"
void add(int *r, const int *x, const int *y, void *c);
void make(int *r, void *c);
int use(void);
int use(void)
{
    int x = 0;
    struct twice_frame f;
    ASYNC_FUTURE(int) p = async_promise(int);
    ASYNC_FUTURE(int) xs[] = {twice_then(async_retain(p)), async_submit(NULL, int, make, NULL)};
    async_complete(p, 1);
    async_take(async_both(p, async_timeout_or(async_any(xs, 2), async_millis(1), 0), NULL, int, add, NULL), &x);
    show_fire(&x, 1);
    twice_fork(&f, x);
    return twice_join(&f);
}
#ifndef count
#error the macro was not brought back
#endif
END
check "generating" asyncgen -o . --settings "$HERE/async.ini" work.h -- -include macros.h
for cc in $COMPILERS; do
    check "$cc: C (see make update-hidden-macros)" \
        compile $cc $STRICT_C -include macros.h -fsyntax-only use.c work.async.c
    check "$cc: C++" compile $cc -xc++ $STRICT -include macros.h -fsyntax-only use.c
done
finish
