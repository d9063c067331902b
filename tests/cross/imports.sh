#!/bin/sh
# imports.sh LINUX POSIX: checks that the libraries in the folder POSIX ask the C library for nothing
# that is Linux's own. Those in LINUX do, which shows that each name would be noticed.
#
# futex and membarrier have no functions, so they need syscall(). Only native/linux.c may import that,
# for gettid, and tests/process/kernel.c fails if it is ever called for one of them.
. tests/support/script.sh

imports() {
    nm -A -u "$1/libasyncgen.a" "$1/libasyncgen-durable.a" | grep -v ':linux\.o: *U syscall$'
}
imports "$1" >linux
imports "$2" >posix

only_linux_has() {
    grep -E "$1" linux && grep -q ' U pthread_create$' posix && ! grep -E "$1" posix
}

for name in syscall eventfd epoll_ inotify_ 'sched_[gs]etaffinity'; do
    check "$name is not imported" only_linux_has " U _*$name"
done
pipes_are_close_on_exec() {
    grep -q ' U pipe2$' posix && ! grep ' U pipe$' posix
}
check "every pipe is close-on-exec from the start" pipes_are_close_on_exec
strings "$1"/*.a >linux
strings "$2"/*.a | grep -vx /proc/self/exe >posix # that is native/linux.c too
reads_no_kernel_files() {
    grep -E '^/(proc|sys)/' linux && [ -s posix ] && ! grep -E '^/(proc|sys)/' posix
}
check "nothing else is read from /proc or /sys" reads_no_kernel_files
finish
