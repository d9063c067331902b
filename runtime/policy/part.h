/*
 * What a task that HAS_POLICY keeps in its block, and the rules that all of this folder follows.
 *
 * A call that is due passes its checkpoints in order: its key, its function's concurrency limit,
 * its function's rate, and its executor's rate. Then it is queued. At each it either gets a permit
 * or joins a line, and whoever gives a permit back hands it to the first in that line. A call that
 * may be retried passes only its key, and each of its attempts passes the rest.
 *
 * The task has one reference that will go to its executor. Whoever has that reference has the duty
 * to move the task on. That is a line, a timer, or the thread that has taken the task out of one of
 * those.
 *
 * A thread pins the task while it enters a checkpoint. So a cancel claims the task either before
 * that or after. If before, the task goes no further. If after, the code that ends the task finds
 * every permit and every place in line that it has.
 */
#ifndef ASYNCGEN_POLICY_PART_H
#define ASYNCGEN_POLICY_PART_H

#include "future/firing.h"
#include "task/task.h"
#include "time/timer.h"

#include <asyncgen/provider.h>

/* The optional parts. They lie before the struct governed, the first of them nearest to it. */
enum policy_part {
    PART_KEY,         /* struct turn */
    PART_LIMIT,       /* struct seat */
    PART_RATE,        /* struct seat */
    PART_SHARED_RATE, /* struct seat */
    PART_PRIORITY,    /* int64_t */
    PART_TIMEOUT,     /* int64_t: the limit */
    PART_WHOLE,       /* async_future *: the call of which this is an attempt */
    PART_IDENTITY,    /* struct identity */
    PART_INPUTS,      /* struct inputs */
    PART_RETRIES,     /* it takes no room, and marks a call that makes attempts */
    CHECKPOINTS = PART_PRIORITY,
    HAS_RUN = CHECKPOINTS + 1
};

/* A place in a key's line, guarded by that key's lock. */
struct turn {
    struct lane *lane; /* set when it joins */
    struct turn *next, *previous;
};

/* A place at a limit, guarded by the limit's lock. */
struct seat {
    size_t place; /* in the line, or 0 */
    struct limit *limit;
    async_future *task;
    struct seat *next, **back; /* among those with a permit; otherwise `back` is NULL */
};

/* A durable function's call has this, even where the settings send it to an ordinary executor. */
struct identity {
    struct async_run *run; /* if its provider has taken it from a store; otherwise NULL */
    char id[ASYNC_ID_SIZE];
};

/* A stage's own links, while it is following an attempt. */
struct inputs {
    struct link *links;
    uint32_t count;
};

enum timer_use {
    TIMER_UNUSED,
    TIMER_BACKS_OFF,
    TIMER_LIMITS_RUN,
    TIMER_RAN_OUT
};

/* With a node and 16 bytes of frame, this fills two cache lines. */
struct governed {
    union {
        struct timer timer;
        struct link link; /* to its attempt; or in a loop of links, on its way from a line */
    };
    uint32_t attempt; /* its number; or if it makes attempts, the latest one's */
    uint16_t parts;   /* a bit for each */
    uint16_t offset;  /* from the start of the task */
    _Atomic uint8_t timer_use;
    /* These are written with the task pinned or claimed. */
    uint8_t passed; /* how many checkpoints it has entered; or HAS_RUN */
    bool was_held : 1;
    /* It found no room to wait at the next checkpoint. Its submitter may be waiting for room. */
    bool lacks_room : 1;
    /* These belong to whoever has the duty to move it on. */
    bool counted; /* among its executor's held calls */
    int refusal;  /* the code to fail it with, or 0 */
};

static inline size_t size_of_policy_parts(unsigned parts)
{
    static const uint8_t sizes[] = {
        [PART_KEY] = sizeof(struct turn),      [PART_LIMIT] = sizeof(struct seat),
        [PART_RATE] = sizeof(struct seat),     [PART_SHARED_RATE] = sizeof(struct seat),
        [PART_PRIORITY] = sizeof(int64_t),     [PART_TIMEOUT] = sizeof(int64_t),
        [PART_WHOLE] = sizeof(async_future *), [PART_IDENTITY] = sizeof(struct identity),
        [PART_INPUTS] = sizeof(struct inputs), [PART_RETRIES] = 0};
    size_t size = 0;
    for (; parts; parts &= parts - 1)
        size += align_up(sizes[__builtin_ctz(parts)], alignof(struct governed));
    return size;
}

static inline struct governed *governed_of(async_future *task)
{
    return (struct governed *)end_of_policy_part(task) - 1;
}

static inline async_future *task_of(const struct governed *governed)
{
    return (async_future *)(void *)((char *)governed - governed->offset);
}

static inline async_future *task_timed_by(const struct timer *timer)
{
    return task_of(CONTAINER_OF(timer, struct governed, timer));
}

static inline bool has_part(const struct governed *governed, enum policy_part part)
{
    return governed->parts & 1U << part;
}

/* NULL if it has no such part. */
static inline void *policy_part(struct governed *governed, enum policy_part part)
{
    return has_part(governed, part)
               ? (char *)governed - size_of_policy_parts(governed->parts & ((2U << part) - 1))
               : NULL;
}

static inline int64_t priority_of(struct governed *governed)
{
    const int64_t *priority = policy_part(governed, PART_PRIORITY);
    return priority ? *priority : 0;
}

static inline struct async_run *stored_run_of(struct governed *governed)
{
    const struct identity *identity = policy_part(governed, PART_IDENTITY);
    return identity ? identity->run : NULL;
}

/* How entering a checkpoint went. */
enum passage {
    PASSED,
    JOINED_LINE,
    NEEDS_ROOM, /* it would have to join the line, and was told not to */
    NEEDS_MEMORY,
    NEEDS_THREAD, /* for its timer */
    TIMERS_CLOSED
};

/* What follows from leaving checkpoints. Start it zeroed. */
struct departure {
    struct firing released; /* the links of the calls that may go on now */
    bool has_duty;          /* the task was in a line, so the caller has that line's reference */
    bool left_vacancy;      /* a new call would now pass where it had to wait before */
};

/* For a task that has just been taken out of a line. With a `refusal`, it is to fail. */
static inline void release_from_line(struct departure *departure, async_future *task, int refusal)
{
    struct link *link = &governed_of(task)->link;
    *link = (struct link){.code = refusal, .input = task, .owner = (struct node *)task};
    async__firing_add(&departure->released, link);
}

/* Why a call is held back: at one of the checkpoints, or with PART_RETRIES before a retry. */
typedef void held_visitor(async_future *task, enum policy_part reason, void *context);

#endif
