/* The executors of one round, with random types and settings, and what the round may do to them. */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include "dice.h"

#include <asyncgen/async.h>

/* A round enables a random few, for some faults show only when other things stay out of the way. */
enum feature {
    STAGES = 1 << 0,
    CANCELS = 1 << 1,
    TIMEOUTS = 1 << 2,
    TIMERS = 1 << 3,
    RESIZES = 1 << 4,
    SHUTDOWNS = 1 << 5,
    NESTING = 1 << 6, /* bodies make calls, and wait for them */
    FORKS = 1 << 7,
    COMBINATORS = 1 << 8,
    PROMISES = 1 << 9,
    BURSTS = 1 << 10,
    POLICIES = 1 << 11, /* other than the default one */
    FORWARDS = 1 << 12,
    REPEATS = 1 << 13,
    INSPECTION = 1 << 14,
    HOLDS = 1 << 15,       /* bodies hold workers in a wait that the runtime cannot see */
    TIMED_WAITS = 1 << 16, /* bodies wait with limits, short and long */
    FAMILIES = 1 << 17,    /* a promise or a countdown is settled by its waiter's descendants */
    OWN_STACKS = 1 << 18,  /* nothing may run on a waiting body's stack */
    TAIL_CALLS = 1 << 19,  /* a body returns the future of its loop's next turn */
    CONTEXT = 1 << 20,     /* decorators, per-thread resources and thread hooks: see context.h */
    SERVICE = 1 << 21,     /* keys, priorities, retries, timeouts and limits: see service.h */
    FEATURES = 22
};

enum {
    LEFT,
    RIGHT,
    STEAL,
    MADE_IN_CODE,
    EXECUTORS,         /* Those above have random settings, and are resized and shut down. */
    ASIDE = EXECUTORS, /* See property.ini. */
    ALL_EXECUTORS
};

extern struct world {
    unsigned features;
    async_executor *executors[ALL_EXECUTORS];
    enum async_executor_type types[ALL_EXECUTORS];
    /* How many workers may be held. Whatever its settings, the executor has one more than this. */
    unsigned holdable[EXECUTORS];
    /* Whether its queue is too large ever to be full in this round. */
    bool roomy[ALL_EXECUTORS];
    bool has_loop;
    char description[2048]; /* as the round began */
} world;

static inline bool enabled(enum feature feature)
{
    return world.features & feature;
}

/* Returns the index of the executor that this thread works for, or ALL_EXECUTORS for any other. */
unsigned world_current(void);
/*
 * Returns the index of an executor on which this thread can always get its own calls run. That is
 * its own pool if the pool can lend a waiter's place, and otherwise ASIDE.
 */
unsigned world_home(void);

/* What the executors have counted in this round. */
struct counts {
    uint64_t ran, refused;
};

/* The round enables a random few of the features in the mask `allowed`. */
void world_begin(uint64_t seed, struct dice *dice, unsigned allowed);
/* From any thread: gives one executor new sizes and policies, or reloads the settings. */
void world_resize(struct dice *dice);
/* Drains the runtime. */
struct counts world_end(void);

#endif
