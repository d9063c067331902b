/* The marked functions that the suite calls. Each test gives them the policies that it needs. */
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "counted.h"
#include "latch.h"

#include <asyncgen/async.h>

#include <stdlib.h>

/* What a body does, in this order. Unless it has a `job`, it returns the number of its attempt. */
struct plan {
    char name;         /* noted in the journal, unless it is 0 */
    bool gated;        /* passes `gate` */
    unsigned sleeps;   /* this many seconds, unless it is asked to stop */
    int (*job)(void);  /* gives the result */
    unsigned failures; /* so many attempts fail */
    int code;          /* with this, or with EIO if it is 0 */
};
#define PLAN(...) ((struct plan){.name = __VA_ARGS__})
#define ALWAYS 1000000

extern struct gate gate;
int follow(struct plan plan);

typedef ASYNC_FUTURE(int) future_job(void);

ASYNC int plain(struct plan plan);
ASYNC int other(struct plan plan);
ASYNC void unseen(struct plan plan);
ASYNC_ON("aside") int aside(struct plan plan);
ASYNC ASYNC_FUTURE(int) later(char name, future_job *job);

ASYNC int keyed(ASYNC_KEY int key, struct plan plan);
ASYNC void keyed_unseen(ASYNC_KEY int key, struct plan plan);
ASYNC int keyed_wide(ASYNC_KEY int64_t key, struct plan plan);
ASYNC int keyed_narrow(ASYNC_KEY int8_t key, struct plan plan);
ASYNC int keyed_by_text(ASYNC_KEY const char *key, struct plan plan);
ASYNC int keyed_by_address(ASYNC_KEY ASYNC_STATIC const void *key, struct plan plan);
ASYNC_ON("aside") int keyed_aside(ASYNC_KEY int key, struct plan plan);
ASYNC ASYNC_FUTURE(int) keyed_later(ASYNC_KEY int key, char name, future_job *job);
/* Keeps its key, but no thread, until `future` settles. */
ASYNC ASYNC_FUTURE(int) keep_key(ASYNC_KEY int key, ASYNC_STATIC ASYNC_FUTURE(int) * future);

ASYNC int ranked(ASYNC_PRIORITY int priority, struct plan plan);
ASYNC int ranked_unsigned(ASYNC_PRIORITY uint64_t priority, struct plan plan);
ASYNC int keyed_ranked(ASYNC_KEY int key, ASYNC_PRIORITY int priority, struct plan plan);

/* These fail with EINVAL unless the argument holds 7 once the plan has been followed. */
ASYNC int with_copy(ASYNC_COPY(size) const char *bytes, size_t size, struct plan plan);
ASYNC int with_loan(ASYNC_BORROW const int *value, struct plan plan);
ASYNC int with_owned(ASYNC_KEY ASYNC_OWN(counted_release) struct counted *value, struct plan plan);
ASYNC int with_shared(ASYNC_KEY ASYNC_SHARED(counted_retain, counted_release) struct counted *value,
                      struct plan plan);
struct counted *clone_counted(const struct counted *value);
ASYNC int with_clone(ASYNC_CLONE(clone_counted, counted_release) struct counted *value,
                     struct plan plan);

/* Each attempt returns a new value, even if it fails. */
ASYNC ASYNC_OWN(counted_release)
struct counted *make_counted(struct plan plan);
ASYNC ASYNC_OWN(free) const char *make_text(const char *text);

/* Forks a call of itself with one less `depth`, and at depth 0 follows the plan. */
ASYNC_ON("steal") int forker(int depth, struct plan plan);

/* Follows `nightly_plan`. */
ASYNC void nightly(void);
extern struct plan nightly_plan;

#endif
