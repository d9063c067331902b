/* The threads that belong to an executor, as the rest of the runtime sees them. */
#ifndef ASYNCGEN_EXECUTOR_THREADS_H
#define ASYNCGEN_EXECUTOR_THREADS_H

#include "future/future.h"

enum {
    THREAD_NAME_SIZE = ASYNC_MAX_PREFIX + 12
};

/* Where a thread shows others what it is waiting for. */
struct wait_slot {
    pthread_mutex_t lock;
    struct waiter *waiter; /* NULL unless the thread is blocked in the runtime */
    async_executor *loop;  /* of the open event loops, the one that it ran last; or NULL */
};

struct executor_thread {
    async_executor *executor;
    struct executor_thread *next, **back; /* guarded by the executor's lock */
    /* Only the thread itself writes these, or whoever hands it a task while it is parked. */
    _Atomic uint64_t completed, failed, steals;
    _Atomic(const struct async_function *) running; /* NULL from when a body or stage returns */
    /* While `running`: its innermost call, or the root of that fork. Others only compare it. */
    _Atomic(const async_future *) task;
    _Atomic int64_t since;      /* by the rough clock */
    _Atomic unsigned unclocked; /* calls begun since `since` was read, with the running one */
    _Atomic int id;             /* the system's */
    _Atomic origin_id origin;   /* of the call that `running` names */
    const char *stack_floor;    /* below this address, a join runs no other call */

    atomic_bool hooks_changed;    /* its executor has been configured since it last looked */
    atomic_bool awaits_borrowers; /* it is between calls, until its place has been returned */
    /* It has released a held call into its own queue since it last looked at the tail. */
    bool has_released;
    bool in_hook;
    bool
        may_lend; /* false in a borrower's start hook, where lending would start threads for ever */

    bool serving;                   /* it has not yet decided to end; written under the lock */
    struct lending *lending;        /* see wait/lend.h */
    _Atomic(struct family *) forks; /* the parent of its forks that became tasks, or NULL */
    char name[THREAD_NAME_SIZE];
    struct wait_slot slot;
};

/* Guarded by the executor's lock. */
struct thread_list {
    struct executor_thread *first;
    struct executor_thread *next_sampled; /* see async__threads_sample */
    size_t alive;                         /* in the list, until they have run their stop hooks */
    size_t serving, largest;
};

void async__threads_add(struct thread_list *list, struct executor_thread *thread);
void async__threads_start_serving(struct thread_list *list);
void async__threads_stop_serving(struct thread_list *list, struct executor_thread *thread);
void async__threads_remove(struct thread_list *list, struct executor_thread *thread);
/* Returns each thread in turn, going round and round. The list must not be empty. */
struct executor_thread *async__threads_sample(struct thread_list *list);

/* Adds to a count that only the calling thread writes. */
static inline void count_own(_Atomic uint64_t *count)
{
    STORE_RELAXED(count, LOAD_RELAXED(count) + 1);
}

#endif
