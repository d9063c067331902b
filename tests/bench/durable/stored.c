/* Our side, on whichever store ASYNC_JOBS_STORE names. */
#include "stored.impl.h"

#include "../native/system.h"
#include "queue.h"
#include "workers.h"

#include <signal.h>

void do_nothing(const char *payload)
{
    note_start(payload);
    note_end();
}

void do_sleep(const char *payload)
{
    note_start(payload);
    sleep_ns(async_millis(SLEEP_MILLIS).ns);
    note_end();
}

long read_number(const char *payload)
{
    do_nothing_direct(payload);
    return parse_count("a payload", payload);
}

static void check(int code)
{
    if (code)
        die("%s", async_last_error());
}

static void on_failure(const struct async_error *error, void *unused)
{
    (void)unused;
    die("%s failed: %s", error->function, error->message);
}

static void start_runtime(long threads)
{
    set_number("ASYNC_JOBS_POOL_SIZE", threads);
    async_set_uncaught_handler(on_failure, NULL);
    check(async_init());
}

static void serve(const char *variant)
{
    (void)variant;
    /* Calls may run at once, so the producer's SIGTERM may come before async_serve handles it. */
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    start_runtime(THREADS_A_WORKER);
    note_ready();
    check(async_serve());
}

static void open_store(long producers)
{
    (void)producers;
    start_runtime(0);
}

static void put_batch(void (*fire)(const char *payload), long first, long count)
{
    async_batch *batch = async_batch_open();
    for (long i = 0; i < count; i++)
        fire(payload_of(first + i).text);
    check(async_batch_close(batch));
}

static void put(long producer, long first, long count)
{
    (void)producer;
    if (count == 1)
        do_nothing_fire(payload_of(first).text);
    else
        put_batch(do_nothing_fire, first, count);
}

static void put_sleepers(long first, long count)
{
    put_batch(do_sleep_fire, first, count);
}

static void round_trip(long number)
{
    long result = -1;
    check(async_take(read_number_async(payload_of(number).text), &result));
    expect("a result", result, number);
}

static long count_unfinished(void)
{
    struct async_store_stats stats;
    check(async_executor_store_stats(async_executor_find("jobs"), &stats));
    expect("the number of failed calls", (long)(stats.dead + stats.retrying), 0);
    return (long)(stats.waiting + stats.running);
}

static void await_recorded(void)
{
    while (count_unfinished() > 0)
        sleep_ns(async_micros(100).ns);
}

const struct queue queue = {.serve = serve,
                            .open = open_store,
                            .put = put,
                            .await_recorded = await_recorded,
                            .put_sleepers = put_sleepers,
                            .round_trip = round_trip,
                            .count_waiting = count_unfinished};
