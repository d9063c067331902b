/*
 * Durable calls: those of a marked function whose executor has `type = durable`. Each is stored
 * before it returns, and any process that serves the store may run it.
 *
 * The functions here that need the store wait for it for up to the executor's `block-timeout`.
 * After one returns an error, async_last_error() says why.
 */
#ifndef ASYNCGEN_DURABLE_H
#define ASYNCGEN_DURABLE_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/*
 * Runs the process's workers until SIGTERM, SIGINT or async_request_shutdown, and then does what
 * async_shutdown does. Returns 0, also if calls had to be given back to the store; or at once, an
 * error of async_init. It puts the program's handlers for the two signals back before it returns.
 */
ASYNC_API int async_serve(void);

enum {
    ASYNC_ID_SIZE = 33 /* 32 lower-case hexadecimal digits and a NUL */
};

/*
 * In the body of a durable function: the id of its call, which is the same in every attempt. It is
 * valid until the body returns. NULL in any other body.
 */
ASYNC_API const char *async_call_id(void);
/*
 * The id of the call that f_async, f_after or async_find_call gave this future for, or else NULL.
 * It is valid until the future is released. In a batch, it may change until the batch is stored.
 */
#define async_id_of(future) async_future_id(ASYNC__HANDLE(ASYNC__FRESH, future))
/*
 * async_find_call(f, id): a future for a call of the durable function `f` that any process made. It
 * fails with ASYNC_EEXPIRED or ASYNC_EUNKNOWN if the store has no such call, and with ASYNC_EINVAL
 * if that is a call of another function. `f` is the name that its stubs begin with.
 */
#define async_find_call(f, id) f##__find(id)

enum async_call_state {
    ASYNC_CALL_UNKNOWN, /* it was never stored */
    ASYNC_CALL_EXPIRED, /* it is not there, and calls as old as it have been removed */
    ASYNC_CALL_PENDING, /* it is waiting or running */
    ASYNC_CALL_SUCCEEDED,
    ASYNC_CALL_DEAD, /* it has failed for good */
    ASYNC_CALL_CANCELLED
};
/* Returns 0, ASYNC_ESTORE, or ASYNC_EINVAL if the executor is not durable. */
ASYNC_API ASYNC_MUST_USE int async_call_state_of(async_executor *executor, const char *id,
                                                 enum async_call_state *state);

/* An executor's calls in its store, whichever process made them. */
struct async_store_stats {
    uint64_t waiting;  /* for a worker or for their key */
    uint64_t delayed;  /* not yet due */
    uint64_t retrying; /* waiting for another attempt */
    uint64_t running;
    uint64_t dead;
    async_duration oldest; /* the longest that any of the `waiting` ones has been due */
};
/* Returns as async_call_state_of. */
ASYNC_API ASYNC_MUST_USE int async_executor_store_stats(async_executor *executor,
                                                        struct async_store_stats *stats);

/*
 * A batch stores many calls in one commit, all or none. It collects the durable calls that its
 * thread, or its body, makes with f, f_fire, f_async and f_after. They must all be for one store.
 * A batch that is opened inside another becomes part of that one.
 */
typedef struct async_batch async_batch;
enum {
    ASYNC_MAX_BATCH = 1000000 /* calls */
};

/* Never returns NULL: with no memory, the calls and the close fail instead. */
ASYNC_API ASYNC_MUST_USE async_batch *async_batch_open(void);
/*
 * Stores the calls and frees the batch. Returns 0; or ASYNC_EINDOUBT; or another code, and then
 * none was stored. Their futures fail with the same code.
 */
ASYNC_API ASYNC_MUST_USE int async_batch_close(async_batch *batch);
/*
 * Frees the batch and stores nothing. The futures fail with ASYNC_ECANCELLED. A batch that a body
 * leaves open is discarded, and that body's call fails.
 */
ASYNC_API void async_batch_discard(async_batch *batch);

/*
 * These add the calls that the batch has collected to the transaction that is open on the program's
 * own connection to the store. After committing, call async_batch_close; after rolling back, call
 * async_batch_discard. If one returns an error, roll back. They are in libasyncgen-durable.
 */
struct sqlite3;
struct pg_conn; /* libpq's PGconn */
ASYNC_API ASYNC_MUST_USE int async_batch_write_sqlite(async_batch *batch,
                                                      struct sqlite3 *connection);
ASYNC_API ASYNC_MUST_USE int async_batch_write_postgresql(async_batch *batch,
                                                          struct pg_conn *connection);

ASYNC_API const char *async_future_id(async_future *future);

#include <asyncgen/restore_macros.h>

#endif
