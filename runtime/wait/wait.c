#include "wait/wait.h"

#include "future/last_error.h"
#include "future/value.h"
#include "os/table.h"
#include "pool/pool.h"
#include "wait/due_links.h"
#include "wait/starvation.h"

#include <stdlib.h>

/* A joiner that sleeps looks up at growing intervals, to see whether its thief has forked more. */
#define FIRST_NAP (100 * MICROSECOND)
#define LAST_NAP (100 * MILLISECOND)

/* Whether this thread, which was `thread` before any fork, may run calls on top of a wait. */
static bool may_help(const struct executor_thread *thread)
{
    return thread->serving && !thread->executor->ordered && async__self.thread == thread &&
           (const char *)__builtin_frame_address(0) > thread->stack_floor &&
           !(atomic_load(&thread->executor->gate) & GATE_STOPPED);
}

/* Runs `task` here if it is still queued in the worker's own pool. */
static bool run_if_queued(struct executor_thread *thread, async_future *task)
{
    if (task->executor != thread->executor || LOAD_RELAXED(&task->state) & (CLAIMED | WAITING))
        return false;
    struct deque *deque = thread->deque;
    /* Usually it is the newest in the deque, under at most some that were run out of turn. */
    for (async_future *newest; deque && (newest = async__deque_pop_if(deque, task));) {
        async__deque_run(deque, newest, false, false);
        if (newest == task)
            return true;
    }
    if (!async__claim_in_queue(task, STARTED))
        return false;
    if (deque)
        async__deque_run(deque, task, true, false);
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
 * passes over races and timeouts, which must not be held up by one input. What it misses, here or
 * for want of memory, is left to the wait graph.
 */
static void run_prerequisites(struct executor_thread *thread, async_future *goal)
{
    struct array steps = {0};
    struct map seen = {0};
    push_step(&steps, goal);
    while (steps.count) {
        struct step *step = (struct step *)steps.items + (steps.count - 1);
        async_future *future = step->future;
        bool wanted = !future_settled(goal) && !future_settled(future) && may_help(thread);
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
    struct deque *own = thread->deque;
    async_future *task = NULL;
    /* Nothing says which calls will count a countdown down; those that this call made may. */
    if (awaited->traits & IS_PROMISE && ((struct promise *)awaited)->counts_down)
        task = async__deque_pop(own, own->mark);
    if (awaited->executor == thread->executor) {
        for (struct deque *deque = atomic_load(&((struct pool *)thread->executor)->deques);
             deque && !task; deque = deque->next)
            task = deque == own ? NULL : async__deque_steal_for(deque, awaited, more);
        if (task)
            count_own(&thread->steals);
    }
    if (task)
        async__deque_run(own, task, false, true);
    return task != NULL;
}

static int sleep_until(async_future *future, int64_t deadline, bool timed, bool may_fail)
{
    struct waiter waiter = {.sleeper.link.input = future, .timed = timed, .may_fail = may_fail};
    struct event *event = &waiter.sleeper.event;
    if (!async__link_attach(&waiter.sleeper.link))
        return 0;
    uint32_t bits = async__block(&waiter, deadline);
    if (bits & SLEEPER_WOKEN)
        return 0;
    if (async__link_detach(&waiter.sleeper.link))
        return bits ? ASYNC_EDEADLOCK : ASYNC_ETIMEOUT;
    async__event_clear(event, WAITER_DEADLOCKED);
    async__event_wait(event, NEVER); /* the settler has the link in its hands */
    return 0;
}

static int join(struct executor_thread *thread, async_future *future, bool may_fail)
{
    int64_t nap = FIRST_NAP;
    struct spin spin = {0};
    while (!future_settled(future)) {
        bool more = false;
        if (may_help(thread) && run_fork_of(thread, future, &more)) {
            nap = FIRST_NAP;
            spin = (struct spin){0};
        } else if (!async__spin(&spin)) {
            int64_t deadline = more || nap == FIRST_NAP ? clock_after(nap) : NEVER;
            if (sleep_until(future, deadline, false, may_fail) == ASYNC_EDEADLOCK)
                return ASYNC_EDEADLOCK;
            nap = clock_earlier(2 * nap, LAST_NAP);
        }
    }
    return 0;
}

static OUT_OF_LINE int wait_slowly(async_future *future, int64_t limit, bool may_fail)
{
    int64_t deadline = clock_after(limit);
    struct executor_thread *thread = async__self.thread;
    if (thread && thread->deque && __atomic_load_n(&async_stub_forks.newest, __ATOMIC_RELAXED)) {
        async__deque_publish(thread->deque, NULL);
        async__pool_signal_local(thread->executor);
    }
    async__fire_needed_links(future);
    pace_hurry(future->executor);
    if (limit <= 0)
        return future_settled(future) ? 0 : ASYNC_ETIMEOUT;

    /* A body that is run here cannot be abandoned when the time is up. */
    if (thread && deadline == NEVER && may_help(thread)) {
        run_if_queued(thread, future);
        if (!future_settled(future) && future->traits & IS_NODE)
            run_prerequisites(thread, future);
        if (thread->deque)
            return join(thread, future, may_fail);
    }
    for (struct spin spin = {0}; !future_settled(future); pace_hurry(future->executor))
        if (!async__spin(&spin))
            return sleep_until(future, deadline, deadline != NEVER, may_fail);
    return 0;
}

int async__wait(async_future *future, int64_t limit, bool may_fail)
{
    if (future_settled(future))
        return 0;
    /* What settles on top of this wait must fire now, and not when the wait is over. */
    bool deferring = async__self.deferring;
    async__self.deferring = false;
    int code = wait_slowly(future, limit, may_fail);
    async__self.deferring = deferring;
    return code;
}

static ALWAYS_INLINE int read_future(async_future *future, void *out, size_t size, int64_t limit,
                                     enum reading reading)
{
    if (UNLIKELY(!future))
        return ASYNC_EINVAL;
    int code = future_settled(future) ? 0 : async__wait(future, limit, true);
    if (UNLIKELY(code))
        return code;
    struct failure *failure = future_failure(future);
    if (failure)
        return failure_read(failure)->code;
    return out && size ? async__value_read(future, out, size, reading) : 0;
}

int async_future_get(async_future *future, void *out, size_t size, async_duration limit)
{
    return read_future(future, out, size, limit.ns, READ_LEND);
}

static OUT_OF_LINE int take_slowly(async_future *future, void *out, size_t size,
                                   async_duration limit)
{
    int code = read_future(future, out, size, limit.ns, READ_TAKE);
    if (UNLIKELY(code)) {
        const struct failure *failure =
            future && future_settled(future) ? future_failure(future) : NULL;
        async__explain(code, "%s",
                       failure && failure->error.code == code ? failure->error.message
                                                              : async_strerror(code));
    }
    async_future_release(future);
    return code;
}

int async_future_take(async_future *future, void *out, size_t size, async_duration limit)
{
    if (UNLIKELY(!future || future->traits & IS_PROMISE || !future_settled(future) ||
                 future_outcome(future).word ||
                 future->function->result.carry > ASYNC_CARRY_BORROW))
        return take_slowly(future, out, size, limit);
    if (out)
        value_copy(out, future_frame(future), size);
    future_drop_reference(future);
    return 0;
}
