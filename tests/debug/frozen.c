/* Puts a call in every place where one can wait, and a future in every state, and then aborts. */
#include "calls.async.h"

#include "latch.h"
#include "require.h"

#include <errno.h>
#include <stdlib.h>

#define HOUR async_seconds(3600)

enum {
    LONG_QUEUE = 1100 /* it takes three segments */
};

/* The script must not mistake these for the runtime's own. */
struct queue {
    char unrelated;
};
struct call {
    struct queue unrelated;
};
static volatile struct call first, timers, limits, shards;

static struct gate gate = GATE;

/* For gdb to print. */
static struct futures {
    ASYNC_FUTURE(void) running, queued, cancelled, delayed;
    ASYNC_FUTURE(int) failed, promise, stage, number;
    ASYNC_FUTURE(double) real;
    ASYNC_FUTURE(struct point) point, forwarded;
} volatile futures;

static void hold(void)
{
    gate_pass(&gate);
}

static void do_nothing(void)
{
}

static void submit_and_fork(void)
{
    struct relay_forked_frame forked;
    /* The first fork looks for a sleeping worker to wake. The next can then stay on the stack. */
    relay_forked_fork(&forked, do_nothing);
    (void)relay_forked_join(&forked);
    async_release(fail_forked_async(do_nothing));
    relay_forked_fork(&forked, do_nothing);
    hold();
    (void)relay_forked_join(&forked);
}

static void crash(void)
{
    abort();
}

static void crash_on_caller(void)
{
    relay_here(crash); /* @inner */
}

static void crash_in_scope(void)
{
    REQUIRE(async_scope_open(HOUR));
    relay_retried(crash_on_caller); /* @middle */
    hold();
}

static void settle_futures(void)
{
    futures.point = locate_async(3, 4);
    ASYNC_FUTURE(struct point) promise = async_promise(struct point);
    futures.forwarded = async_timeout(async_retain(promise), HOUR);
    REQUIRE(async_complete(promise, (struct point){5, 6}));
    futures.failed = fail_with_async(1);
    futures.number = async_completed(int, -7);
    futures.real = async_completed(double, 2.5);
    AWAIT(async_is_done(futures.point) && async_is_done(futures.failed));
    futures.promise = async_promise(int);
    futures.stage = fail_with_then(futures.promise);
}

static void fill_the_line(void)
{
    futures.running = relay_in_line_async(hold);
    gate_await(&gate, 1);
    REQUIRE(!async_cancel(futures.running));
    futures.cancelled = greet_async("Nobody", 0);
    async_cancel(futures.cancelled);
    futures.queued = greet_async("Ann", 2); /* @queued */
    apply(1, -1);
    apply(2, 5);
    apply(3, 9);
    /* This moves those into the heap, while the next stays in the inbox. */
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere && async_dump(nowhere) == 0 && fclose(nowhere) == 0);
    apply(4, 7);
    apply(2, 0);
    limited(1);
    limited(2);
    futures.delayed = greet_after(HOUR, "Cy", 3);
}

static void fill_the_others(void)
{
    async_release(relay_forked_async(hold));
    gate_await(&gate, 2);
    async_release(relay_forked_async(submit_and_fork));
    gate_await(&gate, 3);

    fail_slowly();
    AWAIT(async_executor_stats(async_executor_find("slow")).held == 1);
    paced(1);
    rationed(1);
    AWAIT(async_executor_stats(async_executor_find("slow")).completed == 1 &&
          async_executor_stats(async_executor_find("rationed")).completed == 1);
    paced(2);
    rationed(2);

    crowd(hold, 0);
    gate_await(&gate, 4);
    for (int i = 1; i <= LONG_QUEUE; i++)
        crowd(do_nothing, i);
}

int main(void)
{
    first = timers = limits = shards;
    settle_futures();
    fill_the_line();
    fill_the_others();
    relay(crash_in_scope); /* @outer */
    hold();
}
