/*
 * A failure is shared by every future that it passes through. If nobody has read it when the last
 * reference goes, it is sent to the uncaught-error handler.
 */
#ifndef ASYNCGEN_FUTURE_FAILURE_H
#define ASYNCGEN_FUTURE_FAILURE_H

#include "future/decorators.h"
#include "record/origin.h"

#include <asyncgen/future.h>

#include <stdarg.h>

struct failure;

/*
 * A scope. If nobody reads a failure, its owner is offered it before the uncaught-error handler is.
 */
struct failure_owner {
    /* Returns whether it has taken over the reference. */
    bool (*offer)(struct failure_owner *owner, struct failure *failure);
    void (*release)(struct failure_owner *owner);
};

struct failure {
    alignas(TAGGED_ALIGN) struct async_error error;
    _Atomic(struct failure_owner *) owner; /* with a reference, or NULL */
    _Atomic(struct captures *) captures;   /* for the handler; with a reference, or NULL */
    _Atomic size_t references;
    atomic_bool read;
    uint8_t source;           /* of its block */
    _Atomic origin_id origin; /* of the first call that ended with it */
};

/*
 * These never return NULL. If there is no memory at all, they return a shared ASYNC_ENOMEM that
 * counts as read. The first two then pass the real error to the uncaught-error handler at once, so
 * the caller must hold no lock. `function` must be static.
 */
struct failure *async__failure(int code, const char *function, const char *format, ...)
    ASYNC_PRINTF(3, 4);
struct failure *async__failure_v(int code, const char *function, const char *format,
                                 va_list arguments) ASYNC_PRINTF(3, 0);
/* For what the user asked for, such as a cancel. It is never reported. */
struct failure *async__failure_quiet(int code, const char *function);

struct failure *async__failure_retain(struct failure *failure);
void async__failure_release(struct failure *failure);
void async__failure_drop_owner(struct failure *failure);
/*
 * Call this when a call has ended. The failure keeps the captures for the uncaught-error handler,
 * unless it has been read or already has those of an earlier call. Either argument may be NULL.
 * Consumes the reference to the captures.
 */
void async__failure_take_captures(struct failure *failure, struct captures *captures);
/* Inside the uncaught-error handler: the origin of the failure that it was given. */
origin_id async__reported_origin(void);
/*
 * Fails the innermost call, unless that has failed already. Outside any call, it releases the
 * failure. Consumes the reference.
 */
void async__failure_raise(struct failure *failure);
/* The shared failure that stands in when there is no memory for another. */
extern struct failure async__failure_of_last_resort;

static inline const struct async_error *failure_read(struct failure *failure)
{
    /* The release of the reader's reference publishes this. */
    STORE_RELAXED(&failure->read, true);
    return &failure->error;
}

/* It keeps the first origin that it is given. `failure` may be NULL. */
static inline void failure_note_origin(struct failure *failure, origin_id origin)
{
    origin_id none = 0;
    if (origin && failure && failure != &async__failure_of_last_resort)
        atomic_compare_exchange_strong(&failure->origin, &none, origin);
}

/* Releases a failure that is not to be reported. */
static inline void failure_discard(struct failure *failure)
{
    failure_read(failure);
    async__failure_release(failure);
}

#endif
