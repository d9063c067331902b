/*
 * A worker's part of a turn: how many calls to claim, and what to do with those that it gets.
 *
 * The worker claims one call for each free thread. While bodies are much quicker than a commit, it
 * also claims a few milliseconds of work ahead, but only when a thread is free. It soon gives back
 * any of those that have not started, so that it does not keep them from other workers, or hold up
 * more urgent calls, for long.
 *
 * A worker that keeps up with a stream of quick calls would commit once for each, and so halve the
 * rate of whoever is storing them. So it pauses for a few milliseconds between such turns. It does
 * not pause after claiming a call that has a result, a key or a limit, since something is then
 * likely to be waiting for that call to end.
 *
 * All the calls that one turn claims are marked with one number, the claim. The claim is called
 * loose while the store may have calls under it that the engine has not started. It stays loose
 * after the turn if the commit was in doubt or memory ran out. The next turn then gives those calls
 * back and claims nothing itself, so there is never more than one loose claim.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_CLAIMS_H
#define ASYNCGEN_DURABLE_ENGINE_CLAIMS_H

#include "codec/codec.h"
#include "engine/need.h"
#include "engine/run.h"
#include "engine/solitude.h"

struct claims {
    char worker[128];
    int64_t last_claim;
    int64_t loose_claim;   /* or 0; it changes under the engine's lock */
    bool has_new_settings; /* guarded by the engine's lock */
    bool may_have_work;
    int64_t next_due_date;
    int64_t paused_until;
    enum {
        SUSPECT_NONE,
        SUSPECT_MET,    /* the engine is waiting to be alone */
        SUSPECT_UNSURE, /* it has waited for a tick, and another worker may have taken the call */
        SUSPECT_CLAIMED
    } suspect;
};

/* What one turn is to claim, and what it has claimed. */
struct claiming {
    struct work work;
    struct engine *engine;
    struct known_function *known;
    struct function **functions; /* in the same order */
    enum permit permit;
    size_t free_threads;
    struct need_plan need_plan;
    struct run_list claimed;
    struct reaped *reaped;
    bool follows_runs; /* the turn also records some */
    bool lacked_memory;
    char key[CODEC_KEY_SIZE];
};

/* When the engine's thread starts. */
void async__claims_identify(struct engine *engine);
/* Notes that there may be calls to claim. */
void async__claims_note_news(struct engine *engine, bool is_tick);
/* The same, for a thread that has changed the settings. It needs the lock. */
void async__claims_note_settings(struct engine *engine);
/*
 * If the engine has reserved the process (see solitude.h) but can no longer claim, this ends the
 * reservation, so that other engines can go on.
 */
void async__claims_review_solitude(struct engine *engine);

/* Needs the lock. When a turn should do a worker's work, or STORE_NEVER. */
int64_t async__claims_due(struct engine *engine, int64_t now);
/* Needs the lock. Until when results and new claims should wait, or 0. */
int64_t async__claims_pause_end(struct engine *engine);
/* The loose claim, or 0. Another thread may call this if it has the lock. */
int64_t async__claims_loose(const struct engine *engine);
/* Call this when the loose claim has been given back, or the engine has given up on that. */
void async__claims_drop_loose(struct engine *engine);

/* Returns false, with nothing to finish, if the turn is to have no work. */
bool async__claims_plan(struct engine *engine, struct claiming *claiming, int64_t now);
/* Starts the runs if the turn succeeded. It began at `began`. */
void async__claims_finish(struct claiming *claiming, enum store_status status, int64_t began);
#endif
