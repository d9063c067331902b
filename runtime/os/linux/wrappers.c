/*
 * Stands between the program and the C library's exit, so that the drain comes first: see
 * api/exit.h. A return from main is caught by way of __libc_start_main, which is what calls main.
 *
 * The shared library defines the two symbols themselves, and passes on to the next definition. The
 * static library cannot, since in a static program there would be no next one. It relies on the
 * linker's --wrap option, which pkg-config --static gives.
 */
#include "os/linux/intercept.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef int main_function(int count, char **arguments, char **environment);
typedef void exit_function(int status);
/* The last four differ between C libraries, and are only passed on. */
typedef int start_function(main_function *main, int count, char **arguments, void *a, void *b,
                           void *c, void *d);

/* Weak, because a program's tests may wrap exit themselves. */
#ifdef ASYNC_SHARED_LIBRARY
#define WRAPS(symbol) __asm__("__wrap_" #symbol) __attribute__((weak, visibility("default")))
#else
#define WRAPS(symbol) __asm__("__wrap_" #symbol) __attribute__((weak))
#endif
exit_function async__exit WRAPS(exit);
start_function async__start_main WRAPS(__libc_start_main);

#ifdef ASYNC_SHARED_LIBRARY
__attribute__((visibility("default"), alias("__wrap_exit"))) void exit(int status);
__attribute__((visibility("default"), alias("__wrap___libc_start_main")))
start_function async__interposed_start __asm__("__libc_start_main");

static exit_function *real_exit;
static start_function *real_start;

/* The C library comes before this one if the program only needs this one indirectly. */
static void find(void *function, const char *name)
{
    void *next = dlsym(RTLD_NEXT, name), *found = next ? next : dlsym(RTLD_DEFAULT, name);
    memcpy(function, &found, sizeof found);
}

/* In advance, because a signal handler may call exit. But so may an earlier constructor. */
__attribute__((constructor(101))) static void find_originals(void)
{
    if (real_exit)
        return;
    find(&real_start, "__libc_start_main");
    find(&real_exit, "exit");
}
#else
exit_function real_exit __asm__("__real_exit");
start_function real_start __asm__("__real___libc_start_main");

static void find_originals(void)
{
}
#endif

static main_function *program_main;

void async__exit(int status)
{
    find_originals();
    async__before_exit(status, false);
    real_exit(status);
    __builtin_unreachable();
}

static int run_main(int count, char **arguments, char **environment)
{
    int status = program_main(count, arguments, environment);
    async__before_exit(status, true);
    return status;
}

int async__start_main(main_function *main, int count, char **arguments, void *a, void *b, void *c,
                      void *d)
{
    find_originals();
    program_main = main;
    return real_start(run_main, count, arguments, a, b, c, d);
}
