/* An executor's settings as a struct. Each field but the callbacks is a key of the settings file.
 */
#ifndef ASYNCGEN_CONFIG_H
#define ASYNCGEN_CONFIG_H

#include <asyncgen/base.h>

#include <asyncgen/hide_macros.h>

enum async_executor_type {
    ASYNC_TYPE_POOL,
    ASYNC_TYPE_FIXED,
    ASYNC_TYPE_CACHED,
    ASYNC_TYPE_SINGLE,
    ASYNC_TYPE_THREAD_PER_TASK,
    ASYNC_TYPE_SCHEDULED,
    ASYNC_TYPE_FORK_JOIN,
    ASYNC_TYPE_SYNC,
    ASYNC_TYPE_EXTERNAL,
    ASYNC_TYPE_DURABLE /* only the settings can declare one */
};

/* What to do with a call that finds no room. A policy that cannot place it passes it on. */
enum async_policy {
    ASYNC_POLICY_END,   /* ends a chain; a call that gets here fails as with abort */
    ASYNC_POLICY_BLOCK, /* wait for room; passes on after block_timeout */
    ASYNC_POLICY_ABORT, /* fail with ASYNC_EREJECTED */
    ASYNC_POLICY_CALLER_RUNS,
    ASYNC_POLICY_DISCARD,        /* fail with ASYNC_EDISCARDED, which is only counted */
    ASYNC_POLICY_DISCARD_OLDEST, /* passes on if nothing is queued */
    ASYNC_POLICY_REPORT,         /* dump the executor to stderr, at most once a second; pass on */
    ASYNC_POLICY_NEW_THREAD,     /* a thread for this call alone; passes on if none starts */
    ASYNC_POLICY_CALLBACK        /* ask on_rejection; passes on if it declines or is NULL */
};

enum {
    ASYNC_MAX_POLICIES = 4,
    ASYNC_MAX_NAME = 63, /* bytes in an executor's name */
    ASYNC_MAX_PREFIX = 64,
    ASYNC_MAX_THREADS = 32767 /* in one executor */
};
#define ASYNC_UNBOUNDED SIZE_MAX

struct async_config {
    enum async_executor_type type;
    /* `parallelism` and a fixed pool's size set both; `concurrency-limit` sets the maximum. */
    unsigned core_pool_size;
    unsigned max_pool_size;
    size_t queue_capacity; /* 0 is a direct hand-off; or ASYNC_UNBOUNDED */
    async_duration keep_alive;
    bool allow_core_thread_timeout;
    bool prestart;     /* start the core threads with the runtime */
    bool eager_growth; /* add threads up to the maximum before queueing */
    bool fifo;         /* fork-join: a worker runs its own calls oldest first */
    bool catch_up;     /* a fixed-rate call makes up missed runs, and does not skip them */

    enum async_policy rejection_policy[ASYNC_MAX_POLICIES]; /* tried in turn */
    async_duration block_timeout;

    char thread_name_prefix[ASYNC_MAX_PREFIX + 1]; /* "" means the executor's name and "-" */
    size_t stack_size;
    int thread_priority; /* a nice value, -20 to 19; 0 leaves it alone */

    bool wait_for_tasks_to_complete_on_shutdown;
    async_duration await_termination;

    /* Only code can set these, and a reload keeps them. Each may be NULL. */
    void (*on_thread_start)(void *context); /* on each worker, before its next call */
    void (*on_thread_stop)(void *context);  /* on such a worker, when it ends or its hooks change */
    /* On the submitter. Returning true takes over the task: see async_task_run. */
    bool (*on_rejection)(async_executor *executor, async_task *task, void *context);
    void *context;

    /*
     * The most bytes that queued and delayed calls may take, or ASYNC_UNBOUNDED. 0 means 256MB
     * while queue_capacity has its default, and no limit otherwise.
     */
    size_t queue_memory;
};

/* The defaults of a type on this machine, to be adjusted and passed to async_executor_create. */
ASYNC_API struct async_config async_config_of(enum async_executor_type type);

#include <asyncgen/restore_macros.h>

#endif
