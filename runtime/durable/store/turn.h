/*
 * A turn is one transaction in which a process does all that it has to do in the store for one
 * executor. So the calls, results and claims of all its threads share a commit.
 *
 * The steps are taken in the order of the members of struct turn, and each sees what those before
 * it did. What the store writes into the turn counts only if the turn succeeds.
 *
 * A turn whose commit was in doubt may be repeated, with a new claim and with the old one as its
 * `doubtful_claim`. No step then takes effect twice. A call that has been inserted, or has joined
 * another, is known by its id, and a cancellation by its token, until the call has been removed or
 * restarted.
 */
#ifndef ASYNCGEN_DURABLE_STORE_TURN_H
#define ASYNCGEN_DURABLE_STORE_TURN_H

#include "store/call.h"

/* The most calls that a turn reaps, and likewise classifies, makes ready or removes. */
enum {
    TURN_MOST_ROWS = 1000
};

/* What came of an attempt. It is refused unless the call is still RUNNING under that claim. */
struct ending {
    struct ending *next;
    const char *id;
    int64_t claim;
    /*
     * The state to give the call. SUCCEEDED stores `result` and clears the last failure. DEAD,
     * RETRYING and CANCELLED store `code` and `message`, and the first two count a failure. READY
     * gives the call back with nothing counted.
     *
     * If the call has been asked to stop, every state but SUCCEEDED becomes CANCELLED. Its code is
     * then ASYNC_ECANCELLED if the state was READY or `message` is NULL. The store sets this member
     * to the state that the call really got.
     */
    enum call_state state;
    const char *result, *message;
    int code;
    int64_t delay; /* for RETRYING */
    bool is_refused;
};

/*
 * A call that has several callers only loses one, unless the cancel is `for_everyone`. Otherwise a
 * RUNNING call is asked to stop, and any other live one is CANCELLED with ASYNC_ECANCELLED.
 */
struct cancellation {
    struct cancellation *next;
    const char *id;
    bool for_everyone;
    /* Of the cancellations with the same token, only one takes a caller off. It may be NULL. */
    const char *token;
    enum {
        CANCEL_FOUND_NO_LIVE_CALL,
        CANCEL_LEFT_TO_OTHERS,
        CANCEL_ASKED_TO_STOP,
        CANCEL_BETWEEN_ATTEMPTS, /* it had a failure or a crash */
        CANCEL_BEFORE_START
    } effect;
};

/* Starts a claim's lease afresh, even if it had run out. */
struct renewal {
    struct renewal *next;
    const char *id;
    int64_t claim;
    bool is_lost, cancel_requested; /* the store sets these */
};

/*
 * The store keeps a date for each executor, function and expression, up to which the firings have
 * been dealt with. It starts as the present, and is set back to that if it is over three hours
 * ahead. If the next firing after it has come, the date becomes the present, and `call` is inserted
 * unless the function has a live call with no arguments that was inserted as unique.
 */
struct schedule {
    struct schedule *next;
    const char *expression;
    int64_t (*next_firing)(const char *expression, int64_t after);
    struct new_call call; /* it is unique, and has no delay or key */
    int64_t due;          /* the store sets this to the firing that is next afterwards */
};

/* A function that this process can run. */
struct known_function {
    const char *name;
    size_t room; /* the most of its calls to claim; it may be 0 */
};

/*
 * A call that a blocked worker is waiting for. If it is BLOCKED, the worker needs the call that
 * holds its key instead. The needed call is claimed if it is READY and its function is known, even
 * if that function has no room.
 */
struct need {
    struct need *next;
    const char *id;
    char holder[ASYNC_ID_SIZE]; /* the store sets this to the needed call's id if live, else "" */
};

/* The part of a turn that only a worker takes. */
struct work {
    const struct known_function *functions;
    size_t function_count;
    void *context; /* for the three functions below, which must not use the store */

    /*
     * Each RUNNING call whose lease has run out counts a crash. It becomes CANCELLED if it had been
     * asked to stop, DEAD with ASYNC_ECRASHED if it now has `max_crashes`, and otherwise READY.
     */
    bool reaps;
    /*
     * If the store's date is later than this, its clock has been stepped forward. A store that
     * times leases by the date then reaps nothing.
     */
    int64_t latest_date;
    unsigned max_crashes;
    void (*reaped)(void *context, const struct call_row *call); /* without its arguments */

    /*
     * NEW calls of the known functions get their key and priority from this, and become DELAYED. It
     * returns the key or NULL. Then the calls that are due, of any function, become READY or
     * BLOCKED: first those that had no delay, by position, and then the others, by date. Neither
     * overtakes a NEW call of a known function that has an earlier position.
     */
    const char *(*classify)(void *context, const struct call_row *call, int64_t *priority);

    /* Claims are marked with these. `claim` is above 0, and differs in every turn. */
    int64_t claim;
    const char *worker;
    struct need *needs;
    /*
     * Then up to `wanted` READY calls of the known functions are claimed, in order. The claiming
     * stops at a call that has `suspect_crashes` or more, and sets `met_suspect`. But with
     * `takes_suspect`, such a call is claimed if it is the first, and then no other is.
     */
    size_t wanted;
    unsigned suspect_crashes;
    bool takes_suspect, met_suspect;
    void (*claimed)(void *context, const struct call_row *call); /* in order, with its arguments */

    /* The store sets these. */
    int64_t next_due;    /* the earliest date of a DELAYED or RETRYING call, or STORE_NEVER */
    int64_t next_expiry; /* with `reaps`, the time until a lease next runs out, or STORE_NEVER */
};

struct turn {
    const char *executor;
    int64_t lease;

    /* Unless this is 0, the calls that are RUNNING under this claim are given back. */
    int64_t doubtful_claim;
    struct ending *endings;
    struct renewal *renewals;
    struct new_call *calls; /* these may be for other executors too */
    struct cancellation *cancellations;
    struct schedule *schedules;
    struct work *work;    /* or NULL */
    int64_t keep_results; /* calls that ended longer ago are removed; STORE_NEVER skips this */
    bool announces;       /* wake the workers as if calls had been inserted */

    /* The store sets these. */
    int64_t now;
    bool has_more; /* a step stopped at TURN_MOST_ROWS */
};

#endif
