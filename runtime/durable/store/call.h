/*
 * A call in a store. Its states are:
 *
 *   NEW        another program inserted it, and no worker has yet read its key and priority
 *   DELAYED    it is not due, or it has a key and no worker has yet put it in that key's line
 *   BLOCKED    it is in its key's line, behind another call
 *   READY      a worker may claim it
 *   RUNNING    a worker has claimed it, and renews its lease
 *   RETRYING   an attempt has failed, and it becomes READY when it is due
 *   SUCCEEDED, CANCELLED   these are removed after keep-results
 *   DEAD       it stays until someone retries or removes it
 *
 * The first six are live. Of an executor's calls with one key, at most one is READY, RUNNING or
 * RETRYING, and that one holds the key. When it ends or is deleted, by any program, the first that
 * is BLOCKED becomes READY.
 *
 * Calls have positions, in the order of their insertion. One that had a delay moves to the end when
 * it falls due. READY calls are claimed by priority, highest first, and then by position.
 *
 * Times are in microseconds, and dates count from 1970 on the store's clock.
 */
#ifndef ASYNCGEN_DURABLE_STORE_CALL_H
#define ASYNCGEN_DURABLE_STORE_CALL_H

#include <asyncgen/durable.h>

#define STORE_NEVER INT64_MAX

enum call_state {
    CALL_NEW,
    CALL_DELAYED,
    CALL_BLOCKED,
    CALL_READY,
    CALL_RUNNING,
    CALL_RETRYING,
    CALL_SUCCEEDED,
    CALL_CANCELLED,
    CALL_DEAD,
    CALL_STORED_STATES,
    /*
     * The last two describe an id that no call has. The id is EXPIRED if it is well formed and lies
     * between the lowest and the highest id that the store has removed.
     */
    CALL_EXPIRED = CALL_STORED_STATES,
    CALL_UNKNOWN
};

/* As the stores spell it: "new", "delayed" and so on. */
const char *async__call_state_name(enum call_state state);
/* CALL_UNKNOWN for any other text. */
enum call_state async__call_state_named(const char *name);
/* Whether it is 32 lower-case hexadecimal digits. */
bool async__is_call_id(const char *text);

/* Sets of states, with a bit for each. */
enum {
    LIVE_STATES = (1 << CALL_SUCCEEDED) - 1,
    ENDED_STATES = 1 << CALL_SUCCEEDED | 1 << CALL_CANCELLED | 1 << CALL_DEAD
};

static inline bool call_is_live(enum call_state state)
{
    return state < CALL_SUCCEEDED;
}

/* Stored text may hold any bytes. It has a NUL after them, unless `bytes` is NULL. */
struct stored_text {
    const char *bytes;
    size_t length;
};

/* What a store shows of a call. Its text lasts only until the function that is given it returns. */
struct call_row {
    const char *id, *executor, *function;
    enum call_state state;
    struct stored_text arguments, result;
    const char *key; /* or NULL */
    int64_t priority;
    unsigned failures, crashes;
    int code;            /* of its last failure, or 0 */
    const char *message; /* likewise, or NULL */
    bool cancel_requested;
    int64_t claim;               /* while it is RUNNING; otherwise 0 */
    const char *worker;          /* that claimed it last, or NULL */
    int64_t created, due, ended; /* 0 where it has none */
};

/* A call to insert. It is READY at once unless it has a delay or a key. */
struct new_call {
    struct new_call *next;
    const char *id, *executor, *function, *arguments;
    const char *key; /* or NULL */
    int64_t priority, delay;
    /*
     * If a live call that was also inserted as unique has the same executor, function and
     * arguments, and has not been asked to stop, that one gains a caller instead.
     */
    bool is_unique;
    char joined[ASYNC_ID_SIZE]; /* the store sets this to that call's id, or else to "" */
};

#endif
