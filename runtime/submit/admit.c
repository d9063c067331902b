#include "submit/admit.h"

#include "executor/report.h"
#include "wait/starvation.h"

/* How long a caller leaves a full queue alone, in nanoseconds: about the least time to empty it. */
enum {
    PAUSE_PER_PLACE = 40,
    LONGEST_PAUSE = 20000
};

int async__gate_check(async_executor *executor, enum entry entry)
{
    unsigned gate = atomic_load(&executor->gate);
    bool insider = entry != ENTRY_CALL || is_insider();
    if (gate & GATE_CLOSED || (gate & GATE_PAUSED && !insider) ||
        (gate & GATE_DRAINING && entry != ENTRY_TIMER && !async__executor_is_current(executor)))
        return ASYNC_ESHUTDOWN;
    return 0;
}

/* Fails a task that the caller has seized. */
static void drop(async_executor *executor, async_future *task, int code)
{
    const char *function = task->function->name, *why = async_strerror(code);
    if (code == ASYNC_EREJECTED)
        why = "it has no free thread and no room in its queue";
    if (code == OFFER_DECLINED) {
        code = ASYNC_EREJECTED;
        why = "the program declined the call, or has registered no such executor";
    }
    /* A shutdown is the usual way for a repeated call to end. */
    if (code == ASYNC_ESHUTDOWN && task->traits & LENT_ARGUMENTS)
        code = ASYNC_ECANCELLED;
    atomic_fetch_add(code == ASYNC_ECANCELLED ? &executor->cancelled : &executor->rejected, 1);
    struct failure *failure;
    if (code == ASYNC_ECANCELLED)
        failure = async__failure_quiet(code, function);
    else
        failure = async__failure(code, function, "executor \"%s\" did not run %s: %s",
                                 executor->name, function, why);
    if (code == ASYNC_EDISCARDED)
        failure_read(failure); /* the user asked for it, so it is only counted */
    async__task_drop(task, outcome_failed(failure));
}

void async__refuse(async_executor *executor, async_future *task, int code)
{
    if (async__claim_dequeued(task, 0))
        drop(executor, task, code);
}

void async__serve_as_guest(async_executor *executor, async_future *task)
{
    struct hold hold;
    hold_begin(&hold, executor);
    if (atomic_load(&executor->gate) & GATE_STOPPED)
        async__refuse(executor, task, ASYNC_ECANCELLED);
    else
        async__task_serve(task);
    hold_end(&hold);
    async__executor_leave(executor);
}

/* Fails the oldest task that is still to run. False if there is none. */
static bool evict(async_executor *executor, int code, bool local_too)
{
    for (;;) {
        async_future *task = async__fifo_pop(&executor->queue);
        if (!task && local_too && executor->kind->evict_local)
            task = executor->kind->evict_local(executor);
        if (!task)
            return false;
        if (async__claim_dequeued(task, 0)) {
            drop(executor, task, code);
            return true;
        }
    }
}

size_t async__evict_all(async_executor *executor, int code)
{
    size_t count = 0;
    /* As a guest, so that it is not idle until the last of them has failed. */
    pthread_mutex_lock(&executor->lock);
    executor->guests++;
    pthread_mutex_unlock(&executor->lock);
    struct hold hold;
    hold_begin(&hold, executor);
    for (; evict(executor, code, true); count++)
        executor_note_room(executor);
    hold_end(&hold);
    async__executor_leave(executor);
    return count;
}

static int try_offer(async_executor *executor, async_future *task, bool force)
{
    int answer = async__gate_check(executor, ENTRY_CALL);
    return answer ? answer : executor->kind->offer(executor, task, force);
}

static void join_line(async_executor *executor, struct waiter *waiter)
{
    pthread_mutex_lock(&executor->lock);
    *(executor->first_for_room ? &executor->last_for_room->next_for_room
                               : &executor->first_for_room) = waiter;
    executor->last_for_room = waiter;
    atomic_fetch_add(&executor->room_waiters, 1);
    pthread_mutex_unlock(&executor->lock);
}

/* A waiter that was woken for a place that it will not try for passes the wake on. */
static void leave_line(async_executor *executor, struct waiter *waiter, bool will_retry)
{
    pthread_mutex_lock(&executor->lock);
    if (!(async__event_bits(&waiter->sleeper.event) & SLEEPER_WOKEN)) {
        struct waiter *before = NULL, **place = &executor->first_for_room;
        for (; *place != waiter; place = &before->next_for_room)
            before = *place;
        *place = waiter->next_for_room;
        if (executor->last_for_room == waiter)
            executor->last_for_room = before;
        atomic_fetch_sub(&executor->room_waiters, 1);
    } else if (!will_retry) {
        async__executor_offer_room(executor, false);
    }
    pthread_mutex_unlock(&executor->lock);
}

