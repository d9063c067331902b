#!/bin/sh
# Marks every function of three real libraries, borrowing every pointer. Each one's stubs compile
# without a warning, or it is refused for a reason that the manual states.
. tests/support/script.sh

# mark INCLUDE PATTERN: a header that redeclares the functions of the files matching PATTERN.
mark() {
    printf '#include <%s>\n#include <asyncgen/async.h>\n' "$1" | tee source.c
    compile gcc -fsyntax-only -aux-info prototypes source.c &&
        grep "^/\* [^ ]*$2" prototypes | sed -n 's|^/\* [^*]*\*/ extern ||p' | sort -u | awk '
        {
            sub(/__va_list_tag \*/, "va_list")
            if ($0 ~ /^void [A-Za-z_0-9]* \(/)
                text = "ASYNC "
            else
                text = "ASYNC ASYNC_BORROW "
            match($0, /[A-Za-z_0-9] \([^*]/)
            head = substr($0, 1, RSTART)
            rest = substr($0, RSTART + 3)
            sub(/[A-Za-z_0-9]*$/, "(&)(", head) # some names are macros too
            text = text head
            fresh = rest !~ /^void\)/
            depth = 1
            for (i = 1; i <= length(rest); i++) {
                c = substr(rest, i, 1)
                if (fresh && c != " ") {
                    if (c != ".")
                        text = text "ASYNC_BORROW "
                    fresh = 0
                }
                depth += (c == "(") - (c == ")")
                fresh = fresh || (c == "," && depth == 1)
                text = text c
            }
            print text
        }'
}

# adopt NAME INCLUDE PATTERN LEAST
adopt() {
    mark "$2" "$3" >all.h || return
    asyncgen list --stubs-only all.h 2>errors
    grep ': error: ' errors | grep -v 'is variadic\|is a va_list' && return 1
    sed -n 's/^all.h:\([0-9]*\):.*: error: .*/\1d/p' errors | sed -f - all.h >"marked_$1.h"
    asyncgen -o out --stubs-only "marked_$1.h" || return
    marked=$(grep -c '^ASYNC' all.h)
    generated=$(grep -c '^ASYNC_MUST_USE .*_async(\|^__attr.*_async(' "out/marked_$1.async.h")
    refused=$(grep -c ': error: ' errors)
    echo "$2: $generated of $marked functions generated, $refused refused" | tee -a summary
    [ "$marked" -ge "$4" ] && [ $((generated + refused)) = "$marked" ] && [ ! -e "out/marked_$1.impl.h" ] ||
        return
    for cc in $COMPILERS; do
        compile $cc -std=c11 -D_DEFAULT_SOURCE $STRICT_C -I. -fsyntax-only "out/marked_$1.async.c" || return
    done
}

check "sqlite3.h" adopt sqlite3 sqlite3.h sqlite3.h 250
check "zlib.h" adopt zlib zlib.h zlib.h 75
check "curl/curl.h" adopt curl curl/curl.h curl/ 75
cat summary

cat >spelt.h <<'END'
#include <asyncgen/async.h>
#include <zlib.h>
ASYNC ASYNC_OWN(gzclose) gzFile gzopen(ASYNC_STRING const char *path, ASYNC_STRING const char *mode);
END
check "stubs are named as spelt" says 0 "gzopen: executor" \
    asyncgen list --stubs-only spelt.h -- -D_FILE_OFFSET_BITS=64 -D_LARGEFILE64_SOURCE

cat >libc.h <<'END'
#include <asyncgen/async.h>
#include <stdio.h>
#include <string.h>
ASYNC size_t strlen(ASYNC_STRING const char *text);
ASYNC ASYNC_OWN(fclose) FILE *fopen(ASYNC_STRING const char *path, ASYNC_STRING const char *mode);
END
check "with no proxy, pure functions and asm labels do no harm" \
    asyncgen -o out --stubs-only libc.h -- -D_FILE_OFFSET_BITS=64

# glibc defines these inline when it optimizes, and for clang some versions overload them.
cat >fortified.h <<'END'
#include <asyncgen/async.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>
#define JOB ASYNC
JOB int atoi(ASYNC_STRING const char *text);
ASYNC int abs(int number);
ASYNC ssize_t read(int fd, ASYNC_BORROW void *buffer, size_t size);
ASYNC ASYNC_AS(receive) ssize_t recv(int fd, ASYNC_BORROW void *buffer, size_t size, int flags);
ASYNC_BEGIN("default")
int poll(ASYNC_BORROW struct pollfd *fds, nfds_t count, int timeout);
ASYNC_END
ASYNC ASYNC_OWN(free) char *realpath(ASYNC_STRING const char *path, ASYNC_BORROW char *resolved);
END
cat >fortified.c <<'END'
#include "fortified.async.h"
int main(void)
{
    int ends[2], ready = 0, number = 0;
    char text[4] = "";
    ssize_t first = 0, second = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || write(ends[1], "42", 2) != 2)
        return 1;
    struct pollfd watched = {ends[0], POLLIN, 0};
    return async_take(poll_async(&watched, 1, -1), &ready) ||
           async_take(read_async(ends[0], text, 1), &first) ||
           async_take(receive_async(ends[0], text + 1, 1, 0), &second) ||
           async_take(atoi_async(text), &number) || ready + first + second + number != 45;
}
END
fortified() {
    flags="-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2"
    asyncgen -o out --stubs-only fortified.h -- $flags &&
        compile "$1" $flags $STRICT_C -I. -Iout fortified.c out/fortified.async.c -pthread \
            "$LIBRARY_DIR/libasyncgen.a" $INIH_LIBS -o fortified && timeout 60 ./fortified
}
for cc in $COMPILERS; do
    check "$cc: read, recv and poll under _FORTIFY_SOURCE" fortified $cc
done

cat >overloaded.h <<'END'
#include <asyncgen/async.h>
long fetch(void *buffer);
#ifdef __clang__
extern inline __attribute__((always_inline, gnu_inline, overloadable)) long
fetch(void *const __attribute__((pass_object_size(0))) buffer) { return buffer != 0; }
#endif
ASYNC long fetch(ASYNC_BORROW void *buffer);
END
overloaded() {
    asyncgen -o out --stubs-only overloaded.h && compile "$1" -I. -c out/overloaded.async.c
}
for cc in $COMPILERS; do
    check "$cc: a function that has a fortified overload" overloaded $cc
done

finish
