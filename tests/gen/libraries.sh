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
ASYNC ASYNC_OWN(gzclose) gzFile gzopen(const char *path, const char *mode);
END
check "stubs are named as spelt" says 0 "gzopen: executor" \
    asyncgen list --stubs-only spelt.h -- -D_FILE_OFFSET_BITS=64 -D_LARGEFILE64_SOURCE

cat >libc.h <<'END'
#include <asyncgen/async.h>
#include <stdio.h>
#include <string.h>
ASYNC size_t strlen(const char *text);
ASYNC ASYNC_OWN(fclose) FILE *fopen(const char *path, const char *mode);
END
check "with no proxy, pure functions and asm labels do no harm" \
    asyncgen -o out --stubs-only libc.h -- -D_FILE_OFFSET_BITS=64

finish
