/* The list of executors, and the binding of marked functions to them. */
#ifndef ASYNCGEN_API_REGISTRY_H
#define ASYNCGEN_API_REGISTRY_H

#include "executor/executor.h"
#include "settings/settings.h"

/* Guards all of this layer. It comes first in the lock order of executor.h. */
extern pthread_mutex_t async__registry_lock;

/* Written under that lock, and read without it. */
extern atomic_bool async__started;

/* What the registry knows about an executor. It lasts as long as the executor does. */
struct registration {
    async_executor *executor;
    struct registration *next,
        **back; /* in order of `serial`; `back` is NULL once it is unlisted */
    struct registration *next_in_bucket;
    uint64_t serial;
    bool hidden;  /* it is the runtime's own; this never changes */
    bool retired; /* it is no longer found by name */
    bool retuned; /* by the program, since the settings were read */
    bool bound;   /* a function has kept its address, so it is never freed */
    /* Only the drain in progress uses these. */
    struct drain_notes {
        bool abandoned;           /* it has stopped waiting for the executor */
        bool stopped_before;      /* the program had stopped the executor already */
        bool held_up_by_adopters; /* when it was last looked at: see holdups.h */
        /* Added to its two sizes, in place of the threads that cancelled calls hold. */
        unsigned added_to_core, added_to_max;
    } drain;
};

enum occasion {
    ON_START,  /* the settings replace whatever an earlier start left */
    ON_RELOAD, /* every executor is retuned; a change of type is an error */
    ON_MODULE  /* a library has been loaded: only add, and retune what the program has not */
};

/* These need the lock. */
/* With `follow_default`, "default" means what async_set_default_executor chose. */
async_executor *async__registry_find(const char *name, bool follow_default);
/* Makes and lists an executor for the program, or a `hidden` one. NULL if there is no memory. */
async_executor *async__registry_add(const char *name, const struct async_config *config,
                                    bool hidden);
/* Returns whether the caller must now release the list's reference. */
bool async__registry_remove(async_executor *executor);
/* All or nothing. Returns 0, or a code with async_last_error set. */
int async__registry_apply(const struct settings *settings, enum occasion occasion);
/* Changes bits of every gate, now and in executors to come. GATE_SYNC spares the hidden ones. */
void async__registry_set_gates(unsigned set, unsigned clear);
/* Opens the gates that a drain has closed. */
void async__registry_reopen(void);
/* From now on no idle thread stays. */
void async__registry_orphan(void);
void async__registry_set_default(async_executor *executor);
/* The function's executor, or NULL. Later calls find it with no lock. */
async_executor *async__registry_bind(struct async_function *function);
void async__registry_unbind(void);
/* In the child of a fork. */
void async__registry_forget(void);

/*
 * Takes the lock. Returns the executor listed after `previous` (the first, after NULL) with a
 * reference, and releases `previous`. It includes hidden and retired ones only with `all`.
 */
async_executor *async__registry_next(async_executor *previous, bool all);

#define FOR_EACH_EXECUTOR(executor, all)                                         \
    for (async_executor *executor = async__registry_next(NULL, all); (executor); \
         (executor) = async__registry_next(executor, all))

#endif
