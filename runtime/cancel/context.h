/*
 * The hooks that a body, or a thread outside any, adds for itself. Only that thread uses the lists.
 */
#ifndef ASYNCGEN_CANCEL_CONTEXT_H
#define ASYNCGEN_CANCEL_CONTEXT_H
#include "executor/stop.h"
#include "os/bell.h"

struct own_hook {
    struct stop_hook hook;
    struct own_hook *next;
    struct bell bell; /* for async_cancel_fd; otherwise NO_BELL */
};

/* Removes and frees the hook that `*place` points to. */
void async__own_hook_end(struct own_hook **place);

static inline void own_hooks_end(struct own_hook **first)
{
    while (*first)
        async__own_hook_end(first);
}

#endif
