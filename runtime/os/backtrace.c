/*
 * Unwinding needs a C library that has backtrace(), which musl's and FreeBSD's lack, and tables
 * that compilers for 32-bit ARM leave out of C programs. Without those, the stack is searched
 * instead.
 */
#include "os/backtrace.h"

#include "os/machine.h"
#include "os/native.h"
#include "os/symbols.h"

#include <stdlib.h> /* for __GLIBC__ */
#if defined(__GLIBC__) || defined(__APPLE__)
#include <execinfo.h>
#endif

enum {
    SEARCHED_BYTES = 128 * 1024 /* twice the most that a stub's arguments can take */
};

static void add_call(struct backtrace *trace, uintptr_t return_address)
{
#ifdef __arm__
    return_address &= ~(uintptr_t)1; /* which only selects the instruction set */
#endif
    trace->calls[trace->count++] = return_address - 1;
}

/* Adds the calls that led to `inner`'s. False if it cannot. */
static bool unwind(struct backtrace *trace, struct landmark inner, const struct landmark *outer,
                   size_t hidden)
{
#if defined(__GLIBC__) || defined(__APPLE__)
    void *frames[BACKTRACE_FRAMES];
    size_t count = (size_t)backtrace(frames, BACKTRACE_FRAMES), first = 0;
    while (first < count && frames[first] != inner.returns_to)
        first++;
    size_t end = first;
    while (end < count && !(outer && frames[end] == outer->returns_to))
        end++;
    for (size_t i = first + 1; i + (end < count ? hidden : 0) < end; i++)
        add_call(trace, (uintptr_t)frames[i]);
    /* At least two functions lie beneath main, or beneath a thread's own first one. */
    return end < count || first + 2 < count;
#else
    (void)trace, (void)inner, (void)outer, (void)hidden;
    return false;
#endif
}

/* The end of this thread's stack. It is `address` itself if that lies elsewhere, as it does in a
 * coroutine. */
static uintptr_t end_of_stack(uintptr_t address)
{
    static THREAD_LOCAL struct stack_range stack;
    if (address - (uintptr_t)stack.bottom >= stack.size)
        stack = async__stack_range();
    uintptr_t bottom = (uintptr_t)stack.bottom;
    return address - bottom < stack.size ? bottom + stack.size : address;
}

/* It reads other functions' variables, and the gaps between them. */
__attribute__((no_sanitize("address", "thread"))) static void
search(struct backtrace *trace, struct landmark inner, const struct landmark *outer)
{
    uintptr_t start = (uintptr_t)inner.local, end = end_of_stack(start);
    if (outer && (uintptr_t)outer->local > start && (uintptr_t)outer->local < end)
        end = (uintptr_t)outer->local;
    size_t count = (end - start < SEARCHED_BYTES ? end - start : SEARCHED_BYTES) / sizeof start;
    struct code_ranges code;
    async__list_code(&code);
    const volatile uintptr_t *words = inner.local;
    bool has_begun = false;
    for (size_t i = 0; i < count && trace->count < BACKTRACE_FRAMES; i++) {
        uintptr_t word = words[i];
        if (word == (uintptr_t)inner.returns_to)
            has_begun = true;
        else if (has_begun && code_contains(&code, word))
            add_call(trace, word);
    }
}

void async__backtrace(struct backtrace *trace, struct landmark inner, const struct landmark *outer,
                      size_t hidden)
{
    trace->count = 0;
    add_call(trace, (uintptr_t)inner.returns_to);
    trace->is_guessed = !unwind(trace, inner, outer, hidden);
    if (trace->is_guessed) {
        trace->count = 1;
        search(trace, inner, outer);
    }
}
