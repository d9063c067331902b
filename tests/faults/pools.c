/* Threads, queues, policies, and workers that wait. */
#include "trial.h"

/* Enough to need a second segment of the queue. The run of like allocations before it is spared. */
SCENARIO(a_long_queue)
{
    enum {
        CALLS = 520,
        SPARED = 500
    };
    struct gate gate = GATE;
    async_executor *wide = executor_named("wide");
    if (!wide)
        return;
    ASYNC_FUTURE(int) held = async_submit(wide, int, pass_gate, &gate);
    for (size_t i = 0; i < CALLS; i++) {
        inject_pause(i > 0 && i < SPARED && !injected());
        fire(token_new());
    }
    gate_open(&gate);
    GIVES(held, 42);
    AWAIT(fired() + unread_failures() >= CALLS);
    REQUIRE(async_executor_await_idle(wide, ASYNC_FOREVER) == 0);
    REQUIRE(fired() + unread_failures() == CALLS);
}

/* Once half of a long queue is cancelled it is compacted. Only the cancels around that can fail. */
SCENARIO(a_queue_of_cancelled_calls)
{
    static ASYNC_FUTURE(int) calls[2100];
    struct gate gate = GATE;
    async_executor *wide = executor_named("wide");
    inject_pause(true);
    ASYNC_FUTURE(int) held = async_submit(wide, int, pass_gate, &gate);
    for (size_t i = 0; i < COUNT(calls); i++)
        calls[i] = async_submit(wide, int, give_answer, NULL);
    for (size_t i = 0; i < COUNT(calls) / 2 + 3; i++) {
        inject_pause(i < COUNT(calls) / 2 - 3);
        REQUIRE(async_cancel(calls[i]));
    }
    gate_open(&gate);
    GIVES(held, 42);
    for (size_t i = 0; i < COUNT(calls); i++)
        if (i < COUNT(calls) / 2 + 3)
            FAILS_WITH(calls[i], ASYNC_ECANCELLED);
        else
            GIVES(calls[i], 42);
}

SCENARIO(every_type_of_pool)
{
    static const char *const names[] = {"tight", "serial", "each", "cached", "steal"};
    for (size_t i = 0; i < COUNT(names); i++) {
        async_executor *executor = executor_named(names[i]);
        ASYNC_FUTURE(int) calls[4];
        for (size_t k = 0; k < COUNT(calls); k++)
            calls[k] = k % 2 ? async_then(async_completed(int, 41), executor, int, add_one, NULL)
                             : async_submit(executor, int, give_answer, NULL);
        for (size_t k = 0; k < COUNT(calls); k++)
            GIVES(calls[k], 42);
    }
}

static bool forward(async_executor *executor, async_task *task, void *target)
{
    (void)executor;
    async_task_forward(task, target);
    return true;
}

static void overload(enum async_policy policy)
{
    struct async_config config = async_config_of(ASYNC_TYPE_POOL);
    config.core_pool_size = 1;
    config.max_pool_size = 2;
    config.queue_capacity = 1;
    config.prestart = policy == ASYNC_POLICY_CALLBACK;
    config.rejection_policy[0] = ASYNC_POLICY_REPORT;
    config.rejection_policy[1] = policy;
    config.on_rejection = forward;
    config.context = executor_named("wide");
    async_executor *pool = async_executor_create("made", &config);
    REQUIRE(pool || last_error_is_shortage());
    if (!pool)
        return;
    struct gate gate = GATE;
    ASYNC_FUTURE(int) calls[5];
    for (size_t i = 0; i < COUNT(calls); i++)
        calls[i] = async_submit(pool, int, pass_gate, &gate);
    gate_open(&gate);
    for (size_t i = 0; i < COUNT(calls); i++) {
        /* A policy that lacks a thread or memory passes the call on, to the end of the chain. */
        int code = async_get(calls[i], NULL);
        if (code == ASYNC_EDISCARDED || (code == ASYNC_EREJECTED && injected()))
            async_release(calls[i]);
        else
            GIVES(calls[i], 42);
    }
    REQUIRE(async_executor_destroy(pool) == 0);
}

SCENARIO(rejection_policies)
{
    overload(ASYNC_POLICY_NEW_THREAD);
    overload(ASYNC_POLICY_CALLBACK);
    overload(ASYNC_POLICY_DISCARD_OLDEST);
}

static void submit_and_join(int *result, void *executor)
{
    ASYNC_FUTURE(int) children[3];
    for (size_t i = 0; i < COUNT(children); i++)
        children[i] = async_submit(executor, int, give_answer, NULL);
    for (size_t i = 0; i < COUNT(children); i++)
        GIVES(children[i], 42);
    *result = 1;
}

SCENARIO(fork_and_join)
{
    GIVES(fibonacci_async(8), 21);
}

/* No steal comes before the deque's first growth, so that is the same request in every trial. */
SCENARIO(calls_in_a_workers_own_deque)
{
    async_executor *steal = executor_named("steal");
    GIVES(async_submit(steal, int, submit_and_join, steal), 1);
}

static void wait_for_chain(int *result, void *executor)
{
    ASYNC_FUTURE(int) first = async_submit(executor, int, give_answer, NULL);
    ASYNC_FUTURE(int) second = async_then(first, executor, int, add_one, NULL);
    GIVES(async_then(second, executor, int, add_one, NULL), 44);
    *result = 1;
}

/* A waiter does not run the input of a race itself, so this needs a spare thread. */
static void wait_for_race(int *result, void *executor)
{
    ASYNC_FUTURE(int) input = async_submit(executor, int, give_answer, NULL);
    GIVES(async_any(&input, 1), 42);
    *result = 1;
}

static void wait_out_of_order(int *result, void *executor)
{
    FAILS_WITH(async_submit(executor, int, give_answer, NULL), ASYNC_EDEADLOCK);
    *result = 1;
}

static void run_on(const char *name, void (*body)(int *result, void *executor))
{
    async_executor *executor = executor_named(name);
    if (executor)
        GIVES(async_submit(executor, int, body, executor), 1);
}

SCENARIO(a_worker_waits_for_its_own_stages)
{
    run_on("wide", wait_for_chain);
}

SCENARIO(a_worker_waits_for_a_race_in_its_own_pool)
{
    run_on("wide", wait_for_race);
}

SCENARIO(a_worker_waits_for_room_in_its_own_queue)
{
    run_on("tight", submit_and_join);
}

SCENARIO(a_single_thread_waits_for_its_own_queue)
{
    run_on("serial", wait_out_of_order);
}

static void *call_and_wait(void *executor)
{
    GIVES(async_submit(executor, int, give_answer, NULL), 42);
    return NULL;
}

/* One that is woken for a place, and then cannot use it, must pass the wake on. */
SCENARIO(many_callers_wait_for_room)
{
    async_executor *each = executor_named("each");
    struct gate gate = GATE;
    pthread_t callers[4];
    inject_pause(true);
    ASYNC_FUTURE(int)
    held[] = {async_submit(each, int, pass_gate, &gate), async_submit(each, int, pass_gate, &gate)};
    for (size_t i = 0; i < COUNT(callers); i++)
        REQUIRE(pthread_create(&callers[i], NULL, call_and_wait, each) == 0);
    inject_pause(false);
    sleep_micros(5000); /* nothing shows that they are in line; too short can only miss a fault */
    gate_open(&gate);
    for (size_t i = 0; i < COUNT(callers); i++)
        pthread_join(callers[i], NULL);
    for (size_t i = 0; i < COUNT(held); i++)
        GIVES(held[i], 42);
}
