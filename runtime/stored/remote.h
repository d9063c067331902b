/* Making, cancelling and settling the futures of stored calls. task/remote.h describes them. */
#ifndef ASYNCGEN_STORED_REMOTE_H
#define ASYNCGEN_STORED_REMOTE_H

#include "stored/attachment.h"
#include "task/remote.h"

/* A durable function's `bound.stored`. It is made when it is first needed, and is never freed. */
struct stored_function {
    struct async_function *function;
    struct async_function outcome; /* what its futures have for a function: a name and a result */
    struct async_function sender;  /* see call.h */
};

static inline struct stored_function *stored_function_of(const struct async_function *function)
{
    return function->bound.stored;
}

/* Fills in `outcome`. */
void async__remote_describe(struct stored_function *stored);
/* It has one reference, and is REMOTE_SENDING. NULL if there is no memory. */
async_remote *async__remote_new(struct async_function *function,
                                const struct attachment *attachment);
/* Once the call is in the store: sends on a cancel that came meanwhile. */
void async__remote_note_stored(async_remote *remote);
/* For a call that is not in the store, or may not be. Consumes the failure and one reference. */
void async__remote_refuse(async_remote *remote, struct failure *failure);

#endif
