#include "setup.h"

#include "scratch.h"

#include <stdarg.h>
#include <time.h>
#include <unistd.h>

static size_t expected_uncaught;
static struct async_stats at_start;
static ASYNC_FUTURE(int) key_promise;

static struct async_stats totals(void)
{
    return async_executor_stats(async_executor_find("default"));
}

void start_with(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_restart(format, arguments);
    va_end(arguments);
    async_clock_freeze(NEW_YEAR);
    advance(0);
    journal_reset();
    at_start = totals();
}

int reload_with(const char *settings)
{
    struct scratch file = scratch_file(settings);
    int error = async_reload(file.path);
    unlink(file.path);
    return error;
}

void expect_uncaught(size_t count)
{
    expected_uncaught = count;
}

void advance(int seconds)
{
    CHECK_EQ(async_clock_advance(async_seconds(seconds)), 0);
}

struct async_stats stats(void)
{
    struct async_stats now = totals();
    now.completed -= at_start.completed;
    now.failed -= at_start.failed;
    now.rejected -= at_start.rejected;
    now.cancelled -= at_start.cancelled;
    now.retries -= at_start.retries;
    now.timeouts -= at_start.timeouts;
    return now;
}

void occupy_thread(void)
{
    size_t arrivals = gate_arrivals(&gate);
    other_fire(PLAN(0, .gated = true));
    gate_await(&gate, arrivals + 1);
}

void take_key(int key)
{
    if (!key_promise)
        key_promise = async_promise(int);
    async_release(keep_key_async(key, &key_promise));
    advance(0);
}

void free_key(void)
{
    if (key_promise)
        (void)async_complete(key_promise, 0);
}

void clean_up(void)
{
    async_executor *executor = async_executor_find("default");
    gate_open(&gate);
    free_key();
    CHECK_EQ(async_shutdown(), 0);
    struct async_stats left = async_executor_stats(executor);
    CHECK_EQ(left.queued, 0);
    CHECK_EQ(left.held, 0);
    CHECK_EQ(left.delayed, 0);
    CHECK_EQ(left.queued_bytes, 0);
    async_release(key_promise);
    key_promise = NULL;
    CHECK_EQ(counted_alive(), 0);
    size_t count = uncaught_count();
    check(count == expected_uncaught, __FILE__, __LINE__, "%zu uncaught, not %zu; the last: %s",
          count, expected_uncaught, count ? uncaught_await(count - 1).message : "");
    expected_uncaught = 0;
    uncaught_catch();
    gate = (struct gate)GATE;
    nightly_plan = PLAN('n');
    setenv("TZ", "UTC0", 1);
    tzset();
    label_clear();
}

__attribute__((constructor)) static void set_up(void)
{
    (void)setvbuf(stdout, NULL, _IONBF, 0); /* so that a hang loses no output */
    setenv("TZ", "UTC0", 1);
    nightly_plan = PLAN('n');
    harness_after_each(clean_up);
    uncaught_catch();
}
