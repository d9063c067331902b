/* Durable calls: those of a marked function whose executor has `type = durable`. */
#ifndef ASYNCGEN_DURABLE_H
#define ASYNCGEN_DURABLE_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/**
 * async_serve - run durable calls until the process is told to stop
 *
 * A call is durable if its function's executor has `type = durable` in the settings. Such a call is
 * written to the executor's store before it returns, and any process that uses the same store may
 * run it.
 */

/*
 * async_serve is the main loop of a process that does nothing but run such calls. It blocks until
 * the process gets SIGTERM or SIGINT, or async_request_shutdown is called, and then does what
 * async_shutdown does. Calls that are still running after the executor's `await-termination` are
 * asked to stop, and are given back to the store to run again. The program's own handlers for the
 * two signals are put back before it returns.
 *
 * It returns 0, even if some calls were given back, or ASYNC_ETIMEOUT if it gave up on calls that
 * are not durable. It returns at once with the error of async_init if that fails, and with
 * ASYNC_EINVAL in a body, a stage or a scope. After an error, async_last_error says why.
 */
ASYNC_API int async_serve(void);

/** async_call_id - get the id of a durable call, and find the call by it */

/* Every durable call has an id, which is a string of 32 lower-case hexadecimal digits. */
enum {
    ASYNC_ID_SIZE = 33 /* The size of an id, with its NUL. */
};

/*
 * In the body of a durable function, async_call_id returns the id of the running call. The id is
 * the same in every attempt, so a body can use it to avoid doing its work twice. The string is
 * valid until the body returns. Anywhere else, the result is NULL.
 */
ASYNC_API const char *async_call_id(void);
/*
 *     const char *async_id_of(ASYNC_FUTURE(T) future);
 *
 * async_id_of returns the id of the durable call for which f_async, f_after or async_find_call
 * returned `future`. For any other future it returns NULL. The string is valid until the future is
 * released. If the call is in a batch, its id may change until the batch is stored.
 */
#define async_id_of(future) async_future_id(ASYNC__HANDLE(ASYNC__FRESH, future))
/*
 *     ASYNC_FUTURE(T) async_find_call(f, const char *id);
 *
 * async_find_call returns a future for a call of the durable function `f`, which any process may
 * have made. `f` is the name that the function's generated names begin with, and T is its result
 * type. The macro blocks while it reads the store, for up to the executor's `block-timeout`, but
 * does not wait for the call.
 *
 * The caller must take, release or pass on the future. It fails with ASYNC_EEXPIRED or
 * ASYNC_EUNKNOWN if the store has no such call, and with ASYNC_EINVAL if the id belongs to a call
 * of another function.
 */
#define async_find_call(f, id) f##__find(id)

/**
 * async_call_state_of - ask a store about its durable calls
 *
 * These two functions block while they read the store of `executor`, for up to that executor's
 * `block-timeout`. They return 0, ASYNC_ESTORE if the store cannot be read, ASYNC_ESETTINGS if its
 * settings are unusable, or ASYNC_EINVAL if the executor is not durable. After an error,
 * async_last_error says why.
 */

/* An enum async_call_state says what has become of a call. */
enum async_call_state {
    ASYNC_CALL_UNKNOWN,   /* It was never stored. */
    ASYNC_CALL_EXPIRED,   /* It is not in the store, and calls of its age have been removed. */
    ASYNC_CALL_PENDING,   /* It is waiting or running. */
    ASYNC_CALL_SUCCEEDED, /* It has succeeded. */
    ASYNC_CALL_DEAD,      /* It has failed, and will not be tried again. */
    ASYNC_CALL_CANCELLED  /* It was cancelled. */
};
/*
 * async_call_state_of sets `*state` to the state of the call that has this `id`. It does not wait
 * for the call to end.
 */
ASYNC_API ASYNC_MUST_USE int async_call_state_of(async_executor *executor, const char *id,
                                                 enum async_call_state *state);

/* A struct async_store_stats counts an executor's stored calls, whichever process made them. */
struct async_store_stats {
    uint64_t waiting;  /* Calls that wait for a worker, or for an earlier call with their key. */
    uint64_t delayed;  /* Calls that are not yet due. */
    uint64_t retrying; /* Calls that have failed and wait for another attempt. */
    uint64_t running;  /* Calls that a worker has claimed. */
    uint64_t dead;     /* Calls that have failed and will not be tried again. */
    async_duration oldest; /* The longest that any of the `waiting` calls has been due. */
};
/* async_executor_store_stats fills in `*stats`. */
ASYNC_API ASYNC_MUST_USE int async_executor_store_stats(async_executor *executor,
                                                        struct async_store_stats *stats);

/** async_batch_open - store many durable calls in one transaction */

/*
 * An async_batch collects durable calls, and then stores either all of them or none, in one commit.
 * The calls must all be for the same store. If one of them is refused, the whole batch fails.
 */
typedef struct async_batch async_batch;
enum {
    ASYNC_MAX_BATCH = 1000000 /* The most calls in one batch. */
};

/*
 * async_batch_open opens a batch. It collects the durable calls that this thread, or this body,
 * then makes by a plain call, f_fire, f_async or f_after. A batch that is opened inside another
 * becomes part of the outer one. The function never returns NULL. If memory runs out, the calls and
 * the close fail instead.
 */
ASYNC_API ASYNC_MUST_USE async_batch *async_batch_open(void);
/*
 * async_batch_close stores the calls and frees the batch. It waits for the store, for up to the
 * executor's `block-timeout`. It returns 0 if the calls were stored, ASYNC_EINDOUBT if that is not
 * known, or another code if none was stored. After an error, the calls' futures fail with the same
 * code, and async_last_error says why.
 */
ASYNC_API ASYNC_MUST_USE int async_batch_close(async_batch *batch);
/*
 * async_batch_discard frees the batch and stores nothing. The calls' futures fail with
 * ASYNC_ECANCELLED. If a body returns with a batch open, the batch is discarded and the body's own
 * call fails with ASYNC_EINVAL.
 */
ASYNC_API void async_batch_discard(async_batch *batch);

struct sqlite3;
struct pg_conn;
/*
 * async_batch_write_sqlite and async_batch_write_postgresql let the calls commit together with the
 * program's own data. They write the calls that the batch has collected into the transaction that
 * is open on `connection`, which is the program's own connection to the store. A struct pg_conn is
 * libpq's PGconn.
 *
 * They return 0 or an error code, and async_last_error then says why. After an error, roll the
 * transaction back. Call async_batch_close after you have committed, or async_batch_discard after
 * you have rolled back. These two functions are in libasyncgen-durable.
 */
ASYNC_API ASYNC_MUST_USE int async_batch_write_sqlite(async_batch *batch,
                                                      struct sqlite3 *connection);
ASYNC_API ASYNC_MUST_USE int async_batch_write_postgresql(async_batch *batch,
                                                          struct pg_conn *connection);

/**
 * internal
 *
 * async_id_of checks its argument's type and then calls this function.
 */

ASYNC_API const char *async_future_id(async_future *future);

#include <asyncgen/restore_macros.h>

#endif
