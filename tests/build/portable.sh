#!/bin/sh
# The lint that keeps what is Linux's own behind os/.
. tests/support/script.sh

# lint FILE TEXT: checks a tree that has only this file.
lint() {
    rm -rf tree && mkdir -p "tree/$(dirname "$1")" && printf '%s\n' "$2" >"tree/$1" &&
        sh "$ROOT/mk/portable.sh" tree
}

for text in '#include <sys/eventfd.h>' '#include <linux/futex.h>' 'long n = syscall(1);' \
    '#ifdef __linux__' 'const char *path = "/proc/self";' '/* a comment */ int n = epoll_create1(0);'; do
    for file in pool/a.c os/a.h os/posix/a.c os/native/darwin.c; do
        check "$file may not have $text" says 1 "tree/$file:1: error:" lint $file "$text"
    done
    for file in os/linux/a.c os/native/linux.c durable/os/linux/a.c; do
        check "$file may have $text" lint $file "$text"
    done
done
check "comments and messages may name anything" \
    lint pool/a.c "$(printf '/* epoll_wait\n * eventfd */ puts("no syscall");')"
check "a back end's header is private" says 1 "private" lint pool/a.c '#include "os/linux/cpus.h"'
check "even from the other back end" says 1 "private" lint os/linux/a.c '#include "os/posix/lot.h"'
check "but not from its own" lint os/posix/a.c '#include "os/posix/lot.h"'
finish
