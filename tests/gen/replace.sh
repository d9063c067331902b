#!/bin/sh
# async_replace checks a double's type and works from C and C++. doubles/ tests what it does.
. tests/support/script.sh

cat >work.h <<'END'
#include <asyncgen/async.h>
#define scale lib_scale
ASYNC __attribute__((visibility("default"))) int scale(int value);
/* The program's own, which no generated name may take. */
int scale_replace(void), lib_scale_replace(void);
END
printf '#include "work.impl.h"\nint scale(int value) { return value; }\n' >work.c
asyncgen -o . work.h

cat >main.c <<'END'
#include "work.async.h"
int wrong_parameter(long value), wrong_count(int value, int other);
long wrong_result(int value);
extern void *data;

static int twice(int value) { return 2 * value; }

static int gives(int expected)
{
    int value = 0;
    return async_take(scale_async(3), &value) == 0 && value == expected;
}

int main(void)
{
    int (*previous)(int) = async_replace(scale, DOUBLE);
    int ok = gives(6);
    async_replace(scale, &twice);
    async_replace(scale, previous);
    ok &= gives(3);
#ifdef __cplusplus
    async_replace(scale, [](int value) { int a = value, b = 1; return a + b; });
    ok &= gives(4);
    async_replace(scale, nullptr);
#endif
    async_replace(scale, NULL);
    return !(ok && gives(3));
}
END

link() {
    compile $cc $STRICT "$@" -pthread -L"$LIBRARY_DIR" -Wl,-rpath,"$LIBRARY_DIR" -lasyncgen
}
# runs LANGUAGE
runs() {
    link -DDOUBLE=twice -x "$1" main.c -x none "$WORK/libwork.so" -o program && timeout 60 ./program
}
# -w, since a warning is not enough.
with_double() {
    compile $cc -w -fsyntax-only -DDOUBLE="$2" -x "$1" main.c
}

for cc in $COMPILERS; do
    check "$cc: a library" link -shared -fPIC -fvisibility=hidden work.c work.async.c -o libwork.so
    check "$cc: from C" runs c
    check "$cc: from C++" runs c++
    for double in wrong_parameter wrong_count wrong_result data 1; do
        check "$cc: $double in C" says 1 "a function with the type of scale" with_double c $double
    done
    check "$cc: wrong_parameter in C++" says 1 "scale__replace" with_double c++ wrong_parameter
done

finish
