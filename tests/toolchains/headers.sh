#!/bin/sh
# Each public header compiles by itself without a warning, in the oldest and newest C and C++.
# So does a use of the macros.
. tests/support/script.sh
for header in runtime-include/asyncgen/*.h; do
    printf '#include <asyncgen/%s>\nextern int not_empty;\n' "${header##*/}" >"${header##*/}.c"
done
rm restore_macros.h.c
cat >macros.c <<'END'
#include <asyncgen/async.h>
void job(int *result, void *context);
void add(int *result, const int *a, const int *b, void *context);
int use(void);
int use(void)
{
    int out = 0;
#if defined __cplusplus || __STDC_VERSION__ >= 202311L
    auto
#else
    ASYNC_FUTURE(int)
#endif
        first = async_timeout(async_submit(NULL, int, job, NULL), async_millis(1));
    ASYNC_FUTURE(int) both[] = {async_retain(first), async_completed(int, 1)};
    return async_take(async_both(first, async_any(both, 2), NULL, int, add, NULL), &out);
}
END
for cc in $COMPILERS; do
    for standard in c11 gnu17 c23 c2y; do
        check "$cc -std=$standard" compile "$cc" -std=$standard $STRICT_C -O2 -fsyntax-only ./*.c
    done
    for standard in c++11 c++26; do
        check "$cc -std=$standard" compile "$cc" -xc++ -std=$standard $STRICT -fsyntax-only ./*.c
    done
done
finish
