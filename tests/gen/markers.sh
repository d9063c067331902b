#!/bin/sh
# A marker reaches its slot by every route that C has.
. tests/support/script.sh

cat >types.h <<'END'
#include <asyncgen/async.h>
#include <stdlib.h>
#include <unistd.h>
#define COPIED(n) ASYNC_COPY(n)
typedef ASYNC_OWN(close) int writer(COPIED(used) const char *text, int used);
typedef writer same_writer;
typedef ASYNC_OWN(close) int descriptor;
typedef ASYNC_STATIC const char constant;
typedef struct ASYNC_OWN(ticket_close) { int id; } ticket;
void ticket_close(ticket value);
END

# reads_as TEXT DECLARATIONS FLAGS...
reads_as() {
    text=$1
    printf '#include "types.h"\n%s\n' "$2" >a.h
    shift 2
    says 0 "$text" asyncgen list a.h -- "$@"
}

check "a parameter of a function typedef" reads_as "text: copied, used elements" 'ASYNC writer f;'
check "its result" reads_as "returns int: owned" 'ASYNC writer f;'
check "a typedef of that" reads_as "text: copied, used elements" 'ASYNC same_writer f;'
check "typeof a function" reads_as "text: static" \
    'void g(ASYNC_STATIC const char *text); ASYNC __typeof__(g) f;'
check "a later declaration" reads_as "text: copied, used elements" \
    'ASYNC int f(const char *, int); writer f;'
check "a result's count keeps the names of its declaration" reads_as "int columns: copied" \
    'const int *f(int, int rows); ASYNC ASYNC_COPY(rows) const int *f(int rows, int columns);'
check "but not a callback of that type" reads_as "*w: copied" 'ASYNC void f(writer w);'
check "typeof a typedef" reads_as "fd: owned" 'ASYNC void f(__typeof__(descriptor) fd);'
check "a typedef of characters" reads_as "text: static" 'ASYNC void f(constant *text);'
check "a struct that is a handle" reads_as "t: owned" 'ASYNC void f(ticket t);'
check "a region in strict C99" reads_as "f: executor default" \
    'ASYNC_BEGIN("default") void f(void); ASYNC_END' -std=c99
check "past a macro that drops attributes" reads_as "text: static" '#define __attribute__(ignored)
ASYNC void f(ASYNC_STATIC const char *text);'

# Older versions of libclang do not know it.
printf '__typeof_unqual__(int) number;\n' >newer.h
if asyncgen list newer.h 2>/dev/null; then
    check "typeof_unqual of a typedef" reads_as "int fd: owned" 'ASYNC void f(__typeof_unqual__(descriptor) fd);'
    check "typeof_unqual of a value" reads_as "returns long: copied" \
        'extern const long big; ASYNC __typeof_unqual__(big) f(void);'
    check "typeof_unqual of a pointer" reads_as "const char *text: copied as a string" \
        'ASYNC void f(__typeof_unqual__(const char *const) text);'
fi

finish
