/*
 * A request is something that a thread of the program needs from the store. It lives on that
 * thread's stack, and is in one of the engine's two lists until it is answered or its time is up.
 * While the engine's thread is using a request, `is_taken` is set, and the thread that made it
 * keeps waiting even if the deadline passes.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_REQUEST_H
#define ASYNCGEN_DURABLE_ENGINE_REQUEST_H

#include "engine/health.h"

struct request {
    /* A query has this, which the engine's thread calls. Any other request joins a turn. */
    enum store_status (*query)(struct engine *engine, struct request *request,
                               struct async_reason *failure);
    struct async_outgoing *calls;      /* or NULL */
    struct cancellation *cancellation; /* or NULL */
    bool tries_once;                   /* it fails at once if the store is away or busy */
    struct async_reason *reason;
    int code; /* a query may set this too */

    /* Guarded by the engine's lock. */
    TAILQ_ENTRY(request) in_list;
    int64_t deadline, taken_at;
    bool is_cut_short; /* its deadline is now earlier than `block-timeout` would make it */
    bool is_taken, is_answered, is_in_doubt;
    enum store_status status; /* of its last try */
};

TAILQ_HEAD(request_list, request);

/* Guarded by the engine's lock. */
struct requests {
    struct request_list waiting[ACCESSES]; /* the queries, and those that are for a turn */
    pthread_cond_t answered;               /* one has been answered or put back */
};

void async__requests_init(struct requests *requests);

/* For a thread of the program. It needs the lock, and the engine's thread must be running. */
int async__request_await(struct engine *engine, struct request *request);
/* For any thread that has the lock. */
bool async__requests_are_waiting(const struct engine *engine, enum access access);

/* Moves all the waiting requests of one kind into `taken`. */
void async__requests_take(struct engine *engine, enum access access, struct request_list *taken);
/* Answers the taken requests, or puts those that may try again back at the head of their list. */
void async__requests_answer(struct engine *engine, struct request_list *taken,
                            enum store_status status, const struct async_reason *reason);
/* Runs and answers the queries, if that is due. Returns when to ask again, or STORE_NEVER. */
int64_t async__requests_query(struct engine *engine);

#endif
