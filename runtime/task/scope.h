/*
 * A scope and its members. cancel/scope.c opens, closes and finishes one.
 *
 * A scope is a future that stays CLAIMED until it is closed and `pending` has fallen to zero. Every
 * task that HAS_SCOPE counts there until it has settled, which keeps the scope alive for it.
 * Members are also listed, so that a cancel can reach them. Forks and the attempts of a wrapper are
 * not members, since a cancel reaches them through their root or their wrapper.
 *
 * The list is chunks of entries that are used once. A member clears its own entry without the
 * scope's lock, so that workers do not contend with the thread that is making calls, and whoever
 * next walks the list frees the chunks that have emptied. An entry's lowest bit locks it while
 * another thread takes a reference to its task.
 */
#ifndef ASYNCGEN_TASK_SCOPE_H
#define ASYNCGEN_TASK_SCOPE_H

#include "os/table.h"
#include "task/parts.h"

struct scope {
    struct node node; /* its kind's `fire` is async__scope_fire */
    struct failure_owner owner;
    void (*finish)(struct scope *scope); /* called once `pending` is zero */
    struct scope *parent;                /* of which it is a member, or NULL */
    int64_t deadline;                    /* the earliest of its own and its ancestors' */
    atomic_bool cancelled;               /* written under the lock */
    atomic_bool has_hooks;               /* see executor/stop.h */

    char apart[CACHE_LINE];
    atomic_bool locked; /* guards the members down to the next gap */
    bool closed, finished;
    bool out_of_time;      /* it was cancelled after its deadline */
    struct failure *cause; /* of the cancel, or NULL */
    size_t credit; /* added to `pending` ahead of time, to save an atomic add for each task */
    struct member_chunk *first, *last;
    size_t chunks, chunks_to_sweep_at;

    char further_apart[CACHE_LINE];
    _Atomic size_t pending; /* its tasks, its credit, and 1 while it is open */
};

extern struct async_function async__scope_function;
/* The current scope where there was no memory for one. No task can join it. */
extern struct scope async__failed_scope;

static inline struct scope *future_as_scope(async_future *future)
{
    return future->function == &async__scope_function ? (struct scope *)future : NULL;
}

static inline bool is_member(const async_future *task)
{
    return (task->traits & (HAS_SCOPE | IS_FORK | IS_ATTEMPT)) == HAS_SCOPE;
}

/*
 * `scope` may be NULL. The cancel of an outer scope reaches this one as it does any other member.
 */
static inline bool scope_is_cancelled(const struct scope *scope)
{
    return scope && atomic_load(&scope->cancelled);
}

/* Counts a task that is not to be a member. */
void async__scope_count(struct scope *scope, struct membership *membership);
/*
 * Counts a member and lists it. With a NULL `task` it only reserves the entry, for
 * async__scope_list. Returns false, having done nothing, if there is no memory, or if `task` is
 * given and the scope has been cancelled.
 */
bool async__scope_join(struct scope *scope, struct membership *membership, async_future *task);
/*
 * Lists a member once it is safe to cancel. Returns false if the scope has been cancelled, and the
 * caller must cancel the member itself. For any other task it does nothing and returns true.
 */
bool async__scope_list(async_future *task);

/* While the membership is locked, no other thread can find the member through its scope. */
void async__membership_lock(struct membership *membership);
void async__membership_unlock(struct membership *membership, bool keep_listed);
/* Takes `count` from `pending`, and may finish the scope. */
void async__scope_leave(struct scope *scope, size_t count);
/* async__settle for a task that HAS_SCOPE. */
void async__scope_settle(async_future *task, outcome result);
void async__scope_fire(struct link *link);

/* If nobody reads the failure, it is offered to the scope. `scope` may be NULL. */
void async__scope_watch_failure(struct scope *scope, struct failure *failure);
/* Returns false, and does not take `cause`, if it has been cancelled already or has finished. */
bool async__scope_set_cause(struct scope *scope, struct failure *cause);
/* Returns false if it had been cancelled already. */
bool async__scope_mark_cancelled(struct scope *scope);
/* Adds up to `most` members to the array, oldest first, each with a reference. It passes over those
 * whose state has a flag in `skip`. False if more remain. */
bool async__scope_members(struct scope *scope, struct array *members, size_t most, uint64_t skip);
size_t async__scope_size(struct scope *scope, bool *closed);
void async__scope_close(struct scope *scope);
/* For `finish`: frees the list, and returns the cause of the cancel, if it was given one. */
struct failure *async__scope_end(struct scope *scope);

#endif
