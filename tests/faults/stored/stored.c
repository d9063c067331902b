/* Durable calls, with a provider that keeps them in memory. */
#include "kept.async.h"
#include "memory.h"
#include "trial.h"

#include <stdlib.h>

static void start_without_faults(void)
{
    inject_pause(true);
    REQUIRE(async_provider_add(&memory_provider) == 0 && async_init() == 0);
    inject_pause(false);
}

COLD_SCENARIO(the_first_stored_call)
{
    REQUIRE(async_provider_add(&memory_provider) == 0);
    GIVES(triple_async(1), 3);
    GIVES(triple_async(2), 6);
}

COLD_SCENARIO(stages_delays_and_finding)
{
    start_without_faults();
    triple_fire(1);
    GIVES(triple_then(triple_after(async_micros(1), 1)), 9);
    ASYNC_FUTURE(int) call = triple_async(2);
    if (async_get(call, NULL) == 0)
        GIVES(async_find_call(triple, async_id_of(call)), 6);
    GIVES(call, 6);
}

COLD_SCENARIO(a_body_that_waits_for_a_stored_call)
{
    start_without_faults();
    GIVES(descend_async(1), 42);
}

static void fill_a_batch(void)
{
    async_batch *batch = async_batch_open(), *inner = async_batch_open();
    ASYNC_FUTURE(int) calls[] = {triple_async(1), triple_after(async_micros(1), 1)};
    WORKED(async_batch_close(inner));
    bool is_stored = WORKED(async_batch_close(batch));
    for (size_t i = 0; i < COUNT(calls); i++)
        REQUIRE(!GIVES(calls[i], 3) || is_stored);
}

COLD_SCENARIO(a_batch)
{
    start_without_faults();
    fill_a_batch();
}

COLD_SCENARIO(a_batch_with_no_store)
{
    REQUIRE(setenv("ASYNC_KEPT_TYPE", "pool", 1) == 0);
    start_without_faults();
    fill_a_batch();
}

static void leave_a_batch_open(int *result, const void *nothing, void *unused)
{
    (void)nothing;
    (void)unused;
    *result = async_batch_open() != NULL;
}

COLD_SCENARIO(a_batch_that_is_left_open)
{
    start_without_faults();
    /* It runs on this thread, which the next call then uses. */
    FAILS_WITH(async_then(async_done(), NULL, int, leave_a_batch_open, NULL), ASYNC_EINVAL);
    inject_pause(true);
    ASYNC_FUTURE(int) call = triple_async(1);
    REQUIRE(async_take(call, NULL) == 0);
}

COLD_SCENARIO(metrics_and_a_reload)
{
    start_without_faults();
    FILE *out = tmpfile();
    REQUIRE(out);
    WORKED(async_write_metrics(out));
    (void)fclose(out);
    WORKED(async_reload(NULL));
    GIVES(triple_async(1), 3);
}
