#include "forkjoin/join.h"

#include "forkjoin/state.h"
#include "wait/wait.h"

#include <stdlib.h>

/* A joiner that sleeps looks up at growing intervals, to see whether its thief has forked more. */
#define FIRST_NAP (100 * MICROSECOND)
#define LAST_NAP (100 * MILLISECOND)

/* Runs `task` here if it is still queued in the worker's own pool. */
static bool run_if_queued(struct executor_thread *thread, async_future *task)
{
    if (task->executor != thread->executor || LOAD_RELAXED(&task->state) & (CLAIMED | WAITING))
        return false;
    struct deque *deque = deque_of(thread);
    /* Usually it is the newest in the deque, under at most some that were run out of turn. */
    for (async_future *newest; deque && (newest = async__deque_pop_if(deque, task));) {
        if (async__claim_dequeued(newest, STARTED))
            async__deque_run(deque, newest, false);
        if (newest == task)
            return true;
    }
    if (!async__claim_in_queue(task, STARTED))
        return false;
    if (deque)
        async__deque_run(deque, task, false);
    else
        async__task_run(task);
    async__sweep(thread->executor);
    return true;
}

struct step {
    async_future *future; /* with a reference */
    bool opened;          /* its inputs are above it, or done */
};

static void push_step(struct array *steps, async_future *future)
{
    struct step *step = async__array_add(steps, sizeof *step);
    if (step)
        *step = (struct step){future_retain(future), false};
}

static void push_inputs(struct array *steps, struct map *seen, struct node *node,
                        const async_executor *executor)
{
    uint64_t state = async__future_pin(&node->future);
    if (!state)
        return;
    for (uint32_t i = state & (WAITING | ADOPTING) && node->kind->needs == NEEDS_ALL ? node->count
                                                                                     : 0;
         i-- > 0;) {
        async_future *input = node->links[i].input;
        if (LOAD_RELAXED(&input->state) & SETTLED)
            continue;
        size_t *visits = input->traits & IS_NODE ? async__map_at(seen, input) : NULL;
        if (visits ? (*visits)++ == 0 : input->executor == executor)
            push_step(steps, input);
    }
    future_unpin(&node->future);
}

/*
 * Runs, inputs first, whatever `goal` cannot do without and is queued in the worker's own pool. It
 * passes over races and timeouts, which must not be held up by one input. It may miss some for want
 * of memory.
 */
static void run_prerequisites(struct executor_thread *thread, async_future *goal)
{
    struct array steps = {0};
    struct map seen = {0};
    push_step(&steps, goal);
    while (steps.count) {
        struct step *step = (struct step *)steps.items + (steps.count - 1);
        async_future *future = step->future;
        bool wanted = !future_settled(goal) && !future_settled(future) && may_run_calls(thread);
        if (wanted && !step->opened && future->traits & IS_NODE) {
            step->opened = true;
            push_inputs(&steps, &seen, (struct node *)future, thread->executor);
        } else if (wanted && run_if_queued(thread, future)) {
            step->opened = false; /* its body may have returned a future */
        } else {
            steps.count--;
            future_drop_reference(future);
        }
    }
    free(steps.items);
    free(seen.entries);
}

/* Runs one call that `awaited` has forked, and returns true. Sets `*more` if others may follow. */
static bool run_fork_of(struct executor_thread *thread, async_future *awaited, bool *more)
{
    struct deque *own = deque_of(thread);
    async_future *task = NULL;
    /* Nothing says which calls will count a countdown down; those that this call made may. */
    if (awaited->traits & IS_PROMISE && ((struct promise *)awaited)->counts_down)
        task = async__deque_pop(own, own->mark);
    if (awaited->executor == thread->executor) {
        for (struct deque *deque = first_deque(thread->executor); deque && !task;
             deque = deque->next)
            task = deque == own ? NULL : async__deque_steal_for(deque, awaited, more);
        if (task)
            count_own(&thread->steals);
    }
    if (task && async__claim_dequeued(task, STARTED))
        async__deque_run(own, task, true);
    return task != NULL;
}

static int help_until_settled(struct executor_thread *thread, async_future *future, bool may_fail)
{
    struct long_wait wait = {.future = future, .deadline = NEVER, .may_fail = may_fail};
    int64_t nap = FIRST_NAP;
    struct spin spin = {0};
    while (!future_settled(future)) {
        bool more = false;
        if (may_run_calls(thread) && deque_of(thread) && run_fork_of(thread, future, &more)) {
            nap = FIRST_NAP;
            spin = (struct spin){0};
        } else if (!async__spin(&spin)) {
            int64_t now = clock_now();
            wait.start = nap == FIRST_NAP ? now : wait.start;
            if (async__wait_blocking(&wait, more || nap == FIRST_NAP ? now + nap : NEVER) ==
                ASYNC_EDEADLOCK)
                return ASYNC_EDEADLOCK;
            nap = clock_earlier(2 * nap, LAST_NAP);
        }
    }
    return 0;
}

int async__fork_join_wait(struct executor_thread *thread, async_future *future, bool may_fail)
{
    /* What settles on top of this wait must fire now, and not when the wait is over. */
    bool deferring = async__self.deferring;
    async__self.deferring = false;
    if (may_run_calls(thread))
        run_if_queued(thread, future);
    if (!future_settled(future) && future->traits & IS_NODE)
        run_prerequisites(thread, future);
    int code = help_until_settled(thread, future, may_fail);
    async__self.deferring = deferring;
    return code;
}
