/* Keys, priorities, retries, timeouts, limits and cron. */
#include "scratch.h"
#include "trial.h"

#include <errno.h>

enum {
    /* More than a stop has room to list on the stack. */
    MANY = 40,
    /* Enough that at least one shard of the table of keys must grow. */
    MANY_KEYS = 64 * 4 + 1
};

static void all_give_42(const ASYNC_FUTURE(int) * calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        GIVES(calls[i], 42);
}

/* A call that cannot wait to be retried keeps the outcome of its last attempt. */
static void ends_after_retries(ASYNC_FUTURE(int) call)
{
    if (async_get(call, NULL) == EDOM && injected())
        async_release(call);
    else
        GIVES(call, 42);
}

/* Returns once the only worker of "wide" is at the gate, or the call has failed. */
static ASYNC_FUTURE(int) occupy_wide(struct gate *gate)
{
    ASYNC_FUTURE(int) call = async_submit(executor_named("wide"), int, pass_gate, gate);
    AWAIT(gate_arrivals(gate) || async_is_done(call));
    return call;
}

SCENARIO(a_line_for_a_key)
{
    struct gate gate = GATE;
    ASYNC_FUTURE(int)
    calls[] = {keyed_async("key", &gate), keyed_async("key", &gate),
               keyed_then(echo_async("key"), &gate), keyed_after(async_micros(1), "key", &gate)};
    gate_open(&gate);
    all_give_42(calls, COUNT(calls));
}

SCENARIO(a_future_that_needs_its_own_key)
{
    ASYNC_FUTURE(int) call = keyed_cycle_async(1, 1);
    FAILS_WITH(call, ASYNC_EDEADLOCK);
}

SCENARIO(many_keys)
{
    struct gate gate = GATE;
    ASYNC_FUTURE(int) first = occupy_wide(&gate), calls[MANY_KEYS];
    for (size_t i = 0; i < MANY_KEYS; i++) {
        /* Without the pool, every call would make for several more trials. */
        inject_pause(i > 0 && !task_pool_was_used());
        calls[i] = numbered_async(i);
    }
    gate_open(&gate);
    GIVES(first, 42);
    all_give_42(calls, MANY_KEYS);
}

SCENARIO(priorities)
{
    struct gate gate = GATE;
    ASYNC_FUTURE(int) calls[5];
    calls[0] = occupy_wide(&gate);
    calls[1] = ranked_async(-1);
    calls[2] = ranked_async(1);
    calls[3] = ranked_then(twice_async(1));
    calls[4] = ranked_after(async_micros(1), 2);
    gate_open(&gate);
    all_give_42(calls, COUNT(calls));
}

SCENARIO(retries)
{
    struct token *token = token_new();
    ASYNC_FUTURE(int) calls[] = {flaky_async(2, token), flaky_then(twice_async(1), token)};
    for (size_t i = 0; i < COUNT(calls); i++)
        ends_after_retries(calls[i]);
    token_release(token);
}

SCENARIO(timeouts_of_attempts)
{
    struct token *token = token_new();
    FAILS_WITH(overdue_async(token), ASYNC_ETIMEOUT);
    FAILS_WITH(overdue_later_async(token), ASYNC_ETIMEOUT);
}

SCENARIO(a_concurrency_limit)
{
    struct gate gate = GATE;
    ASYNC_FUTURE(int) calls[] = {limited_async(&gate), limited_async(&gate), limited_async(&gate)};
    FILE *out = tmpfile();
    REQUIRE(out && gate_arrivals(&gate) <= 1);
    WORKED(async_dump(out));
    (void)fclose(out);
    gate_open(&gate);
    all_give_42(calls, COUNT(calls));
}

SCENARIO(a_rate_limit)
{
    ASYNC_FUTURE(int) calls[] = {paced_async(), paced_async(), paced_async()};
    all_give_42(calls, COUNT(calls));
}

SCENARIO(a_stop_ends_every_held_call)
{
    ASYNC_FUTURE(int) calls[MANY];
    async_executor *executor = executor_named("default");
    inject_pause(true);
    REQUIRE(GIVES(hourly_async(), 42));
    calls[0] = always_fails_async();
    AWAIT(async_executor_stats(executor).retries == 1);
    for (size_t i = 1; i < MANY; i++)
        calls[i] = hourly_async();
    inject_pause(false);
    async_executor_stop(executor);
    for (size_t i = 0; i < MANY; i++) {
        REQUIRE(async_is_done(calls[i]));
        FAILS_WITH(calls[i], ASYNC_ECANCELLED);
    }
    REQUIRE(async_shutdown() == 0);
}

SCENARIO(retuning_and_cron)
{
    struct scratch file = scratch_file("[serial]\nrate-limit = 10/s\n[function nightly]\n"
                                       "cron = @daily\n[function twice]\nmax-retries = 1\n");
    inject_pause(true);
    REQUIRE(GIVES(twice_async(1), 2));
    async_clock_freeze(ASYNC_TODAY);
    inject_pause(false);
    bool reloaded = WORKED(async_reload(file.path));
    GIVES(twice_async(21), 42);
    /* Some days have 25 hours. */
    WORKED(async_clock_advance(async_seconds(25 * INT64_C(3600))));
    REQUIRE(injected() || (reloaded && fired() > 0));
    REQUIRE(async_shutdown() == 0);
    unlink(file.path);
}
