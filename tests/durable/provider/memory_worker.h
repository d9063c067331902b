/* The state of the provider in memory.h, and the thread that runs its calls and settles futures. */
#ifndef TESTS_MEMORY_WORKER_H
#define TESTS_MEMORY_WORKER_H

#include <asyncgen/provider.h>

#include <stddef.h>

enum {
    MOST_FOLLOWERS = 4
};

/* The store's lock guards all of it. */
struct kept_call {
    struct async_run run; /* its function and id are the call's */
    struct memory_store *store;
    struct kept_call *next;
    enum async_call_state state;
    int64_t due;
    bool is_running;   /* until the worker has seen `has_ended` */
    bool has_ended;    /* the attempt has */
    bool is_needed;    /* by a body that lends its place */
    bool is_cancelled; /* while it was running */
    bool was_stopped;
    async_remote *followers[MOST_FOLLOWERS];
    size_t follower_count;
    int code;
    char message[256];
    uint64_t result;
    max_align_t frame[];
};

struct memory_store {
    async_executor *executor;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct kept_call *first, **end;
    unsigned workers, running;
    bool is_winding_down, is_stopping, has_thread;
    pthread_t thread;
};

int64_t memory_due_after(async_duration delay);
/* Needs the lock. Starts the thread, or wakes it. Returns 0, or a code with the reason. */
int memory_wake(struct memory_store *store, struct async_reason *reason);

#endif
