/* Opening, closing and finishing a scope. task/scope.h keeps its members. */
#ifndef ASYNCGEN_CANCEL_SCOPE_H
#define ASYNCGEN_CANCEL_SCOPE_H
#include "cancel/context.h"
#include "time/timer.h"

#include <stdio.h>

struct async_scope {
    struct scope scope;
    struct timer timer;    /* has a reference while it is armed */
    bool has_own_deadline; /* it is earlier than its parent's */
    bool is_tied;
    struct stop_hook tie; /* to the call that opened it */

    /* Only the thread that opened it uses these, until it closes it. */
    struct scope *outer_opened;
    struct own_hook *hooks;

    /* For the dump. Guarded by the list's lock. */
    const char *opener;
    int64_t opened_at;
    struct async_scope *next, **back;
};

/* With a `code`, the runtime could not start, and the scope is cancelled with that. */
async_scope *async__scope_open(int64_t limit, int code);
/* The current context, made ready to hold hooks and open scopes. */
struct stop_context *async__own_context(void);
/* Writes a line for each scope that has not finished. */
void async__report_scopes(FILE *out);

#endif
