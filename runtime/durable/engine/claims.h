/*
 * A worker's part of a turn: how many calls to claim, and what to do with those that it gets.
 *
 * It claims one call for each free thread. While bodies are much quicker than a commit, it claims a
 * few milliseconds of work ahead, but only when a thread is free. It gives back what has not
 * started soon afterwards, so that it keeps nothing from other workers or from more urgent calls
 * for long.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_CLAIMS_H
#define ASYNCGEN_DURABLE_ENGINE_CLAIMS_H

#include "codec/codec.h"
#include "engine/run.h"
#include "engine/solitude.h"

struct claims {
    struct work work;
    struct engine *engine;
    struct known_function *known;
    struct function **functions; /* in the same order */
    enum permit permit;
    size_t free_threads;
    struct wanted_call wanted_calls[MOST_NEEDS];
    struct need needs[MOST_NEEDS];
    struct run_list claimed;
    struct crashed *crashed;
    bool lacked_memory;
    char key[CODEC_KEY_SIZE];
};

/* Needs the lock. How many threads have no run. */
size_t async__free_threads(const struct engine *engine, int64_t now);

/* Returns false, with nothing to finish, if the turn is to have no work. */
bool async__claims_plan(struct engine *engine, struct claims *claims, int64_t now);
/* Starts the runs if the turn succeeded. It began at `began`. */
void async__claims_finish(struct claims *claims, enum store_status status, int64_t began);

/* Gives back the runs that should wait no longer. Returns when to do so again, or STORE_NEVER. */
int64_t async__claims_give_back(struct engine *engine);

#endif
