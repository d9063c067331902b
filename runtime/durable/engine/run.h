/*
 * A run is one attempt of a call that the engine has claimed. It goes through:
 *
 *   RUN_QUEUED     the runtime has it, and it waits for a thread or a limit
 *   RUN_STARTED
 *   RUN_RETURNED   its body has returned, perhaps with a future that is still pending
 *   RUN_ENDED      its `ending` is set, and a turn will record that
 *
 * The engine may end a run itself, to give it back while its body goes on. The run is freed once it
 * has been recorded and the runtime has also finished with it.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_RUN_H
#define ASYNCGEN_DURABLE_ENGINE_RUN_H

#include "engine/engine.h"
#include "engine/id_table.h"

struct run {
    /* These are set before it starts. */
    struct async_run base;
    struct engine *engine;
    struct function *function;
    char *key; /* or NULL */
    unsigned failures;
    size_t result_count;
    int64_t claimed_at;
    bool waits_for_rate;
    bool is_extra; /* it was claimed ahead, with no thread free for it */

    /* For the body's thread: the run whose body is waiting beneath this one's, or NULL. */
    const struct run *outer;

    /* Guarded by the engine's lock. */
    TAILQ_ENTRY(run) in_list;
    enum run_phase {
        RUN_QUEUED,
        RUN_STARTED,
        RUN_RETURNED,
        RUN_ENDED
    } phase;
    unsigned holders;
    async_future *future; /* once the runtime has given it */
    int64_t started_at, lease_ends;
    bool is_recalled;  /* the engine has asked it to stop, since its claim is or may be lost */
    bool is_cancelled; /* someone has cancelled the call */
    bool heard_stop;   /* it had been asked to stop when its body returned */

    /* Only the engine's thread uses these; `ending` once it has ended. */
    struct id_entry entry;
    int64_t claim;
    struct run *next_chosen; /* in a list that is made under the lock, and used without it */
    struct renewal renewal;
    struct ending ending;
    struct ending recorded; /* the copy that a turn is given */
    bool is_in_doubt;       /* an earlier turn may have recorded it */
    unsigned crashes;
    char *arguments; /* until it starts */
    size_t arguments_length;
};

TAILQ_HEAD(run_list, run);

/* Other modules may read this. All but the table is guarded by the engine's lock. */
struct runs {
    struct id_table table;  /* of those that have not been recorded */
    struct run_list active; /* that have not ended, oldest first */
    struct run_list ended;  /* and that no turn has taken */
    int64_t first_ended_at;
    size_t unrecorded, unended;
    size_t queued, running; /* runs that need a thread, apart from those that wait for a rate */
    bool has_new_room;      /* since the last turn was planned */
    int64_t usual_body_time;
    size_t quick_bodies; /* in a row */
    int64_t cool_until;  /* nothing is claimed before this; see async__runs_cool */
    int64_t cooling;     /* how long that pause is; it grows while the cause persists */
};

void async__runs_init(struct runs *runs);

/* A copy of what a turn has claimed, or NULL if there is no memory. */
struct run *async__run_new(struct engine *engine, struct function *function,
                           const struct call_row *call);
void async__run_free(struct run *run);
/* Once the claim has been committed. A call that does not fit its function ends at once. */
void async__run_start(struct run *run, int64_t lease_ends);
/* NULL unless the engine has a run of that call. */
struct run *async__run_find(struct engine *engine, const char *id);
bool async__run_has_ended(const struct run *run);
/* For any thread: the run whose body it is in, or NULL. */
const struct run *async__current_run(void);

/* Each of these asks it to stop, unless it has ended or has been asked in the same way. */
void async__run_recall(struct run *run);
void async__run_cancel(struct run *run);
/* Ends it now, to be given back, whatever its body is doing. */
void async__run_abandon(struct run *run);

/* Moves the ended runs into `taken`. Each is then dropped, or they are all put back. */
void async__runs_take_ended(struct engine *engine, struct run_list *taken);
void async__runs_put_back(struct engine *engine, struct run_list *taken);
void async__run_drop(struct run *run);

/* Needs the lock. For a turn that has worked out how much room there is. */
void async__runs_note_planned(struct engine *engine);
/*
 * Pauses claiming, because calls cannot be started. If that persists, the cause is written to
 * stderr. Any thread may call this.
 */
void async__runs_cool(struct engine *engine, const char *cause);
/* In the child of a fork. */
void async__runs_forget(void);

#endif