static int wait_for_room(async_executor *executor, async_future *task, int64_t limit)
{
    int64_t deadline = clock_after(limit);
    int answer = ASYNC_EREJECTED;
    /* Taking each place as it frees would take the head's cache line from the workers each time. */
    size_t capacity = LOAD_RELAXED(&executor->capacity);
    int64_t pause = capacity < LONGEST_PAUSE / PAUSE_PER_PLACE ? (int64_t)capacity * PAUSE_PER_PLACE
                                                               : LONGEST_PAUSE;
    async__linger(clock_after(clock_earlier(limit, pause)), NULL);
    if (async__fifo_size(&executor->queue) + SPIN_PAYOFF <= capacity)
        async__spin_paid_off();
    for (struct spin spin = {0}; answer == ASYNC_EREJECTED && async__spin(&spin);)
        answer = try_offer(executor, task, false);

    while (answer == ASYNC_EREJECTED) {
        struct waiter waiter = {.room = executor};
        join_line(executor, &waiter);
        answer = try_offer(executor, task, false);
        uint32_t woken = answer == ASYNC_EREJECTED ? async__block(&waiter, deadline) : 0;
        leave_line(executor, &waiter, woken == SLEEPER_WOKEN);
        if (!woken)
            break;
        answer = try_offer(executor, task, woken & WAITER_OVERFLOW);
    }
    /* It may have been woken for a place that it did not use: it failed, or went straight to a
     * thread. */
    if (answer != ASYNC_EREJECTED &&
        (answer || async__fifo_size(&executor->queue) < LOAD_RELAXED(&executor->capacity)))
        executor_note_room(executor);
    return answer;
}

int async__run_on_caller(async_executor *executor, async_future *task)
{
    if (!async__executor_enter(executor))
        return ASYNC_ESHUTDOWN;
    async__serve_as_guest(executor, task);
    return 0;
}

static int discard_oldest(async_executor *executor, async_future *task)
{
    /* One out and one in, whoever else is pushing, so there is nothing to repeat. */
    return try_offer(executor, task, evict(executor, ASYNC_EDISCARDED, false));
}

static int ask_program(const struct async_config *config, async_executor *executor,
                       async_future *task)
{
    if (!async__executor_enter(executor))
        return ASYNC_ESHUTDOWN;
    struct hold hold;
    atomic_fetch_or(&task->state, HELD);
    hold_begin(&hold, executor);
    bool taken = config->on_rejection(executor, (async_task *)task, config->context);
    hold_end(&hold);
    if (taken)
        return 0;
    atomic_fetch_and(&task->state, ~HELD);
    async__executor_leave(executor);
    return ASYNC_EREJECTED;
}

/* Returns 0 if the policy has placed the task, ASYNC_EREJECTED to pass it on, or how to fail it. */
static int apply(enum async_policy policy, const struct async_config *config,
                 async_executor *executor, async_future *task)
{
    switch (policy) {
    case ASYNC_POLICY_BLOCK:
        return wait_for_room(executor, task, config->block_timeout.ns);
    case ASYNC_POLICY_CALLER_RUNS:
        return async__run_on_caller(executor, task);
    case ASYNC_POLICY_DISCARD:
        return ASYNC_EDISCARDED;
    case ASYNC_POLICY_DISCARD_OLDEST:
        return discard_oldest(executor, task);
    case ASYNC_POLICY_REPORT:
        async__report_rejection(executor, task->function->name);
        return ASYNC_EREJECTED;
    case ASYNC_POLICY_NEW_THREAD:
        return executor->kind->run_apart && executor->kind->run_apart(executor, task)
                   ? 0
                   : ASYNC_EREJECTED;
    case ASYNC_POLICY_CALLBACK:
        return config->on_rejection ? ask_program(config, executor, task) : ASYNC_EREJECTED;
    case ASYNC_POLICY_END:
    case ASYNC_POLICY_ABORT:
        break;
    }
    return ASYNC_EREJECTED;
}

static int apply_policies(async_executor *executor, async_future *task)
{
    struct async_config config = async_executor_config(executor);
    int answer = ASYNC_EREJECTED;
    for (size_t i = 0; i < ASYNC_MAX_POLICIES && answer == ASYNC_EREJECTED; i++) {
        enum async_policy policy = config.rejection_policy[i];
        if (policy == ASYNC_POLICY_END || policy == ASYNC_POLICY_ABORT)
            break;
        answer = apply(policy, &config, executor, task);
    }
    return answer;
}

void async__admit_refused(async_executor *executor, async_future *task, enum entry entry,
                          int answer)
{
    /* A policy may outlast the call, and the executor's owner may be waiting only for that. */
    executor_retain(executor);
    if (answer == ASYNC_EREJECTED && entry == ENTRY_CALL)
        answer = apply_policies(executor, task);
    if (answer)
        async__refuse(executor, task, answer);
    executor_release(executor);
}

void async__admit(async_executor *executor, async_future *task, enum entry entry)
{
    /* No worker will start again after the drain at exit, but later exit handlers may still call.
     */
    if (async__self.exiting && atomic_load(&executor->gate) & GATE_CLOSED) {
        async__task_serve(task);
        return;
    }
    /* Whoever fires a stage has no handle of the executor, whose owner may destroy it meanwhile. */
    bool made_in_code = executor->made_in_code;
    if (made_in_code)
        executor_retain(executor);
    int answer = async__gate_check(executor, entry);
    if (!answer && atomic_load(&executor->gate) & GATE_SYNC)
        answer = async__run_on_caller(executor, task);
    else if (!answer)
        answer = executor->kind->offer(executor, task, entry != ENTRY_CALL);
    if (answer)
        async__admit_refused(executor, task, entry, answer);
    if (made_in_code)
        executor_release(executor);
}
