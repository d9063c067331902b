/*
 * Whether running code has been asked to stop, and hooks that run when it is.
 *
 * Code can be asked to stop in many ways, so a request does not try to work out which hooks it
 * affects. Instead, adding a hook marks every call and scope whose cancel could fire it, and then
 * checks whether one is cancelled already. A cancel that finds such a mark checks every hook. Both
 * are sequentially consistent, so at least one of them sees the other.
 *
 * Checking every hook is cheap, since there are about as many hooks as blocked threads. A program
 * that adds none never takes their lock.
 */
#ifndef ASYNCGEN_EXECUTOR_STOP_H
#define ASYNCGEN_EXECUTOR_STOP_H
#include "task/task.h"

struct stop_hook {
    /* What can stop it. Either may be NULL, and each outlasts the hook. */
    const struct call *call;
    struct scope *scope;
    /*
     * What it does then: calls `callback`, or if that is NULL, passes `context` on to be cancelled.
     */
    void (*callback)(void *context);
    void *context;

    /* Guarded by the hooks' lock. `back` is NULL once it has fired or has been removed. */
    struct stop_hook *next, **back;
    struct stop_hook *next_tie, **back_tie;
};

/* `call` and `scope` may be NULL. */
bool async__is_stopped(const struct call *call, const struct scope *scope);

/*
 * Returns false, having done nothing, if it has been asked to stop already. A hook that has no
 * callback ties a scope to the call that opened it, and is also put in the list `ties`.
 */
bool async__hook_add(struct stop_hook *hook, struct stop_hook **ties);
/* Waits if its callback is running on another thread. The hook need not have been added. */
void async__hook_remove(struct stop_hook *hook);
void async__hooks_untie(struct stop_hook **ties);
/* Fires the hooks that have been asked to stop. `cancel` is given each tied scope, with a
 * reference. */
void async__hooks_fire(void (*cancel)(async_future *scope, void *context), void *context);

#endif
