/* An executor's settings as a struct. */
#ifndef ASYNCGEN_CONFIG_H
#define ASYNCGEN_CONFIG_H

#include <asyncgen/base.h>

#include <asyncgen/hide_macros.h>

/**
 * async_config_of - describe an executor in code
 *
 * To make an executor in code, get a struct async_config from async_config_of, change the members
 * that you need, and pass it to async_executor_create.
 */

/* An enum async_executor_type says how an executor runs its calls. */
enum async_executor_type {
    ASYNC_TYPE_POOL,            /* It uses its core threads, then a queue, then more threads. */
    ASYNC_TYPE_FIXED,           /* It is a pool whose core size and maximum are equal. */
    ASYNC_TYPE_CACHED,          /* It has no queue. It reuses an idle thread or starts one. */
    ASYNC_TYPE_SINGLE,          /* One thread runs the calls in order. */
    ASYNC_TYPE_THREAD_PER_TASK, /* Each call gets a new thread. */
    ASYNC_TYPE_SCHEDULED,       /* It is like a fixed pool. Any type can run delayed calls. */
    ASYNC_TYPE_FORK_JOIN,       /* Each worker has a queue, and idle ones steal from the others. */
    ASYNC_TYPE_SYNC,            /* Each call runs on the thread that makes it. */
    ASYNC_TYPE_EXTERNAL,        /* The program runs the calls; see async_executor_register. */
    ASYNC_TYPE_DURABLE          /* Calls are stored. Only the settings can declare this type. */
};

/*
 * An enum async_policy says what to do with a call when the executor has no room for it. An
 * executor has a list of these rejection policies, and tries them in turn until one deals with the
 * call.
 */
enum async_policy {
    /* This ends the list. A call that gets this far fails with ASYNC_EREJECTED. */
    ASYNC_POLICY_END,
    /* The caller waits for room. After `block_timeout`, the next policy is tried. */
    ASYNC_POLICY_BLOCK,
    /* The call fails with ASYNC_EREJECTED. */
    ASYNC_POLICY_ABORT,
    /* The call runs on the thread that made it. */
    ASYNC_POLICY_CALLER_RUNS,
    /* The call fails with ASYNC_EDISCARDED, which is counted but not reported. */
    ASYNC_POLICY_DISCARD,
    /* The oldest queued call is discarded. If none is queued, the next policy is tried. */
    ASYNC_POLICY_DISCARD_OLDEST,
    /* The executor's state goes to stderr, at most once a second. The next policy is tried. */
    ASYNC_POLICY_REPORT,
    /* The call gets a thread of its own. If none can start, the next policy is tried. */
    ASYNC_POLICY_NEW_THREAD,
    /* `on_rejection` is called. If it is NULL or returns false, the next policy is tried. */
    ASYNC_POLICY_CALLBACK
};

/* A configuration has these limits. */
enum {
    ASYNC_MAX_POLICIES = 4,   /* The most rejection policies in a list. */
    ASYNC_MAX_NAME = 63,      /* The most bytes in an executor's name. */
    ASYNC_MAX_PREFIX = 64,    /* The most bytes in the prefix of its threads' names. */
    ASYNC_MAX_THREADS = 32767 /* The most threads in one executor. */
};
/*
 * ASYNC_UNBOUNDED, as the value of `queue_capacity` or `queue_memory`, means that there is no
 * limit.
 */
#define ASYNC_UNBOUNDED SIZE_MAX

/*
 * The members of struct async_config match the keys of the settings file, and asyncgen(5) gives
 * their defaults. The exceptions are the three callbacks and their context, which only code can
 * set. Each of those may be NULL, and async_reload keeps them.
 */
struct async_config {
    /* The type of the executor, which cannot be changed later. */
    enum async_executor_type type;
    /*
     * How many threads are started before any call is queued. For a fixed, scheduled or fork-join
     * executor, it must equal `max_pool_size`.
     */
    unsigned core_pool_size;
    /* The most threads. For a thread-per-task executor, this is its `concurrency-limit`. */
    unsigned max_pool_size;
    /* The most queued calls, or ASYNC_UNBOUNDED. With 0, a call must find a thread at once. */
    size_t queue_capacity;
    /* How long a thread beyond the core size may be idle before it ends. */
    async_duration keep_alive;
    /* If true, core threads also end after `keep_alive`. */
    bool allow_core_thread_timeout;
    /* If true, the core threads start with the executor, and not when calls need them. */
    bool prestart;
    /* If true, threads are added up to the maximum before any call is queued. */
    bool eager_growth;
    /* If true, a fork-join worker runs its own calls oldest first, and not newest first. */
    bool fifo;
    /* If true, a fixed-rate call that is late makes up the runs that it missed. */
    bool catch_up;

    /* The rejection policies, in the order in which they are tried. */
    enum async_policy rejection_policy[ASYNC_MAX_POLICIES];
    /* How long ASYNC_POLICY_BLOCK waits for room. */
    async_duration block_timeout;

    /*
     * A thread's name is this and a number. If it is empty, the executor's name and "-" are used.
     */
    char thread_name_prefix[ASYNC_MAX_PREFIX + 1];
    /* The size of each thread's stack, in bytes. */
    size_t stack_size;
    /* The threads' nice value, from -20 to 19. With 0, it is left alone. */
    int thread_priority;

    /* If false, async_shutdown or an exit cancels the queued calls instead of running them. */
    bool wait_for_tasks_to_complete_on_shutdown;
    /* How long async_shutdown or an exit waits for this executor's calls. */
    async_duration await_termination;

    /* Each worker calls this once, before the next call that it runs. */
    void (*on_thread_start)(void *context);
    /* Such a worker calls this when it ends, or when `on_thread_start` or `context` is changed. */
    void (*on_thread_stop)(void *context);
    /*
     * ASYNC_POLICY_CALLBACK calls this on the thread that submits the call. If it returns true, it
     * has taken the task and must deal with it, as async_task_run describes.
     */
    bool (*on_rejection)(async_executor *executor, async_task *task, void *context);
    /* The last argument of the three callbacks. */
    void *context;

    /*
     * The most bytes that queued and delayed calls may take, or ASYNC_UNBOUNDED. With 0, the limit
     * is 256MB while `queue_capacity` has its default, and otherwise there is none.
     */
    size_t queue_memory;
};

/* async_config_of returns the defaults for `type` on this machine. It does not fail. */
ASYNC_API struct async_config async_config_of(enum async_executor_type type);

#include <asyncgen/restore_macros.h>

#endif
