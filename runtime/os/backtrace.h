/* Finding the calls that are in progress on this thread's stack. */
#ifndef ASYNCGEN_OS_BACKTRACE_H
#define ASYNCGEN_OS_BACKTRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BACKTRACE_FRAMES = 24
};

/* A function that is running on this thread. */
struct landmark {
    const void *returns_to; /* its return address */
    const void *local;      /* one of its variables */
};

struct backtrace {
    uintptr_t calls[BACKTRACE_FRAMES]; /* an address in each call instruction, innermost first */
    size_t count;
    /*
     * The stack could not be unwound, so it was searched for addresses of code. That finds the real
     * calls in order, but also some that have already returned.
     */
    bool is_guessed;
};

/*
 * Lists the call of `inner`, and the calls that led to it. Unless `outer` is NULL, the list stops
 * short of the call of `outer` and of the `hidden` calls that lead inwards from that one. It always
 * has at least one call.
 */
void async__backtrace(struct backtrace *trace, struct landmark inner, const struct landmark *outer,
                      size_t hidden);

#endif
