/*
 * A fork-join worker's own calls. The older ones are tasks in a ring under a lock; the newer may
 * still be records on the worker's stack (see stub.h), which cost it no lock and no allocation.
 * Records become tasks only when a thief asks, a sleeper must be woken, or the owner has to wait.
 */
#ifndef ASYNCGEN_FORKJOIN_DEQUE_H
#define ASYNCGEN_FORKJOIN_DEQUE_H

#include "executor/run.h"

/* Bits of async_forks.attention. */
enum {
    ATTEND_SUBMIT = 1, /* this thread keeps no records: each fork is an ordinary call */
    ATTEND_THIEF = 2,  /* a thief has made tasks of the records from `floor` down */
    ATTEND_SLEEPER = 4 /* a worker is asleep, and must be woken for the next fork */
};

/*
 * A call that the owner took from the FIFO or from another deque, and is running. Its forks are at
 * the positions from `base` up.
 */
struct taken_call {
    const async_future *task;
    uint64_t base;
    struct taken_call *outer;
};

/* It lasts as long as its pool, and passes from a worker that leaves to one that starts. */
struct deque {
    alignas(APART) pthread_mutex_t lock; /* guards the members down to `executor` */
    /* The oldest, and one past the newest. Steals only ever raise them, so they must not wrap. */
    _Atomic uint64_t top, bottom;
    async_future **ring;
    size_t room;       /* 0 or a power of two */
    uint64_t searched; /* no task before this position descends from one of the owner's calls */
    struct async_forks *forks;
    const struct self
        *self; /* the owner's. Its call and its scope stay as they are while it has records. */
    struct async_fork *floor;
    struct taken_call *taken;
    _Atomic(struct executor_thread *) owner; /* or NULL */
    struct family *parent; /* of the owner's outermost call; see async__deque_run_outermost */
    async_executor *executor;
    struct deque *next; /* fixed once listed */
    bool owned;         /* guarded by the executor's lock */
    uint32_t random;    /* the owner's, for choosing whom to steal from */
    uint64_t mark;      /* the owner's: `bottom` when its innermost call began */
};

static inline size_t deque_size(struct deque *deque)
{
    uint64_t top = atomic_load(&deque->top), bottom = atomic_load(&deque->bottom);
    return bottom > top ? (size_t)(bottom - top) : 0;
}

static inline void *fork_frame(struct async_fork *record)
{
    return (char *)record + align_up(sizeof *record, record->function->frame_align);
}

struct deque *async__deque_new(async_executor *executor);
void async__deque_free(struct deque *deque);

/* For the owner. */
void async__deque_attach(struct deque *deque, bool attached);
/* Between calls: whether forks may be kept as records. */
void async__deque_allow_records(struct deque *deque, bool allowed);
/* False if it holds `limit` already, or has no memory. */
bool async__deque_push(struct deque *deque, async_future *task, size_t limit);
/* The newest task, if its position is at least `from`. */
async_future *async__deque_pop(struct deque *deque, uint64_t from);
/* The newest task, if it is `wanted` or has been claimed. */
async_future *async__deque_pop_if(struct deque *deque, const async_future *wanted);
/* Makes tasks of all its records, except `joining`, which the inline join has just unlinked.
 * The caller must then signal the pool. */
void async__deque_publish(struct deque *deque, struct async_fork *joining);
/* Runs a claimed task. With `foreign`, its joiners can find what it forks. */
void async__deque_run(struct deque *deque, async_future *task, bool foreign);
/*
 * The same, for a task with no other beneath it. Forks that become tasks meanwhile descend from it.
 */
void async__deque_run_outermost(struct deque *deque, async_future *task);

/* For anyone: the oldest task. */
async_future *async__deque_steal(struct deque *deque);
/*
 * Steals the oldest task only if `awaited` forked it and may join it. Sets `*running` if this
 * deque's owner is running `awaited`.
 */
async_future *async__deque_steal_for(struct deque *deque, async_future *awaited, bool *running);
/*
 * Asks the owner to wake a worker at its next fork. Returns true if the owner keeps records, in
 * which case it may be making one that has not seen the request.
 */
bool async__deque_request_wake(struct deque *deque);
bool async__deque_has_records(struct deque *deque);
void async__deque_visit(struct deque *deque, void (*visit)(async_future *task, void *context),
                        void *context);

/* As async__fifo_find. */
async_future *async__deque_find(struct deque *deque, struct selection selection);

#endif
