/* The origins of durable calls, in a process that both submits them and runs them. */
#include "kept.async.h"

#include "../durable/provider/memory.h"
#include "latch.h"
#include "require.h"

#include <errno.h>

static struct latch reported = LATCH(1);

static void fail_in_callback(void *unused)
{
    (void)unused;
    async_fail(EIO, "on purpose");
    latch_count_down(&reported);
}

static int call_from_worker(int value)
{
    async_execute(NULL, fail_in_callback, NULL); /* @worker */
    return value;
}

int main(void)
{
    REQUIRE(async_provider_add(&memory_provider) == 0);
    length_of_fire("refused"); /* @refused */

    ASYNC_FUTURE(int) failed = succeed_in_async(7); /* @dead */
    while (!async_is_done(failed))
        sleep_micros(200);
    async_release(failed);
    REQUIRE(async_shutdown() == 0);

    async_replace(triple, call_from_worker);
    REQUIRE(async_take(triple_async(1), NULL) == 0);
    latch_wait(&reported);
    return async_shutdown();
}
